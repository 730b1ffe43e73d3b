/* The promises of base/parallel.h. Prints the line of the first that is broken. */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/parallel.h"

#define REQUIRE(condition) ((condition) ? (void)0 : (printf("line %d\n", __LINE__), exit(1)))

enum { THREADS = 3, TASKS = 20, ROUNDS = 50, CALLERS = 3 };

struct call {
    atomic_int *working; /* in the outermost call */
    bool nests;
    atomic_bool is_seated[THREADS];
    atomic_int runs[TASKS];
};

static atomic_int threads_seen;

static void run_call(atomic_int *working, bool nests);

static void run_task(void *context, int64_t index, int thread) {
    static _Thread_local bool is_seen;
    struct call *call = context;
    threads_seen += !is_seen;
    is_seen = true;
    REQUIRE(thread < THREADS && !atomic_exchange(&call->is_seated[thread], true));
    call->runs[index]++;
    if (call->nests) {
        run_call(call->working, false);
    } else {
        REQUIRE(++*call->working <= THREADS);
        sched_yield();
        --*call->working;
    }
    call->is_seated[thread] = false;
}

static void run_call(atomic_int *working, bool nests) {
    struct call call = {working, nests};
    const int count = nests ? 2 : TASKS;
    parallel_for(THREADS, count, run_task, &call);
    for (int index = 0; index < TASKS; index++)
        REQUIRE(call.runs[index] == (index < count));
}

static void *call_and_rest(void *unused) {
    for (int round = 0; round < ROUNDS / 10; round++) {
        atomic_int working = 0;
        run_call(&working, true);
        parallel_rest();
    }
    return NULL;
}

/* Ends only if all the offered tasks run at once. */
static void meet(void *context, int64_t index, int thread) {
    atomic_int *present = context;
    for (++*present; *present < THREADS;)
        sched_yield();
}

static void offer(void *context, int64_t index, int thread) {
    struct shift shift;
    atomic_int present = 0;
    REQUIRE(parallel_idle() == THREADS - 1);
    parallel_offer(&shift, THREADS - 1, meet, &present);
    meet(&present, 0, 0);
    parallel_withdraw(&shift);
    REQUIRE(parallel_idle() == THREADS - 1);
}

int main(void) {
    atomic_int working = 0;
    for (int round = 0; round < ROUNDS; round++)
        run_call(&working, false);
    REQUIRE(threads_seen <= THREADS && !parallel_idle());
    parallel_for(THREADS, 1, offer, NULL);

    pthread_t callers[CALLERS];
    for (int index = 0; index < CALLERS; index++)
        REQUIRE(!pthread_create(&callers[index], NULL, call_and_rest, NULL));
    for (int index = 0; index < CALLERS; index++)
        pthread_join(callers[index], NULL);
    return 0;
}
