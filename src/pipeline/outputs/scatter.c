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

/* Some rows of pixels, and where they go. All is in bytes, but for the counts. */
struct block {
    const uint8_t *table, *pixels;
    ptrdiff_t width, height, source_row;
    uint8_t *target;
    ptrdiff_t pixel, row, channel;
};

/* Channel by channel, so that consecutive stores share a cache line. */
ALWAYS_INLINE void store_block(const struct block block, bool has_table, ptrdiff_t size, ptrdiff_t pixel,
                               ptrdiff_t width) {
    for (ptrdiff_t channel = 0; channel < 3; channel++)
        for (ptrdiff_t y = 0; y < block.height; y++) {
            const uint8_t *restrict table = has_table ? block.table + channel * 256 * size : NULL;
            const uint8_t *restrict source =
                block.pixels + y * block.source_row + channel * (has_table ? 1 : size);
            uint8_t *restrict target = block.target + channel * block.channel + y * block.row;
            UNROLLED
            for (ptrdiff_t x = 0; x < width; x++)
                memcpy(target + x * pixel, has_table ? table + source[3 * x] * size : source + 3 * x * size,
                       (size_t)size);
        }
}

ALWAYS_INLINE void store_floats(const struct block *block, ptrdiff_t pixel) {
    if (block->width == 14)
        store_block(*block, true, 4, pixel, 14);
    else if (block->width == 16)
        store_block(*block, true, 4, pixel, 16);
    else
        store_block(*block, true, 4, pixel, block->width);
}

/* Nearly every model takes floats by table, in planes or in patches of 14 or 16, so those get constants. */
static void store(const struct block *block, size_t size) {
    if (block->table && size == 4 && block->pixel == 4)
        store_floats(block, 4);
    else if (block->table && size == 4 && block->pixel == 12)
        store_floats(block, 12);
    else if (size == 1)
        store_block(*block, block->table, 1, block->pixel, block->width);
    else if (size == 2)
        store_block(*block, block->table, 2, block->pixel, block->width);
    else if (size == 4)
        store_block(*block, block->table, 4, block->pixel, block->width);
    else
        store_block(*block, block->table, 8, block->pixel, block->width);
}

static void store_copies(const struct scatter *scatter, struct block block) {
    const int64_t *length = scatter->arrangement.length, *stride = scatter->arrangement.stride;
    const ptrdiff_t copy = stride[OF_COPY] * (ptrdiff_t)scatter->sample_bytes;
    const bool are_planes = block.height * block.row == copy;
    store(&block, scatter->sample_bytes);
    for (int64_t count = 1; count < length[OF_COPY]; count++) {
        block.target += copy;
        for (ptrdiff_t at = 0; are_planes && at != 3 * block.channel; at += block.channel)
            memcpy(block.target + at, block.target + at - copy, (size_t)copy);
        if (!are_planes)
            store(&block, scatter->sample_bytes);
    }
}

static size_t source_row_bytes(const struct scatter *scatter) {
    return 3 * (size_t)scatter->cell.width * (size_t)scatter->columns *
           (scatter->table ? 1 : scatter->sample_bytes);
}

/* `height` rows from `y` on, which lie in one row of patches. */
static void store_rows(const struct scatter *scatter, int32_t y, int64_t height, const uint8_t *rows) {
    const int64_t *length = scatter->arrangement.length, *stride = scatter->arrangement.stride;
    const ptrdiff_t size = (ptrdiff_t)scatter->sample_bytes, channel = stride[OF_CHANNEL] * size;
    const int64_t line = y % scatter->cell.height + scatter->top, patch_row = line / length[OF_ROW];
    const int64_t start = (int64_t)(y / scatter->cell.height) * scatter->columns * stride[OF_VIEW] +
                          patch_row / length[OF_PATCH_ROW] * stride[OF_BLOCK_ROW] +
                          patch_row % length[OF_PATCH_ROW] * stride[OF_PATCH_ROW] +
                          line % length[OF_ROW] * stride[OF_ROW] + scatter->left * stride[OF_COLUMN] +
                          (scatter->reversed ? 2 * stride[OF_CHANNEL] : 0);
    struct block block = {.table = scatter->table ? scatter->table->bytes : NULL,
                          .pixels = rows,
                          .width = MIN(length[OF_COLUMN], scatter->cell.width),
                          .height = height,
                          .source_row = (ptrdiff_t)source_row_bytes(scatter),
                          .pixel = stride[OF_COLUMN] * size,
                          .row = stride[OF_ROW] * size,
                          .channel = scatter->reversed ? -channel : channel};
    for (int64_t view = 0; view < scatter->columns; view++)
        for (int64_t column = 0; column < length[OF_BLOCK_COLUMN]; column++)
            for (int64_t patch = 0; patch < length[OF_PATCH_COLUMN]; patch++) {
                block.target = scatter->view +
                               size * (start + view * stride[OF_VIEW] + column * stride[OF_BLOCK_COLUMN] +
                                       patch * stride[OF_PATCH_COLUMN]);
                store_copies(scatter, block);
                block.pixels += 3 * block.width * (block.table ? 1 : size);
            }
}

size_t scatter_strip_bytes(const struct scatter *scatter) {
    return source_row_bytes(scatter) * (size_t)scatter->arrangement.length[OF_ROW];
}

void scatter_row(const struct scatter *scatter, int32_t y, const uint8_t *row) {
    if (!scatter->strip) {
        store_rows(scatter, y, 1, row);
        return;
    }
    const int64_t height = scatter->arrangement.length[OF_ROW], line = y % height;
    memcpy(scatter->strip + (size_t)line * source_row_bytes(scatter), row, source_row_bytes(scatter));
    if (line + 1 == height)
        store_rows(scatter, y - (int32_t)line, height, scatter->strip);
}
