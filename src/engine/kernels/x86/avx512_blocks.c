/* The horizontal 8-bit pass, on the blocks of avx512_lanes.h. Several rows share each load of digits. */
#include "engine/kernels/x86/avx512_bytes.h"

#include "engine/kernels/x86/avx512_lanes.h"

enum { LANES = 16, ROWS = 4, BATCH = 8 };

struct block {
    int32_t source, target, steps;
    int16_t digits, shift;
};

struct tables {
    struct lane_layout layout;
    int32_t block_count;
    struct block *blocks;
    /* For each block the permute's indices, and then a vector for each step and digit. */
    __m512i vectors[];
};

ALWAYS_INLINE __m512i gather_taps(const uint8_t *window, __m512i indices, int window_bytes) {
    if (window_bytes == 64)
        return _mm512_permutexvar_epi8(indices, _mm512_loadu_si512(window));
    return _mm512_permutex2var_epi8(_mm512_loadu_si512(window), indices, _mm512_loadu_si512(window + 64));
}

ALWAYS_INLINE void sum_block(const uint8_t *const *rows, size_t source, size_t step_bytes,
                             const __m512i *vectors, int32_t steps, int digits, int window_bytes,
                             __m512i half, __m512i totals[ROWS]) {
    const __m512i indices = *vectors++;
    __m512i sums[ROWS][MAX_DIGITS];
    UNROLLED
    for (int row = 0; row < ROWS; row++)
        UNROLLED
    for (int digit = 0; digit < digits; digit++)
        sums[row][digit] = digit ? _mm512_setzero_si512() : half;
    do {
        UNROLLED
        for (int row = 0; row < ROWS; row++) {
            const __m512i taps = gather_taps(rows[row] + source, indices, window_bytes);
            UNROLLED
            for (int digit = 0; digit < digits; digit++)
                sums[row][digit] = add_dot_products(sums[row][digit], taps, vectors[digit]);
        }
        source += step_bytes;
        vectors += digits;
    } while (--steps);
    UNROLLED
    for (int row = 0; row < ROWS; row++)
        totals[row] = join_digits(sums[row], digits);
}

ALWAYS_INLINE __m512i add_split_lanes(__m512i sums, int32_t split) {
    sums = _mm512_add_epi32(sums, _mm512_alignr_epi32(sums, sums, 8));
    if (split > 2)
        sums = _mm512_add_epi32(sums, _mm512_alignr_epi32(sums, sums, 4));
    if (split > 4)
        sums = _mm512_add_epi32(sums, _mm512_alignr_epi32(sums, sums, 2));
    return split > 8 ? _mm512_add_epi32(sums, _mm512_alignr_epi32(sums, sums, 1)) : sums;
}

ALWAYS_INLINE void store_bytes(uint8_t *const *rows, size_t target, __m512i by_quarter) {
    const __m512i by_row = _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
    const __m512i bytes = _mm512_permutexvar_epi32(by_row, by_quarter);
    _mm_storeu_si128((void *)(rows[0] + target), _mm512_castsi512_si128(bytes));
    _mm_storeu_si128((void *)(rows[1] + target), _mm512_extracti32x4_epi32(bytes, 1));
    _mm_storeu_si128((void *)(rows[2] + target), _mm512_extracti32x4_epi32(bytes, 2));
    _mm_storeu_si128((void *)(rows[3] + target), _mm512_extracti32x4_epi32(bytes, 3));
}

ALWAYS_INLINE void filter_short_block(const struct kernel_call *call, struct block block,
                                      const __m512i *vectors, size_t step_bytes, int steps, int digits,
                                      int window_bytes) {
    __m512i held[1 + MAX_HELD_GROUPS * MAX_DIGITS], taps[MAX_HELD_GROUPS][ROWS];
    UNROLLED
    for (int i = 0; i <= steps * digits; i++)
        held[i] = vectors[i];
    UNROLLED
    for (int first = 0; first < BATCH; first += ROWS) {
        UNROLLED
        for (int i = 0; i < steps * ROWS; i++)
            taps[i / ROWS][i % ROWS] =
                gather_taps(call->in[first + i % ROWS] + block.source + (size_t)(i / ROWS) * step_bytes,
                            held[0], window_bytes);
        store_bytes(call->out + first, (size_t)block.target,
                    held_taps_to_bytes(taps, held + 1, steps, digits, block.shift));
    }
}

ALWAYS_INLINE void filter_block(const struct kernel_call *call, struct block block, const __m512i *vectors,
                                int32_t split, size_t step_bytes, int digits, int window_bytes,
                                bool to_bytes) {
    if (to_bytes && split == 1 && can_hold(block.steps, digits, block.shift)) {
        if (block.steps == 1)
            filter_short_block(call, block, vectors, step_bytes, 1, digits, window_bytes);
        else if (block.steps == 2)
            filter_short_block(call, block, vectors, step_bytes, 2, digits, window_bytes);
        else
            filter_short_block(call, block, vectors, step_bytes, 3, digits, window_bytes);
        return;
    }
    /* The lanes of a split sample must add the rounding half only once. */
    const __m512i half = _mm512_maskz_set1_epi32((__mmask16)(split == 1 ? 0xffff : (1 << LANES / split) - 1),
                                                 to_bytes ? 1 << (block.shift - 1) : 0);
    UNROLLED
    for (int first = 0; first < BATCH; first += ROWS) {
        __m512i totals[ROWS];
        sum_block(call->in + first, (size_t)block.source, step_bytes, vectors, block.steps, digits,
                  window_bytes, half, totals);
        UNROLLED
        for (int row = 0; row < ROWS; row++) {
            if (split > 1)
                totals[row] = add_split_lanes(totals[row], split);
            if (!to_bytes)
                _mm512_storeu_si512(call->out[first + row] + (size_t)block.target * sizeof(int32_t),
                                    totals[row]);
        }
        if (to_bytes)
            store_bytes(call->out + first, (size_t)block.target,
                        shift_to_bytes(totals, _mm512_set1_epi32(block.shift)));
    }
}

ALWAYS_INLINE void filter_blocks(const struct stage *stage, const struct tables *tables,
                                 const struct kernel_call *given, int32_t split, int window_bytes,
                                 bool to_bytes) {
    /* Copies, which the compiler knows that the stores leave alone. */
    const uint8_t *in[BATCH];
    uint8_t *out[BATCH];
    memcpy(in, given->in, sizeof in);
    memcpy(out, given->out, sizeof out);
    const struct kernel_call call = {in, out};
    const size_t step_bytes = (size_t)lanes_step_bytes(&tables->layout, stage);
    const __m512i *vectors = tables->vectors;
    size_t fetched = 0;
    for (const struct block *next = tables->blocks, *end = next + tables->block_count; next < end; next++) {
        const struct block block = *next;
        fetch_upcoming(given, BATCH, &fetched, (size_t)block.source + (size_t)window_bytes);
        if (block.digits == 3)
            filter_block(&call, block, vectors, split, step_bytes, 3, window_bytes, to_bytes);
        else if (block.digits == 2)
            filter_block(&call, block, vectors, split, step_bytes, 2, window_bytes, to_bytes);
        else
            filter_block(&call, block, vectors, split, step_bytes, 1, window_bytes, to_bytes);
        vectors += 1 + block.steps * block.digits;
    }
}

static void run_blocks(const struct stage *stage, const void *packed, const struct kernel_call *call) {
    const struct tables *tables = packed;
    const struct lane_layout layout = tables->layout;
    const bool to_bytes = stage->x.rule == RULE_FIXED;
    if (to_bytes && layout.split == 1 && layout.window == 64)
        filter_blocks(stage, tables, call, 1, 64, true);
    else if (to_bytes && layout.split == 1)
        filter_blocks(stage, tables, call, 1, 128, true);
    else if (layout.window == 64)
        filter_blocks(stage, tables, call, layout.split, 64, to_bytes);
    else
        filter_blocks(stage, tables, call, layout.split, 128, to_bytes);
}

/* Four taps of four lanes, a lane in each quarter. */
static __m512i load_four_lanes(const int32_t *const *weights, const int32_t *limits, int32_t tap) {
    __m128i quarters[4];
    UNROLLED
    for (int lane = 0; lane < 4; lane++)
        quarters[lane] =
            tap < limits[lane] ? _mm_loadu_si128((const void *)(weights[lane] + tap)) : _mm_setzero_si128();
    return _mm512_inserti64x4(_mm512_castsi256_si512(_mm256_set_m128i(quarters[1], quarters[0])),
                              _mm256_set_m128i(quarters[3], quarters[2]), 1);
}

static __m512i *pack_block(const struct stage *stage, int32_t split, const struct lane_block *block,
                           struct digit_form form, __m512i *vectors) {
    const struct axis *axis = &stage->x.axis;
    const int32_t channels = stage->in.channels, *weights[LANES];
    int32_t offsets[LANES] = {0}, limits[LANES] = {0};
    for (int32_t share = 0, tap = 0; share < split; share++, tap += LANE_TAPS) {
        for (int32_t sample = 0, lane = share * (LANES / split); sample < block->samples; sample++, lane++) {
            offsets[lane] = block->offsets[sample] + tap * channels;
            limits[lane] = axis->stride - tap;
            weights[lane] = AXIS_WEIGHTS(const int32_t, axis, block->pixels[sample]) + MIN(tap, axis->stride);
        }
    }
    *vectors++ =
        _mm512_add_epi32(_mm512_mullo_epi32(_mm512_loadu_si512(offsets), _mm512_set1_epi32(0x01010101)),
                         _mm512_set1_epi32(channels * 0x03020100));

    const __m512i every_fourth = _mm512_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28, 0, 4, 8, 12, 16, 20, 24, 28);
    for (int32_t step = 0; step < block->steps; step++) {
        __m512i parts[4];
        UNROLLED
        for (size_t part = 0; part < 4; part++)
            parts[part] = split_into_digits(
                load_four_lanes(weights + 4 * part, limits + 4 * part, step * split * LANE_TAPS),
                form.dropped);
        for (int32_t digit = 0; digit < form.digits; digit++) {
            const __m512i pick = _mm512_add_epi32(every_fourth, _mm512_set1_epi32(digit));
            *vectors++ = _mm512_mask_blend_epi32(0xff00, _mm512_permutex2var_epi32(parts[0], pick, parts[1]),
                                                 _mm512_permutex2var_epi32(parts[2], pick, parts[3]));
        }
    }
    return vectors;
}

static bool choose_layout(struct lane_layout *layout, const struct stage *stage) {
    struct lane_layout narrow = {LANES, 64}, wide = {LANES, 128};
    const double narrow_work = lanes_choose_split(&narrow, stage),
                 wide_work = lanes_choose_split(&wide, stage);
    /* The wide window takes a second load. */
    *layout = narrow_work != 0 && narrow_work <= wide_work * 1.25 ? narrow : wide;
    return wide_work != 0;
}

bool avx512_choose_blocks(struct kernel *kernel, const struct stage *stage) {
    const struct axis *axis = &stage->x.axis;
    struct lane_layout layout;
    if (!filters_bytes(stage) || stage->kind != STAGE_HORIZONTAL ||
        (stage->in.channels > 2 * LANES && stage->x.rule == RULE_FIXED) || !choose_layout(&layout, stage))
        return true;
    size_t block_count = 0, vector_count = 0;
    for (struct lane_block block = {0}; lanes_next_block(&layout, stage, &block); block_count++)
        vector_count += 1 + (size_t)block.steps * MAX_DIGITS;
    struct tables *tables =
        kernel_allocate(sizeof *tables + vector_count * sizeof(__m512i) + block_count * sizeof(struct block));
    if (!tables)
        return false;
    *tables = (struct tables){layout, 0, (struct block *)(tables->vectors + vector_count)};
    __m512i *vectors = tables->vectors;
    for (struct lane_block block = {0}; lanes_next_block(&layout, stage, &block);) {
        const size_t pixels = (size_t)(block.pixels[block.samples - 1] - block.pixels[0]) + 1;
        const struct digit_form form = digit_form_of(
            &stage->x, AXIS_WEIGHTS(const int32_t, axis, block.pixels[0]), pixels * (size_t)axis->stride);
        if (form.digits > MAX_DIGITS) {
            free(tables);
            return true;
        }
        vectors = pack_block(stage, layout.split, &block, form, vectors);
        tables->blocks[tables->block_count++] =
            (struct block){block.source, block.first_sample, block.steps, (int16_t)form.digits,
                           (int16_t)(stage->x.shift - form.dropped)};
    }
    *kernel = (struct kernel){"avx512 byte blocks", run_blocks, tables, 0, BATCH, true};
    return true;
}
