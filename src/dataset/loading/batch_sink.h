/* The sink of a loader: batches in memory, which wait in line for another thread. */
#ifndef DATASET_LOADING_BATCH_SINK_H
#define DATASET_LOADING_BATCH_SINK_H

#include <pthread.h>

#include "dataset/loading/batch.h"
#include "dataset/loading/order.h"
#include "dataset/sinks/sink.h"

extern const struct sink_type batch_sink;

/* Fill the fields up to `number`, and the mutex and its condition. Leave the rest zeros. */
struct batch_line {
    struct sink sink;
    const samepix_feed *feed;
    const struct epoch_order *order;
    struct batch_store *store;
    size_t number; /* of the batch in hand */

    size_t next_item;
    struct batch *in_hand;
    struct buffer events; /* since the last batch */
    atomic_bool is_stopped;

    pthread_mutex_t mutex; /* guards all that follows */
    pthread_cond_t changed;
    struct batch *first, *last;
    int waiting;
    bool has_ended;
    samepix_error error; /* with which it has */
};

/* Puts the batch in hand in line if it is whole, and waits while the line is full. */
void batch_line_advance(struct batch_line *line);
/* With the mutex held. NULL if none waits. */
struct batch *batch_line_pop(struct batch_line *line);

#endif
