/* File operations that the parts of a batch share. The message of a failure starts with the file. */
#ifndef DATASET_JOB_FILES_H
#define DATASET_JOB_FILES_H

#include "base/bytes.h"
#include "base/io/path.h"

struct path folder_of(const char *path);
/* A hidden name beside `path`, the same in every run. */
struct path hidden_beside(const char *path, const char *suffix);

/* "PATH: ACTION: what errno says". */
bool fail_file(samepix_error *error, const char *path, const char *action);
/* Puts the path before the message. */
bool fail_in(samepix_error *error, const char *path);

/* These four return a descriptor, or -1. Missing folders are made. */
int create_file(const char *path, int flags, samepix_error *error);
/* Fails while another run has the file open in this way. The first keeps what it holds. */
int create_locked_file(const char *path, samepix_error *error);
int create_locked_empty_file(const char *path, samepix_error *error);
/* A file with no name, in $TMPDIR. */
int create_scratch_file(samepix_error *error);
/* Closes the descriptor of `partial`, and renames that to `path`. */
bool publish_file(int descriptor, const char *partial, const char *path, samepix_error *error);
/* The file appears whole or not at all. What a killed run left behind is overwritten. */
bool replace_file(const char *path, struct bytes content, samepix_error *error);

/* Appends up to `size` bytes: fewer at the end of the file. Its message names no file. */
bool read_range(int descriptor, int64_t offset, size_t size, struct buffer *output, samepix_error *error);

#endif
