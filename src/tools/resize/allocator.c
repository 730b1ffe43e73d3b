#include "tools/resize/allocator.h"

#include <malloc.h>
#include <pthread.h>
#include <sys/resource.h>

#include "base/os.h"

/* Each thread's arena and stack would take 72 MiB of the address space, used or not. */
static void spare_address_space(void) {
    enum { STACK_BYTES = 2 << 20 };
    struct rlimit limit;
    pthread_attr_t attributes;
    if (getrlimit(RLIMIT_AS, &limit) || limit.rlim_cur == RLIM_INFINITY || pthread_attr_init(&attributes))
        return;
    mallopt(M_ARENA_MAX, (int)CLAMP(limit.rlim_cur >> 30, 1, MAX_THREADS));
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_setattr_default_np(&attributes);
    pthread_attr_destroy(&attributes);
}

void keep_freed_memory(size_t bytes) {
    enum { LEAST = 1 << 20, MOST = 32 << 20 };
    mallopt(M_MMAP_THRESHOLD, (int)CLAMP(bytes / 2, LEAST, MOST));
    mallopt(M_TRIM_THRESHOLD, (int)CLAMP(bytes, 2 * LEAST, 2 * MOST));
    spare_address_space();
}
