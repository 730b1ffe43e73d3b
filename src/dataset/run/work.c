#include "dataset/run/work.h"

#include <inttypes.h>
#include <stdlib.h>

#include "dataset/inputs/feeder.h"
#include "dataset/run/account.h"

enum { LABEL_PROBES = 16, SHAPE_PROBES = 8 };

enum purpose { TO_WRITE, TO_COMPARE, TO_LOOK, TO_MEASURE, TO_TRY_PARTS };

struct work {
    struct account account;
    enum purpose purpose;
    bool met_picture; /* that is no spoilt label map */
    samepix_error spoilt;
    inspector *inspect;
};

static bool is_made(void *context, size_t index) {
    return ((struct work *)context)->account.job->dataset.items[index].is_kept;
}

static bool should_stop(void *context) {
    const struct account *account = &((struct work *)context)->account;
    const samepix_job *call = account->job->call;
    return account->sink->is_full || (call->should_stop && call->should_stop(call->context));
}

/* None of its other fields and files is written, and they are still to be entered. `touched` counts the
 * fields that have been worked on. */
static void blame(struct conversion *conversion, bool has_untouched_fields, size_t touched,
                  struct product *product) {
    const struct dataset *dataset = &conversion->job->dataset;
    samepix_error unread;
    if (product->fate == FATE_FATAL)
        return;
    /* To skip a sample for a fault of the machine would make the output depend on the machine. */
    product->fate =
        dataset_blames_system(dataset, conversion->index, &product->error) ? FATE_FATAL : FATE_BAD_SAMPLE;
    if (product->fate == FATE_FATAL)
        fail_in(&product->error, dataset_describe(dataset, conversion->index).text);
    json_decref(product->outcome.more);
    product->outcome.more = NULL;
    if (has_untouched_fields)
        dataset_note_fields(dataset, conversion->index, &conversion->reader.fields,
                            (struct carriage){.label = true}, &product->outcome.more, &unread);
    json_int_t left =
        json_integer_value(json_object_get(product->outcome.more, LEFT_FIELDS)) + (json_int_t)touched;
    size_t count;
    for (const struct side_file *side = dataset_sides(dataset, conversion->index, &count); count--; side++)
        left += side->tail && !side->is_repeat;
    if (left)
        outcome_note(&product->outcome, LEFT_FIELDS, json_integer(left), &unread);
}

static size_t make(void *context, struct turn *turn) {
    const struct work *work = context;
    const struct job *job = work->account.job;
    const struct item *item = &job->dataset.items[turn->index];
    struct sink *sink = work->account.sink;
    struct conversion *conversion = turn->worker;
    struct product *product = turn->product;
    if (!conversion->job)
        conversion_init(conversion, job);
    conversion->index = turn->index;
    conversion->turn = turn;
    conversion->only_looks = work->purpose >= TO_LOOK;
    conversion->format = job->sink->format_of(job, turn->index);
    conversion->only_compares = work->purpose == TO_COMPARE;
    conversion->reads_only_header = job->reads_only_headers || work->purpose >= TO_MEASURE;
    product_clear(product);
    product->outcome = (struct outcome){.stamp = item->stamp, .label = item->label};
    bool is_taken = false;
    const bool only_looks = work->purpose >= TO_LOOK, is_open = conversion_open(conversion, product);
    const bool has_image = is_open &&
                           (only_looks || !job->sink->take_whole ||
                            job->sink->take_whole(sink, conversion, product, &is_taken)) &&
                           (is_taken || conversion_make_image(conversion, product));
    const size_t fields = has_image ? conversion->reader.fields.others.size / sizeof(struct field) : 0;
    if (has_image && work->purpose == TO_TRY_PARTS) {
        if (product->outcome.status != OUTCOME_FILTERED && !conversion_make_parts(conversion, NULL, product))
            blame(conversion, false, 0, product);
    } else if (has_image && only_looks)
        product->has_spoilt_labels = !conversion->reader.fields.embedding &&
                                     !result_check_labels(&conversion->sample.result, &product->error);
    else if (!has_image || !(is_taken || product->outcome.status == OUTCOME_FILTERED ||
                             job->sink->pack(sink, conversion, product)))
        blame(conversion, is_open && !has_image, fields, product);
    return product_size(product);
}

static bool take(void *context, size_t index, void *made, samepix_error *error) {
    struct work *work = context;
    struct product *product = made;
    if (work->purpose == TO_WRITE)
        return account_add(&work->account, index, product, error);
    if (work->inspect && product && product->fate != FATE_FATAL)
        return work->inspect(work->account.sink, index, product, error);
    if (work->purpose == TO_TRY_PARTS && product && product->fate == FATE_BAD_SAMPLE &&
        product->error.status == SAMEPIX_BAD_REQUEST) {
        *error = product->error;
        return fail_in(error, dataset_describe(&work->account.job->dataset, index).text);
    }
    if (product && product->has_spoilt_labels && !work->spoilt.status) {
        work->spoilt = product->error;
        fail_in(&work->spoilt, dataset_describe(&work->account.job->dataset, index).text);
    }
    work->met_picture |= product && !product->fate && !product->has_spoilt_labels;
    return !product || product->fate != FATE_FATAL ||
           fail(error, product->error.status, "%s", product->error.message);
}

static void free_worker(void *context, void *worker, bool is_last) {
    struct conversion *conversion = worker;
    if (conversion->job)
        conversion_free(conversion);
    if (is_last)
        timings_add(&((struct work *)context)->account.job->totals.timings, &conversion->timings);
}

static void free_product(void *product) {
    product_free(product);
}

static size_t memory_of(const struct job *job) {
    return job->is_lone ? 0 : dataset_memory(&job->dataset.request);
}

size_t work_reused_bytes(const struct job *job) {
    return job->is_lone ? 0 : budget_kept_bytes(memory_of(job), job->request.workers.threads);
}

static bool run(struct work *work, samepix_error *error) {
    struct job *job = work->account.job;
    if (!dataset_begin_reading(&job->dataset, job->first, job->end, error))
        return false;
    const int64_t passes = job->dataset.feeder ? feeder_passes(job->dataset.feeder) : 1;
    if (passes > 2 && work->purpose == TO_WRITE)
        job_tell(job, SAMEPIX_EVENT_NOTICE, NULL,
                 path_of("in this order the compressed inputs are read about %" PRId64
                         " times; more --memory makes that fewer",
                         passes)
                     .text);
    const struct runner runner = {job->first,
                                  job->end,
                                  job_holds(job, ONLY_DRAWS) ? 1 : job->request.workers.threads,
                                  memory_of(job),
                                  sizeof(struct conversion),
                                  sizeof(struct product),
                                  work,
                                  is_made,
                                  should_stop,
                                  make,
                                  take,
                                  free_worker,
                                  free_product};
    return runner_run(&runner, error) || (work->account.sink->is_full && error->status == SAMEPIX_STOPPED);
}

bool work_convert(struct sink *sink, samepix_error *error) {
    return run(&(struct work){{sink->job, sink}}, error);
}

bool work_inspect(struct sink *sink, enum inspection depth, inspector *inspect, samepix_error *error) {
    return run(&(struct work){{sink->job, sink},
                              depth == WITH_PARTS ? TO_TRY_PARTS : TO_MEASURE,
                              .inspect = inspect},
               error);
}

/* A pipe gives its bytes once. */
static bool can_read_twice(const struct job *job, size_t index) {
    const struct input *input = dataset_input(&job->dataset, index);
    return input->shard || file_size(input->path) >= 0;
}

typedef bool chooser(const struct job *job, size_t index, size_t chosen);

/* Runs some samples, and writes nothing. */
static bool rehearse(struct work *work, chooser *chooses, samepix_error *error) {
    const struct job *job = work->account.job;
    struct item *items = job->dataset.items + job->first;
    const size_t count = job->end - job->first;
    bool *were_kept = malloc(count + 1);
    if (!were_kept)
        return fail_memory(error);
    size_t chosen = 0;
    for (size_t index = 0; index < count; index++) {
        were_kept[index] = items[index].is_kept;
        items[index].is_kept =
            !chooses(job, job->first + index, chosen) || !can_read_twice(job, job->first + index);
        chosen += !items[index].is_kept;
    }
    const bool done = !chosen || run(work, error);
    for (size_t index = 0; index < count; index++)
        items[index].is_kept = were_kept[index];
    free(were_kept);
    return done;
}

/* A photo shows what it is in its first rows, and so costs next to nothing. A broken file shows nothing. */
static bool may_be_labels(const struct job *job) {
    struct looker looker = {0};
    struct look look = {0};
    samepix_error unread;
    for (size_t index = job->first; !look.values && index < MIN(job->end, job->first + LABEL_PROBES);
         index++) {
        const struct item *item = &job->dataset.items[index];
        if (item->is_kept || item->is_mask || (item->format && codec_of(item->format)->is_lossy) ||
            item->format == FORMAT_NPY)
            break;
        if (!dataset_is_file(&job->dataset, index))
            look.values = VALUES_LIKE_LABELS;
        else if (can_read_twice(job, index))
            look_at_file(&looker, dataset_input(&job->dataset, index), true, &look, &unread);
    }
    looker_free(&looker);
    return look.values == VALUES_LIKE_LABELS;
}

static bool is_first(const struct job *job, size_t index, size_t chosen) {
    return !chosen;
}

static bool is_label_probe(const struct job *job, size_t index, size_t chosen) {
    return (index - job->first) % DIVIDE_UP(job->end - job->first, LABEL_PROBES) == 0;
}

bool work_check_labels(struct sink *sink, samepix_error *error) {
    const struct job *job = sink->job;
    struct work work = {{sink->job, sink}, TO_LOOK};
    if (!job->pairing.layout.wishes.finds_lone_masks || job->is_lone || !may_be_labels(job))
        return true;
    if (!rehearse(&work, is_first, error) || (!work.met_picture && !rehearse(&work, is_label_probe, error)))
        return false;
    return work.met_picture || !work.spoilt.status ||
           fail(error, work.spoilt.status, "%s", work.spoilt.message);
}

/* The first ones, since a compressed input is read from its start. */
static bool is_shape_probe(const struct job *job, size_t index, size_t chosen) {
    size_t count;
    if (chosen == SHAPE_PROBES || job->dataset.items[index].is_kept)
        return false;
    for (const struct side_file *side = dataset_sides(&job->dataset, index, &count); count--; side++)
        if (side->role == ROLE_SHAPES ? side->file || side->catalog : !side->role)
            return true;
    return item_has_fields(&job->dataset.items[index]);
}

bool work_check_shapes(struct sink *sink, samepix_error *error) {
    const struct job *job = sink->job;
    return job->is_lone || job->request.on_error == ON_ERROR_SKIP ||
           !job_holds(job, HOLDS_FILES | HOLDS_FIELDS) ||
           !(job->dataset.sides.size || job->dataset.shard_count) ||
           rehearse(&(struct work){{sink->job, sink}, TO_TRY_PARTS}, is_shape_probe, error);
}

static bool is_unaccounted(const struct job *job, size_t index, size_t chosen) {
    return job->dataset.items[index].is_unaccounted;
}

bool work_check_unaccounted(struct sink *sink, samepix_error *error) {
    return rehearse(&(struct work){{sink->job, sink}, TO_COMPARE}, is_unaccounted, error);
}
