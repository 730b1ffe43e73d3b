#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

/* The default of 8 MiB a thread adds up under a cap on address space. */
enum { STACK_BYTES = 1 << 20 };

struct team {
    parallel_task *task;
    void *context;
    int64_t count;
    atomic_int_fast64_t next_index;
    atomic_int next_thread;
};

int available_cpus(void) {
    cpu_set_t cpus;
    return sched_getaffinity(0, sizeof cpus, &cpus) ? 1 : CLAMP(CPU_COUNT(&cpus), 1, MAX_THREADS);
}

static void *work(void *argument) {
    struct team *team = argument;
    int thread = team->next_thread++;
    for (int64_t index; (index = team->next_index++) < team->count;)
        team->task(team->context, index, thread);
    return NULL;
}

void parallel_for(int threads, int64_t count, parallel_task *task, void *context) {
    struct team team = {.task = task, .context = context, .count = count};
    pthread_t helpers[MAX_THREADS];
    int64_t wanted = MIN(MIN(threads, MAX_THREADS), count) - 1;
    int started = 0;
    pthread_attr_t attributes;
    if (wanted > 0 && !pthread_attr_init(&attributes)) {
        pthread_attr_setstacksize(&attributes, STACK_BYTES);
        while (started < wanted && !pthread_create(&helpers[started], &attributes, work, &team))
            started++;
        pthread_attr_destroy(&attributes);
    }
    work(&team);
    while (started)
        pthread_join(helpers[--started], NULL);
}
