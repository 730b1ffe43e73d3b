#include "dataset/job/queue.h"

#include <stdlib.h>

#include "base/parallel.h"

/* How far each thread may get ahead of a slow sample. */
enum { AHEAD_SAMPLES = 128, AHEAD_BYTES = 8 << 20 };

struct slot {
    struct product product;
    struct slot *next_spare;
};

struct queue {
    struct workshop workshop;
    struct writer *writer;
    samepix_error *error;

    pthread_mutex_t mutex; /* guards all that follows */
    pthread_cond_t has_room;
    size_t next_taken, next_written;
    struct slot **ready; /* a ring of `window` samples */
    struct slot *spares; /* the last one used comes first, while it is still in cache */
    size_t window, ready_bytes, most_ready_bytes;
    bool is_writing, has_failed;
    struct timings timings;
};

/* Marks the place of a sample that an earlier run dealt with. */
static struct slot resumed;

static void free_slot(struct slot *slot) {
    if (slot && slot != &resumed) {
        product_free(&slot->product);
        free(slot);
    }
}

static void recycle(struct queue *queue, struct slot *slot) {
    queue->ready_bytes -= product_size(&slot->product);
    if (slot == &resumed || slot->product.bytes.capacity + slot->product.files.capacity > AHEAD_BYTES) {
        free_slot(slot);
        return;
    }
    slot->next_spare = queue->spares;
    queue->spares = slot;
}

/* Whoever finds the next sample ready writes it, while the others go on converting. */
static void write_ready(struct queue *queue) {
    struct slot *slot;
    while (!queue->is_writing && !queue->has_failed &&
           (slot = queue->ready[queue->next_written % queue->window])) {
        const size_t index = queue->next_written;
        samepix_error error;
        queue->is_writing = true;
        pthread_mutex_unlock(&queue->mutex);
        const bool written =
            writer_add(queue->writer, index, slot == &resumed ? NULL : &slot->product, &error);
        pthread_mutex_lock(&queue->mutex);
        queue->is_writing = false;
        queue->ready[queue->next_written++ % queue->window] = NULL;
        recycle(queue, slot);
        if (!written) {
            *queue->error = error;
            queue->has_failed = true;
        }
        pthread_cond_broadcast(&queue->has_room);
    }
}

static bool wait_for_turn(struct queue *queue) {
    const struct job *job = queue->workshop.job;
    while (!queue->has_failed && queue->next_taken < job->end && !*job->request->observer.interrupted) {
        if (queue->next_taken - queue->next_written < queue->window &&
            queue->ready_bytes < queue->most_ready_bytes)
            return true;
        pthread_cond_wait(&queue->has_room, &queue->mutex);
    }
    return false;
}

static struct slot *convert_unlocked(struct queue *queue, struct worker *worker, size_t index) {
    struct slot *slot = queue->spares ? queue->spares : calloc(1, sizeof *slot);
    if (!slot) {
        (void)fail_memory(queue->error);
        queue->has_failed = true;
        pthread_cond_broadcast(&queue->has_room);
        return NULL;
    }
    queue->spares = slot->next_spare;
    pthread_mutex_unlock(&queue->mutex);
    worker_convert(worker, index, &slot->product);
    pthread_mutex_lock(&queue->mutex);
    queue->ready_bytes += product_size(&slot->product);
    return slot;
}

static void work(void *context, int64_t task, int thread) {
    struct queue *queue = context;
    struct worker worker;
    worker_init(&worker, &queue->workshop);
    pthread_mutex_lock(&queue->mutex);
    while (wait_for_turn(queue)) {
        const size_t index = queue->next_taken++;
        struct slot *slot = queue->workshop.job->dataset.samples[index].is_kept
                                ? &resumed
                                : convert_unlocked(queue, &worker, index);
        queue->ready[index % queue->window] = slot;
        write_ready(queue);
    }
    worker_release(&worker);
    timings_add(&queue->timings, &worker.timings);
    pthread_mutex_unlock(&queue->mutex);
}

static bool run_threads(struct queue *queue, int threads) {
    const struct job *job = queue->workshop.job;
    queue->window = (size_t)threads * AHEAD_SAMPLES;
    queue->ready = calloc(queue->window, sizeof(struct slot *));
    if (!queue->ready)
        return fail_memory(queue->error);
    parallel_for(threads, threads, work, queue);
    for (size_t index = 0; index < queue->window; index++)
        free_slot(queue->ready[index]);
    for (struct slot *slot; (slot = queue->spares); free_slot(slot))
        queue->spares = slot->next_spare;
    free(queue->ready);
    job->totals->timings = queue->timings;
    return !queue->has_failed &&
           (queue->next_written == job->end || fail(queue->error, SAMEPIX_IO_ERROR, "interrupted"));
}

bool queue_run(struct writer *writer, samepix_error *error) {
    const struct job *job = writer->job;
    const struct batch_request *request = job->request;
    struct queue queue = {.workshop = {job, *request->recipe, request->device},
                          .writer = writer,
                          .error = error,
                          .mutex = PTHREAD_MUTEX_INITIALIZER,
                          .has_room = PTHREAD_COND_INITIALIZER,
                          .next_taken = job->first,
                          .next_written = job->first};
    struct options stacked = *request->options;
    options_for_stacked_pictures(&stacked);
    if (request->kind == OUTPUT_STACK &&
        !recipe_from_options(&queue.workshop.picture_recipe, &stacked, error))
        return false;
    /* Threads that would get no image of their own help with the others'. */
    size_t fresh = 0;
    for (size_t index = job->first; index < job->end; index++)
        fresh += !job->dataset.samples[index].is_kept;
    const int threads = (int)CLAMP(fresh, 1, (size_t)request->threads);
    struct device *helpers = NULL;
    if (!request->device && request->threads >= 2 * threads &&
        !(queue.workshop.device = helpers = cpu_device_open(request->threads / threads, error)))
        return false;
    const size_t memory = queue.workshop.memory = dataset_memory(&job->dataset.request);
    budgets_init(&queue.workshop.budgets, memory, threads);
    queue.most_ready_bytes = MIN(memory / 8, (size_t)threads * AHEAD_BYTES);
    const bool done = run_threads(&queue, threads);
    budgets_free(&queue.workshop.budgets);
    device_close(helpers);
    pthread_mutex_destroy(&queue.mutex);
    pthread_cond_destroy(&queue.has_room);
    return done;
}
