/* Gathering inputs. A root is a folder, an archive that stands for one, or the folder that holds a list. */
#ifndef DATASET_INPUTS_FINDER_H
#define DATASET_INPUTS_FINDER_H

#include "dataset/inputs/inputs.h"
#include "dataset/inputs/listing.h"

struct finder {
    const struct input_request *request;
    struct inputs *inputs;
    struct buffer found, others, classes; /* the arrays of `inputs` */
    struct listing listing;
    int class_level; /* of the root in hand; 0 without classes */
    samepix_error *error;

    /* Of the root in hand. */
    size_t first_input, first_other;
    size_t name_start,
        root_length;       /* in its paths, where the mirrored name starts, and where the root ends */
    struct buffer folders; /* if classes are wanted: the paths of those in it, each with a NUL */

    struct buffer members;          /* for each input, its class as a struct bytes of its path */
    struct hash_map listed_parents; /* the folders whose classes have been read for named files */
};

/* These two copy `path`. */
bool finder_add_input(struct finder *finder, const char *path, struct input input);
bool finder_add_other(struct finder *finder, const char *path, struct input other);
/* Adds an image, or a shard, which it puts on the shelf unless `shard` is there already. */
bool finder_add_file(struct finder *finder, const char *path, struct file_kind kind, struct shard *shard);
bool finder_is_archive(const struct finder *finder, const struct shard *shard);
bool finder_remark(struct finder *finder, const char *path, const char *text);

void finder_begin_root(struct finder *finder, size_t name_start, size_t root_length);
/* Removes the root's inputs and other files for which `is_dropped` holds. */
void finder_drop(struct finder *finder, bool (*is_dropped)(void *context, const struct input *input),
                 void *context);
/* Puts the root's inputs in a folder's order. */
void finder_sort_root(struct finder *finder);
void finder_finish(struct finder *finder);

/* classes.c. All do nothing unless classes are wanted. */
bool classes_note_folder(struct finder *finder, struct bytes path);
/* Finds the level of the classes in a root that was walked, and gives each input its own. */
bool classes_end_walk(struct finder *finder);
/* The same for files that were named, whose classes are numbered among the folders beside them. */
bool classes_end_list(struct finder *finder);
void classes_number(struct finder *finder);

/* doubles.c: images that the walk has met twice. */
/* Drops what samepix has made from this very folder. */
bool drop_own_outputs(struct finder *finder, const char *root);
/* Whether that folder holds what samepix has made from `root`. */
bool holds_outputs_of(const char *folder, const char *root);
/* Marks an archive that lies beside its unpacked copy as left out. */
bool drop_if_unpacked(struct finder *finder, struct shard *archive);

static inline struct bytes first_component(const char *path) {
    return (struct bytes){(const uint8_t *)path, strcspn(path, "/")};
}

/* Less any "./" and "/" before it. */
const char *member_name(const struct shard *archive, const struct entry *entry);

#endif
