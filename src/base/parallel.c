#include "base/parallel.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

/* The default of 8 MiB a thread adds up under a cap on address space. */
enum { STACK_BYTES = 1 << 20 };

/* One call of pool_run(). */
struct shift {
    parallel_task *task;
    void *context;
    int64_t count;
    atomic_int_fast64_t next_index;
    int helping;
    struct shift *next;
};

/* A pool's threads in one process. */
struct crew {
    pid_t process;
    pthread_mutex_t lock;
    pthread_cond_t has_work, has_left;
    struct shift *shifts;
    bool is_ending;
    int started, numbered;
    pthread_t helpers[];
};

static void work(struct shift *shift, int thread) {
    for (int64_t index; (index = shift->next_index++) < shift->count;)
        shift->task(shift->context, index, thread);
}

static void *help(void *argument) {
    struct crew *crew = argument;
    pthread_mutex_lock(&crew->lock);
    const int thread = ++crew->numbered;
    while (!crew->is_ending) {
        struct shift *shift = crew->shifts;
        while (shift && shift->next_index >= shift->count)
            shift = shift->next;
        if (!shift) {
            pthread_cond_wait(&crew->has_work, &crew->lock);
            continue;
        }
        shift->helping++;
        pthread_mutex_unlock(&crew->lock);
        work(shift, thread);
        pthread_mutex_lock(&crew->lock);
        if (!--shift->helping)
            pthread_cond_broadcast(&crew->has_left);
    }
    pthread_mutex_unlock(&crew->lock);
    return NULL;
}

/* Helpers inherit a mask that leaves signals to the program's own threads, but for those of their own making.
 */
static void start_helpers(struct crew *crew, int wanted) {
    static const int own_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGPIPE, SIGXFSZ};
    pthread_attr_t attributes;
    sigset_t blocked, before;
    if (crew->started >= wanted || pthread_attr_init(&attributes))
        return;
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    sigfillset(&blocked);
    for (size_t index = 0; index < COUNT_OF(own_signals); index++)
        sigdelset(&blocked, own_signals[index]);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    while (crew->started < wanted && !pthread_create(&crew->helpers[crew->started], &attributes, help, crew))
        crew->started++;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
}

/* The crew of a parent process has no threads here and may be locked for good, so it is left behind. */
static struct crew *crew_of(struct samepix_pool *pool) {
    struct crew *known = pool->crew;
    if (known && known->process == getpid())
        return known;
    struct crew *fresh = malloc(sizeof *fresh + (size_t)pool->threads * sizeof *fresh->helpers);
    if (!fresh)
        return NULL;
    *fresh = (struct crew){getpid(), PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
                           PTHREAD_COND_INITIALIZER};
    if (atomic_compare_exchange_strong(&pool->crew, &known, fresh))
        return fresh;
    free(fresh);
    return known;
}

void pool_run(struct samepix_pool *pool, int64_t count, parallel_task *task, void *context) {
    struct shift shift = {task, context, count};
    struct crew *crew = count > 1 && pool->threads > 1 ? crew_of(pool) : NULL;
    if (!crew) {
        work(&shift, 0);
        return;
    }
    pthread_mutex_lock(&crew->lock);
    start_helpers(crew, (int)MIN(pool->threads, count) - 1);
    shift.next = crew->shifts;
    crew->shifts = &shift;
    pthread_cond_broadcast(&crew->has_work);
    pthread_mutex_unlock(&crew->lock);

    work(&shift, 0);

    pthread_mutex_lock(&crew->lock);
    struct shift **link = &crew->shifts;
    while (*link != &shift)
        link = &(*link)->next;
    *link = shift.next;
    while (shift.helping)
        pthread_cond_wait(&crew->has_left, &crew->lock);
    pthread_mutex_unlock(&crew->lock);
}

void pool_stop(struct samepix_pool *pool) {
    struct crew *crew = atomic_exchange(&pool->crew, NULL);
    if (crew && crew->process == getpid()) {
        pthread_mutex_lock(&crew->lock);
        crew->is_ending = true;
        pthread_cond_broadcast(&crew->has_work);
        pthread_mutex_unlock(&crew->lock);
        while (crew->started)
            pthread_join(crew->helpers[--crew->started], NULL);
    }
    free(crew);
}

void parallel_for(int threads, int64_t count, parallel_task *task, void *context) {
    struct samepix_pool pool = pool_of(threads);
    pool_run(&pool, count, task, context);
    pool_stop(&pool);
}
