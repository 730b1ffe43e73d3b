#include "pipeline/outputs/scatter.h"

static float of_channel(const struct values *values, int channel, float absent) {
    return values->count ? (float)values->at[values->count > 1 ? channel : 0] : absent;
}

static float apply(const struct step *step, int channel, float value) {
    switch (step->kind) {
    case STEP_CLAMP: return CLAMP(value, (float)step->clamp.low, (float)step->clamp.high);
    case STEP_SCALE:
        return step->scale.is_wide ? (float)(value * step->scale.factor) : value * (float)step->scale.factor;
    default:
        return (value - of_channel(&step->normalize.mean, channel, 0)) /
               of_channel(&step->normalize.std, channel, 1);
    }
}

void value_table_make(struct value_table *table, const struct resolved_step *steps, int count,
                      samepix_type type) {
    uint8_t *entry = table->bytes;
    for (int channel = 0; channel < 3; channel++)
        for (int level = 0; level < 256; level++, entry += type_size(type)) {
            float value = (float)level;
            for (int index = 0; index < count; index++)
                value = apply(steps[index].step, channel, value);
            store_sample(type, entry, value, ROUND_HALF_EVEN);
        }
}

/* In bytes. */
struct steps {
    ptrdiff_t pixel, channel;
};

ALWAYS_INLINE void store_pixels(const uint8_t *restrict table, const uint8_t *restrict pixels,
                                ptrdiff_t count, ptrdiff_t size, uint8_t *restrict target,
                                struct steps steps) {
    for (ptrdiff_t channel = 0; channel < 3; channel++) {
        _Pragma("GCC unroll 8") for (ptrdiff_t x = 0; x < count; x++) {
            const ptrdiff_t sample = 3 * x + channel;
            memcpy(target + channel * steps.channel + x * steps.pixel,
                   table ? table + (channel * 256 + pixels[sample]) * size : pixels + sample * size,
                   (size_t)size);
        }
    }
}

/* One row of one view: a run of pixels for each patch that it crosses. */
ALWAYS_INLINE void store_runs(const struct scatter *scatter, const uint8_t *table, const uint8_t *pixels,
                              ptrdiff_t size, ptrdiff_t pixel_step, uint8_t *target) {
    const int64_t *length = scatter->arrangement.length, *stride = scatter->arrangement.stride;
    const ptrdiff_t count = MIN(length[OF_COLUMN], scatter->cell.width), channel = stride[OF_CHANNEL] * size;
    const struct steps steps = {pixel_step * size, scatter->reversed ? -channel : channel};
    target += scatter->reversed ? 2 * channel : 0;
    for (int64_t block = 0; block < length[OF_BLOCK_COLUMN]; block++)
        for (int64_t patch = 0; patch < length[OF_PATCH_COLUMN];
             patch++, pixels += 3 * count * (table ? 1 : size))
            for (int64_t copy = 0; copy < length[OF_COPY]; copy++)
                store_pixels(table, pixels, count, size,
                             target + size * (block * stride[OF_BLOCK_COLUMN] +
                                              patch * stride[OF_PATCH_COLUMN] + copy * stride[OF_COPY]),
                             steps);
}

/* Floats by table are what nearly every model takes, so their strides are constants. */
static void store_view_row(const struct scatter *scatter, const uint8_t *pixels, uint8_t *target) {
    const ptrdiff_t size = (ptrdiff_t)scatter->sample_bytes, step = scatter->arrangement.stride[OF_COLUMN];
    const uint8_t *table = scatter->table ? scatter->table->bytes : NULL;
    if (table && size == 4 && step == 1)
        store_runs(scatter, table, pixels, 4, 1, target);
    else if (table && size == 4 && step == 3)
        store_runs(scatter, table, pixels, 4, 3, target);
    else if (size == 1)
        store_runs(scatter, table, pixels, 1, step, target);
    else if (size == 2)
        store_runs(scatter, table, pixels, 2, step, target);
    else if (size == 4)
        store_runs(scatter, table, pixels, 4, step, target);
    else
        store_runs(scatter, table, pixels, 8, step, target);
}

void scatter_row(const struct scatter *scatter, int32_t y, const uint8_t *row) {
    const int64_t *length = scatter->arrangement.length, *stride = scatter->arrangement.stride;
    const size_t cell_bytes = 3 * (size_t)scatter->cell.width * (scatter->table ? 1 : scatter->sample_bytes);
    const int64_t line = y % scatter->cell.height + scatter->top, patch = line / length[OF_ROW];
    const int64_t start = (int64_t)(y / scatter->cell.height) * scatter->columns * stride[OF_VIEW] +
                          patch / length[OF_PATCH_ROW] * stride[OF_BLOCK_ROW] +
                          patch % length[OF_PATCH_ROW] * stride[OF_PATCH_ROW] +
                          line % length[OF_ROW] * stride[OF_ROW] + scatter->left * stride[OF_COLUMN];
    for (int32_t column = 0; column < scatter->columns; column++)
        store_view_row(scatter, row + (size_t)column * cell_bytes,
                       scatter->view + (size_t)(start + column * stride[OF_VIEW]) * scatter->sample_bytes);
}
