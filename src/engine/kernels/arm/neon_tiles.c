/* The horizontal 8-bit pass on the tiles of tiles.h. A vector holds one sample of eight rows as 16-bit
 * numbers, and is multiplied by a lane of the weights and added in one instruction. */
#include "engine/kernels/arm/neon_bytes.h"

enum { STRIP_ROWS = 8 };

/* Two squares of eight by eight bytes, side by side. */
ALWAYS_INLINE void transpose_bytes(uint8x16_t v[8]) {
    UNROLLED
    for (int i = 0; i < 4; i++) {
        const uint8x16x2_t both = vtrnq_u8(v[2 * i], v[2 * i + 1]);
        v[2 * i] = both.val[0];
        v[2 * i + 1] = both.val[1];
    }
    UNROLLED
    for (int i = 0; i < 4; i++) {
        const int at = i / 2 * 4 + i % 2;
        const uint16x8x2_t both = vtrnq_u16((uint16x8_t)v[at], (uint16x8_t)v[at + 2]);
        v[at] = (uint8x16_t)both.val[0];
        v[at + 2] = (uint8x16_t)both.val[1];
    }
    UNROLLED
    for (int i = 0; i < 4; i++) {
        const uint32x4x2_t both = vtrnq_u32((uint32x4_t)v[i], (uint32x4_t)v[i + 4]);
        v[i] = (uint8x16_t)both.val[0];
        v[i + 4] = (uint8x16_t)both.val[1];
    }
}

static void read_samples(const uint8_t *const *given, size_t start, size_t end, int16x8_t *samples) {
    const uint8_t *rows[STRIP_ROWS];
    memcpy(rows, given, sizeof rows);
    for (size_t at = start; at < end; at += 16, samples += 16) {
        uint8x16_t bytes[8];
        UNROLLED
        for (int row = 0; row < STRIP_ROWS; row++)
            bytes[row] = vld1q_u8(rows[row] + at);
        transpose_bytes(bytes);
        UNROLLED
        for (int i = 0; i < 8; i++) {
            samples[i] = widen_low(bytes[i]);
            samples[i + 8] = widen_high(bytes[i]);
        }
    }
}

static void write_samples(uint8_t *const *given, size_t start, size_t end, const int32x4_t *totals,
                          bool wide) {
    uint8_t *rows[STRIP_ROWS];
    memcpy(rows, given, sizeof rows);
    for (size_t at = start; wide && at < end; at += 4, totals += 8) {
        write_square(rows, at * sizeof(int32_t), totals, 2);
        write_square(rows + 4, at * sizeof(int32_t), totals + 1, 2);
    }
    for (size_t at = start; !wide && at < end; at += 16, totals += 16) {
        uint8x16_t bytes[8];
        UNROLLED
        for (int i = 0; i < 8; i++)
            bytes[i] = vqmovun_high_s16(vqmovun_s16((int16x8_t)totals[i]), (int16x8_t)totals[i + 8]);
        transpose_bytes(bytes);
        UNROLLED
        for (int row = 0; row < STRIP_ROWS; row++)
            vst1q_u8(rows[row] + at, bytes[row]);
    }
}

/* `at_once` channels are summed together. More channels take several rounds, of which the last overruns. A
 * wide total takes two vectors, and a result in 16 bits one. */
ALWAYS_INLINE void sum_tile(const struct pass *pass, const struct tile *given, const uint8_t *inputs,
                            int32x4_t *totals, size_t channels, int at_once, enum halves halves, bool wide) {
    const struct tile tile = *given;
    const struct sums start = start_sums(halves, rounding_half(pass));
    const int32_t shift = pass->shift, *record = tile.records;
    for (int32_t x = 0; x < tile.outputs; x++, record += 1 + 2 * tile.groups, totals += channels << wide) {
        for (size_t done = 0; done < channels; done += (size_t)at_once) {
            const int16x8_t *taps = (const int16x8_t *)(inputs + *record) + done;
            struct sums sums[4] = {start, start, start, start};
            const int32_t *weights = record + 1;
            do {
                UNROLLED
                for (int i = 0; i < at_once; i++)
                    add_two_taps(&sums[i], halves, taps[i], taps[channels + (size_t)i],
                                 (int16x4_t)vld1_s32(weights));
                taps += 2 * channels;
            } while ((weights += 2) < record + 1 + 2 * tile.groups);
            UNROLLED
            for (size_t i = 0; i < (size_t)at_once; i++) {
                totals[(done + i) << wide] =
                    wide ? sums[i].low[0] : (int32x4_t)finish_sums(&sums[i], halves, shift);
                if (wide)
                    totals[2 * (done + i) + 1] = sums[i].low[1];
            }
        }
    }
}

/* A tile's `bits` are its halves here. */
ALWAYS_INLINE void sum_by_halves(const struct pass *pass, const struct tile *tile, const uint8_t *inputs,
                                 int32x4_t *totals, size_t channels, int at_once) {
    if (pass->rule == RULE_FIXED_WIDE)
        sum_tile(pass, tile, inputs, totals, channels, at_once, LOW_HALF, true);
    else if (tile->bits == LOW_HALF)
        sum_tile(pass, tile, inputs, totals, channels, at_once, LOW_HALF, false);
    else if (tile->bits == HIGH_HALF)
        sum_tile(pass, tile, inputs, totals, channels, at_once, HIGH_HALF, false);
    else
        sum_tile(pass, tile, inputs, totals, channels, at_once, BOTH_HALVES, false);
}

static void run_tiles(const struct stage *stage, const void *packed, const struct kernel_call *call) {
    const struct tiles *tiles = packed;
    const size_t channels = (size_t)stage->in.channels;
    uint8_t *inputs = (uint8_t *)call->scratch + tiles->totals_bytes;
    for (const struct tile *tile = tiles->list; tile < tiles->list + tiles->count; tile++) {
        read_samples(call->in, (size_t)tile->first_input * channels,
                     (size_t)(tile->first_input + tile->inputs) * channels, (int16x8_t *)inputs);
        if (channels == 1)
            sum_by_halves(&stage->x, tile, inputs, call->scratch, 1, 1);
        else if (channels == 3)
            sum_by_halves(&stage->x, tile, inputs, call->scratch, 3, 3);
        else
            sum_by_halves(&stage->x, tile, inputs, call->scratch, channels, 4);
        write_samples(call->out, (size_t)tile->first_output * channels,
                      (size_t)(tile->first_output + tile->outputs) * channels, call->scratch,
                      stage->x.rule == RULE_FIXED_WIDE);
    }
}

static bool pack_tile(const struct stage *stage, struct tile *tile) {
    const struct axis *axis = &stage->x.axis;
    int32_t *record = tile->records;
    tile->bits = 0;
    for (int32_t x = tile->first_output; x < tile->first_output + tile->outputs;
         x++, record += 1 + 2 * tile->groups) {
        *record = (axis->first[x] - tile->first_input) * stage->in.channels * (int32_t)sizeof(int16x8_t);
        tile->bits |=
            (int32_t)split_weights(AXIS_WEIGHTS(const int32_t, axis, x), 2 * tile->groups, record + 1);
    }
    return can_sum(&stage->x, (enum halves)tile->bits);
}

bool neon_choose_tiles(struct kernel *kernel, const struct stage *stage) {
    if (!suits_tiles(stage))
        return true;
    struct tiles *tiles =
        tiles_plan(stage, (struct tile_format){2, 1, sizeof(int16x8_t), 2 * sizeof(int32x4_t), 2});
    if (!tiles)
        return false;
    for (int32_t index = 0; index < tiles->count; index++) {
        if (!pack_tile(stage, &tiles->list[index])) {
            free(tiles);
            return true;
        }
    }
    *kernel = (struct kernel){"neon byte tiles", run_tiles, tiles, tiles->totals_bytes + tiles->inputs_bytes,
                              STRIP_ROWS,        true};
    return true;
}
