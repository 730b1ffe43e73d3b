/* An output appears whole or not at all: it is written under another name and then renamed. Standard output
 * ("-"), devices and pipes are written directly. The message of a failure starts with the file. */
#ifndef BASE_IO_OUTPUT_FILE_H
#define BASE_IO_OUTPUT_FILE_H

#include "base/bytes.h"
#include "base/io/path.h"

/* Every temporary name starts with this. */
#define TEMPORARY_PREFIX ".samepix-"

/* Starts as zeros. */
struct output_file {
    int descriptor;
    bool is_open;
    bool skips_sync; /* set after opening, by a caller that syncs many files at once */
    int64_t size;
    struct path path;
    struct path temporary; /* empty when writing directly, and once it has its name */
};

/* For a name that the user gave: a link stays, and so does the mode of a file that is replaced. */
bool output_file_open(struct output_file *file, const char *path, samepix_error *error);
bool output_file_write(struct output_file *file, struct bytes bytes, samepix_error *error);
/* Closes it, with its bytes on disk. */
bool output_file_end(struct output_file *file, samepix_error *error);
/* Gives it its name. */
bool output_file_publish(struct output_file *file, samepix_error *error);
/* Both of those. */
bool output_file_commit(struct output_file *file, samepix_error *error);
/* For one in any state. Removes what has not been published, unless a later run is to go on with it. */
void output_file_abandon(struct output_file *file, bool keeps_temporary);
/* "NAME: ACTION: what errno says". */
bool output_file_fail(const struct output_file *file, const char *action, samepix_error *error);

/* Opens, writes and commits. Ctrl-C and the like wait until the temporary file is gone. */
bool write_whole_file(const char *path, struct bytes header, struct bytes body, bool skips_sync,
                      samepix_error *error);

/* Leaves the cause of a failure in errno. A file system that has no way to sync is no failure. */
bool file_sync(int descriptor);
/* Its message names no file. */
bool write_all(int descriptor, const void *bytes, size_t size, samepix_error *error);

#endif
