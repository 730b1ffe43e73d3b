#include "pipeline/outputs/scatter.h"

#include <assert.h>

static float of_channel(const struct values *values, int channel, float absent) {
    return values->count ? (float)values->at[values->count > 1 ? channel : 0] : absent;
}

static float in_bf16(float value) {
    uint16_t bits;
    store_sample(SAMEPIX_BF16, (uint8_t *)&bits, value, ROUND_HALF_EVEN);
    return (float)load_sample(SAMEPIX_BF16, (const uint8_t *)&bits);
}

static float as_it_is(float value) {
    return value;
}

ALWAYS_INLINE float apply(const struct step *step, int channel, float value, float (*rounded)(float)) {
    switch (step->kind) {
    case STEP_CLAMP: return CLAMP(value, (float)step->clamp.low, (float)step->clamp.high);
    case STEP_SCALE:
        return rounded(step->scale.is_wide ? (float)(value * step->scale.factor)
                                           : value * (float)step->scale.factor);
    default:
        return rounded(rounded(value - rounded(of_channel(&step->normalize.mean, channel, 0))) /
                       rounded(of_channel(&step->normalize.std, channel, 1)));
    }
}

ALWAYS_INLINE float apply_all(const struct value_table *table, int channel, float value,
                              float (*rounded)(float)) {
    for (int index = 0; index < table->count; index++)
        value = apply(table->steps[index], channel, value, rounded);
    return value;
}

/* Right for a scale and then one normalisation. For other steps it only fails its trial. */
static struct float_formula guess_formula(const struct value_table *table) {
    struct float_formula formula = {{1}, {{1}, {1}, {1}}};
    for (int index = 0; index < table->count; index++) {
        const struct step *step = table->steps[index];
        if (step->kind == STEP_SCALE)
            formula.scale =
                long_factor_of(step->scale.is_wide ? step->scale.factor : (float)step->scale.factor);
        for (int channel = 0; step->kind == STEP_NORMALIZE && channel < 3; channel++) {
            formula.means[channel] = of_channel(&step->normalize.mean, channel, 0);
            formula.gains[channel] = long_factor_of(1.0 / of_channel(&step->normalize.std, channel, 1));
        }
    }
    return formula;
}

void value_table_make(struct value_table *table, const struct resolved_step *steps, int count,
                      const struct output *output, unsigned features) {
    uint8_t *entry = table->bytes;
    assert(count <= MOST_VALUE_STEPS);
    for (table->count = 0; table->count < count; table->count++)
        table->steps[table->count] = steps[table->count].step;
    for (int channel = 0; channel < 3; channel++)
        for (int level = 0; level < 256; level++, entry += type_size(output->type))
            store_sample(output->type, entry,
                         output->is_in_bf16 ? apply_all(table, channel, (float)level, in_bf16)
                                            : apply_all(table, channel, (float)level, as_it_is),
                         ROUND_HALF_EVEN);
    table->formula = guess_formula(table);
    table->write_floats =
        output->type == SAMEPIX_F32 ? planar_float_writer_for(&table->formula, table->bytes, features) : NULL;
}

/* Some rows of pixels, and where they go. All is in bytes, but for the counts. */
struct block {
    const uint8_t *table, *pixels;
    ptrdiff_t width, height, channels, source_row;
    uint8_t *target;
    ptrdiff_t pixel, row, channel;
};

/* Channel by channel, so that consecutive stores share a cache line. */
ALWAYS_INLINE void store_block(const struct block block, bool has_table, ptrdiff_t size, ptrdiff_t pixel,
                               ptrdiff_t width, ptrdiff_t channels) {
    for (ptrdiff_t channel = 0; channel < channels; channel++)
        for (ptrdiff_t y = 0; y < block.height; y++) {
            const uint8_t *restrict table = has_table ? block.table + channel * 256 * size : NULL;
            const uint8_t *restrict source =
                block.pixels + y * block.source_row + channel * (has_table ? 1 : size);
            uint8_t *restrict target = block.target + channel * block.channel + y * block.row;
            UNROLLED
            for (ptrdiff_t x = 0; x < width; x++)
                memcpy(target + x * pixel,
                       has_table ? table + source[channels * x] * size : source + channels * x * size,
                       (size_t)size);
        }
}

ALWAYS_INLINE void store_floats(const struct block *block, ptrdiff_t pixel) {
    if (block->width == 14)
        store_block(*block, true, 4, pixel, 14, 3);
    else if (block->width == 16)
        store_block(*block, true, 4, pixel, 16, 3);
    else
        store_block(*block, true, 4, pixel, block->width, 3);
}

ALWAYS_INLINE void store_sized(const struct block *block, ptrdiff_t size) {
    if (block->channels == 3)
        store_block(*block, block->table, size, block->pixel, block->width, 3);
    else
        store_block(*block, block->table, size, block->pixel, block->width, 1);
}

static void store_deep_gray(const struct scatter *scatter, const struct block *block) {
    const ptrdiff_t size = (ptrdiff_t)type_size(scatter->source.type);
    for (int channel = 0; channel < block->channels; channel++)
        for (ptrdiff_t y = 0; y < block->height; y++)
            for (ptrdiff_t x = 0; x < block->width; x++) {
                const double value =
                    load_sample(scatter->source.type, block->pixels + y * block->source_row + x * size);
                store_sample(scatter->type,
                             block->target + channel * block->channel + y * block->row + x * block->pixel,
                             apply_all(scatter->table, channel, (float)value, as_it_is), ROUND_HALF_EVEN);
            }
}

/* Nearly every model takes floats by table, in planes or in patches of 14 or 16, so those get constants. */
static void store(const struct scatter *scatter, const struct block *block) {
    const size_t size = type_size(scatter->type);
    const bool is_usual = block->table && size == 4 && block->channels == 3;
    if (block->table && scatter->source.type != SAMEPIX_U8)
        store_deep_gray(scatter, block);
    else if (is_usual && block->pixel == 4)
        store_floats(block, 4);
    else if (is_usual && block->pixel == 12)
        store_floats(block, 12);
    else if (size == 1)
        store_sized(block, 1);
    else if (size == 2)
        store_sized(block, 2);
    else if (size == 4)
        store_sized(block, 4);
    else
        store_sized(block, 8);
}

static void store_copies(const struct scatter *scatter, struct block block) {
    const int64_t *length = scatter->arrangement.length, *stride = scatter->arrangement.stride;
    const ptrdiff_t copy = stride[OF_COPY] * (ptrdiff_t)type_size(scatter->type);
    const struct value_table *table = scatter->table;
    if (table && table->write_floats && pixel_bytes(scatter->source) == 3 && block.pixel == sizeof(float) &&
        block.width >= FEWEST_PLANAR_FLOATS) {
        const ptrdiff_t ahead =
            scatter->strip ? stride[OF_BLOCK_COLUMN] * (ptrdiff_t)sizeof(float) : block.row;
        for (int64_t done = 0; done < length[OF_COPY]; done += 2)
            table->write_floats(&table->formula, &(struct float_block){
                                                     block.pixels, block.target + done * copy, block.width,
                                                     block.height, block.channel, block.source_row, block.row,
                                                     done + 1 < length[OF_COPY] ? copy : 0, ahead});
        return;
    }
    const bool are_planes =
        block.height * block.row == copy && block.pixel == (ptrdiff_t)type_size(scatter->type);
    store(scatter, &block);
    for (int64_t count = 1; count < length[OF_COPY]; count++) {
        block.target += copy;
        for (ptrdiff_t at = 0; are_planes && at != block.channels * block.channel; at += block.channel)
            memcpy(block.target + at, block.target + at - copy, (size_t)copy);
        if (!are_planes)
            store(scatter, &block);
    }
}

static size_t source_row_bytes(const struct scatter *scatter) {
    return row_bytes(scatter->source) * (size_t)scatter->columns;
}

/* `height` rows from `y` on, which lie in one row of patches. */
static void store_rows(const struct scatter *scatter, int32_t y, int64_t height, const uint8_t *rows) {
    const int64_t *length = scatter->arrangement.length, *stride = scatter->arrangement.stride;
    const ptrdiff_t size = (ptrdiff_t)type_size(scatter->type), channel = stride[OF_CHANNEL] * size;
    const int64_t line = y % scatter->source.height + scatter->top, patch_row = line / length[OF_ROW];
    const int64_t start = (int64_t)(y / scatter->source.height) * scatter->columns * stride[OF_VIEW] +
                          patch_row / length[OF_PATCH_ROW] * stride[OF_BLOCK_ROW] +
                          patch_row % length[OF_PATCH_ROW] * stride[OF_PATCH_ROW] +
                          line % length[OF_ROW] * stride[OF_ROW] + scatter->left * stride[OF_COLUMN] +
                          (scatter->reversed ? (length[OF_CHANNEL] - 1) * stride[OF_CHANNEL] : 0);
    struct block block = {.table = scatter->table ? scatter->table->bytes : NULL,
                          .pixels = rows,
                          .width = MIN(length[OF_COLUMN], scatter->source.width),
                          .height = height,
                          .channels = length[OF_CHANNEL],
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
                block.pixels += block.width * (ptrdiff_t)pixel_bytes(scatter->source);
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
