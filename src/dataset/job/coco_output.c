/* The job's COCO file. It is made last, from the journal, and so lists just the images that were written. */
#include <stdlib.h>
#include <unistd.h>

#include "base/io/output_file.h"
#include "dataset/job/whole.h"

#define FRAMING "_framing"
#define FRAMING_FORM "[iiiiiiiiibs]"

struct written_image {
    bool is_written, is_upright;
    size_t sample;
    struct framing framing;
    enum format format;
};

struct coco_writer {
    const struct job *job;
    struct written_image *images; /* as the file's */
    const struct written_image *aimed_at;
    struct follower follower;
    struct output_file file;
    struct path name;
};

bool coco_output_note(const struct parts *parts, enum format format, struct outcome *outcome,
                      samepix_error *error) {
    const struct framing *framing = &parts->follower.framing;
    const samepix_window region = framing->region;
    return outcome_note(outcome, FRAMING,
                        json_pack(FRAMING_FORM, framing->stored.width, framing->stored.height, framing->tag,
                                  framing->kept_tag, region.x, region.y, region.width, region.height,
                                  framing->flip, parts->follower.is_upright,
                                  name_of(format_names, (int)format)),
                        error);
}

static bool recall_image(struct coco_writer *writer, size_t sample, samepix_error *error) {
    const struct job *job = writer->job;
    const int64_t entry = job->whole->pairing.coco_images.entries[sample];
    struct outcome outcome;
    if (!job_recall(job, sample, &outcome, error))
        return false;
    if (outcome.status != OUTCOME_DONE || entry < 0)
        return true;
    struct written_image *image = &writer->images[entry];
    struct framing *framing = &image->framing;
    samepix_window *region = &framing->region;
    int is_upright, format;
    const char *format_name;
    if (json_unpack(json_object_get(outcome.more, FRAMING), FRAMING_FORM, &framing->stored.width,
                    &framing->stored.height, &framing->tag, &framing->kept_tag, &region->x, &region->y,
                    &region->width, &region->height, &framing->flip, &is_upright, &format_name) ||
        !name_find(format_names, format_name, &format) ||
        !follower_aim(&writer->follower, framing, is_upright, error))
        return fail(error, SAMEPIX_BAD_INPUT, "%.300s: the state is damaged; start again with --overwrite",
                    job->state.text);
    *image = (struct written_image){true, is_upright, sample, *framing, (enum format)format};
    return true;
}

static bool prepare(void *context, size_t entry, struct rewriter *rewriter, const char **name) {
    struct coco_writer *writer = context;
    const struct coco *coco = &writer->job->whole->pairing.coco;
    const struct written_image *image = &writer->images[entry];
    samepix_error unread;
    if (!image->is_written || (image != writer->aimed_at &&
                               !follower_aim(&writer->follower, &image->framing, image->is_upright, &unread)))
        return false;
    writer->aimed_at = image;
    if (name) {
        const char *old = coco_name(coco, coco_image(coco, entry)->name);
        writer->name = whole_image_name(writer->job, image->sample, old, image->format);
        *name = strcmp(old, writer->name.text) != 0 ? writer->name.text : NULL;
    }
    return true;
}

static bool write_piece(void *context, struct bytes piece, samepix_error *error) {
    return write_all(((struct coco_writer *)context)->file.descriptor, piece.data, piece.size, error);
}

void coco_output_begin(const struct job *job) {
    for (size_t index = job->first;
         job->whole && file_size(job->whole->coco_output.text) >= 0 && index < job->end; index++)
        if (!job->dataset.samples[index].is_kept && !is_stream(job->whole->coco_output.text))
            unlink(job->whole->coco_output.text);
}

bool coco_output_write(const struct job *job, samepix_error *error) {
    const struct whole *whole = job->whole;
    if (!whole || !*whole->coco_output.text)
        return true;
    const struct coco *coco = &whole->pairing.coco;
    const char *path = whole->coco_output.text;
    struct coco_writer writer = {job, calloc(coco_image_count(coco) + 1, sizeof *writer.images),
                                 .file = {.descriptor = -1}};
    follower_init(&writer.follower, &whole->mask_recipes);
    bool done = writer.images || fail_memory(error);
    for (size_t sample = job->first; done && sample < job->end; sample++)
        done = recall_image(&writer, sample, error);
    done = done && (is_stream(path) ? output_file_open(&writer.file, path, error) || fail_in(error, path)
                                    : open_partial_file(&writer.file, path, error));
    done = done && ((coco_write(coco, &(struct coco_output){&writer, prepare, write_piece},
                                &whole->options->keypoints.mirrored, &writer.follower.rewriter, error) &&
                     output_file_commit(&writer.file, error)) ||
                    fail_in(error, path));
    output_file_abandon(&writer.file);
    follower_free(&writer.follower);
    free(writer.images);
    return done;
}
