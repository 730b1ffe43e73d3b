/* Names of files, and what lies behind them. "-" is standard input or output. */
#ifndef BASE_IO_PATH_H
#define BASE_IO_PATH_H

#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#include "base/common.h"

struct path {
    char text[PATH_MAX];
};

/* A text that does not fit is cut, and is then still too long for any file system. */
struct path path_of(const char *format, ...) PRINTF_LIKE(1);
const char *base_name(const char *path);
/* The last dot of the last component, or the end of the text. */
const char *extension_of(const char *path);
/* In any letter case. `extensions` have their dots, and end with NULL. */
bool has_extension_among(const char *path, const char *const *extensions);

static inline bool is_standard_stream(const char *path) {
    return !strcmp(path, "-");
}

/* For messages. */
const char *input_name(const char *path);
const char *output_name(const char *path);

static inline bool is_same_inode(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool stat_input(const char *path, struct stat *status);
bool is_folder(const char *path);
/* -1 unless it is a regular file. */
int64_t file_size(const char *path);

/* Whether both lead to one regular file. */
bool output_is_input(const char *output, const char *input);
/* Standard output, a pipe or a device: written as it is, and neither renamed nor resumed. */
bool is_stream(const char *path);
/* A folder, or a new name that ends in a slash or, `if_bare`, that has no extension. */
bool names_folder(const char *output, bool if_bare);
/* Leaves the cause of a failure in errno. */
bool make_folders_above(const char *path);

#endif
