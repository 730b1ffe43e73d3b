/* Running tasks on many threads. The library has one set of them, which start when first needed, last from
 * one call to the next, and start again after a fork(). */
#ifndef BASE_PARALLEL_H
#define BASE_PARALLEL_H

#include <stdatomic.h>

#include "base/os.h"

/* `thread` is below the call's thread count, and lets a task pick memory of its own. The caller's is 0. */
typedef void parallel_task(void *context, int64_t index, int thread);

/* Runs tasks 0 to count - 1, starting them in order, and waits for them. The caller works too, so all of them
 * run even if no thread can be started. Any number of threads may call it at once. Calls from within its
 * tasks share its threads, unless they ask for more. */
void parallel_for(int threads, int64_t count, parallel_task *task, void *context);

/* Within a task: how many threads of the outermost call have no task left to start. Elsewhere 0. */
int parallel_idle(void);

/* The tasks of one call. Its fields are private. */
struct shift {
    parallel_task *task;
    void *context;
    int64_t count;
    int threads;
    struct shift *outermost;
    atomic_int_fast64_t next_index;
    atomic_int helping_within; /* in the outermost: its helpers, and those of all calls within it */
    int joined, helping;
    struct crew *crew; /* if it is listed there */
    struct shift *next;
};

/* Within a task: lets idle threads run `count` others, while the caller goes on. Any of them may never start.
 * The caller must withdraw them before its own task ends, which waits for those that did. */
void parallel_offer(struct shift *shift, int count, parallel_task *task, void *context);
void parallel_withdraw(struct shift *shift);

/* Ends the threads, unless a call is using any. */
void parallel_rest(void);

/* To a user of the library, a pool is a number of threads. */
struct samepix_pool {
    int threads; /* with the caller */
};

static inline int pool_threads(const struct samepix_pool *pool) {
    return pool ? pool->threads : 1;
}

#endif
