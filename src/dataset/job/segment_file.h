/* A stack or shard as it is written. It grows under a hidden name, which it keeps after a failure. */
#ifndef DATASET_JOB_SEGMENT_FILE_H
#define DATASET_JOB_SEGMENT_FILE_H

#include "dataset/job/job.h"
#include "dataset/job/model_stack.h"

struct segment_file {
    const struct job *job;
    struct segment segment;
    struct path path, partial;
    int descriptor;
    bool is_kept; /* an earlier run finished it */
    int64_t size, rows, unlabelled_rows;
    struct tensor row;     /* of a stack */
    struct outputs shapes; /* of a model's */
    struct buffer labels, header;
    bool has_labels;
};

/* Goes on after the segment's kept samples. */
bool segment_open(struct segment_file *file, struct segment segment, samepix_error *error);
/* Whether a result of this type and shape may be the next sample. If so, it must be appended. */
bool segment_takes(struct segment_file *file, const struct tensor *tensor, struct bytes bytes,
                   samepix_error *error);
/* Whether the file can do with a sample less than was planned. */
bool segment_may_lack_row(const struct segment_file *file, samepix_error *error);
bool segment_append(struct segment_file *file, const struct tensor *tensor, struct bytes bytes,
                    samepix_error *error);
/* After every sample, kept ones too. */
bool segment_count(struct segment_file *file, const struct outcome *outcome, samepix_error *error);
/* Gives the file its name, and fills in the outcome that says so. `is_same` tells whether a doubted segment
 * has come out as it was. */
bool segment_close(struct segment_file *file, struct outcome *closing, bool *is_same, samepix_error *error);
void segment_free(struct segment_file *file, bool keeps_partial);

#endif
