/* --preview: the job's first few samples, converted as the job would convert them, on one sheet. */
#include <inttypes.h>

#include "dataset/job/conversion.h"
#include "dataset/job/whole.h"
#include "dataset/samples/sheet.h"

struct previewer {
    const struct job *job;
    struct dataset_reader reader;
    struct pipeline pipeline;
    struct parts parts;
    struct preview_sheet sheet;
    bool is_left_out;
};

static void add_caption(const struct previewer *previewer, size_t index, const struct result *result) {
    const struct object_counts *objects = &previewer->parts.objects;
    const samepix_shape shape = result->image.picture.shape;
    struct path facts = path_of("%dx%d", shape.width, shape.height);
    if (whole_options_has_annotations(previewer->job->whole->options))
        facts = path_of("%s, %" PRId64 " kept, %" PRId64 " clipped, %" PRId64 " dropped", facts.text,
                        objects->kept, objects->clipped, objects->dropped);
    sheet_add_caption(&previewer->sheet, dataset_mirrored_name(&previewer->job->dataset, index).text,
                      facts.text);
}

static bool convert_first_image(struct previewer *previewer, size_t index, struct result *result,
                                samepix_error *error) {
    struct pipeline *pipeline = &previewer->pipeline;
    const struct draws draws = draws_for(previewer->job, index);
    struct decoder *decoder = dataset_read(&previewer->job->dataset, index, &previewer->reader, error)
                                  ? pipeline_open(pipeline, &previewer->reader.source, FORMAT_UNKNOWN, error)
                                  : NULL;
    previewer->is_left_out = decoder && recipe_leaves_out(pipeline->recipe, decoder->image.picture.shape);
    const bool done = decoder && pipeline_prepare(pipeline, decoder, FORMAT_RAW, &draws, result, error) &&
                      pipeline_compute(pipeline, decoder, result, error);
    decoder_close(decoder);
    return done;
}

static bool add_tile(struct previewer *previewer, size_t index, samepix_error *error) {
    const struct job *job = previewer->job;
    const struct batch_observer *observer = &job->request->observer;
    struct result result;
    if (!convert_first_image(previewer, index, &result, error) ||
        !sheet_add_image(&previewer->sheet, &result.image, error))
        return false;
    const struct part_request request = {index, framing_of(&result), FORMAT_RAW, FORMAT_RAW,
                                         .sheet = &previewer->sheet};
    if (!parts_convert(&previewer->parts, &request, &previewer->reader.fields, error)) {
        sheet_remove_last(&previewer->sheet);
        return false;
    }
    add_caption(previewer, index, &result);
    notices_add_all(&result.notices, &previewer->parts.notices);
    for (int notice = 0; notice < result.notices.count; notice++)
        observer->notice(observer->context, dataset_describe(&job->dataset, index).text,
                         result.notices.texts[notice]);
    return true;
}

static bool draw_samples(struct previewer *previewer, samepix_error *error) {
    const struct job *job = previewer->job;
    const struct batch_observer *observer = &job->request->observer;
    for (size_t index = job->first; index < job->end && previewer->sheet.count < SHEET_TILES; index++) {
        if (add_tile(previewer, index, error)) {
            job->totals->done++;
        } else if (previewer->is_left_out) {
            job->totals->filtered++;
        } else if (error->status == SAMEPIX_NO_MEMORY || job->request->on_error == ON_ERROR_STOP) {
            return fail_in(error, dataset_describe(&job->dataset, index).text);
        } else {
            job->totals->skipped++;
            observer->skipped(observer->context, dataset_describe(&job->dataset, index).text, error->message);
        }
    }
    return previewer->sheet.count ||
           fail(error, SAMEPIX_BAD_INPUT, "%.300s: there is no result to draw", job->whole->options->preview);
}

bool preview_write(struct job *job, samepix_error *error) {
    const char *path = job->whole->options->preview;
    struct previewer previewer = {job};
    struct buffer file = {0};
    pipeline_init(&previewer.pipeline, job->request->recipe, job->request->device);
    parts_init(&previewer.parts, &job->whole->pairing, job->request->recipe, &job->whole->mask_recipes);
    bool done = job_check_unread(job, path, error) &&
                dataset_begin_reading(&job->dataset, job->first, job->end, error) &&
                draw_samples(&previewer, error);
    if (done) {
        const struct image image = sheet_finish(&previewer.sheet);
        done = image_encode(&image, format_of_path(path), &job->request->recipe->encode, &file, error) &&
               replace_file(path, bytes_of_buffer(&file), error);
    }
    buffer_free(&file);
    buffer_free(&previewer.sheet.pixels);
    parts_free(&previewer.parts);
    pipeline_free(&previewer.pipeline);
    dataset_reader_free(&previewer.reader);
    return done;
}
