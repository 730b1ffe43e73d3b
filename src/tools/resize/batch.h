/* The side of `samepix resize` that handles more than one image. */
#ifndef TOOLS_RESIZE_BATCH_H
#define TOOLS_RESIZE_BATCH_H

#include "dataset/job/batch.h"
#include "tools/common/running.h"

struct resize_batch {
    struct batch_request request;
    const char *labels;
    bool json;
};

extern const struct option_group resize_batch_options;

void resize_batch_init(struct resize_batch *batch);

/* Decides what kind of output the request asks for. `choice` is from --format: a format, a container's id or
 * 0. `is_one_image` tells that the input is a single file or pipe, and no shard. */
bool resize_batch_choose_output(struct resize_batch *batch, int choice, bool is_one_image,
                                samepix_error *error);
/* Whether one image to one file needs anything that only a batch does. */
bool resize_batch_is_needed(const struct resize_batch *batch);
/* Runs the batch and reports on it. Returns the exit status. */
int resize_batch_run(struct resize_batch *batch, const struct running *running, bool is_one_image);

#endif
