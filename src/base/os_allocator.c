/* Apart from os.c, so that the linker leaves it out of the libraries. */
#include <malloc.h>

#include "base/os.h"

void os_keep_freed_memory(size_t bytes) {
    enum { LEAST = 1 << 20, MOST = 32 << 20 };
    mallopt(M_MMAP_THRESHOLD, (int)CLAMP(bytes / 2, LEAST, MOST));
    mallopt(M_TRIM_THRESHOLD, (int)CLAMP(bytes, 2 * LEAST, 2 * MOST));
}
