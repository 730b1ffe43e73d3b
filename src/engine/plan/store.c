#include "engine/plan/store.h"

#include <stdlib.h>

#include "engine/kernels/kernel.h"

bool store_prepare(struct store *store, const struct chain *chain, bool may_look_up) {
    *store = (struct store){chain->output.channels, type_size(chain->output.type)};
    if (!may_look_up || !chain->planar || store->channels == 1 || !chain->length ||
        !can_look_up(&chain->stages[chain->length - 1]))
        return true;
    store->table = make_lookup_table(&chain->stages[chain->length - 1]);
    return store->table;
}

void store_free(struct store *store) {
    free(store->table);
    store->table = NULL;
}

/* Channel by channel, so that consecutive stores share a cache line. */
ALWAYS_INLINE void spread(const uint8_t *restrict table, const uint8_t *restrict pixels, size_t count,
                          size_t channels, size_t size, uint8_t *restrict target, size_t pixel_step,
                          size_t plane_stride) {
    for (size_t channel = 0; channel < channels; channel++) {
        _Pragma("GCC unroll 8") for (size_t x = 0; x < count; x++) {
            const size_t sample = x * channels + channel;
            memcpy(target + channel * plane_stride + x * pixel_step,
                   table ? table + (channel * 256 + pixels[sample]) * size : pixels + sample * size, size);
        }
    }
}

ALWAYS_INLINE void spread_sized(const uint8_t *table, const uint8_t *pixels, size_t count, size_t channels,
                                size_t size, uint8_t *target, size_t plane_stride) {
    if (!plane_stride)
        spread(table, pixels, count, channels, size, target, channels * size, size);
    else if (channels == 3)
        spread(table, pixels, count, 3, size, target, size, plane_stride);
    else
        spread(table, pixels, count, channels, size, target, size, plane_stride);
}

void store_span(const struct store *store, const uint8_t *row, int32_t x, int32_t count, uint8_t *target,
                size_t plane_stride) {
    const size_t channels = (size_t)store->channels, size = store->sample_bytes, pixels = (size_t)count;
    const uint8_t *table = store->table;
    row += (size_t)x * channels * (table ? 1 : size);
    if (table && size == 4)
        spread_sized(table, row, pixels, channels, 4, target, plane_stride);
    else if (table)
        spread_sized(table, row, pixels, channels, 2, target, plane_stride);
    else if (!plane_stride || channels == 1)
        memcpy(target, row, pixels * channels * size);
    else if (size == 1)
        spread_sized(NULL, row, pixels, channels, 1, target, plane_stride);
    else if (size == 2)
        spread_sized(NULL, row, pixels, channels, 2, target, plane_stride);
    else if (size == 4)
        spread_sized(NULL, row, pixels, channels, 4, target, plane_stride);
    else
        spread_sized(NULL, row, pixels, channels, 8, target, plane_stride);
}
