/* Listing many shards. The parts of a job share the result through a file, so that only the first of them
 * reads every shard. That file is a cache: whatever goes wrong with it costs only time. */
#ifndef DATASET_INPUTS_LISTING_H
#define DATASET_INPUTS_LISTING_H

#include "dataset/common/hash_map.h"
#include "dataset/inputs/shard.h"

/* Fill the first three fields, and leave the rest zeros. */
struct listing {
    const char *path; /* NULL for no cache */
    const struct shard_options *options;
    int threads;

    struct buffer stored;
    struct hash_map places;
    const struct shard *listed; /* it and those after it on the shelf have had their turn */
    bool is_read, is_stale;
    int lock; /* held once it is stale */
};

/* Lists the new shards that have a container, all at once. The message of a failure starts with the file. */
bool listing_list(struct listing *listing, const struct shelf *shelf, samepix_error *error);
/* The same for any that are left. Then stores the cache. */
bool listing_finish(struct listing *listing, const struct shelf *shelf, samepix_error *error);
void listing_free(struct listing *listing);

#endif
