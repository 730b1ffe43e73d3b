#include "dataset/loading/loader.h"

#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "base/io/event_queue.h"
#include "base/parallel.h"
#include "dataset/loading/captions.h"
#include "dataset/run/buckets.h"
#include "dataset/run/rehearsal.h"
#include "dataset/run/run.h"
#include "dataset/run/survey.h"
#include "dataset/run/work.h"

/* How often a caller that waits is asked whether to stop. */
enum { PATIENCE_NS = 20000000, USUAL_MEMORY_MIB = 1024 };

/* A batch goes in line once its last sample is in the account, so that it takes that one's events along. */
static void hear(void *context, const samepix_event *event) {
    samepix_loader *loader = context;
    if (!loader->line) {
        loader->call.on_event(loader->call.context, event);
        return;
    }
    event_queue_add(&loader->line->events, event);
    if (event->kind == SAMEPIX_EVENT_SAMPLE)
        batch_line_advance(loader->line);
}

static int should_stop(void *context) {
    const samepix_loader *loader = context;
    return loader->line ? loader->line->is_stopped : loader->call.should_stop(loader->call.context);
}

static bool check_request(const struct job *job, samepix_error *error) {
    const struct request *request = &job->request;
    const struct whole_options *whole = &request->whole;
    return !(request->format || request->image_format || request->manifest || request->shard_size ||
             request->part.count || request->shuffle != NO_SHUFFLE || request->resume || request->overwrite ||
             request->is_dry || request->on_error || whole->masks_output || whole->annotations_output ||
             whole->preview) ||
           fail(error, SAMEPIX_BAD_REQUEST,
                "a loader writes no files, so it takes none of the options for outputs");
}

static bool has_role(const struct dataset *dataset, enum role role) {
    size_t count;
    for (const struct side_file *side = dataset_all_sides(dataset, &count); count--; side++)
        if (side->role == role)
            return true;
    return dataset->shard_count;
}

static bool check_parts(const samepix_loader *loader, samepix_error *error) {
    const struct dataset *dataset = &loader->job.dataset;
    const unsigned parts = loader->feed.parts;
    if (parts & SAMEPIX_PART_FILES && parts & (SAMEPIX_PART_MASKS | SAMEPIX_PART_BOXES))
        return fail(error, SAMEPIX_BAD_REQUEST, "masks and boxes can follow only steps that run in samepix");
    return !(parts & SAMEPIX_PART_MASKS) || has_role(dataset, ROLE_MASK) ||
           fail(error, SAMEPIX_BAD_REQUEST, "the source has no masks; --masks names their folder");
}

/* It reads on until it finds one. A bad sample fails when its turn comes. */
static bool check_captions(samepix_loader *loader, samepix_error *error) {
    struct dataset *dataset = &loader->job.dataset;
    struct dataset_reader reader = {0};
    struct buffer caption = {0};
    struct caption_search search = {&loader->job.pairing,     0,        &reader.fields,
                                    loader->feed.caption_key, &caption, error};
    if (!(loader->feed.parts & SAMEPIX_PART_CAPTIONS))
        return true;
    bool done = dataset_begin_reading(dataset, 0, dataset->count, error);
    for (; done && !caption.size && search.index < dataset->count; search.index++) {
        fields_clear(&reader.fields);
        const bool is_read = (!item_has_fields(&dataset->items[search.index]) ||
                              dataset_load(dataset, search.index, &reader, error)) &&
                             find_caption(&search);
        done = (is_read || error->status != SAMEPIX_NO_MEMORY) &&
               (!should_stop(loader) || fail(error, SAMEPIX_STOPPED, "interrupted"));
    }
    done = done &&
           (caption.size || fail(error, SAMEPIX_BAD_REQUEST,
                                 "the source has no captions under '%.80s'; caption_key names their field",
                                 search.key ? search.key : "txt', 'caption' or 'text"));
    dataset_reader_free(&reader);
    buffer_free(&caption);
    return done;
}

static bool is_outranked(const struct job *job, const struct side_file *side) {
    const struct whole_options *options = &job->request.whole;
    return !side->is_named && (side->role == ROLE_MASK     ? options->masks
                               : side->role == ROLE_SHAPES ? options->annotations
                                                           : NULL);
}

/* A batch has one mask and one list of boxes for an image. What the user names wins over what was recognised.
 */
static bool choose_parts(samepix_loader *loader, samepix_error *error) {
    struct dataset *dataset = &loader->job.dataset;
    const unsigned wanted[] = {[ROLE_OTHER] = SAMEPIX_PART_CAPTIONS,
                               [ROLE_MASK] = SAMEPIX_PART_MASKS,
                               [ROLE_SHAPES] = SAMEPIX_PART_BOXES | SAMEPIX_PART_CAPTIONS};
    size_t count, kept = 0;
    struct side_file *sides = dataset_all_sides(dataset, &count);
    for (size_t index = 0; index < count; index++) {
        const struct side_file side = sides[index];
        if (!side.is_named && !side_may_hold_class(&side) &&
            (!(loader->feed.parts & wanted[side.role]) || is_outranked(&loader->job, &side)))
            continue;
        for (size_t other = kept; !(loader->job.unwanted_roles >> side.role & 1) && side.file && other-- &&
                                  sides[other].number == side.number;)
            if (sides[other].role == side.role && sides[other].file)
                return fail(error, SAMEPIX_BAD_REQUEST,
                            "%.150s and %.150s are of one image; choose with --%s", sides[other].file->path,
                            side.file->path, side.role == ROLE_MASK ? "masks" : "annotations");
        sides[kept++] = side;
    }
    dataset->sides.size = kept * sizeof *sides;
    return true;
}

static bool take_classes(struct class_names *classes, const char *const *names, size_t count,
                         const char *keyword, samepix_error *error) {
    for (size_t index = 0; index < count; index++) {
        if (!class_names_add(classes, names[index], error))
            return false;
        if (class_names_count(classes) == index)
            return fail(error, SAMEPIX_BAD_REQUEST, "%s has '%.80s' twice", keyword, names[index]);
    }
    return true;
}

static bool take_all_classes(samepix_loader *loader, samepix_error *error) {
    const samepix_feed *feed = &loader->feed;
    struct job *job = &loader->job;
    return (!feed->class_count || !job->request.labels ||
            fail(error, SAMEPIX_BAD_REQUEST, "--labels numbers the classes itself, so leave classes out")) &&
           take_classes(&job->pairing.classes.names, feed->classes, feed->class_count, "classes", error) &&
           take_classes(&job->pairing.boxes.classes, feed->box_classes, feed->box_class_count, "box_classes",
                        error);
}

/* Batches are counted once, so a sample must stay in its bucket. A few show whether they do. */
static bool check_buckets_hold(samepix_loader *loader, samepix_error *error) {
    enum { BUCKET_PROBES = 256 };
    struct job *job = &loader->job;
    struct bucket_list buckets;
    if (!recipe_draws_geometry(&job->recipe))
        return true;
    job->has_seed = true;
    job->seed = hash_text("another", 0);
    job->dataset.count = MIN(loader->all.count, BUCKET_PROBES);
    uint8_t *again = buckets_find(job, &buckets, error);
    const bool done =
        again && (!memcmp(again, loader->all.shapes, job->dataset.count) ||
                  fail(error, SAMEPIX_BAD_REQUEST,
                       "a random step moves samples from bucket to bucket; leave it out, or give one size"));
    job->dataset.count = loader->all.count;
    free(again);
    return done;
}

static bool find_buckets(samepix_loader *loader, samepix_error *error) {
    struct bucket_list buckets;
    if (!loader->job.totals.tally.bucket_count)
        return true;
    loader->all.shapes = buckets_find(&loader->job, &buckets, error);
    loader->all.shape_count = (uint32_t)buckets.count;
    return loader->all.shapes && check_buckets_hold(loader, error);
}

bool loader_open(samepix_loader *loader, samepix_error *error) {
    struct job *job = &loader->job;
    struct request *request = &job->request;
    const unsigned parts = loader->feed.parts;
    loader->own = loader->call;
    loader->own.output = NULL;
    loader->own.on_event = hear;
    loader->own.should_stop = should_stop;
    loader->own.context = loader;
    job->call = &loader->own;
    job->sink = &batch_sink;
    job->holds = HOLDS_ROWS | (parts & ~(unsigned)SAMEPIX_PART_NAMES ? HOLDS_FIELDS : 0);
    if (!job_open(job, error) || !check_request(job, error))
        return false;
    job->format = job->recipe.output_count ? FORMAT_SAFETENSORS : FORMAT_RAW;
    job->stops = loader->feed.skip_bad != SAMEPIX_ON;
    job->reads_only_headers = parts & SAMEPIX_PART_FILES;
    job->gives_labels = request->whole.companions != SAMEPIX_OFF;
    job->gives_captions = parts & SAMEPIX_PART_CAPTIONS;
    job->finds_boxes = parts & SAMEPIX_PART_BOXES;
    job->unwanted_roles =
        ~((parts & SAMEPIX_PART_MASKS ? 1U << ROLE_MASK : 0) | (job->finds_boxes ? 1U << ROLE_SHAPES : 0));
    request->reading.inputs.shards.may_lose_columns = true;
    request->on_error = job->stops ? ON_ERROR_DEFAULT : ON_ERROR_SKIP;
    request->whole.companions = parts & (SAMEPIX_PART_MASKS | SAMEPIX_PART_BOXES | SAMEPIX_PART_CAPTIONS)
                                    ? request->whole.companions
                                    : SAMEPIX_OFF;
    if (!request->reading.memory_mib)
        request->reading.memory_mib =
            MIN((int64_t)(dataset_memory(&request->reading) >> 20), USUAL_MEMORY_MIB);
    if (!take_all_classes(loader, error) || !job_plan(job, error) || !choose_parts(loader, error) ||
        !check_parts(loader, error) || !check_captions(loader, error) ||
        (job->finds_boxes && !survey_boxes(job, error)))
        return false;
    if (!job->reads_only_headers && !rehearse_labels(job, error))
        return false;
    job->stacks_masks = parts & SAMEPIX_PART_MASKS;
    loader->all = (struct all_samples){&job->dataset.inputs, job->dataset.items, job->dataset.count};
    return ((loader->store = batch_store_create()) || fail_memory(error)) && find_buckets(loader, error);
}

static void *run_epoch(void *context) {
    struct batch_line *line = context;
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    samepix_error error;
    uselocale(plain);
    const bool done = (plain || fail_memory(&error)) && work_convert(&line->sink, &error);
    uselocale(LC_GLOBAL_LOCALE);
    if (plain)
        freelocale(plain);
    pthread_mutex_lock(&line->mutex);
    line->has_ended = true;
    line->error = done ? (samepix_error){0} : error;
    pthread_cond_broadcast(&line->changed);
    pthread_mutex_unlock(&line->mutex);
    return NULL;
}

static bool start_thread(samepix_loader *loader) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const bool is_started = !pthread_create(&loader->thread, NULL, run_epoch, loader->line);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return is_started;
}

bool loader_start(samepix_loader *loader, int64_t epoch, size_t first_batch, samepix_error *error) {
    struct job *job = &loader->job;
    struct epoch_order *order = &loader->order;
    loader_stop(loader);
    loader->epoch = epoch;
    job->has_seed = true;
    job->seed = hash_number(epoch, loader->feed.seed);
    if (!epoch_order_make(order, &loader->all, &loader->feed, job->seed, error))
        return false;
    loader->next_batch = MIN(first_batch, epoch_batch_count(order));
    job->dataset.items = (struct item *)order->items.data;
    job->first = epoch_batch_start(order, loader->next_batch);
    job->end = job->dataset.count = order->items.size / sizeof(struct item);
    if (!(loader->line = malloc(sizeof *loader->line)))
        return fail_memory(error);
    *loader->line = (struct batch_line){{job},
                                        &loader->feed,
                                        order,
                                        loader->store,
                                        loader->next_batch,
                                        job->first,
                                        .mutex = PTHREAD_MUTEX_INITIALIZER,
                                        .changed = PTHREAD_COND_INITIALIZER};
    loader->process = getpid();
    if (start_thread(loader))
        return true;
    free(loader->line);
    loader->line = NULL;
    return fail(error, SAMEPIX_NO_MEMORY, "cannot start a thread");
}

static bool await_batch(samepix_loader *loader, struct batch **batch, samepix_error *error) {
    struct batch_line *line = loader->line;
    struct timespec limit;
    clock_gettime(CLOCK_REALTIME, &limit);
    limit.tv_sec += (limit.tv_nsec + PATIENCE_NS) / 1000000000;
    limit.tv_nsec = (limit.tv_nsec + PATIENCE_NS) % 1000000000;
    pthread_mutex_lock(&line->mutex);
    if (!line->first && !line->has_ended)
        pthread_cond_timedwait(&line->changed, &line->mutex, &limit);
    const bool has_answer = (*batch = batch_line_pop(line)) || line->has_ended;
    *error = *batch ? (samepix_error){0} : line->error;
    pthread_mutex_unlock(&line->mutex);
    return has_answer;
}

bool loader_next(samepix_loader *loader, struct batch **batch, samepix_error *error) {
    samepix_event event;
    *batch = NULL;
    if (loader->line && loader->process != getpid() &&
        !loader_start(loader, loader->epoch, loader->next_batch, error))
        return false;
    if (!loader->line)
        return true;
    while (!await_batch(loader, batch, error))
        if (loader->call.should_stop(loader->call.context))
            return fail(error, SAMEPIX_STOPPED, "interrupted");
    for (size_t at = 0; *batch && event_queue_next(&(*batch)->events, &at, &event);) {
        event.totals = &(samepix_totals){0};
        loader->call.on_event(loader->call.context, &event);
    }
    loader->next_batch += *batch != NULL;
    if (!*batch)
        loader_stop(loader);
    return !error->status;
}

/* In the child of a fork() the thread is gone, and may have left anything half changed. That is let lie. */
void loader_stop(samepix_loader *loader) {
    struct batch_line *line = loader->line;
    if (line && loader->process != getpid()) {
        loader->job.dataset.feeder = NULL;
        loader->job.notices = (struct hash_map){0};
    } else if (line) {
        pthread_mutex_lock(&line->mutex);
        line->is_stopped = true;
        pthread_cond_broadcast(&line->changed);
        pthread_mutex_unlock(&line->mutex);
        pthread_join(loader->thread, NULL);
        parallel_rest();
        while (line->first)
            batch_give_back(batch_line_pop(line));
        batch_give_back(line->in_hand);
        buffer_free(&line->events);
        pthread_mutex_destroy(&line->mutex);
        pthread_cond_destroy(&line->changed);
        free(line);
    }
    loader->line = NULL;
}

void loader_free(samepix_loader *loader) {
    loader_stop(loader);
    if (loader->all.items)
        loader->job.dataset.items = loader->all.items;
    job_free(&loader->job);
    free(loader->all.shapes);
    epoch_order_free(&loader->order);
    batch_store_close(loader->store);
}
