/* The emulator's GPU memory and pinned host memory. A GPU address is no valid host pointer, so neither side
 * can follow the other's. Any thread may call these. */
#ifndef TESTS_CUDA_MEMORY_H
#define TESTS_CUDA_MEMORY_H

#include "emulator.h"

/* What a GPU moves at once. */
enum { SECTOR_BYTES = 32 };

struct sector {
    uint32_t guarded;                  /* a bit for each byte */
    uint32_t last_reader, last_writer; /* serial numbers of blocks */
};

struct allocation {
    uint8_t *bytes;
    size_t size;
    struct sector *sectors; /* NULL for pinned memory */
};

enum { MAX_ALLOCATIONS = 1024, OFFSET_BITS = 40 };
#define GLOBAL_WINDOW (UINT64_C(1) << 60)
extern struct allocation allocations[MAX_ALLOCATIONS];

static inline size_t offset_of(uint64_t address) {
    return address & ((UINT64_C(1) << OFFSET_BITS) - 1);
}

/* The GPU allocation that holds all these bytes, or NULL. */
static inline const struct allocation *allocation_at(uint64_t address, size_t bytes) {
    const uint64_t index = (address - GLOBAL_WINDOW) >> OFFSET_BITS;
    return index < MAX_ALLOCATIONS && allocations[index].sectors &&
                   offset_of(address) + bytes <= allocations[index].size
               ? &allocations[index]
               : NULL;
}

/* 0 if the GPU is full. */
uint64_t memory_allocate(size_t bytes);
void memory_free(uint64_t address);
/* Where the emulator keeps these bytes. Aborts unless they lie in one allocation. */
uint8_t *memory_at(uint64_t address, size_t bytes);
void memory_guard(uint64_t address, size_t bytes, bool guarded);

void *memory_allocate_pinned(size_t bytes);
void memory_free_pinned(void *memory);
bool memory_is_pinned(const void *start, size_t bytes);

bool memory_is_all_free(void);
size_t memory_peak(void);

#endif
