/* Creating a job's files. The message of a failure starts with the file. */
#ifndef DATASET_COMMON_FILES_H
#define DATASET_COMMON_FILES_H

#include "base/bytes.h"
#include "base/io/output_file.h"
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
/* These two fail, with EWOULDBLOCK in errno, while another run has the file open in this way. */
int create_locked_file(const char *path, int flags, samepix_error *error);
int create_locked_empty_file(const char *path, int flags, samepix_error *error);
/* A file with no name, in $TMPDIR. */
int create_scratch_file(samepix_error *error);

/* Puts on disk all that was written to its file system. One that is not there yet holds nothing to sync. */
bool sync_folder(const char *folder, bool may_be_absent, samepix_error *error);

#endif
