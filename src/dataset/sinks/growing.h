/* A file that is written bit by bit. It grows under a hidden name, which it keeps after a failure, and gets
 * its own once it is whole and on disk. A stream is written as it is. The message of a failure starts with
 * the file. */
#ifndef DATASET_SINKS_GROWING_H
#define DATASET_SINKS_GROWING_H

#include "dataset/common/files.h"

/* Starts as zeros. */
struct growing {
    struct path path, partial;
    int descriptor;
    bool is_open, is_stream;
    int64_t size;
};

/* Goes on after the first `kept` bytes of what an earlier run left. */
bool growing_open(struct growing *file, const char *path, int64_t kept, samepix_error *error);
/* The same for a file that is only a step towards `path`, and can be read back. */
bool growing_open_scratch(struct growing *file, const char *path, samepix_error *error);
bool growing_write(struct growing *file, struct bytes bytes, samepix_error *error);
bool growing_rewrite_start(struct growing *file, struct bytes bytes, samepix_error *error);
/* Closes it, with its bytes on disk. */
bool growing_end(struct growing *file, samepix_error *error);
bool growing_publish(struct growing *file, samepix_error *error);
/* Returns a descriptor to read it by, or -1. */
int growing_reopen(const struct growing *file, samepix_error *error);
/* Ends `spool`, and makes from it the file that it was a step towards. That has ended too, and can be
 * published. */
bool growing_join(struct growing *spool, struct growing *joined,
                  bool (*join)(const void *context, int spool, int64_t size, int output,
                               samepix_error *error),
                  const void *context, samepix_error *error);
/* Accepts one that is closed, or was never opened. */
void growing_abandon(struct growing *file, bool keeps_partial);

#endif
