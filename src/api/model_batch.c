/* Every header decides the shapes of a model's batch, so all are read before any input is written. */
#include <stdlib.h>

#include "api/rows.h"

struct part {
    struct outputs shapes;
    size_t starts[MAX_OUTPUTS];
    int64_t number; /* of the output that has no axes */
};

struct joining {
    struct outputs batch;
    struct part parts[];
};

static const struct recipe *recipe_of(const struct rows *rows) {
    return &rows->pipeline->recipe->plain;
}

static bool keep_shapes(struct rows *rows, size_t index, struct result *result, samepix_error *error) {
    ((struct joining *)rows->context)->parts[index].shapes = result->outputs;
    return true;
}

static bool place_outputs(struct rows *rows, size_t index, struct result *result, samepix_error *error) {
    struct joining *joining = rows->context;
    struct part *part = &joining->parts[index];
    for (int output = 0; output < result->outputs.count; output++) {
        struct tensor *own = &result->outputs.at[output];
        const struct tensor *whole = &joining->batch.at[output];
        if (!same_shape(own, &part->shapes.at[output]))
            return fail(error, SAMEPIX_BAD_INPUT, "its size changed while the batch was being read");
        if (!own->rank) {
            own->data = &part->number;
        } else if (own->dims[0]) {
            memcpy(own->dims + 1, whole->dims + 1, (MAX_RANK - 1) * sizeof *own->dims);
            own->data = (uint8_t *)whole->data + part->starts[output];
        }
    }
    return true;
}

static struct outputs empty_outputs(const struct rows *rows) {
    struct result example;
    if (!rows_prepare_example(rows, &example))
        return outputs_of_no_input(recipe_of(rows));
    for (int output = 0; output < example.outputs.count; output++)
        example.outputs.at[output].dims[0] = 0;
    return example.outputs;
}

/* Returns how many inputs it holds. */
static size_t join_shapes(struct rows *rows) {
    struct joining *joining = rows->context;
    size_t kept = 0, ends[MAX_OUTPUTS] = {0};
    joining->batch = (struct outputs){0};
    for (size_t index = 0; index < rows->first_failure; index++) {
        samepix_error error;
        if (!rows->made->items[index].error &&
            !outputs_join(recipe_of(rows), &joining->batch, &joining->parts[index].shapes, &error))
            rows_note_failure(rows, index, &error, rows->call->skip_bad == SAMEPIX_ON);
    }
    for (size_t index = 0; index < rows->first_failure; index++) {
        struct part *part = &joining->parts[index];
        for (int output = 0; !rows->made->items[index].error && output < part->shapes.count; output++) {
            part->starts[output] = ends[output];
            ends[output] += padded_bytes(&joining->batch.at[output], &part->shapes.at[output]);
        }
        kept += !rows->made->items[index].error;
    }
    if (!kept)
        joining->batch = empty_outputs(rows);
    return kept;
}

/* Returns how many inputs have one. */
static size_t number_rows(const struct rows *rows) {
    const struct joining *joining = rows->context;
    int64_t largest = 0, kept = 0;
    for (size_t index = 0; index < rows->made->item_count; index++) {
        if (rows->made->items[index].error)
            continue;
        rows->made->items[index].shown.row = kept++;
        largest = MAX(largest, joining->parts[index].number);
    }
    for (const struct tensor *whole = joining->batch.at; whole < joining->batch.at + joining->batch.count;
         whole++)
        if (!whole->rank && whole->data)
            memcpy(whole->data, &largest, sizeof largest);
    return (size_t)kept;
}

/* An input that proves damaged only in decoding may have set the padding, so the others are then run again.
 */
static bool run_until_whole(struct rows *rows, samepix_error *error) {
    struct joining *joining = rows->context;
    rows->place = place_outputs;
    rows->is_dry = rows->call->dry_run == SAMEPIX_ON;
    size_t kept;
    do {
        kept = join_shapes(rows);
        if (!rows_check(rows, error) ||
            !result_take_outputs(rows->made, recipe_of(rows), &joining->batch, rows->call, error))
            return false;
        if (!rows->is_dry)
            rows_run(rows);
    } while (!rows->is_stopped && number_rows(rows) < kept);
    return rows_check(rows, error);
}

bool run_model_rows(struct rows *rows, samepix_error *error) {
    rows->context = calloc(1, sizeof(struct joining) + rows->made->item_count * sizeof(struct part));
    if (!rows->context)
        return fail_memory(error);
    rows->place = keep_shapes;
    rows->is_dry = true;
    rows_run(rows);
    const bool done = rows_check(rows, error) && run_until_whole(rows, error);
    free(rows->context);
    return done;
}
