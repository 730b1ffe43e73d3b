/* Uncompressed tar, through libarchive. */
#ifndef DATASET_CONTAINERS_TAR_H
#define DATASET_CONTAINERS_TAR_H

#include "base/bytes.h"

enum { TAR_BLOCK_BYTES = 512, TAR_END_BYTES = 1024 };

bool tar_has_magic(const uint8_t *bytes, size_t size);

/* Offsets count from where the reading began. */
struct tar_member {
    const char *name;
    bool is_folder, is_file; /* links, devices and sparse files are neither */
    int64_t start, end;      /* of its headers, data and padding */
    int64_t data_start, size;
};

/* A tar file in memory or, if `memory` is NULL, in a range of an open file. */
struct tar_input {
    const uint8_t *memory;
    int descriptor;
    int64_t offset, size;
};

typedef bool tar_visitor(void *context, const struct tar_member *member, samepix_error *error);

/* Reads the headers alone, and goes on through archives that were joined with cat. A member that is cut short
 * is visited before the failure. */
bool tar_list(const struct tar_input *input, tar_visitor *visit, void *context, samepix_error *error);

/* Appends one file. Its header depends only on the name and size. TAR_END_BYTES zeros end an archive. */
bool tar_append(struct buffer *output, const char *name, struct bytes data, samepix_error *error);

#endif
