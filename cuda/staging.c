#include "staging.h"

#include <stdlib.h>

/* Pinned memory is resident at once, so a header alone must not be able to claim much. */
enum { SMALLEST_BLOCK = 1 << 20, LARGEST_BLOCK = 64 << 20, MOST_PINNED = 1 << 30 };

void staging_init(struct staging *staging, const struct gpu *gpu) {
    *staging = (struct staging){gpu, PTHREAD_MUTEX_INITIALIZER};
}

static void free_block(const struct staging *staging, struct staging_block *block) {
    if (block && block->is_pinned)
        gpu_free_pinned(staging->gpu, block->memory);
    else if (block)
        free(block->memory);
    free(block);
}

void staging_free(struct staging *staging) {
    for (struct staging_block *next = NULL; staging->idle; staging->idle = next) {
        next = staging->idle->next;
        free_block(staging, staging->idle);
    }
    pthread_mutex_destroy(&staging->lock);
}

/* One that is large enough or, failing that, any. The caller holds the lock. */
static struct staging_block *take_idle(struct staging *staging, size_t bytes) {
    struct staging_block **link = &staging->idle;
    while (*link && (*link)->bytes < bytes && (*link)->next)
        link = &(*link)->next;
    struct staging_block *block = *link;
    if (block)
        *link = block->next;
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

struct staging_block *staging_take(struct staging *staging, size_t bytes, samepix_error *error) {
    struct staging_block *block = NULL;
    size_t rounded = SMALLEST_BLOCK;
    while (rounded < MIN(bytes, LARGEST_BLOCK))
        rounded *= 2;
    bool pins = bytes <= rounded;
    if (pins) {
        pthread_mutex_lock(&staging->lock);
        block = take_idle(staging, bytes);
        pthread_mutex_unlock(&staging->lock);
        if (block && block->bytes >= bytes)
            return block;
        pins = reserve(staging, block ? block->bytes : 0, rounded);
        free_block(staging, block);
    }
    block = malloc(sizeof *block);
    uint8_t *memory = !block ? NULL
                      : pins ? gpu_allocate_pinned(staging->gpu, rounded, error)
                             : malloc(bytes);
    if (memory) {
        *block = (struct staging_block){memory, pins ? rounded : bytes, pins};
        return block;
    }
    if (!block || !pins)
        (void)fail_memory(error);
    (void)reserve(staging, pins ? rounded : 0, 0);
    free(block);
    return NULL;
}

void staging_return(struct staging *staging, struct staging_block *block) {
    if (!block->is_pinned) {
        free_block(staging, block);
        return;
    }
    pthread_mutex_lock(&staging->lock);
    block->next = staging->idle;
    staging->idle = block;
    pthread_mutex_unlock(&staging->lock);
}
