#include "dataset/runner/runner.h"

#include <locale.h>
#include <stdalign.h>
#include <stdlib.h>

#include "base/parallel.h"

/* How far each thread may get ahead of a slow sample. */
enum { AHEAD_SAMPLES = 128, AHEAD_BYTES = 8 << 20 };

struct slot {
    struct slot *next_spare;
    size_t bytes;
    alignas(max_align_t) unsigned char product[];
};

struct run {
    const struct runner *runner;
    locale_t locale; /* the caller's */
    struct budgets budgets;
    atomic_bool is_stopped;
    samepix_error *error;

    pthread_mutex_t mutex; /* guards all that follows */
    pthread_cond_t has_room;
    size_t next_made, next_taken;
    struct slot **ready; /* a ring of `window` samples */
    struct slot *spares; /* the last one used comes first, while it is still in cache */
    size_t window, ready_bytes, most_ready_bytes;
    bool is_taking, has_failed;
};

/* Marks the place of a sample that needs no product. */
static struct slot no_product;

static void free_slot(const struct run *run, struct slot *slot) {
    if (!slot || slot == &no_product)
        return;
    if (run->runner->free_product)
        run->runner->free_product(slot->product);
    free(slot);
}

static void recycle(struct run *run, struct slot *slot) {
    run->ready_bytes -= slot->bytes;
    if (slot == &no_product || slot->bytes > AHEAD_BYTES) {
        free_slot(run, slot);
        return;
    }
    slot->next_spare = run->spares;
    run->spares = slot;
}

static void note_failure(struct run *run, const samepix_error *error) {
    if (!run->has_failed)
        *run->error = *error;
    run->has_failed = true;
    pthread_cond_broadcast(&run->has_room);
}

/* Whoever finds the next sample ready takes it, while the others go on making. */
static void take_ready(struct run *run) {
    struct slot *slot;
    while (!run->is_taking && !run->has_failed && (slot = run->ready[run->next_taken % run->window])) {
        const size_t index = run->next_taken;
        samepix_error error;
        run->is_taking = true;
        pthread_mutex_unlock(&run->mutex);
        const bool is_taken = run->runner->take(run->runner->context, index,
                                                slot == &no_product ? NULL : slot->product, &error);
        pthread_mutex_lock(&run->mutex);
        run->is_taking = false;
        run->ready[run->next_taken++ % run->window] = NULL;
        recycle(run, slot);
        if (!is_taken)
            note_failure(run, &error);
        pthread_cond_broadcast(&run->has_room);
    }
}

bool turn_should_stop(struct turn *turn) {
    const struct runner *runner = turn->run->runner;
    if (turn->is_caller && !turn->run->is_stopped && runner->should_stop &&
        runner->should_stop(runner->context))
        turn->run->is_stopped = true;
    return turn->run->is_stopped;
}

void turn_take_file(struct turn *turn, int64_t bytes) {
    if (turn->memory)
        budgets_take_file(&turn->run->budgets, &turn->shares, bytes);
}

void turn_take_pixels(struct turn *turn, const struct image *input, size_t output_bytes) {
    if (turn->memory)
        budgets_take_pixels(&turn->run->budgets, &turn->shares, input, output_bytes);
}

static bool wait_for_room(struct run *run) {
    while (!run->has_failed && run->next_made < run->runner->end && !run->is_stopped) {
        if (run->next_made - run->next_taken < run->window && run->ready_bytes < run->most_ready_bytes)
            return true;
        pthread_cond_wait(&run->has_room, &run->mutex);
    }
    return false;
}

static void make_unlocked(struct run *run, struct turn *turn, struct slot *slot) {
    const struct runner *runner = run->runner;
    pthread_mutex_unlock(&run->mutex);
    turn->product = slot->product;
    slot->bytes = runner->make(runner->context, turn);
    if (turn->memory && shares_are_large(&run->budgets, &turn->shares) && runner->free_worker)
        runner->free_worker(runner->context, turn->worker, false);
    if (turn->memory)
        budgets_give_back(&run->budgets, &turn->shares);
    turn_should_stop(turn);
    pthread_mutex_lock(&run->mutex);
    run->ready_bytes += slot->bytes;
}

static void work(void *context, int64_t task, int thread) {
    struct run *run = context;
    const struct runner *runner = run->runner;
    struct turn turn = {.worker = calloc(1, MAX(runner->worker_bytes, 1)),
                        .memory = runner->memory,
                        .run = run,
                        .is_caller = !thread};
    const locale_t before = uselocale(run->locale);
    turn_should_stop(&turn);
    pthread_mutex_lock(&run->mutex);
    while (wait_for_room(run)) {
        struct slot *slot = &no_product;
        turn.index = run->next_made++;
        if (!runner->is_made || !runner->is_made(runner->context, turn.index)) {
            slot = !turn.worker  ? NULL
                   : run->spares ? run->spares
                                 : calloc(1, sizeof *slot + runner->product_bytes);
            if (!slot) {
                note_failure(run, &(samepix_error){SAMEPIX_NO_MEMORY, "out of memory"});
                break;
            }
            run->spares = slot->next_spare;
            make_unlocked(run, &turn, slot);
        }
        run->ready[turn.index % run->window] = slot;
        take_ready(run);
    }
    if (turn.worker && runner->free_worker)
        runner->free_worker(runner->context, turn.worker, true);
    pthread_mutex_unlock(&run->mutex);
    free(turn.worker);
    uselocale(before);
}

/* Threads that get no sample of their own help with the others'. */
bool runner_run(const struct runner *runner, samepix_error *error) {
    size_t fresh = 0;
    for (size_t index = runner->first; index < runner->end && fresh < (size_t)runner->threads; index++)
        fresh += !runner->is_made || !runner->is_made(runner->context, index);
    const size_t workers = MAX(fresh, 1);
    struct run run = {runner,
                      uselocale((locale_t)0),
                      .error = error,
                      .mutex = PTHREAD_MUTEX_INITIALIZER,
                      .has_room = PTHREAD_COND_INITIALIZER,
                      .next_made = runner->first,
                      .next_taken = runner->first,
                      .window = CLAMP(runner->end - runner->first, 1, workers * AHEAD_SAMPLES),
                      .most_ready_bytes =
                          MIN(runner->memory ? runner->memory / 8 : SIZE_MAX, workers * AHEAD_BYTES)};
    if (!(run.ready = calloc(run.window, sizeof(struct slot *))))
        return fail_memory(error);
    budgets_init(&run.budgets, runner->memory, (int)workers);
    parallel_for(runner->threads, (int64_t)workers, work, &run);
    for (size_t index = 0; index < run.window; index++)
        free_slot(&run, run.ready[index]);
    for (struct slot *slot; (slot = run.spares); free_slot(&run, slot))
        run.spares = slot->next_spare;
    free(run.ready);
    budgets_free(&run.budgets);
    pthread_mutex_destroy(&run.mutex);
    pthread_cond_destroy(&run.has_room);
    return !run.has_failed && (run.next_taken == runner->end || fail(error, SAMEPIX_STOPPED, "interrupted"));
}
