#include "emulated_memory.h"

#include <pthread.h>
#include <sanitizer/asan_interface.h>
#include <string.h>

#include "emulator.h"

enum { ALIGNMENT = 256, RUBBISH_BYTES = 1 << 20 };

struct block {
    uint8_t *start;
    size_t bytes;
    bool pinned, exposed;
    struct block *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct block *blocks;
static size_t bytes_in_use, peak_bytes;

void *memory_allocate(size_t bytes, bool pinned) {
    void *memory = NULL;
    REQUIRE(bytes > 0);
    pthread_mutex_lock(&lock);
    if (pinned || bytes_in_use + bytes <= (size_t)emulator_setting("EMULATOR_MEMORY", 4L << 30)) {
        struct block *block = malloc(sizeof *block);
        REQUIRE(block && !posix_memalign(&memory, ALIGNMENT, bytes));
        memset(memory, RUBBISH, MIN(bytes, RUBBISH_BYTES));
        *block = (struct block){memory, bytes, pinned, true, blocks};
        blocks = block;
        bytes_in_use += pinned ? 0 : bytes;
        peak_bytes = MAX(peak_bytes, bytes_in_use);
    }
    pthread_mutex_unlock(&lock);
    memory_expose(memory, false);
    return memory;
}

void memory_free(void *memory, bool pinned) {
    pthread_mutex_lock(&lock);
    struct block **link = &blocks;
    while (*link && (*link)->start != memory)
        link = &(*link)->next;
    struct block *block = *link;
    REQUIRE(block && block->pinned == pinned);
    *link = block->next;
    bytes_in_use -= pinned ? 0 : block->bytes;
    pthread_mutex_unlock(&lock);
    free(block);
    free(memory);
}

/* The caller holds the lock. */
static struct block *find_on_gpu(const void *start, size_t bytes) {
    for (struct block *block = blocks; block; block = block->next) {
        const size_t offset = (uintptr_t)start - (uintptr_t)block->start;
        if (!block->pinned && offset < block->bytes && bytes <= block->bytes - offset)
            return block;
    }
    return NULL;
}

bool memory_is_on_gpu(const void *start, size_t bytes) {
    pthread_mutex_lock(&lock);
    const bool found = find_on_gpu(start, bytes);
    pthread_mutex_unlock(&lock);
    return found;
}

void memory_expose(const void *address, bool exposed) {
    pthread_mutex_lock(&lock);
    struct block *block = find_on_gpu(address, 0);
    if (block && block->exposed != exposed) {
        block->exposed = exposed;
        ASAN_POISON_MEMORY_REGION(block->start, exposed ? 0 : block->bytes);
        ASAN_UNPOISON_MEMORY_REGION(block->start, exposed ? block->bytes : 0);
    }
    pthread_mutex_unlock(&lock);
}

bool memory_is_all_free(void) {
    return !blocks;
}

size_t memory_peak(void) {
    return peak_bytes;
}
