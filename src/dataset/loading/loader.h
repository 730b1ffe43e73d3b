/* A job that runs again for each epoch, on a thread of its own, with batches in memory as its sink. */
#ifndef DATASET_LOADING_LOADER_H
#define DATASET_LOADING_LOADER_H

#include "dataset/loading/batch_sink.h"

/* Fill `call`, whose callbacks are the host's, and `feed`. Leave the rest zeros. */
struct samepix_loader {
    samepix_job call;
    samepix_feed feed;

    samepix_job own; /* as the job sees it */
    struct job job;
    struct all_samples all;
    struct epoch_order order;
    struct batch_store *store;
    int64_t epoch;
    size_t next_batch;
    struct batch_line *line; /* NULL unless an epoch is running */
    pthread_t thread;
    pid_t process; /* that the thread is in */
};

/* Lists the samples. Call loader_free() either way. */
bool loader_open(samepix_loader *loader, samepix_error *error);
bool loader_start(samepix_loader *loader, int64_t epoch, size_t first_batch, samepix_error *error);
/* `*batch` is NULL at the end of the epoch. */
bool loader_next(samepix_loader *loader, struct batch **batch, samepix_error *error);
void loader_stop(samepix_loader *loader);
void loader_free(samepix_loader *loader);

#endif
