/* A map from 64-bit hashes to numbers. All zeros is an empty one. */
#ifndef DATASET_COMMON_HASH_MAP_H
#define DATASET_COMMON_HASH_MAP_H

#include "base/error.h"

struct hash_map {
    struct hash_slot {
        uint64_t hash;
        int64_t value;
    } * slots;
    size_t count, capacity;
};

/* XXH3. Resume state holds these, so they never change. */
uint64_t hash_bytes(const void *bytes, size_t size, uint64_t seed);
uint64_t hash_text(const char *text, uint64_t seed);
uint64_t hash_number(int64_t number, uint64_t seed);

/* Replaces any earlier value. */
bool hash_map_set(struct hash_map *table, uint64_t hash, int64_t value, samepix_error *error);
/* -1 if there is none. */
int64_t hash_map_get(const struct hash_map *table, uint64_t hash);
void hash_map_free(struct hash_map *table);

#endif
