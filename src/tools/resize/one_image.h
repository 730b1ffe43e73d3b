/* The side of `samepix resize` that turns one input into one file, with no batch around it. */
#ifndef TOOLS_RESIZE_ONE_IMAGE_H
#define TOOLS_RESIZE_ONE_IMAGE_H

#include "dataset/job/batch.h"
#include "tools/common/running.h"

/* `source` is the open input. Returns the exit status. */
int resize_one_image(const struct batch_request *request, const struct running *running, const char *input,
                     struct source *source);

#endif
