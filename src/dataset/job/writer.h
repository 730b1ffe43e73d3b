/* Takes the samples in order, and adds each to its segment, the journal and the totals. */
#ifndef DATASET_JOB_WRITER_H
#define DATASET_JOB_WRITER_H

#include "dataset/job/segment_file.h"
#include "dataset/job/worker.h"

struct writer {
    struct job *job;
    struct segment_file file;
    bool has_written, has_published;
};

void writer_init(struct writer *writer, struct job *job);
/* `product` is NULL for a sample that an earlier run dealt with. */
bool writer_add(struct writer *writer, size_t index, struct product *product, samepix_error *error);
void writer_free(struct writer *writer);

#endif
