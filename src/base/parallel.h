/* Running tasks on many threads. */
#ifndef BASE_PARALLEL_H
#define BASE_PARALLEL_H

#include "base/os.h"

/* `thread` is below the thread count, and lets a task pick memory of its own. The caller's is 0. */
typedef void parallel_task(void *context, int64_t index, int thread);

/* Threads that last from one call to the next. They start when first needed, and again after a fork(). */
struct samepix_pool {
    int threads; /* with the caller */
    _Atomic(struct crew *) crew;
};

static inline struct samepix_pool pool_of(int threads) {
    return (struct samepix_pool){.threads = CLAMP(threads, 1, MAX_THREADS)};
}

/* Runs tasks 0 to count - 1, starting them in order, and waits for them. The caller works too, so all of them
 * run even if no thread can be started. Any number of threads may call it at once. */
void pool_run(struct samepix_pool *pool, int64_t count, parallel_task *task, void *context);
void pool_stop(struct samepix_pool *pool);

/* The same on threads that end with the call. */
void parallel_for(int threads, int64_t count, parallel_task *task, void *context);

#endif
