/* Taking a job's samples in order: each goes to its segment, the journal, the totals and the caller. */
#ifndef DATASET_RUN_ACCOUNT_H
#define DATASET_RUN_ACCOUNT_H

#include "dataset/sinks/sink.h"

/* Fill the first two fields. */
struct account {
    struct job *job;
    struct sink *sink;
    bool has_written;
};

/* `product` is NULL for a sample that is kept. */
bool account_add(struct account *account, size_t index, struct product *product, samepix_error *error);

#endif
