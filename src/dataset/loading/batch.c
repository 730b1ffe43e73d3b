#include "dataset/loading/batch.h"

#include <stdlib.h>

#include "dataset/sinks/spool.h"

struct batch_store *batch_store_create(void) {
    struct batch_store *store = calloc(1, sizeof *store);
    if (store)
        store->owners = 1;
    return store;
}

static void free_batch(struct batch *batch) {
    for (int column = 0; batch && column < COLUMN_COUNT; column++) {
        buffer_free(&batch->columns[column]);
        buffer_free(&batch->ends[column]);
    }
    for (int output = 0; batch && output < MAX_OUTPUTS; output++)
        buffer_free(&batch->joined[output]);
    if (batch)
        buffer_free(&batch->events);
    free(batch);
}

static void let_go(struct batch_store *store) {
    for (int slot = 0; store->is_closed && slot < IDLE_BATCHES; slot++)
        free_batch(atomic_exchange(&store->idle[slot], NULL));
    if (--store->owners)
        return;
    for (int slot = 0; slot < IDLE_BATCHES; slot++)
        free_batch(store->idle[slot]);
    free(store);
}

void batch_store_close(struct batch_store *store) {
    if (!store)
        return;
    store->is_closed = true;
    let_go(store);
}

struct batch *batch_take(struct batch_store *store) {
    struct batch *batch = NULL;
    for (int slot = 0; slot < IDLE_BATCHES && !batch; slot++)
        batch = atomic_exchange(&store->idle[slot], NULL);
    if (!batch && !(batch = calloc(1, sizeof *batch)))
        return NULL;
    for (int column = 0; column < COLUMN_COUNT; column++)
        batch->columns[column].size = batch->ends[column].size = 0;
    batch->events.size = 0;
    batch->shown = (samepix_batch){.tensors = batch->tensors};
    batch->rows = batch->masks = (struct stack){0};
    batch->next = NULL;
    batch->store = store;
    store->owners++;
    return batch;
}

void batch_give_back(struct batch *batch) {
    if (!batch)
        return;
    struct batch_store *store = batch->store;
    for (int slot = 0; slot < IDLE_BATCHES && batch; slot++)
        batch = atomic_exchange(&store->idle[slot], batch);
    free_batch(batch);
    let_go(store);
}

static void show(struct batch *batch, const char *name, struct tensor tensor, const struct buffer *data) {
    samepix_output *shown = &batch->tensors[batch->shown.tensor_count++];
    *shown = (samepix_output){name, tensor.type, tensor.rank, .data = data->data,
                              .size = bytes_of_tensor(&tensor)};
    memcpy(shown->dims, tensor.dims, (size_t)tensor.rank * sizeof *tensor.dims);
}

static void show_list(struct batch *batch, const char *name, samepix_type type, const struct buffer *data) {
    show(batch, name, (struct tensor){type, 1, {(int64_t)(data->size / type_size(type))}}, data);
}

static void show_stack(struct batch *batch, const char *name, const struct stack *stack,
                       enum batch_column column) {
    show(batch, name, stack->shapes.count ? *stack->shapes.at : (struct tensor){SAMEPIX_U8, 1},
         &batch->columns[column]);
}

static bool show_outputs(struct batch *batch, samepix_error *error) {
    const struct recipe *model = batch->rows.model;
    struct outputs outputs = batch->rows.shapes.count ? batch->rows.shapes : outputs_of_no_input(model);
    for (int index = 0; index < outputs.count; index++) {
        if (!buffer_reserve(&batch->joined[index], bytes_of_tensor(&outputs.at[index]) + 1, error))
            return false;
        outputs.at[index].data = batch->joined[index].data;
        if (is_returned(&model->outputs[index], &outputs.at[index]))
            show(batch, model->outputs[index].name, outputs.at[index], &batch->joined[index]);
    }
    return spool_join_in_memory(model, bytes_of_buffer(&batch->columns[COLUMN_ROWS]), &outputs, error);
}

bool batch_show(struct batch *batch, unsigned parts, samepix_error *error) {
    static const struct {
        unsigned part;
        enum batch_column column;
        samepix_type type;
        const char *name, *ends;
    } lists[] = {
        {SAMEPIX_PART_FILES, COLUMN_ROWS, SAMEPIX_U8, "files", "files_ends"},
        {SAMEPIX_PART_BOXES, COLUMN_BOXES, SAMEPIX_F32, "boxes", "boxes_ends"},
        {SAMEPIX_PART_CAPTIONS, COLUMN_CAPTIONS, SAMEPIX_U8, "captions", "captions_ends"},
        {SAMEPIX_PART_NAMES, COLUMN_NAMES, SAMEPIX_U8, "names", "names_ends"},
    };
    if (batch->rows.model && !show_outputs(batch, error))
        return false;
    if (!batch->rows.model && !(parts & SAMEPIX_PART_FILES))
        show_stack(batch, "image", &batch->rows, COLUMN_ROWS);
    show_list(batch, "labels", SAMEPIX_I64, &batch->columns[COLUMN_LABELS]);
    if (parts & SAMEPIX_PART_MASKS)
        show_stack(batch, "masks", &batch->masks, COLUMN_MASKS);
    for (size_t index = 0; index < COUNT_OF(lists); index++)
        if (parts & lists[index].part) {
            show_list(batch, lists[index].name, lists[index].type, &batch->columns[lists[index].column]);
            show_list(batch, lists[index].ends, SAMEPIX_I64, &batch->ends[lists[index].column]);
        }
    return true;
}
