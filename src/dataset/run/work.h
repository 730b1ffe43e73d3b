/* A job's samples on the runner. */
#ifndef DATASET_RUN_WORK_H
#define DATASET_RUN_WORK_H

#include "dataset/sinks/sink.h"

/* Makes each sample that is not kept, and enters them all in the account. */
bool work_convert(struct sink *sink, samepix_error *error);
/* What each thread holds on to between samples. */
size_t work_reused_bytes(const struct job *job);

enum purpose {
    TO_WRITE,
    TO_COMPARE,    /* with the files that are there */
    TO_LOOK,       /* at the image */
    TO_MEASURE,    /* it, from its header */
    TO_TRY_PARTS,  /* after that */
    TO_FIND_CLASS, /* with no look at the image */
};

/* Writes nothing. Shows the product of each sample that is not kept to `inspect`, which may be NULL, in
 * order, until the sink is full. */
typedef bool inspector(struct sink *sink, size_t index, const struct product *product, samepix_error *error);
bool work_inspect(struct sink *sink, enum purpose purpose, inspector *inspect, samepix_error *error);

#endif
