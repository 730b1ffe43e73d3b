#include "staging.h"

#include <stdlib.h>

/* Pinned memory is resident at once, so a header alone must not be able to claim much. */
enum { SMALLEST_BLOCK = 1 << 20, LARGEST_BLOCK = 64 << 20, MOST_PINNED = 1 << 30 };

void staging_init(struct staging *staging, const struct gpu *gpu) {
    *staging = (struct staging){gpu, PTHREAD_MUTEX_INITIALIZER};
}

static void free_block(const struct staging *staging, struct staging_block *block) {
    if (block)
        gpu_free_pinned(staging->gpu, block->memory);
    free(block);
}

void staging_free(struct staging *staging) {
    for (struct staging_block *next = NULL; staging->idle; staging->idle = next) {
        next = staging->idle->next;
        free_block(staging, staging->idle);
    }
    pthread_mutex_destroy(&staging->lock);
}

/* One that is large enough or, failing that, any. */
static struct staging_block *take_idle(struct staging *staging, size_t bytes) {
    pthread_mutex_lock(&staging->lock);
    struct staging_block **link = &staging->idle;
    while (*link && (*link)->bytes < bytes && (*link)->next)
        link = &(*link)->next;
    struct staging_block *block = *link;
    if (block)
        *link = block->next;
    pthread_mutex_unlock(&staging->lock);
    return block;
}

static bool reserve(struct staging *staging, size_t released, size_t wanted) {
    pthread_mutex_lock(&staging->lock);
    staging->pinned_bytes -= released;
    const bool fits = staging->pinned_bytes + wanted <= MIN(staging->gpu->memory_budget, MOST_PINNED);
    staging->pinned_bytes += fits ? wanted : 0;
    pthread_mutex_unlock(&staging->lock);
    return fits;
}

bool staging_take(struct staging *staging, size_t bytes, struct staging_block **block, samepix_error *error) {
    *block = bytes <= LARGEST_BLOCK ? take_idle(staging, bytes) : NULL;
    if (bytes > LARGEST_BLOCK || (*block && (*block)->bytes >= bytes))
        return true;
    size_t rounded = SMALLEST_BLOCK;
    while (rounded < bytes)
        rounded *= 2;
    const bool has_room = reserve(staging, *block ? (*block)->bytes : 0, rounded);
    free_block(staging, *block);
    *block = NULL;
    if (!has_room)
        return true;
    uint8_t *memory = gpu_allocate_pinned(staging->gpu, rounded, error);
    if (memory && (*block = malloc(sizeof **block))) {
        **block = (struct staging_block){memory, rounded};
        return true;
    }
    (void)reserve(staging, rounded, 0);
    gpu_free_pinned(staging->gpu, memory);
    return memory && fail_memory(error);
}

void staging_return(struct staging *staging, struct staging_block *block) {
    if (!block)
        return;
    pthread_mutex_lock(&staging->lock);
    block->next = staging->idle;
    staging->idle = block;
    pthread_mutex_unlock(&staging->lock);
}
