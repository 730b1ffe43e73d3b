/* What tar and zip files share: reading a member wherever it lies, and the archives among their members. */
#ifndef DATASET_CONTAINERS_ARCHIVE_H
#define DATASET_CONTAINERS_ARCHIVE_H

#include "dataset/containers/container.h"

/* Offsets from this one on lie in the contents' spool. */
#define SPOOL_OFFSET (INT64_C(1) << 61)

/* A sample whose members lie apart has the place of a list of these, which ends with an empty one. */
struct range {
    int64_t offset, size;
};

bool archive_load(struct stream *stream, const struct contents *contents, const struct entry *entry,
                  struct buffer *output, samepix_error *error);

/* Adds all that a compressed stream holds to the spool, so that it can be read in any order. */
bool archive_spool(struct stream *stream, struct contents *contents, samepix_error *error);

/* Puts in the place of each tar or zip file among a folder's entries the folder that it would unpack to. One
 * that is damaged or past a limit stays too, with the cause as its text. Fails only for a fault of the
 * system. */
bool archive_open_nested(struct stream *stream, const struct shard_options *options,
                         struct contents *contents, samepix_error *error);

#endif
