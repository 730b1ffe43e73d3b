/* A map from 64-bit hashes to numbers. All zeros is an empty one. */
#ifndef BATCH_HASH_TABLE_H
#define BATCH_HASH_TABLE_H

#include "base/error.h"

struct hash_table {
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
bool hash_table_set(struct hash_table *table, uint64_t hash, int64_t value, samepix_error *error);
/* -1 if there is none. */
int64_t hash_table_get(const struct hash_table *table, uint64_t hash);
void hash_table_free(struct hash_table *table);

#endif
