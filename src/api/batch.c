/* The runner, with the caller's inputs as its source and one result as its sink. */
#include "api/batch.h"

#include <stdlib.h>

#include "api/guest.h"
#include "api/input.h"
#include "base/parallel.h"
#include "dataset/runner/runner.h"
#include "dataset/sinks/stack.h"

struct row {
    struct outputs shapes;
    size_t starts[MAX_OUTPUTS];
    int64_t number; /* of a model's output that has no axes */
};

struct rows {
    samepix_pipeline *pipeline;
    const samepix_input *inputs;
    const samepix_call *call;
    samepix_result *made;
    const struct recipe *model; /* NULL for plain rows, which all take the shape of the first */
    struct row *at;
    struct stack stack;
    bool only_measures;
    size_t kept;
};

/* One input's turn. */
struct attempt {
    struct rows *rows;
    size_t index;
    enum { ROW_DONE, ROW_LEFT_OUT, ROW_BAD, ROW_MISFIT, ROW_FATAL } fate;
    samepix_error error;
};

static bool fits(const struct outputs *shapes, const struct outputs *expected) {
    for (int index = 0; index < shapes->count; index++)
        if (shapes->at[index].type != expected->at[index].type ||
            !same_shape(&shapes->at[index], &expected->at[index]))
            return false;
    return true;
}

static void point_at_batch(const struct rows *rows, struct row *row, struct result *result) {
    if (!rows->model)
        result->image.pixels = (uint8_t *)rows->made->tensors->data + *row->starts;
    for (int index = 0; index < result->outputs.count; index++) {
        struct tensor *own = &result->outputs.at[index];
        const struct tensor *whole = &rows->stack.shapes.at[index];
        if (!own->rank) {
            own->data = &row->number;
        } else if (own->dims[0]) {
            memcpy(own->dims + 1, whole->dims + 1, (MAX_RANK - 1) * sizeof *own->dims);
            own->data = (uint8_t *)whole->data + row->starts[index];
        }
    }
}

static bool place(void *context, const struct decoder *decoder, struct result *result, samepix_error *error) {
    struct attempt *attempt = context;
    struct rows *rows = attempt->rows;
    struct row *row = &rows->at[attempt->index];
    const struct outputs shapes = row_of_result(result);
    if (result->image.count != 1 && !rows->model)
        return fail(error, SAMEPIX_BAD_INPUT, "a batch of images cannot be one row of a stack");
    if (rows->only_measures) {
        row->shapes = shapes;
    } else if (fits(&shapes, &row->shapes)) {
        point_at_batch(rows, row, result);
    } else {
        struct stack trial = rows->stack;
        attempt->fate = ROW_MISFIT;
        return !rows->model && !stack_admit(&trial, &shapes, "its result", error)
                   ? false
                   : fail(error, SAMEPIX_BAD_INPUT, "its size changed while the batch was being read");
    }
    return true;
}

static bool attempt_input(struct attempt *attempt, const samepix_input *input, struct item_report *item) {
    struct rows *rows = attempt->rows;
    const struct course course = {format_for_memory(&rows->pipeline->recipe->plain), .place = place, attempt,
                                  rows->only_measures};
    struct workspace *workspace = workspace_take(rows->pipeline, &attempt->error);
    const bool done = workspace && input_make(workspace, input, true, course, &attempt->error);
    if (done && item)
        item_describe(item, &workspace->sample.result);
    if (!done && !attempt->fate)
        attempt->fate =
            !workspace || attempt->error.status == SAMEPIX_NO_MEMORY || workspace->sample.result.device_failed
                ? ROW_FATAL
            : workspace->sample.is_filtered ? ROW_LEFT_OUT
                                            : ROW_BAD;
    workspace_give_back(rows->pipeline, workspace);
    return done;
}

/* The caller's release of the header decides how far apart its inputs lie. */
static size_t make(void *context, struct turn *turn) {
    struct rows *rows = context;
    struct attempt *attempt = turn->product;
    attempt->rows = rows;
    attempt->index = turn->index;
    attempt->fate = ROW_DONE;
    attempt_input(attempt,
                  (const void *)((const char *)rows->inputs + turn->index * rows->inputs->struct_size),
                  &rows->made->items[turn->index]);
    return 0;
}

static bool has_failed(void *context, size_t index) {
    return ((struct rows *)context)->made->items[index].error;
}

static bool should_stop(void *context) {
    const samepix_call *call = ((struct rows *)context)->call;
    return call->should_stop && call->should_stop(call->context);
}

static bool take(void *context, size_t index, void *product, samepix_error *error) {
    struct rows *rows = context;
    struct attempt *attempt = product;
    struct item_report *item = &rows->made->items[index];
    if (!attempt)
        return true;
    if (!attempt->fate && rows->only_measures &&
        !stack_admit(&rows->stack, &rows->at[index].shapes, "its result", &attempt->error))
        attempt->fate = ROW_BAD;
    if (!attempt->fate) {
        item->shown.row = (int64_t)rows->kept++;
        return true;
    }
    if (attempt->fate == ROW_FATAL || (attempt->fate != ROW_LEFT_OUT && rows->call->skip_bad != SAMEPIX_ON)) {
        if (rows->call->failed_input)
            *rows->call->failed_input = index;
        return fail(error, attempt->error.status, "%s", attempt->error.message);
    }
    if (!(item->error = malloc(sizeof *error)))
        return fail_memory(error);
    *item->error = attempt->error;
    respell_for_caller(item->error->message, sizeof error->message);
    item->shown = (samepix_item){.row = -1, .error = item->error};
    item->is_misfit = attempt->fate == ROW_MISFIT;
    return true;
}

static bool run(struct rows *rows, size_t first, size_t end, bool only_measures, samepix_error *error) {
    const int threads = end - first > (size_t)only_measures ? pool_threads(rows->call->pool) : 1;
    rows->only_measures = only_measures;
    return runner_run(&(struct runner){first, end, threads, .product_bytes = sizeof(struct attempt), rows,
                                       has_failed, should_stop, make, take},
                      error);
}

/* A batch that keeps nothing takes its type and other axes from an ordinary photo. */
static void shape_empty_batch(struct rows *rows) {
    const samepix_input example = {sizeof example, .array = "",           .type = SAMEPIX_U8,
                                   .rank = 3,      .dims = {512, 512, 3}, .color = SAMEPIX_RGB};
    struct outputs *shapes = &rows->stack.shapes;
    rows->only_measures = true;
    *shapes = attempt_input(&(struct attempt){rows}, &example, NULL) ? rows->at->shapes
              : rows->model                                          ? outputs_of_no_input(rows->model)
                                                                     : (struct outputs){1, {{SAMEPIX_U8, 1}}};
    for (int index = 0; index < shapes->count; index++)
        shapes->at[index].dims[0] = 0;
}

/* Every header decides the shapes of a model's batch. For plain rows the first sound one does, so that no
 * other file is opened twice. */
static bool measure(struct rows *rows, size_t *leader, samepix_error *error) {
    const size_t count = rows->made->item_count;
    const bool reads_all = rows->model || rows->call->dry_run == SAMEPIX_ON;
    rows->stack = (struct stack){rows->model};
    rows->kept = 0;
    for (size_t first = 0; !rows->kept && first < count; first = reads_all ? count : first + 1)
        if (!run(rows, *leader = first, reads_all ? count : first + 1, true, error))
            return false;
    if (!rows->kept)
        shape_empty_batch(rows);
    size_t ends[MAX_OUTPUTS] = {0};
    for (size_t index = *leader; rows->kept && index < count; index++) {
        struct row *row = &rows->at[index];
        if (has_failed(rows, index))
            continue;
        if (!reads_all && index > *leader) {
            row->shapes = rows->at[*leader].shapes;
            rows->stack.shapes.at->dims[0]++;
        }
        for (int output = 0; output < row->shapes.count; output++) {
            row->starts[output] = ends[output];
            ends[output] += padded_bytes(&rows->stack.shapes.at[output], &row->shapes.at[output]);
        }
    }
    return result_take_outputs(rows->made, rows->model, &rows->stack.shapes, rows->call, error);
}

static void close_gaps(const struct rows *rows) {
    samepix_output *tensor = rows->made->tensors;
    const size_t bytes = tensor->dims[0] ? tensor->size / (size_t)tensor->dims[0] : 0;
    for (size_t index = 0; index < rows->made->item_count; index++) {
        const size_t start = (size_t)rows->made->items[index].shown.row * bytes;
        if (!rows->made->items[index].error && start < *rows->at[index].starts)
            memcpy((uint8_t *)tensor->data + start, (uint8_t *)tensor->data + *rows->at[index].starts, bytes);
    }
    tensor->size = rows->kept * bytes;
    tensor->dims[0] = (int64_t)rows->kept;
}

static void take_largest_number(const struct rows *rows) {
    const struct outputs *batch = &rows->stack.shapes;
    int64_t largest = 0;
    for (size_t index = 0; index < rows->made->item_count; index++)
        largest = rows->made->items[index].error ? largest : MAX(largest, rows->at[index].number);
    for (int index = 0; index < batch->count; index++)
        if (!batch->at[index].rank && batch->at[index].data)
            memcpy(batch->at[index].data, &largest, sizeof largest);
}

static bool forgive_misfits(samepix_result *made) {
    bool has_any = false;
    for (struct item_report *item = made->items; item < made->items + made->item_count; item++)
        if (item->is_misfit) {
            free(item->error);
            *item = (struct item_report){0};
            has_any = true;
        }
    return has_any;
}

/* An input that proves damaged only in decoding may have set the shape or the padding. The others then get
 * another turn. */
static bool fill(struct rows *rows, samepix_error *error) {
    for (size_t leader = 0;;) {
        if (!measure(rows, &leader, error))
            return false;
        const size_t measured = rows->kept;
        if (!measured || rows->call->dry_run == SAMEPIX_ON)
            return true;
        rows->kept = 0;
        if (!run(rows, 0, rows->made->item_count, false, error))
            return false;
        if (rows->model ? rows->kept == measured : !has_failed(rows, leader) || !forgive_misfits(rows->made))
            break;
    }
    (rows->model ? take_largest_number : close_gaps)(rows);
    return true;
}

/* As in a job, only a whole set shows that its pictures are label maps. */
static bool check_labels(const samepix_result *made, samepix_error *error) {
    bool has_labels = false;
    for (const struct item_report *item = made->items; item < made->items + made->item_count; item++) {
        if (!item->error && !item->has_spoilt_labels)
            return true;
        has_labels |= !item->error;
    }
    return !has_labels ||
           fail(error, SAMEPIX_BAD_INPUT,
                "the inputs look like label maps, which this would spoil; add --mask to keep their "
                "classes, or --no-mask if they are pictures");
}

bool run_rows(samepix_pipeline *pipeline, const samepix_input *inputs, const samepix_call *call,
              samepix_result *made, samepix_error *error) {
    const struct recipe *recipe = &pipeline->recipe->plain;
    if (call->format)
        return fail(error, SAMEPIX_BAD_REQUEST, "a batch is stacked, so it takes no format");
    struct rows rows = {pipeline,
                        inputs,
                        call,
                        made,
                        recipe->output_count ? recipe : NULL,
                        calloc(made->item_count + 1, sizeof *rows.at)};
    const bool done = (rows.at || fail_memory(error)) && fill(&rows, error) && check_labels(made, error);
    free(rows.at);
    return done;
}
