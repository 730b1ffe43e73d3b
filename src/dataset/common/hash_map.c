#include "dataset/common/hash_map.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

uint64_t hash_bytes(const void *bytes, size_t size, uint64_t seed) {
    return XXH3_64bits_withSeed(bytes, size, seed);
}

uint64_t hash_text(const char *text, uint64_t seed) {
    return hash_bytes(text, strlen(text), seed);
}

uint64_t hash_number(int64_t number, uint64_t seed) {
    return hash_bytes(&number, sizeof number, seed);
}

/* A hash of 0 marks a free slot. */
static struct hash_slot *find_slot(const struct hash_map *table, uint64_t hash) {
    size_t index = hash & (table->capacity - 1);
    while (table->slots[index].hash && table->slots[index].hash != hash)
        index = (index + 1) & (table->capacity - 1);
    return &table->slots[index];
}

static bool grow(struct hash_map *table, samepix_error *error) {
    struct hash_map larger = {.count = table->count, .capacity = MAX(2 * table->capacity, 64)};
    larger.slots = calloc(larger.capacity, sizeof *larger.slots);
    if (!larger.slots)
        return fail_memory(error);
    for (size_t index = 0; index < table->capacity; index++)
        if (table->slots[index].hash)
            *find_slot(&larger, table->slots[index].hash) = table->slots[index];
    free(table->slots);
    *table = larger;
    return true;
}

bool hash_map_set(struct hash_map *table, uint64_t hash, int64_t value, samepix_error *error) {
    if (4 * table->count >= 3 * table->capacity && !grow(table, error))
        return false;
    struct hash_slot *slot = find_slot(table, MAX(hash, 1));
    table->count += !slot->hash;
    *slot = (struct hash_slot){MAX(hash, 1), value};
    return true;
}

int64_t hash_map_get(const struct hash_map *table, uint64_t hash) {
    const struct hash_slot *slot = table->capacity ? find_slot(table, MAX(hash, 1)) : NULL;
    return slot && slot->hash ? slot->value : -1;
}

void hash_map_free(struct hash_map *table) {
    free(table->slots);
    *table = (struct hash_map){0};
}
