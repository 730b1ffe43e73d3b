/* Reading files, and telling a bad name from a fault of the machine. */
#ifndef DATASET_COMMON_FILE_READING_H
#define DATASET_COMMON_FILE_READING_H

#include "base/buffer.h"

/* The errno with which the file cannot be opened and read now, or 0. */
int reading_fault(const char *path);
/* Whether such an errno lies in the name or the file, and not in the machine. */
bool is_lasting_fault(int cause);

/* Appends at least its first `wanted` bytes, or all. Its message names no file. */
bool read_file_start(const char *path, size_t wanted, struct buffer *output, samepix_error *error);

static inline bool read_whole_file(const char *path, struct buffer *output, samepix_error *error) {
    return read_file_start(path, SIZE_MAX, output, error);
}

/* Appends up to `size` bytes: fewer at the end of the file. Its message names no file. */
bool read_range(int descriptor, int64_t offset, size_t size, struct buffer *output, samepix_error *error);

#endif
