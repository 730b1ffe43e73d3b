/* Takes the samples in order, and adds each to its segment, the journal and the totals. */
#ifndef DATASET_JOB_WRITER_H
#define DATASET_JOB_WRITER_H

#include "base/io/output_file.h"
#include "dataset/job/worker.h"
#include "dataset/resume/journal.h"

struct writer {
    struct job *job;
    struct journal *journal;
    /* The segment in hand. It grows under a hidden name, which it keeps after a failure. */
    struct segment segment;
    struct path path, partial;
    int descriptor;
    bool is_kept; /* an earlier run finished it */
    int64_t size, rows;
    struct tensor row; /* of a stack */
    struct buffer labels, header;
    bool has_labels, has_published;
};

void writer_init(struct writer *writer, struct job *job, struct journal *journal);
/* `product` is NULL for a sample that an earlier run dealt with. */
bool writer_add(struct writer *writer, size_t index, struct product *product, samepix_error *error);
void writer_free(struct writer *writer);

#endif
