/* The 8-bit rules with 16-bit multipliers, for levels with no byte dot product. A weight is split exactly as
 * high * 2^15 + low; a table whose weights all fit 16 bits has no high half.
 *
 * The level defines these on vectors made of PARTS 128-bit parts, each part worked on alone:
 *   ints pair_products(ints a, ints b)                        a0 * b0 + a1 * b1 of the 16-bit pairs
 *   ints shuffle_bytes(ints bytes, ints indices)              an index past 127 gives 0
 *   ints load_parts(const uint8_t *const *rows, size_t at)    part i from rows[i]
 *   ints load_in_every_part(const void *address)
 *   void widen_pairs(ints a, ints b, ints pairs[4])           bytes of a and b in turn, as 16-bit pairs
 *   ints narrow_to_bytes(const ints sums[4])                  clamps, and undoes the order of widen_pairs()
 */
#include "engine/kernels/lanes.h"

enum { PARTS = VECTOR_BYTES / 16, PART_LANES = 4, LOW_BITS = 15, ROW_VECTORS = 4 };

struct pair_block {
    uint8_t indices[2][16]; /* taps 0 and 1, and taps 2 and 3, of each lane */
    int32_t source, target, steps, unused;
    /* Then for each step, pair of taps and half: 4 lanes of two 16-bit weights. */
};

struct pair_tables {
    int32_t halves, split, step_bytes, blocks;
    _Alignas(16) uint8_t data[];
};

static int32_t halves_of(const struct axis *axis) {
    const int32_t *weights = axis->weights;
    int32_t wide = 0;
    for (size_t i = 0; i < (size_t)axis->outputs * (size_t)axis->stride; i++)
        wide |= weights[i] ^ (weights[i] >> 31);
    return wide >> (2 * LOW_BITS) ? 0 : wide >> LOW_BITS ? 2 : 1;
}

static uint32_t weight_pair(const int32_t *weights, int32_t half, int32_t halves) {
    const uint32_t mask = half || halves == 1 ? 0xffff : (1U << LOW_BITS) - 1;
    return ((uint32_t)(weights[0] >> half * LOW_BITS) & mask) |
           ((uint32_t)(weights[1] >> half * LOW_BITS) & mask) << 16;
}

ALWAYS_INLINE ints join_halves(const unsigneds *sums, int32_t halves) {
    return (ints)(halves == 2 ? sums[0] + (sums[1] << LOW_BITS) : sums[0]);
}

ALWAYS_INLINE void combine_byte_rows(const struct pass *pass, const uint32_t *weights, int32_t count,
                                     int32_t halves, const uint8_t *const *rows, uint8_t *out,
                                     size_t samples) {
    const int32_t shift = pass->shift;
    for (size_t start = 0; start < samples; start += VECTOR_BYTES) {
        unsigneds sums[4][2];
        UNROLLED
        for (int v = 0; v < 4; v++) {
            sums[v][0] = SPLAT(unsigneds, 1U << (shift - 1));
            sums[v][1] = (unsigneds){0};
        }
        for (int32_t tap = 0; tap < count; tap += 2) {
            ints pairs[4];
            widen_pairs(load_ints(rows[tap] + start), load_ints(rows[tap + 1] + start), pairs);
            UNROLLED
            for (int32_t half = 0; half < halves; half++)
                UNROLLED
            for (int v = 0; v < 4; v++)
                sums[v][half] +=
                    (unsigneds)pair_products(pairs[v], (ints)SPLAT(unsigneds, weights[tap + half]));
        }
        ints results[4];
        UNROLLED
        for (int v = 0; v < 4; v++)
            results[v] = join_halves(sums[v], halves) >> shift;
        const ints bytes = narrow_to_bytes(results);
        if (samples - start >= VECTOR_BYTES)
            memcpy(out + start, &bytes, VECTOR_BYTES);
        else
            memcpy(out + start, &(ints[]){bytes}, samples - start);
    }
}

static void filter_byte_rows(const struct pass *pass, const struct pair_tables *tables, int32_t output,
                             const uint8_t *const *rows, uint8_t *out, size_t samples) {
    const uint32_t *weights = (const uint32_t *)tables->data + (size_t)output * (size_t)pass->axis.stride;
    if (tables->halves == 1)
        combine_byte_rows(pass, weights, pass->axis.count[output], 1, rows, out, samples);
    else
        combine_byte_rows(pass, weights, pass->axis.count[output], 2, rows, out, samples);
}

static void run_byte_rows(const struct stage *stage, const void *packed, const struct kernel_call *call) {
    filter_byte_rows(&stage->y, packed, call->y, call->in, call->out[0], row_samples(stage->out));
}

static void run_wide_byte_pixels(const struct stage *stage, const void *packed,
                                 const struct kernel_call *call) {
    const size_t channels = (size_t)stage->out.channels;
    for (int32_t x = 0; x < stage->out.width; x++)
        filter_byte_rows(&stage->x, packed, x, pixels_as_rows(stage, call, x),
                         call->out[0] + (size_t)x * channels, channels);
}

static struct pair_tables *pack_row_weights(const struct axis *axis, int32_t halves) {
    struct pair_tables *tables = kernel_allocate(sizeof *tables + axis_weight_bytes(axis));
    if (!tables)
        return NULL;
    tables->halves = halves;
    for (size_t i = 0; i < (size_t)axis->outputs * (size_t)axis->stride; i += 2)
        for (int32_t half = 0; half < halves; half++)
            ((uint32_t *)tables->data)[i + (size_t)half] =
                weight_pair((const int32_t *)axis->weights + i, half, halves);
    return tables;
}

ALWAYS_INLINE ints add_split_lanes(ints sums, int32_t split) {
    static const uint8_t upper_two[16] = {8, 9, 10, 11, 12, 13, 14, 15}, second[16] = {4, 5, 6, 7};
    if (split > 1)
        sums = (ints)((unsigneds)sums + (unsigneds)shuffle_bytes(sums, load_in_every_part(upper_two)));
    if (split > 2)
        sums = (ints)((unsigneds)sums + (unsigneds)shuffle_bytes(sums, load_in_every_part(second)));
    return sums;
}

ALWAYS_INLINE void store_block(const struct stage *stage, uint8_t *const *out, size_t target, ints *results) {
    if (stage->x.rule == RULE_FIXED_WIDE) {
        UNROLLED
        for (size_t row = 0; row < (size_t)ROW_VECTORS * PARTS; row++)
            memcpy(out[row] + target * sizeof(int32_t), (const uint8_t *)results + 16 * row, 16);
        return;
    }
    UNROLLED
    for (int v = 0; v < ROW_VECTORS; v++)
        results[v] = (ints)((unsigneds)results[v] + (1U << (stage->x.shift - 1))) >> stage->x.shift;
    const ints bytes = narrow_to_bytes(results);
    UNROLLED
    for (int row = 0; row < ROW_VECTORS * PARTS; row++)
        WRITE_AS(int32_t, out[row] + target, bytes[row % PARTS * PART_LANES + row / PARTS]);
}

/* Each part is a row, so a block's weights serve ROW_VECTORS * PARTS rows. */
ALWAYS_INLINE void filter_blocks(const struct stage *stage, const struct pair_tables *tables,
                                 const struct kernel_call *call, int32_t halves) {
    const uint8_t *data = tables->data;
    size_t fetched = 0;
    for (int32_t left = tables->blocks; left; left--) {
        const struct pair_block *block = (const struct pair_block *)data;
        const ints indices[2] = {load_in_every_part(block->indices[0]),
                                 load_in_every_part(block->indices[1])};
        unsigneds sums[ROW_VECTORS][2] = {0};
        size_t source = (size_t)block->source;
        data += sizeof *block;
        fetch_upcoming(call, ROW_VECTORS * PARTS, &fetched, source + 16);
        for (int32_t step = block->steps; step;
             step--, source += (size_t)tables->step_bytes, data += (size_t)halves * 32) {
            UNROLLED
            for (size_t v = 0; v < ROW_VECTORS; v++) {
                const ints bytes = load_parts(call->in + v * PARTS, source);
                UNROLLED
                for (int32_t pair = 0; pair < 2; pair++)
                    UNROLLED
                for (int32_t half = 0; half < halves; half++)
                    sums[v][half] += (unsigneds)pair_products(
                        shuffle_bytes(bytes, indices[pair]),
                        load_in_every_part(data + (size_t)(pair * halves + half) * 16));
            }
        }
        ints results[ROW_VECTORS];
        UNROLLED
        for (int v = 0; v < ROW_VECTORS; v++)
            results[v] = add_split_lanes(join_halves(sums[v], halves), tables->split);
        store_block(stage, call->out, (size_t)block->target, results);
    }
}

static void run_byte_blocks(const struct stage *stage, const void *packed, const struct kernel_call *call) {
    if (((const struct pair_tables *)packed)->halves == 1)
        filter_blocks(stage, packed, call, 1);
    else
        filter_blocks(stage, packed, call, 2);
}

static void pack_block(const struct stage *stage, const struct lane_block *block,
                       const struct pair_tables *tables, uint8_t *data) {
    const struct axis *axis = &stage->x.axis;
    const int32_t halves = tables->halves, channels = stage->in.channels,
                  samples = PART_LANES / tables->split;
    struct pair_block *head = (struct pair_block *)data;
    uint32_t *pairs = (uint32_t *)(head + 1);
    *head =
        (struct pair_block){.source = block->source, .target = block->first_sample, .steps = block->steps};
    memset(head->indices, 0x80, sizeof head->indices);
    for (int32_t share = 0; share < tables->split; share++) {
        for (int32_t sample = 0; sample < block->samples; sample++) {
            const int32_t lane = share * samples + sample;
            const int32_t *weights = AXIS_WEIGHTS(const int32_t, axis, block->pixels[sample]);
            for (int32_t tap = 0; tap < LANE_TAPS; tap++)
                head->indices[tap / 2][lane * 4 + tap % 2 * 2] =
                    (uint8_t)(block->offsets[sample] + (share * LANE_TAPS + tap) * channels);
            for (int32_t step = 0, tap = share * LANE_TAPS; step < block->steps && tap < axis->stride;
                 step++, tap += tables->split * LANE_TAPS)
                for (int32_t pair = 0; pair < 2; pair++)
                    for (int32_t half = 0; half < halves; half++)
                        pairs[((step * 2 + pair) * halves + half) * PART_LANES + lane] =
                            weight_pair(&weights[tap + 2 * pair], half, halves);
        }
    }
}

static struct pair_tables *pack_blocks(const struct stage *stage, const struct lane_layout *layout,
                                       int32_t halves) {
    const size_t step_size = (size_t)halves * 32;
    size_t bytes = 0;
    for (struct lane_block block = {0}; lanes_next_block(layout, stage, &block);)
        bytes += sizeof(struct pair_block) + (size_t)block.steps * step_size;
    struct pair_tables *tables = kernel_allocate(sizeof *tables + bytes);
    if (!tables)
        return NULL;
    *tables = (struct pair_tables){halves, layout->split, lanes_step_bytes(layout, stage), 0};
    uint8_t *data = memset(tables->data, 0, bytes);
    for (struct lane_block block = {0}; lanes_next_block(layout, stage, &block); tables->blocks++) {
        pack_block(stage, &block, tables, data);
        data += sizeof(struct pair_block) + (size_t)block.steps * step_size;
    }
    return tables;
}

static bool choose_byte_kernel(struct kernel *kernel, const struct stage *stage) {
    const struct pass *pass = stage->kind == STAGE_VERTICAL ? &stage->y : &stage->x;
    const int32_t halves = halves_of(&pass->axis);
    struct lane_layout layout = {PART_LANES, 16};
    if (!halves)
        return true;
    if (stage->kind == STAGE_VERTICAL)
        *kernel = (struct kernel){LEVEL " byte rows", run_byte_rows, pack_row_weights(&pass->axis, halves),
                                  .batch = 1};
    else if (lanes_choose_split(&layout, stage) != 0)
        *kernel = (struct kernel){LEVEL " byte blocks",
                                  run_byte_blocks,
                                  pack_blocks(stage, &layout, halves),
                                  0,
                                  ROW_VECTORS * PARTS,
                                  true};
    else if (pass->rule == RULE_FIXED)
        *kernel = (struct kernel){LEVEL " wide byte pixels", run_wide_byte_pixels,
                                  pack_row_weights(&pass->axis, halves), pixels_as_rows_bytes(stage), 1};
    return !kernel->run || kernel->packed;
}
