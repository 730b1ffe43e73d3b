/* A compressed shard can be read only from its start. The feeder reads such shards for all threads, in one
 * pass if the samples are wanted in the shards' order. Otherwise each pass gathers as many of the coming
 * samples as its share of the memory holds. */
#ifndef DATASET_INPUTS_FEEDER_H
#define DATASET_INPUTS_FEEDER_H

#include "dataset/inputs/dataset.h"

/* NULL for lack of memory. */
struct feeder *feeder_create(const struct dataset *dataset, size_t first, size_t end);
void feeder_free(struct feeder *feeder);
/* About how often each shard will be decompressed. */
int64_t feeder_passes(const struct feeder *feeder);

/* Comes before a sample or its sides are taken. */
void feeder_reach(struct feeder *feeder, size_t index);
/* For these two, `output` must be empty. `*piece` may get a share of one that it points into. */
bool feeder_take(struct feeder *feeder, size_t index, struct buffer *output, struct piece **piece,
                 samepix_error *error);
bool feeder_take_side(struct feeder *feeder, const struct side_file *side, struct buffer *output,
                      samepix_error *error);

static inline bool side_is_compressed(const struct side_file *side) {
    return side->file && !side->catalog && !side->made && side->file->member &&
           side->file->shard->kind.compression;
}

#endif
