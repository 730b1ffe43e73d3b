/* Holds lines back until the files that they speak of are on disk. One sync serves many, on a thread of its
 * own, so that no sample waits for the disk. */
#ifndef DATASET_RESUME_SYNCER_H
#define DATASET_RESUME_SYNCER_H

#include "base/bytes.h"

enum { SYNCED_FOLDERS = 2 };

/* Of the bytes that the waiting lines speak of. */
enum durability { NEEDS_SYNC, ON_DISK };

typedef bool line_writer(void *context, struct bytes lines, samepix_error *error);

/* It syncs the file systems that hold `path` and those of the `folders` that are not NULL. NULL for lack of
 * memory. */
struct syncer *syncer_create(const char *path, const char *const folders[SYNCED_FOLDERS], line_writer *write,
                             void *context);
/* It may report the failure of an earlier line. */
bool syncer_add(struct syncer *syncer, struct bytes line, samepix_error *error);
/* Returns once every line is written. */
bool syncer_settle(struct syncer *syncer, enum durability durability, samepix_error *error);
/* Accepts NULL. Lines that still wait are lost. */
void syncer_free(struct syncer *syncer);

#endif
