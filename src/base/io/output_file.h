/* An output appears whole or not at all: it is written under another name and then renamed. Standard output
 * ("-"), devices and pipes are written directly. */
#ifndef BASE_IO_OUTPUT_FILE_H
#define BASE_IO_OUTPUT_FILE_H

#include "base/error.h"

/* Every temporary name starts with this. One outlives the program only after SIGKILL or a crash. */
#define TEMPORARY_PREFIX ".samepix-"

struct output_file {
    int descriptor;
    char *path, *temporary; /* NULL when writing directly */
    bool skips_sync;        /* set after opening, by a caller that syncs many files at once */
};

bool output_file_open(struct output_file *file, const char *path, samepix_error *error);
/* Each of these two releases the file. A commit puts the bytes on disk before they get their name. */
bool output_file_commit(struct output_file *file, samepix_error *error);
void output_file_abandon(struct output_file *file);

/* Both leave the cause of a failure in errno. A file system that has no way to sync is no failure. */
bool file_sync(int descriptor);
bool file_publish(const char *temporary, const char *path);

bool write_all(int descriptor, const void *bytes, size_t size, samepix_error *error);
/* Opens, writes and commits. Ctrl-C and the like wait until the temporary file is gone. */
bool write_whole_file(const char *path, const void *bytes, size_t size, samepix_error *error);
/* The same, for one of many files: the caller syncs them all at once, with os_sync_file_system(). */
bool write_whole_file_unsynced(const char *path, const void *bytes, size_t size, samepix_error *error);
bool write_file_with_header(const char *path, const void *header, size_t header_size, const void *bytes,
                            size_t size, samepix_error *error);

#endif
