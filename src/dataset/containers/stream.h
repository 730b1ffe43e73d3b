/* The bytes of a shard, as they are once it is decompressed. */
#ifndef DATASET_CONTAINERS_STREAM_H
#define DATASET_CONTAINERS_STREAM_H

#include "dataset/containers/compression.h"

/* Fill the first five fields, and leave the rest zeros. A plain stream needs no freeing. */
struct stream {
    const uint8_t *memory; /* or, if NULL, a range of an open file */
    int descriptor;
    int64_t start, size;
    const struct compression *compression; /* with one, to go back is to start again */

    /* Damage to compressed data looks like their end, and leaves its cause here. */
    const char *damage;
    bool is_corrupt; /* so that even the bytes before the damage may be wrong */

    void *state;
    /* If set, a container's `load` may point into a piece and leave a share of that here. */
    struct piece **loan;
    int64_t consumed, position; /* in the stored bytes, and in the decompressed ones */
    struct buffer stored, skipped;
    struct bytes pending;
    bool is_between_frames, has_ended;
};

/* Appends up to `size` bytes: fewer at the end. */
bool stream_read(struct stream *stream, int64_t offset, size_t size, struct buffer *output,
                 samepix_error *error);
/* Goes to `*offset`, and lowers it to the stream's size if that is less. */
bool stream_reach(struct stream *stream, int64_t *offset, samepix_error *error);
void stream_free(struct stream *stream);
/* As much of that part as a plain stream has. */
struct stream stream_range(const struct stream *stream, int64_t offset, int64_t size);

/* Feeds a stream to a library's read callback. */
struct block_reader {
    struct stream *stream;
    size_t block_bytes;
    samepix_error *error;
    int64_t position;
    struct buffer block;
    bool has_failed;
};

/* Returns the size of the next block: 0 at the end, and -1 after a failure. */
int64_t block_reader_next(struct block_reader *reader, const void **block);

#endif
