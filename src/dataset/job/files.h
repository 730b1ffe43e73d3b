/* File operations that the parts of a batch share. The message of a failure starts with the file. */
#ifndef DATASET_JOB_FILES_H
#define DATASET_JOB_FILES_H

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
/* The file appears whole or not at all. What a killed run left behind is overwritten. */
bool replace_file(const char *path, struct bytes content, samepix_error *error);

/* The same in two steps, so that several files can be written before any of them appears. */
bool write_partial_file(const char *path, struct bytes content, samepix_error *error);
bool publish_partial_file(const char *path, samepix_error *error);

/* The same for a file that is written bit by bit. Call output_file_abandon() either way. */
bool open_partial_file(struct output_file *file, const char *path, samepix_error *error);

/* What the file system beside a path can do. A mount of an object store may only append to a file, and
 * only read one that is closed. */
struct abilities {
    bool seeks, reads_back;
};

/* Fails if no file can be made and renamed there. */
bool probe_abilities(const char *path, struct abilities *abilities, samepix_error *error);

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

/* The errno with which the file cannot be opened and read now, or 0. */
int reading_fault(const char *path);
/* Whether such an errno lies in the name or the file, and not in the machine. */
bool is_lasting_fault(int cause);

/* Appends it. Its message names no file. */
bool read_whole_file(const char *path, struct buffer *output, samepix_error *error);
/* Appends up to `size` bytes: fewer at the end of the file. Its message names no file. */
bool read_range(int descriptor, int64_t offset, size_t size, struct buffer *output, samepix_error *error);

#endif
