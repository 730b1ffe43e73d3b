/* What became of one sample. The journal stores it, and the manifest is made from it. */
#ifndef DATASET_JOB_OUTCOME_H
#define DATASET_JOB_OUTCOME_H

#include "base/io/json.h"
#include "dataset/job/job.h"

struct outcome {
    uint64_t stamp;
    bool is_skipped;
    char message[sizeof(samepix_error)]; /* why it was skipped, or a warning */
    int64_t end;                         /* the size of its output file once it was in there */
    int64_t row;                         /* the samples before it in that file */
    int64_t label;
    struct tensor tensor; /* the type and shape of the result */
    /* These are zeros for an embedding. */
    struct extent size;
    struct mapping mapping;
    int orientation;
};

/* One line of the journal. */
bool outcome_append(struct buffer *output, const struct outcome *outcome, samepix_error *error);
bool outcome_parse(struct bytes line, struct outcome *outcome);

#endif
