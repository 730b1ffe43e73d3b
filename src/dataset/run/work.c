#include "dataset/run/work.h"

#include <inttypes.h>

#include "dataset/inputs/feeder.h"
#include "dataset/run/account.h"

struct work {
    struct account account;
    enum purpose purpose;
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

static bool finish(const struct work *work, struct conversion *conversion, struct product *product) {
    if (work->purpose == TO_LOOK)
        product->has_spoilt_labels = !conversion->reader.fields.embedding &&
                                     !result_check_labels(&conversion->sample.result, &product->error);
    if (work->purpose == TO_TRY_PARTS)
        return conversion_make_parts(conversion, NULL, product);
    return conversion->only_looks || conversion->job->sink->pack(work->account.sink, conversion, product);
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
    if (work->purpose == TO_FIND_CLASS) {
        if (!conversion_open(conversion, product) || !conversion_find_class(conversion, product))
            blame(conversion, false, 0, product);
        return product_size(product);
    }
    bool is_taken = false;
    const bool only_looks = conversion->only_looks, is_open = conversion_open(conversion, product);
    const bool has_image = is_open &&
                           (only_looks || !job->sink->take_whole ||
                            job->sink->take_whole(sink, conversion, product, &is_taken)) &&
                           (is_taken || conversion_make_image(conversion, product));
    const size_t fields = has_image ? conversion->reader.fields.others.size / sizeof(struct field) : 0;
    if (!has_image ||
        !(is_taken || product->outcome.status == OUTCOME_FILTERED || finish(work, conversion, product)))
        blame(conversion, is_open && !has_image, fields, product);
    return product_size(product);
}

static bool take(void *context, size_t index, void *made, samepix_error *error) {
    struct work *work = context;
    struct product *product = made;
    if (work->purpose == TO_WRITE)
        return account_add(&work->account, index, product, error);
    if (product && product->fate == FATE_FATAL)
        return fail(error, product->error.status, "%s", product->error.message);
    return !product || !work->inspect || work->inspect(work->account.sink, index, product, error);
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

bool work_inspect(struct sink *sink, enum purpose purpose, inspector *inspect, samepix_error *error) {
    return run(&(struct work){{sink->job, sink}, purpose, inspect}, error);
}
