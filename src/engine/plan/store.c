#include "engine/plan/store.h"

#include <stdlib.h>

#include "engine/kernels/kernel.h"

/* Right for the usual steps. For others, and for unlucky numbers, it only fails its trial. */
static struct float_formula guess_formula(const struct stage *stage) {
    const struct normalise steps = stage->kind == STAGE_NORMALISE ? stage->normalise : (struct normalise){0};
    const float *means_and_stds = stage->table;
    struct float_formula formula = {long_factor_of(steps.divisor != 0      ? 1.0 / steps.divisor
                                                   : steps.multiplier != 0 ? steps.multiplier
                                                                           : 1)};
    for (size_t channel = 0; channel < 3; channel++) {
        formula.means[channel] = steps.standardises ? means_and_stds[2 * channel] : steps.centres ? 0.5F : 0;
        formula.gains[channel] = long_factor_of(steps.standardises ? 1.0 / means_and_stds[2 * channel + 1]
                                                : steps.centres    ? 2
                                                                   : 1);
    }
    return formula;
}

bool store_prepare(struct store *store, const struct chain *chain, unsigned features) {
    *store = (struct store){chain->output.channels, type_size(chain->output.type)};
    if (!(features & CPU_VECTORS) || !chain->planar || store->channels == 1 || !chain->length ||
        !can_look_up(&chain->stages[chain->length - 1]))
        return true;
    store->table = make_lookup_table(&chain->stages[chain->length - 1]);
    if (store->table && store->channels == 3 && chain->output.type == SAMEPIX_F32) {
        store->formula = guess_formula(&chain->stages[chain->length - 1]);
        store->write_floats = planar_float_writer_for(&store->formula, store->table, features);
    }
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
    if (store->write_floats && plane_stride && pixels >= FEWEST_PLANAR_FLOATS)
        store->write_floats(&store->formula,
                            &(struct float_block){row, target, count, 1, (ptrdiff_t)plane_stride});
    else if (table && size == 4)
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
