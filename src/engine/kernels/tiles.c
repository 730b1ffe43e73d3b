#include "engine/kernels/tiles.h"

#include "engine/chain/axis.h"

/* Together they leave half of a 32 KiB cache to the rows and weights that pass through it. */
enum { INPUT_BYTES = 12 << 10, MOST_TOTALS = 192 };

struct tile_limits {
    int32_t inputs, outputs;
};

static struct tile next_tile(const struct axis *axis, struct tile_limits limits, int32_t start) {
    const int32_t last = MIN(start + limits.outputs, axis->outputs);
    int32_t low = axis->first[start], high = low + axis->count[start], end = start + 1;
    /* Tables that have lost their zero weights can step back a little. */
    for (; end < last; end++) {
        const int32_t lower = MIN(low, axis->first[end]),
                      higher = MAX(high, axis->first[end] + axis->count[end]);
        if (higher - lower > limits.inputs)
            break;
        low = lower;
        high = higher;
    }
    return (struct tile){start, end - start, low, high - low};
}

static void measure_tile(struct tile *tile, const struct axis *axis, struct tile_format format) {
    int32_t taps = 1;
    for (int32_t x = tile->first_output; x < tile->first_output + tile->outputs; x++)
        taps = MAX(taps, ((axis->first[x] - tile->first_input) & (format.spacing - 1)) + axis->count[x]);
    tile->groups = DIVIDE_UP(taps, format.group);

    const int32_t *weights = AXIS_WEIGHTS(const int32_t, axis, tile->first_output);
    uint32_t low_bits = 1U << 30, high_bits = 0;
    for (size_t i = 0; i < (size_t)tile->outputs * (size_t)axis->stride; i++) {
        low_bits |= (uint32_t)weights[i];
        high_bits |= (uint32_t)(weights[i] ^ (weights[i] >> 31));
    }
    tile->dropped = __builtin_ctz(low_bits);
    tile->bits = 32 - __builtin_clz((high_bits >> tile->dropped) * 2 + 1);
}

struct tiles *tiles_plan(const struct stage *stage, struct tile_format format) {
    const struct axis *axis = &stage->x.axis;
    const int32_t channels = stage->in.channels;
    /* Neighbouring tiles transpose the taps that they share again, so a tile spans several windows. */
    const struct tile_limits limits = {
        MAX(INPUT_BYTES / format.input_bytes * format.spacing / channels, 4 * axis->stride),
        MAX(MOST_TOTALS / channels, 1)};
    size_t count = 0;
    for (int32_t x = 0; x < axis->outputs; count++)
        x += next_tile(axis, limits, x).outputs;
    const size_t head = ROUND_UP(sizeof(struct tiles) + count * sizeof(struct tile), KERNEL_ALIGNMENT),
                 most_groups = (size_t)DIVIDE_UP(axis->stride + format.spacing - 1, format.group);
    struct tiles *tiles = kernel_allocate(
        head + (size_t)axis->outputs * (1 + most_groups * (size_t)format.weight_words) * sizeof(int32_t) +
        KERNEL_ALIGNMENT);
    if (!tiles)
        return NULL;

    int32_t *records = (int32_t *)((uint8_t *)tiles + head);
    int32_t inputs = 0;
    tiles->count = 0;
    for (int32_t x = 0; x < axis->outputs; tiles->count++) {
        struct tile *tile = &tiles->list[tiles->count];
        *tile = next_tile(axis, limits, x);
        measure_tile(tile, axis, format);
        tile->records = records;
        records += (size_t)tile->outputs * (size_t)(1 + tile->groups * format.weight_words);
        /* An output with few taps reads past the inputs, and weights whatever is there by zero. */
        inputs = MAX(inputs, tile->inputs + tile->groups * format.group);
        x += tile->outputs;
    }
    tiles->format = format;
    tiles->totals_bytes = (size_t)(limits.outputs * channels + TILE_OVERRUN) * (size_t)format.total_bytes;
    tiles->inputs_bytes =
        ((size_t)((inputs + 4 * TILE_OVERRUN) / format.spacing) * (size_t)channels + TILE_OVERRUN) *
        (size_t)format.input_bytes;
    return tiles;
}
