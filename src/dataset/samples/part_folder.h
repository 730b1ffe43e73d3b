/* A folder or archive with a file for each image, by its relative path and stem: masks, or annotations. */
#ifndef DATASET_SAMPLES_PART_FOLDER_H
#define DATASET_SAMPLES_PART_FOLDER_H

#include "dataset/samples/looks.h"
#include "dataset/samples/matching.h"

/* Starts as zeros. */
struct part_folder {
    const char *path; /* NULL if it is not in use */
    struct inputs inputs;
    const struct annotation_type *type; /* NULL for masks */
    struct buffer files,
        stems;         /* a struct part_file for each; their names, less the extension of annotations */
    size_t top_length; /* of the folders that start each of an archive's names, and were passed over */
    struct matches matches;
};

struct part_file {
    const struct input *input;
    size_t stem;
};

/* It holds images or, with `holds_text`, annotations. One file, for one sample, pairs whatever its name. */
bool part_folder_open(struct part_folder *folder, const char *path, bool holds_text, const char *zip_encoding,
                      const struct sample_names *samples, samepix_error *error);
void part_folder_close(struct part_folder *folder);

static inline size_t part_folder_count(const struct part_folder *folder) {
    return folder->files.size / sizeof(struct part_file);
}

static inline const struct input *part_folder_file(const struct part_folder *folder, size_t entry) {
    return ((const struct part_file *)folder->files.data)[entry].input;
}

/* NULL if the sample has none, or several. */
static inline const struct input *part_folder_find(const struct part_folder *folder, size_t sample) {
    return folder->path && folder->matches.entries[sample] >= 0
               ? part_folder_file(folder, (size_t)folder->matches.entries[sample])
               : NULL;
}

#endif
