#include "api/batch.h"

#include <stdlib.h>

#include "api/guest.h"
#include "api/input.h"
#include "api/rows.h"
#include "base/parallel.h"

/* The caller's release of the header decides how far apart they lie. */
static const samepix_input *input_at(const struct rows *rows, size_t index) {
    return (const void *)((const char *)rows->inputs + index * rows->inputs->struct_size);
}

static struct pipeline *prepare_row(const struct rows *rows, size_t index, struct workspace *workspace,
                                    bool is_dry, struct result *result, samepix_error *error) {
    struct pipeline *pipeline =
        input_prepare(workspace, input_at(rows, index), format_for_memory(&rows->pipeline->recipe->plain),
                      true, is_dry, result, error);
    if (!pipeline || result->image.count == 1 || result->outputs.count)
        return pipeline;
    error_set(error, SAMEPIX_BAD_INPUT, "a batch of images cannot be one row of a stack");
    return NULL;
}

bool rows_prepare_example(const struct rows *rows, struct result *result) {
    const samepix_input example = {sizeof example, .array = "",           .type = SAMEPIX_U8,
                                   .rank = 3,      .dims = {512, 512, 3}, .color = SAMEPIX_RGB};
    samepix_error unread;
    struct workspace *workspace = workspace_take(rows->pipeline, &unread);
    const bool done =
        workspace && input_prepare(workspace, &example, format_for_memory(&rows->pipeline->recipe->plain),
                                   true, true, result, &unread);
    workspace_give_back(rows->pipeline, workspace);
    return done;
}

/* The first input from `*leader` on that has a sound header sets the shapes, and becomes the leader. */
static bool find_shapes(const struct rows *rows, size_t *leader, samepix_error *error) {
    samepix_result *made = rows->made;
    struct result result;
    made->tensor_count = 1;
    made->tensors[0] = (samepix_output){"image", SAMEPIX_U8, 1};
    for (; *leader < made->item_count; ++*leader) {
        struct workspace *workspace = workspace_take(rows->pipeline, error);
        const bool is_sound = workspace && prepare_row(rows, *leader, workspace, true, &result, error);
        workspace_give_back(rows->pipeline, workspace);
        if (is_sound)
            return result_shape(made, &result, (int64_t)made->item_count, error);
        if (error->status == SAMEPIX_NO_MEMORY)
            return false;
    }
    return !rows_prepare_example(rows, &result) || result_shape(made, &result, 0, error);
}

static size_t bytes_of_a_row(const samepix_output *tensor) {
    return tensor->dims[0] ? tensor->size / (size_t)tensor->dims[0] : 0;
}

static bool place_row(struct rows *rows, size_t index, struct result *result, samepix_error *error) {
    const samepix_output *tensor = rows->made->tensors;
    result->image.rank = 3;
    const struct tensor own = image_tensor(&result->image),
                        row = {tensor->type, 3, {tensor->dims[1], tensor->dims[2], tensor->dims[3]}};
    if (own.type != row.type || !same_shape(&own, &row)) {
        rows->has_misfits = true;
        return fail(error, SAMEPIX_BAD_INPUT,
                    "the result is %s %s, where the first was %s %s; give --size or --crop, and --color",
                    name_of(type_names, (int)own.type), shape_text(&own).text,
                    name_of(type_names, (int)row.type), shape_text(&row).text);
    }
    if (tensor->data)
        result->image.pixels = (uint8_t *)tensor->data + index * bytes_of_a_row(tensor);
    return true;
}

/* `is_skipped` tells, after a failure, whether the batch may go on without this input. */
static bool fill_row(struct rows *rows, size_t index, bool *is_skipped, samepix_error *error) {
    const bool is_dry = rows->is_dry;
    struct workspace *workspace = workspace_take(rows->pipeline, error);
    struct result result;
    struct pipeline *pipeline =
        workspace ? prepare_row(rows, index, workspace, is_dry, &result, error) : NULL;
    const bool done = pipeline && rows->place(rows, index, &result, error) &&
                      (is_dry || pipeline_compute(pipeline, workspace->decoder, &result, error));
    if (done)
        item_describe(&rows->made->items[index], &result);
    else if (workspace && error->status != SAMEPIX_NO_MEMORY && !(pipeline && result.device_failed))
        *is_skipped = rows->call->skip_bad == SAMEPIX_ON || (!pipeline && input_is_left_out(workspace));
    workspace_give_back(rows->pipeline, workspace);
    return done;
}

void rows_note_failure(struct rows *rows, size_t index, const samepix_error *error, bool may_skip) {
    struct item *item = &rows->made->items[index];
    if ((item->error = malloc(sizeof *error)))
        *item->error = *error;
    item->shown = (samepix_item){.row = -1, .error = item->error};
    size_t first = rows->first_failure;
    while (!(may_skip && item->error) && index < first &&
           !atomic_compare_exchange_weak(&rows->first_failure, &first, index))
        continue;
}

static void run_row(void *context, int64_t number, int thread) {
    struct rows *rows = context;
    const size_t index = (size_t)number;
    if (!thread && !rows->is_stopped && rows->call->should_stop &&
        rows->call->should_stop(rows->call->context))
        rows->is_stopped = true;
    if (rows->is_stopped || index > rows->first_failure || rows->made->items[index].error)
        return;
    struct visit visit;
    samepix_error error;
    bool is_skipped = false;
    const bool done = visit_begin(&visit) && fill_row(rows, index, &is_skipped, &visit.error);
    if (visit_end(&visit, done, &error))
        rows_note_failure(rows, index, &error, is_skipped);
}

void rows_run(struct rows *rows) {
    parallel_for(pool_threads(rows->call->pool), (int64_t)rows->made->item_count, run_row, rows);
}

bool rows_check(const struct rows *rows, samepix_error *error) {
    if (rows->is_stopped)
        return fail(error, SAMEPIX_STOPPED, "the batch was stopped");
    if (rows->first_failure == rows->made->item_count)
        return true;
    const samepix_error *cause = rows->made->items[rows->first_failure].error;
    if (rows->call->failed_input)
        *rows->call->failed_input = rows->first_failure;
    return cause ? fail(error, cause->status, "%s", cause->message) : fail_memory(error);
}

static void close_gaps(samepix_result *made) {
    samepix_output *tensor = made->tensors;
    const size_t bytes = bytes_of_a_row(tensor);
    size_t kept = 0;
    for (size_t index = 0; index < made->item_count; index++) {
        if (made->items[index].error)
            continue;
        if (kept < index && tensor->data)
            memcpy((uint8_t *)tensor->data + kept * bytes, (uint8_t *)tensor->data + index * bytes, bytes);
        made->items[index].shown.row = (int64_t)kept++;
    }
    tensor->size = kept * bytes;
    tensor->dims[0] = (int64_t)kept;
}

/* A leader that fails in decoding must not have the others refused for their shape, so they get another turn.
 */
static bool fill_rows(struct rows *rows, samepix_error *error) {
    samepix_result *made = rows->made;
    for (size_t leader = 0;; leader++) {
        if (!find_shapes(rows, &leader, error) ||
            (!rows->is_dry && !result_allocate(made, rows->call, error)))
            return false;
        rows_run(rows);
        if (!rows_check(rows, error))
            return false;
        if (leader == made->item_count || !made->items[leader].error || !rows->has_misfits)
            return true;
        rows->has_misfits = false;
        for (size_t index = leader + 1; index < made->item_count; index++) {
            free(made->items[index].error);
            made->items[index] = (struct item){0};
        }
    }
}

bool run_rows(samepix_pipeline *pipeline, const samepix_input *inputs, const samepix_call *call,
              samepix_result *made, samepix_error *error) {
    struct rows rows = {pipeline,
                        inputs,
                        call,
                        made,
                        call->dry_run == SAMEPIX_ON,
                        place_row,
                        .first_failure = made->item_count};
    if (call->format)
        return fail(error, SAMEPIX_BAD_REQUEST, "a batch is stacked, so it takes no format");
    if (pipeline->recipe->plain.output_count)
        return run_model_rows(&rows, error);
    if (!fill_rows(&rows, error))
        return false;
    close_gaps(made);
    return true;
}
