/* Annotations of many images, moved as the journal says that each image was. */
#include <stdlib.h>

#include "dataset/job/conversion.h"
#include "dataset/run/set_files.h"

struct written_image {
    bool is_written;
    size_t index;
    struct framing framing;
    enum format format;
};

struct writer {
    struct job *job;
    const struct catalog *catalog;
    struct written_image *images; /* as the catalog's */
    const struct written_image *aimed_at;
    struct follower follower;
    struct output_file file;
    struct path name;
    samepix_error failure;
};

struct member {
    size_t index, entry;
};

bool catalogs_find_samples(struct job *job, samepix_error *error) {
    for (size_t index = job->first, count; job->pairing.set_files.count && index < job->end; index++)
        for (const struct side_file *side = dataset_sides(&job->dataset, index, &count); count--; side++)
            if (writes_whole_catalog(job, side) && job->dataset.items[index].has_output &&
                !buffer_append(&side->catalog->written, &(struct member){index, side->entry},
                               sizeof(struct member), error))
                return false;
    return true;
}

static bool recall_images(struct writer *writer, samepix_error *error) {
    const struct buffer *members = &writer->catalog->written;
    struct job *job = writer->job;
    for (size_t at = 0; at < members->size / sizeof(struct member); at++) {
        const struct member *member = (const struct member *)members->data + at;
        struct written_image *image = &writer->images[member->entry];
        struct outcome outcome;
        *image = (struct written_image){true, member->index};
        if (!job_recall(job, member->index, &outcome, error))
            return false;
        if (!outcome_framing(job, member->index, &outcome, &image->framing, &image->format))
            return fail(error, SAMEPIX_BAD_INPUT,
                        "%.300s: the state is damaged; start again with --overwrite", job->state.text);
    }
    return true;
}

static bool find(void *context, size_t entry, struct annotated_image *annotated) {
    struct writer *writer = context;
    const struct written_image *image = &writer->images[entry];
    if (!image->is_written || writer->failure.status)
        return false;
    if (image != writer->aimed_at) {
        const struct listed_image listed = annotation_set_image(writer->catalog->set, entry);
        writer->name = listed_image_name(writer->job, image->index, listed.name, image->format);
        writer->follower.listed_mask = listed.mask;
        const bool is_renamed = *writer->name.text && strcmp(writer->name.text, listed.name) != 0;
        if (!follower_aim(&writer->follower, image->index, &image->framing,
                          is_renamed ? writer->name.text : NULL, &writer->failure))
            return false;
    }
    writer->aimed_at = image;
    *annotated = writer->follower.image;
    return true;
}

static bool write_piece(void *context, struct bytes piece, samepix_error *error) {
    return write_all(((struct writer *)context)->file.descriptor, piece.data, piece.size, error);
}

static bool write_file(struct writer *writer, samepix_error *error) {
    return annotation_set_write(&writer->follower.annotator, writer->catalog->set,
                                &(struct set_output){writer, find, write_piece}, error) &&
           (!writer->failure.status || fail(error, writer->failure.status, "%s", writer->failure.message));
}

bool catalog_write(struct job *job, const struct catalog *catalog, const char *path, samepix_error *error) {
    struct writer writer = {job, catalog,
                            calloc(annotation_set_count(catalog->set) + 1, sizeof *writer.images)};
    follower_init(&writer.follower, &job->mask_recipes, &job->pairing);
    bool done = (writer.images || fail_memory(error)) && recall_images(&writer, error) &&
                partial_open_locked(&writer.file, path, error) &&
                (write_file(&writer, error) || fail_in(error, path));
    journal_touch(&job->journal);
    done = done && output_file_commit(&writer.file, error);
    output_file_abandon(&writer.file, false);
    follower_free(&writer.follower);
    free(writer.images);
    return done;
}
