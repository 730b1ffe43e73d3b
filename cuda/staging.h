/* Pinned blocks that decoders write their rows to, so that an image goes up with no copy on the host. Pinning
 * is slow, so the blocks are kept. Any number of threads may use them at once, each inside gpu_enter(). */
#ifndef CUDA_STAGING_H
#define CUDA_STAGING_H

#include <pthread.h>

#include "gpu.h"

struct staging_block {
    uint8_t *memory;
    size_t bytes;
    struct staging_block *next;
};

struct staging {
    const struct gpu *gpu;
    pthread_mutex_t lock;
    struct staging_block *idle;
    size_t pinned_bytes;
};

void staging_init(struct staging *staging, const struct gpu *gpu);
void staging_free(struct staging *staging);
/* Gives a block of at least `bytes`, or NULL if the image is very large or too much is pinned already. */
bool staging_take(struct staging *staging, size_t bytes, struct staging_block **block, samepix_error *error);
void staging_return(struct staging *staging, struct staging_block *block); /* accepts NULL */

#endif
