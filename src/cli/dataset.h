/* The side of `samepix resize` that handles more than one image. */
#ifndef CLI_DATASET_H
#define CLI_DATASET_H

#include "batch/batch.h"
#include "cli/running.h"

struct dataset {
    struct batch_request request;
    const char *labels;
    int64_t memory_mib;
    bool json;
};

extern const struct option_group dataset_options;

void dataset_init(struct dataset *dataset);

/* Decides what kind of output the request asks for. `format` is from --format, or unknown. `is_one_image`
 * tells that the input is a single file or pipe, and no shard. */
bool dataset_choose_output(struct dataset *dataset, enum format format, bool is_one_image,
                           samepix_error *error);
/* Whether one image to one file needs anything that only a batch does. */
bool dataset_needs_batch(const struct dataset *dataset);
/* Runs the batch and reports on it. Returns the exit status. */
int dataset_run(struct dataset *dataset, const struct running *running, bool is_one_image);

#endif
