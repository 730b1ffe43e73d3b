/* The tar format, through libarchive. */
#ifndef DATASET_CONTAINERS_TAR_H
#define DATASET_CONTAINERS_TAR_H

#include "dataset/containers/stream.h"

enum { TAR_BLOCK_BYTES = 512, TAR_END_BYTES = 1024 };

bool tar_probe(struct bytes start);

struct tar_member {
    const char *name;
    const char *hard_link;   /* the earlier member that has its data, or NULL */
    bool is_folder, is_file; /* links, devices and sparse files are neither */
    int64_t start, end;      /* of its headers, data and padding */
    int64_t data_start, size;
    struct bytes first_bytes; /* if they were wanted */
};

struct tar_visitor {
    bool (*visit)(void *context, const struct tar_member *member, samepix_error *error);
    void *context;
    bool (*wants_start)(const char *name); /* may be NULL */
    bool lacks_end;                        /* is set if no zeros follow the last member */
};

/* Reads the headers, and goes on through archives that were joined with cat. A member that is cut short is
 * visited before the failure. */
bool tar_list(struct stream *stream, struct tar_visitor *visitor, samepix_error *error);

/* Appends one file. Its header depends only on the name and size. TAR_END_BYTES zeros end an archive. */
bool tar_append(struct buffer *output, const char *name, struct bytes data, samepix_error *error);

#endif
