/* Linked into samepix-failing, where it stands in front of the allocator, for the codec libraries too. It
 * fails the allocation that FAIL_ALLOCATION numbers, and creates the file "failed" to say that it got so far.
 */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

#ifdef UNDER_SANITIZER
#define REAL(name) __interceptor_##name
#else
#define REAL(name) __libc_##name
#endif
#define EXPORTED __attribute__((visibility("default")))

void *REAL(malloc)(size_t size);
void *REAL(calloc)(size_t count, size_t size);
void *REAL(realloc)(void *block, size_t size);
void *REAL(memalign)(size_t alignment, size_t size);

static atomic_long countdown;

__attribute__((constructor)) static void start_countdown(void) {
    const char *number = getenv("FAIL_ALLOCATION");
    countdown = number ? strtol(number, NULL, 10) : 0;
}

/* A sanitizer asks for each new thread's stack, and gives up if that fails. */
static _Thread_local bool is_spared;
int real_thread_attributes(pthread_t thread, pthread_attr_t *attributes) __asm__("__real_pthread_getattr_np");
int thread_attributes(pthread_t thread, pthread_attr_t *attributes) __asm__("__wrap_pthread_getattr_np");

int thread_attributes(pthread_t thread, pthread_attr_t *attributes) {
    is_spared = true;
    const int status = real_thread_attributes(thread, attributes);
    is_spared = false;
    return status;
}

static bool fails(void) {
    if (is_spared || --countdown)
        return false;
    close(creat("failed", 0666));
    errno = ENOMEM;
    return true;
}

EXPORTED void *malloc(size_t size) {
    return fails() ? NULL : REAL(malloc)(size);
}

EXPORTED void *calloc(size_t count, size_t size) {
    return fails() ? NULL : REAL(calloc)(count, size);
}

EXPORTED void *realloc(void *block, size_t size) {
    return fails() ? NULL : REAL(realloc)(block, size);
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size) {
    return fails() ? NULL : REAL(memalign)(alignment, size);
}
