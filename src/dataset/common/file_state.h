/* Telling whether a file has changed, or holds certain bytes. */
#ifndef DATASET_COMMON_FILE_STATE_H
#define DATASET_COMMON_FILE_STATE_H

#include "base/bytes.h"
#include "base/io/path.h"

/* A file is taken to be unchanged if these are, as by rsync and make. All zeros if there is no file. */
struct file_state {
    int64_t size, seconds, nanoseconds, mode;
    uint64_t inode; /* as hash_inode() gives it */
};

uint64_t hash_inode(const struct stat *status);
struct file_state file_state_of(const char *path);
bool file_is_unchanged(int descriptor, const struct file_state *state);
bool file_holds(const char *path, struct bytes content);
bool files_are_equal(const char *one, const char *other);

#endif
