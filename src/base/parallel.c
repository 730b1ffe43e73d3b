#include "base/parallel.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The default of 8 MiB a thread adds up under a cap on address space. */
enum { STACK_BYTES = 1 << 20 };

/* The threads of one process. */
struct crew {
    pid_t process;
    pthread_mutex_t lock;
    pthread_cond_t has_work, has_left;
    struct shift *shifts; /* the oldest first, so that whole samples go before parts of one */
    int started, idle;
    pthread_t helpers[MAX_THREADS];
};

static _Atomic(struct crew *) last_crew;
/* Of the task that this thread is in. */
static _Thread_local struct shift *outermost;

static void work(struct shift *shift, int thread) {
    struct shift *before = outermost;
    outermost = shift->outermost;
    for (int64_t index; (index = shift->next_index++) < shift->count;)
        shift->task(shift->context, index, thread);
    outermost = before;
}

/* How many more helpers may join. */
static int vacancies(const struct shift *shift) {
    const int shared = MAX(shift->threads, shift->outermost->threads) - 1 - shift->outermost->helping_within;
    const int64_t waiting = shift->count - shift->next_index;
    return (int)MAX(MIN(MIN(shift->threads - 1 - shift->joined, shared), waiting), 0);
}

/* A helper that parallel_rest() has struck off the list ends. */
static bool is_listed(const struct crew *crew) {
    for (int place = 0; place < crew->started; place++)
        if (pthread_equal(crew->helpers[place], pthread_self()))
            return true;
    return false;
}

static void *help(void *argument) {
    struct crew *crew = argument;
    pthread_mutex_lock(&crew->lock);
    while (is_listed(crew)) {
        struct shift *shift = crew->shifts;
        while (shift && !vacancies(shift))
            shift = shift->next;
        if (!shift) {
            pthread_cond_wait(&crew->has_work, &crew->lock);
            continue;
        }
        const int thread = ++shift->joined;
        crew->idle--;
        shift->helping++;
        shift->outermost->helping_within++;
        pthread_mutex_unlock(&crew->lock);
        work(shift, thread);
        pthread_mutex_lock(&crew->lock);
        crew->idle++;
        shift->outermost->helping_within--;
        if (!--shift->helping)
            pthread_cond_broadcast(&crew->has_left);
    }
    pthread_mutex_unlock(&crew->lock);
    return NULL;
}

/* Helpers inherit a mask that leaves signals to the program's own threads, but for those of their own making.
 */
static void start_helpers(struct crew *crew, int wanted_idle) {
    static const int own_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGPIPE, SIGXFSZ};
    pthread_attr_t attributes;
    sigset_t blocked, before;
    if (crew->idle >= wanted_idle || pthread_attr_init(&attributes))
        return;
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    sigfillset(&blocked);
    for (size_t index = 0; index < COUNT_OF(own_signals); index++)
        sigdelset(&blocked, own_signals[index]);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    for (; crew->idle < wanted_idle && crew->started < MAX_THREADS; crew->started++, crew->idle++)
        if (pthread_create(&crew->helpers[crew->started], &attributes, help, crew))
            break;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
}

/* The crew of a parent process has no threads here and may be locked for good, so it is left behind. */
static struct crew *find_crew(void) {
    struct crew *known = last_crew;
    if (known && known->process == getpid())
        return known;
    struct crew *fresh = malloc(sizeof *fresh);
    if (!fresh)
        return NULL;
    *fresh = (struct crew){getpid(), PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
                           PTHREAD_COND_INITIALIZER};
    if (atomic_compare_exchange_strong(&last_crew, &known, fresh))
        return fresh;
    free(fresh);
    return known;
}

static void open_shift(struct shift *shift, int helpers, int64_t count, parallel_task *task, void *context) {
    *shift = (struct shift){task, context, count, helpers + 1, outermost ? outermost : shift};
}

static void call_helpers(struct shift *shift, int most) {
    struct crew *crew = shift->crew = find_crew();
    if (!crew)
        return;
    pthread_mutex_lock(&crew->lock);
    const int called = MIN(vacancies(shift), most);
    int wanted_idle = called;
    struct shift **link = &crew->shifts;
    for (; *link; link = &(*link)->next)
        wanted_idle += vacancies(*link);
    *link = shift;
    start_helpers(crew, wanted_idle);
    for (int count = 0; count < called; count++)
        pthread_cond_signal(&crew->has_work);
    pthread_mutex_unlock(&crew->lock);
}

void parallel_withdraw(struct shift *shift) {
    struct crew *crew = shift->crew;
    if (!crew)
        return;
    pthread_mutex_lock(&crew->lock);
    struct shift **link = &crew->shifts;
    while (*link != shift)
        link = &(*link)->next;
    *link = shift->next;
    while (shift->helping)
        pthread_cond_wait(&crew->has_left, &crew->lock);
    shift->crew = NULL;
    pthread_mutex_unlock(&crew->lock);
}

void parallel_for(int threads, int64_t count, parallel_task *task, void *context) {
    struct shift shift;
    open_shift(&shift, CLAMP(threads, 1, MAX_THREADS) - 1, count, task, context);
    if (count > 1 && threads > 1)
        call_helpers(&shift, (int)MIN(count - 1, MAX_THREADS));
    work(&shift, 0);
    parallel_withdraw(&shift);
}

int parallel_idle(void) {
    if (!outermost)
        return 0;
    const int64_t waiting = outermost->count - outermost->next_index;
    const int64_t idle = outermost->threads - 1 - outermost->helping_within - MAX(waiting, 0);
    return (int)MAX(idle, 0);
}

void parallel_offer(struct shift *shift, int count, parallel_task *task, void *context) {
    open_shift(shift, outermost ? MIN(count, outermost->threads - 1) : 0, count, task, context);
    if (shift->threads > 1)
        call_helpers(shift, count);
}

/* Also before the library is unloaded, which takes the helpers' code away. */
__attribute__((destructor)) void parallel_rest(void) {
    struct crew *crew = last_crew;
    pthread_t ending[MAX_THREADS];
    if (!crew || crew->process != getpid())
        return;
    pthread_mutex_lock(&crew->lock);
    int count = crew->idle == crew->started && !crew->shifts ? crew->started : 0;
    memcpy(ending, crew->helpers, (size_t)count * sizeof *ending);
    crew->started -= count;
    crew->idle -= count;
    pthread_cond_broadcast(&crew->has_work);
    pthread_mutex_unlock(&crew->lock);
    while (count)
        pthread_join(ending[--count], NULL);
}
