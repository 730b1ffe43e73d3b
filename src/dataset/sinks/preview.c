/* --preview: the job's first few samples on one sheet, with their masks and annotations drawn on them. */
#include <inttypes.h>

#include "dataset/samples/sheet.h"
#include "dataset/sinks/sink.h"

struct preview {
    struct sink sink;
    struct preview_sheet sheet;
};

static bool is_asked_for(struct job *job, bool is_one_image) {
    return job->request.whole.preview;
}

static enum format format_of(const struct job *job, size_t index) {
    return FORMAT_RAW;
}

static bool draw(struct sink *sink, struct conversion *conversion, struct product *product) {
    struct preview_sheet *sheet = &((struct preview *)sink)->sheet;
    const struct image *image = &conversion->sample.result.image;
    const struct object_counts *objects = &conversion->parts.objects;
    if (conversion->reader.fields.embedding)
        return fail(&product->error, SAMEPIX_BAD_INPUT, "the record holds an embedding, not an image");
    if (!sheet_add_image(sheet, image, &product->error))
        return false;
    if (!conversion_make_parts(conversion, sheet, product)) {
        sheet_remove_last(sheet);
        return false;
    }
    struct path facts = path_of("%dx%d", image->picture.shape.width, image->picture.shape.height);
    if (conversion->parts.has_objects)
        facts = path_of("%s, %" PRId64 " kept, %" PRId64 " clipped, %" PRId64 " dropped", facts.text,
                        objects->kept, objects->clipped, objects->dropped);
    sheet_add_caption(sheet, dataset_mirrored_name(&sink->job->dataset, conversion->index).text, facts.text);
    sink->is_full = sheet->count == SHEET_TILES;
    return true;
}

static bool write_sheet(struct sink *sink, samepix_error *error) {
    struct preview_sheet *sheet = &((struct preview *)sink)->sheet;
    const char *path = sink->job->request.whole.preview;
    if (!sheet->count)
        return fail(error, SAMEPIX_BAD_INPUT, "%.300s: there is no result to draw", path);
    const struct image image = sheet_finish(sheet);
    struct buffer file = {0};
    const bool done = image_encode(&image, format_of_path(path), &sink->job->recipe.encode, &file, error) &&
                      replace_file(path, bytes_of_buffer(&file), error);
    buffer_free(&file);
    return done;
}

static void free_sheet(struct sink *sink) {
    buffer_free(&((struct preview *)sink)->sheet.pixels);
}

const struct sink_type sheet_sink = {is_asked_for, ONLY_DRAWS, sizeof(struct preview), format_of,
                                     NULL,         draw,       .finish = write_sheet,  .free = free_sheet};
