#include "memory.h"

#include <pthread.h>

enum { RUBBISH_BYTES = 1 << 20 };

struct allocation allocations[MAX_ALLOCATIONS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static size_t allocation_count, bytes_in_use, peak_bytes;

/* The caller holds the lock. */
static struct allocation *add_allocation(size_t bytes) {
    struct allocation *allocation = allocations;
    REQUIRE(bytes > 0 && allocation_count++ < MAX_ALLOCATIONS);
    while (allocation->bytes)
        allocation++;
    allocation->bytes = malloc(allocation->size = bytes);
    REQUIRE(allocation->bytes);
    memset(allocation->bytes, RUBBISH, MIN(bytes, RUBBISH_BYTES));
    return allocation;
}

static void remove_allocation(struct allocation *allocation) {
    free(allocation->bytes);
    free(allocation->sectors);
    *allocation = (struct allocation){0};
    allocation_count--;
}

uint64_t memory_allocate(size_t bytes) {
    uint64_t address = 0;
    pthread_mutex_lock(&lock);
    if (bytes_in_use + bytes <= (size_t)emulator_setting("EMULATOR_MEMORY", 4L << 30)) {
        struct allocation *allocation = add_allocation(bytes);
        allocation->sectors = emulator_allocate(DIVIDE_UP(bytes, SECTOR_BYTES), sizeof(struct sector));
        bytes_in_use += bytes;
        peak_bytes = MAX(peak_bytes, bytes_in_use);
        address = GLOBAL_WINDOW + ((uint64_t)(allocation - allocations) << OFFSET_BITS);
    }
    pthread_mutex_unlock(&lock);
    return address;
}

void memory_free(uint64_t address) {
    pthread_mutex_lock(&lock);
    const struct allocation *allocation = allocation_at(address, 0);
    REQUIRE(allocation && !offset_of(address));
    bytes_in_use -= allocation->size;
    remove_allocation(&allocations[allocation - allocations]);
    pthread_mutex_unlock(&lock);
}

uint8_t *memory_at(uint64_t address, size_t bytes) {
    const struct allocation *allocation = allocation_at(address, bytes);
    REQUIRE(allocation);
    return allocation->bytes + offset_of(address);
}

void memory_guard(uint64_t address, size_t bytes, bool guarded) {
    const struct allocation *allocation = allocation_at(address, bytes);
    REQUIRE(allocation);
    for (size_t at = offset_of(address); at < offset_of(address) + bytes; at++) {
        uint32_t *bits = &allocation->sectors[at / SECTOR_BYTES].guarded;
        *bits = (*bits & ~(1U << at % SECTOR_BYTES)) | (uint32_t)guarded << at % SECTOR_BYTES;
    }
}

void *memory_allocate_pinned(size_t bytes) {
    pthread_mutex_lock(&lock);
    void *memory = add_allocation(bytes)->bytes;
    pthread_mutex_unlock(&lock);
    return memory;
}

/* The caller holds the lock. */
static struct allocation *find_pinned(const void *start, size_t bytes) {
    for (struct allocation *allocation = allocations; allocation < allocations + MAX_ALLOCATIONS;
         allocation++) {
        const size_t offset = (uintptr_t)start - (uintptr_t)allocation->bytes;
        if (!allocation->sectors && offset < allocation->size && bytes <= allocation->size - offset)
            return allocation;
    }
    return NULL;
}

void memory_free_pinned(void *memory) {
    pthread_mutex_lock(&lock);
    struct allocation *allocation = find_pinned(memory, 0);
    REQUIRE(allocation && allocation->bytes == memory);
    remove_allocation(allocation);
    pthread_mutex_unlock(&lock);
}

bool memory_is_pinned(const void *start, size_t bytes) {
    pthread_mutex_lock(&lock);
    const bool found = find_pinned(start, bytes);
    pthread_mutex_unlock(&lock);
    return found;
}

bool memory_is_all_free(void) {
    return !allocation_count;
}

size_t memory_peak(void) {
    return peak_bytes;
}
