/* The definition of every stage, one output sample at a time. The scalar kernels are loops over these
 * functions, CUDA compiles the same ones, and every faster kernel must give the same bytes. */
#ifndef ENGINE_KERNELS_RULES_H
#define ENGINE_KERNELS_RULES_H

#include "engine/chain/stage.h"

/* Where the taps of one output lie: in a list of rows, or `step` bytes apart in one block of memory. */
struct taps {
    const uint8_t *const *rows;
    const uint8_t *origin;
    size_t step;
    int32_t first, last_input;
    size_t offset; /* of the sample, within a row or pixel */
};

SHARED_INLINE struct taps strided_taps(const struct axis *axis, int32_t output, const uint8_t *origin,
                                       size_t step) {
    struct taps taps = {NULL, origin, step, axis->first[output], axis->inputs - 1, 0};
    return taps;
}

SHARED_INLINE const uint8_t *tap_address(const struct taps *taps, int32_t tap) {
    if (taps->rows)
        return taps->rows[tap] + taps->offset;
    return taps->origin + (size_t)CLAMP(taps->first + tap, 0, taps->last_input) * taps->step + taps->offset;
}

/* The tap that a sum takes at its `turn`. */
SHARED_INLINE int32_t tap_in_turn(enum tap_order order, int32_t count, int32_t turn) {
    if (order == ORDER_DESCENDING)
        return count - 1 - turn;
    return order == ORDER_SECOND_FIRST && turn < 2 ? 1 - turn : turn;
}

/* The first turn of a sum that is fused. */
SHARED_INLINE int32_t first_fused_turn(const struct pass *pass, int32_t count) {
    if (pass->unfused_group == ALL_FUSED)
        return 1;
    return pass->unfused_group == NONE_FUSED ? count : count - (count - 1) % pass->unfused_group;
}

SHARED_INLINE const struct pass *pass_at(const struct stage *stage, size_t sample) {
    return stage_has_tail(stage) && sample >= (size_t)stage->tail_start ? &stage->tail : &stage->y;
}

SHARED_INLINE bool is_full_block(const struct pass *pass, int32_t columns, int32_t rows) {
    return columns == pass->block_width && rows == pass->block_height;
}

#define REAL float
#define FOR_REAL(name) name##_f32
#define FUSED fmaf
#include "engine/kernels/real_rules.inc"
#define REAL double
#define FOR_REAL(name) name##_f64
#define FUSED fma
#include "engine/kernels/real_rules.inc"

SHARED_INLINE uint8_t clamp_byte(int32_t value) {
    return (uint8_t)CLAMP(value, 0, 255);
}

/* Wraps at 32 bits. Weights of 22 fractional bits whose sizes add up to less than 2 never reach that. */
SHARED_INLINE uint32_t integer_sum(const struct axis *axis, int32_t output, const struct taps *taps,
                                   samepix_type type) {
    const int32_t *weights = AXIS_WEIGHTS(const int32_t, axis, output);
    uint32_t sum = 0;
    for (int32_t tap = 0; tap < axis->count[output]; tap++) {
        const uint8_t *address = tap_address(taps, tap);
        sum += (uint32_t)weights[tap] * (type == SAMEPIX_U8 ? *address : READ_AS(uint32_t, address));
    }
    return sum;
}

SHARED_INLINE uint8_t round_fixed(uint32_t sum, int32_t shift) {
    return clamp_byte((int32_t)(sum + (1U << (shift - 1))) >> shift);
}

SHARED_INLINE uint8_t truncated_sum(const struct axis *axis, int32_t output, const struct taps *taps) {
    const int32_t *weights = AXIS_WEIGHTS(const int32_t, axis, output);
    int32_t sum = 2;
    for (int32_t tap = 0; tap < 2; tap++)
        sum += ((READ_AS(int32_t, tap_address(taps, tap)) >> 4) * weights[tap]) >> 16;
    return clamp_byte(sum >> 2);
}

SHARED_INLINE uint32_t fixed_reciprocal(uint32_t area) {
    return (uint32_t)(0x1p32F / (256.0F * (float)area));
}

SHARED_INLINE uint8_t integer_mean(const struct pass *pass, int32_t rows, uint32_t total) {
    uint32_t area = (uint32_t)rows * (uint32_t)pass->columns;
    if (pass->rule == RULE_MEAN_FIXED)
        return (uint8_t)((total + area / 2) * fixed_reciprocal(area) >> 24);
    bool full = is_full_block(pass, pass->columns, rows);
    if (full && pass->rule == RULE_MEAN_SQUARE)
        return round_fixed(total, 2);
    float sum = (float)(int32_t)total;
    return (uint8_t)round_into(full ? sum * (1 / (float)area) : sum / (float)area, ROUND_HALF_EVEN, 0, 255);
}

/* One sample of a horizontal or vertical stage. */
SHARED_INLINE void filter_sample(const struct stage *stage, const struct pass *pass, int32_t output,
                                 const struct taps *taps, uint8_t *result) {
    const struct axis *axis = &pass->axis;
    samepix_type type = stage->in.type;
    switch (pass->rule) {
    case RULE_FIXED: *result = round_fixed(integer_sum(axis, output, taps, type), pass->shift); break;
    case RULE_FIXED_WIDE: WRITE_AS(uint32_t, result, integer_sum(axis, output, taps, type)); break;
    case RULE_FIXED_TRUNCATED: *result = truncated_sum(axis, output, taps); break;
    case RULE_MEAN_FIXED:
    case RULE_MEAN_FLOAT:
    case RULE_MEAN_SQUARE:
        *result = integer_mean(pass, axis->count[output], integer_sum(axis, output, taps, type));
        break;
    default:
        store_sample(stage->out.type, result,
                     axis->weight_type == SAMEPIX_F32 ? filter_f32(pass, output, taps, type)
                                                      : filter_f64(pass, output, taps, type),
                     stage->rounding);
    }
}

/* Sample `channel` of pixel (x, y), for a stage with a vertical axis. `rows` has its taps, at offset 0. */
SHARED_INLINE void window_sample(const struct stage *stage, int32_t x, int32_t y, int32_t channel,
                                 struct taps rows, uint8_t *result) {
    size_t size = type_size(stage->in.type),
           sample = (size_t)x * (size_t)stage->in.channels + (size_t)channel;
    const struct pass *pass = pass_at(stage, sample);
    rows.offset = (stage->kind == STAGE_VERTICAL ? sample : (size_t)channel) * size;
    if (stage->kind == STAGE_VERTICAL) {
        filter_sample(stage, pass, y, &rows, result);
    } else if (stage->kind == STAGE_FOUR_TAP) {
        double value = pass->axis.weight_type == SAMEPIX_F32 ? four_tap_f32(stage, x, y, channel, &rows)
                                                             : four_tap_f64(stage, x, y, channel, &rows);
        store_sample(stage->out.type, result, value, stage->rounding);
    } else if (stage->kind == STAGE_BLOCK) {
        rows.offset += (size_t)stage->x.axis.first[x] * pixel_bytes(stage->in);
        int32_t width = stage->x.axis.count[x], height = pass->axis.count[y];
        double value = pass->accumulator == SAMEPIX_F32 ? block_mean_f32(stage, pass, &rows, width, height)
                                                        : block_mean_f64(stage, pass, &rows, width, height);
        store_sample(stage->out.type, result, value, stage->rounding);
    } else if (stage->x.axis.count[x] && pass->axis.count[y]) {
        memcpy(result, tap_address(&rows, 0) + (size_t)stage->x.axis.first[x] * pixel_bytes(stage->in), size);
    } else {
        memcpy(result, (const uint8_t *)stage->table + rows.offset, size);
    }
}

#endif
