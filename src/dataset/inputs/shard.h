/* An input that is read in ranges: a shard, an archive, an array, or the copy of a pipe. */
#ifndef DATASET_INPUTS_SHARD_H
#define DATASET_INPUTS_SHARD_H

#include "dataset/common/file_reading.h"
#include "dataset/common/file_state.h"
#include "dataset/common/files.h"
#include "dataset/containers/kinds.h"

struct shard {
    struct file_kind kind;
    struct file_state state; /* when it was listed. For a pipe, the size is the hash of its bytes */
    struct stream spooled;   /* a pipe's range of the spool; its descriptor is -1 for a file */
    struct contents contents;
    bool is_listed;
    bool is_left_out; /* its samples are read from elsewhere */
    struct shard *next;
    char path[];
};

/* All the shards of a dataset. It starts as zeros. */
struct shelf {
    struct shard *first;
    bool has_spool;
    int spool;
};

/* These two return NULL for a failure, whose message starts with the file. */
struct shard *shelf_add_file(struct shelf *shelf, const char *path, struct file_kind kind,
                             samepix_error *error);
/* `opened` is the pipe, if it has been peeked into; else NULL. */
struct shard *shelf_add_pipe(struct shelf *shelf, const char *path, struct source *opened,
                             samepix_error *error);
void shelf_free(struct shelf *shelf);

/* Fails only for a fault of the system, with a message that starts with the file. */
bool shard_list(struct shard *shard, const struct shard_options *options, samepix_error *error);

bool shard_open(const struct shard *shard, struct stream *stream, samepix_error *error);
/* Appends an entry's bytes. Fails if the file is no longer the one that was listed. */
bool shard_load(const struct shard *shard, struct stream *stream, const struct entry *entry,
                struct buffer *output, samepix_error *error);
void shard_close(const struct shard *shard, struct stream *stream);

/* Whether a listed one is read as a folder. */
static inline bool shard_is_folder(const struct shard *shard, const struct shard_options *options) {
    return shard && shard->kind.container &&
           (container_is_folder(shard->kind.container, options) || contents_is_folder(&shard->contents));
}

static inline bool shard_is_spooled(const struct shard *shard) {
    return shard->spooled.descriptor >= 0;
}

#endif
