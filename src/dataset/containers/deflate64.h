/* Deflate with a window of 64 KiB and matches as long, in which Windows packs large folders. Neither zlib,
 * ISA-L, libarchive nor libzip reads it. */
#ifndef DATASET_CONTAINERS_DEFLATE64_H
#define DATASET_CONTAINERS_DEFLATE64_H

#include "dataset/containers/compression.h"

/* The state needs only free(). */
void *deflate64_create(samepix_error *error);
enum inflation deflate64_inflate(void *state, struct bytes *input, struct buffer *output);

#endif
