/* One label file may fit two readings. Those of its folder are of one kind, and together seldom do. */
#include "dataset/samples/pairing.h"

enum { MOST_FILES = 32, ENOUGH_BYTES = 1 << 14 };

struct survey {
    struct looker looker;
    struct annotator annotator;
    struct buffer text;
};

static bool needs_peers(const struct side_file *side) {
    return side->type && side->file && !side->catalog && annotation_needs_peers(side->type);
}

static bool are_peers(const struct side_file *a, const struct side_file *b) {
    return a->type == b->type && bytes_equal(folder_bytes(a->file->path), folder_bytes(b->file->path));
}

/* A file that cannot be read, or only in part, says nothing. Its own sample will meet the fault. */
static bool add_file(struct survey *survey, const struct side_file *side, samepix_error *error) {
    const struct annotation_type *type;
    if (!look_for_annotations(&survey->looker, side->file, &type, error))
        return false;
    const struct bytes rows = without_byte_order_mark(bytes_of_buffer(&survey->looker.bytes));
    return type != side->type || rows.size >= ANNOTATION_PROBE_BYTES ||
           (buffer_append(&survey->text, rows.data, rows.size, error) &&
            buffer_append(&survey->text, "\n", 1, error));
}

static bool survey_folder(struct survey *survey, const struct pairing *pairing, const struct side_file *first,
                          const struct side_file *end, struct row_layout *layout, samepix_error *error) {
    int files = 0;
    survey->text.size = 0;
    for (const struct side_file *side = first;
         side < end && files < MOST_FILES && survey->text.size < ENOUGH_BYTES; side++) {
        if (!needs_peers(side) || !are_peers(side, first))
            continue;
        files++;
        if (!add_file(survey, side, error))
            return false;
    }
    return annotation_survey(&survey->annotator, first->type, bytes_of_buffer(&survey->text),
                             pairing_annotation_options(pairing, first->number), layout, error);
}

/* Samples are in the order of their paths, so a folder's peers lie near its first. */
bool pairing_survey_peers(struct pairing *pairing, samepix_error *error) {
    enum { NEAR = 16 * MOST_FILES };
    struct survey survey = {0};
    struct hash_map firsts = {0};
    size_t count;
    struct side_file *sides = dataset_all_sides(pairing->dataset, &count);
    bool done = true;
    for (size_t index = 0; done && index < count; index++) {
        struct side_file *side = &sides[index];
        if (!needs_peers(side) || pairing_annotation_options(pairing, side->number)->keypoints.shape.count)
            continue;
        const struct bytes folder = folder_bytes(side->file->path);
        const uint64_t hash = hash_bytes(folder.data, folder.size, 0);
        const int64_t first = hash_map_get(&firsts, hash);
        if (first >= 0)
            side->peers = sides[first].peers;
        else
            done = survey_folder(&survey, pairing, side, sides + MIN(count, index + NEAR), &side->peers,
                                 error) &&
                   hash_map_set(&firsts, hash, (int64_t)index, error);
    }
    hash_map_free(&firsts);
    looker_free(&survey.looker);
    annotator_free(&survey.annotator);
    buffer_free(&survey.text);
    return done;
}
