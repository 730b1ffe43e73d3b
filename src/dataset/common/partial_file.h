/* A job's output files. Their temporary name is the same in every run, so that one can go on where another
 * stopped, and what a kill leaves is overwritten. Streams are written directly. */
#ifndef DATASET_COMMON_PARTIAL_FILE_H
#define DATASET_COMMON_PARTIAL_FILE_H

#include "dataset/common/files.h"

struct path partial_path(const char *path);

/* For a file that no state guards. Fails while another run writes it. */
bool partial_open_locked(struct output_file *file, const char *path, samepix_error *error);
/* Goes on after the first `kept` bytes of what an earlier run left. */
bool partial_open(struct output_file *file, const char *path, int64_t kept, samepix_error *error);
/* For a file that is only a step towards the stream at `path`, and can be read back. */
bool partial_open_scratch(struct output_file *file, const char *path, samepix_error *error);
bool partial_rewrite_start(struct output_file *file, struct bytes bytes, samepix_error *error);
/* Returns a descriptor to read it by, or -1. */
int partial_reopen(const struct output_file *file, samepix_error *error);
/* Ends `spool`, and makes from it the file that it was a step towards. That has ended too, and can be
 * published. */
bool partial_join(struct output_file *spool, struct output_file *joined,
                  bool (*join)(const void *context, int spool, int64_t size, int output,
                               samepix_error *error),
                  const void *context, samepix_error *error);

/* Whole files in two steps, so that several can be written before any appears. None is synced. */
bool partial_write(const char *path, struct bytes content, samepix_error *error);
/* Holds only a little of `from` at a time. */
bool partial_copy(const char *path, const char *from, samepix_error *error);
bool partial_publish(const char *path, samepix_error *error);
/* Both steps. */
bool replace_file(const char *path, struct bytes content, samepix_error *error);
/* Takes a file's name away again, if that can be done. */
void partial_reclaim(const char *path);

#endif
