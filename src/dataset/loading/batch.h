/* A batch in memory. Once its user lets go of it, its memory serves another. */
#ifndef DATASET_LOADING_BATCH_H
#define DATASET_LOADING_BATCH_H

#include <stdatomic.h>

#include "dataset/sinks/stack.h"

enum batch_column {
    COLUMN_ROWS, /* or a model's records, or files */
    COLUMN_LABELS,
    COLUMN_MASKS,
    COLUMN_BOXES,
    COLUMN_CAPTIONS,
    COLUMN_NAMES,
    COLUMN_COUNT
};

enum { IDLE_BATCHES = 4 };

/* It lasts as long as the loader or any batch. No lock guards it, since a fork() could leave one locked. */
struct batch_store {
    atomic_long owners;
    atomic_bool is_closed;
    _Atomic(struct batch *) idle[IDLE_BATCHES];
};

struct batch {
    samepix_batch shown;
    struct batch_store *store;
    struct batch *next;
    struct stack rows, masks;
    struct buffer columns[COLUMN_COUNT];
    struct buffer ends[COLUMN_COUNT]; /* for each row an int64_t, where they differ in length */
    struct buffer joined[MAX_OUTPUTS];
    struct buffer events;
    samepix_output tensors[MAX_OUTPUTS + 2 * COLUMN_COUNT];
};

struct batch_store *batch_store_create(void);
void batch_store_close(struct batch_store *store);

/* An empty one, or NULL for lack of memory. */
struct batch *batch_take(struct batch_store *store);
/* Accepts NULL. */
void batch_give_back(struct batch *batch);

/* Fills `shown`, once all its rows are there. */
bool batch_show(struct batch *batch, unsigned parts, samepix_error *error);

#endif
