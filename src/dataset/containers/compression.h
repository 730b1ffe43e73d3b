/* The ways in which a whole shard may be compressed. A new one is a row in compression.c. */
#ifndef DATASET_CONTAINERS_COMPRESSION_H
#define DATASET_CONTAINERS_COMPRESSION_H

#include "base/bytes.h"

enum inflation {
    INFLATION_GOES_ON,
    INFLATION_ENDED,
    INFLATION_DAMAGED,
    INFLATION_TOO_LARGE, /* its window */
    INFLATION_NO_MEMORY,
};

struct compression {
    const char *name;
    const char *extensions[3];
    bool (*probe)(struct bytes start);     /* NULL if there is one frame, with no magic */
    void *(*create)(samepix_error *error); /* returns NULL for a failure */
    void (*destroy)(void *state);
    /* Takes bytes off `input` and adds to `output`, within its capacity. After the end of a frame, whose
     * checksum has then been verified, it starts on the next. */
    enum inflation (*inflate)(void *state, struct bytes *input, struct buffer *output);
    bool has_weak_magic; /* which also starts much that is not compressed */
};

/* These two return NULL if there is none. */
const struct compression *compression_of_content(struct bytes start);
const struct compression *compression_of_path(const char *path);
/* By the number of a zip member's method, but 0, which is none. */
const struct compression *compression_of_zip_method(int method);

#endif
