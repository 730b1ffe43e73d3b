#ifndef BASE_PARALLEL_H
#define BASE_PARALLEL_H

#include "base/common.h"

enum { MAX_THREADS = 1024 };

/* The CPUs that this process may use. */
int available_cpus(void);

/* `thread` is below the thread count, and lets a task pick memory of its own. */
typedef void parallel_task(void *context, int64_t index, int thread);

/* Runs tasks 0 to count - 1 and waits for them. The caller works too, so all of them run even if no thread
 * can be started. */
void parallel_for(int threads, int64_t count, parallel_task *task, void *context);

#endif
