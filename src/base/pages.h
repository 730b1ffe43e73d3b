/* In small pages, the first touch of a large block can take longer than the work done in it. */
#ifndef BASE_PAGES_H
#define BASE_PAGES_H

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE_BYTES = 2 << 20 };

static inline void prefer_huge_pages(uint8_t *block, size_t bytes) {
    if (bytes < HUGE_PAGE_BYTES)
        return;
    /* From the start of the first page, because realloc() would have to copy a mapping that is split. */
    const size_t before = (uintptr_t)block % (size_t)getpagesize();
    madvise(block - before, before + bytes, MADV_HUGEPAGE);
}

#endif
