/* Gathering inputs and their classes. */
#ifndef DATASET_INPUTS_FINDER_H
#define DATASET_INPUTS_FINDER_H

#include "dataset/inputs/inputs.h"
#include "dataset/inputs/listing.h"

struct finder {
    const struct input_request *request;
    struct inputs *inputs;
    struct buffer found, others, classes; /* the arrays of `inputs` */
    struct buffer members;                /* for each input, its class as a struct bytes of its path */
    /* In the paths below the folder in hand, where the mirrored name starts, and where the class does. */
    size_t name_start, root_length;
    struct listing listing;
    samepix_error *error;
};

/* These two copy `path`. */
bool finder_add_input(struct finder *finder, const char *path, struct input input);
bool finder_add_other(struct finder *finder, const char *path, struct input other);
/* Adds an image, or a shard, which it puts on the shelf unless `shard` is there already. */
bool finder_add_file(struct finder *finder, const char *path, struct file_kind kind, struct shard *shard);
bool finder_is_archive(const struct finder *finder, struct file_kind kind);

/* A top folder, with whether it has inputs. */
bool finder_add_class(struct finder *finder, struct bytes name, bool is_empty);
/* Gives the next input its class. */
bool finder_add_member(struct finder *finder, struct bytes class);
/* Puts the inputs from `first` on in a folder's order, and gives each its class. */
bool finder_end_folder(struct finder *finder, size_t first);
/* Numbers the classes, and sorts the other files. */
void finder_finish(struct finder *finder);

static inline struct bytes first_component(const char *path) {
    return (struct bytes){(const uint8_t *)path, strcspn(path, "/")};
}

#endif
