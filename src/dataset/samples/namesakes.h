/* Finding the image that a file is named after: beside it, or in a folder that runs parallel to its own.
 * Names agree in any letter case and Unicode form. The file's may have a suffix, as in a_mask.png, and the
 * image's may have another, as in a_leftImg8bit.png. */
#ifndef DATASET_SAMPLES_NAMESAKES_H
#define DATASET_SAMPLES_NAMESAKES_H

#include "dataset/common/hash_map.h"
#include "dataset/inputs/dataset.h"

enum { NO_OWNER = -1 };

/* Fill the first three fields, and leave the rest zeros. */
struct namesakes {
    const struct dataset *dataset;
    bool (*may_own)(const void *context, size_t item, const struct input *file);
    const void *context;

    struct hash_map by_path, by_stem, wanted;
    struct buffer nodes;
    /* The folders that pairs are expected to differ in. Most layouts repeat that. */
    char expected_own[NAME_MAX + 1], expected_other[NAME_MAX + 1];
};

struct owner {
    int64_t item;
    int64_t rival; /* another that fits as well */
    const char *tail;
};

/* Of the files among the samples whose inputs are not claimed. */
bool namesakes_index(struct namesakes *namesakes, samepix_error *error);
void namesakes_free(struct namesakes *namesakes);

/* The longest stem wins, so a.b.txt goes with a.b.jpg if there is one, and else with a.jpg. `separators` may
 * end it. */
struct owner namesakes_beside(const struct namesakes *namesakes, const struct input *file,
                              const char *separators);

/* To look further, name each file that will, and then index for those. */
bool namesakes_want(struct namesakes *namesakes, const struct input *file, samepix_error *error);
bool namesakes_index_wanted(struct namesakes *namesakes, samepix_error *error);
struct owner namesakes_apart(const struct namesakes *namesakes, const struct input *file);
/* Where a name has many namesakes, the one that lies as `image` does to the file is taken with no search. */
void namesakes_expect(struct namesakes *namesakes, const struct input *file, const char *image);
/* Whether the folder has a namesake of `image` that could own the file. */
bool namesakes_has_in(const struct namesakes *namesakes, struct bytes folder, const char *image,
                      const struct input *file);

/* The folders of `path` that are left when those it shares with `other`, at either end, are taken off. */
struct bytes differing_folders(const char *path, const char *other);
/* Lower for folders that are nearer, and more alike; negative if they do not run parallel. */
int folder_distance(const char *path, const char *image);
/* As far apart as parallel folders may be, with nothing in their names to link them. */
bool folders_are_unrelated(const char *path, const char *image);

#endif
