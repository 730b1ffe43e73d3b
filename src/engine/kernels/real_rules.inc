/* The rules on real numbers, included by rules.h once for each type.
 *   REAL            float or double
 *   FOR_REAL(name)  the name with that type's suffix
 *   FUSED           its fused multiply-add
 * Contraction is off, so every other operation rounds as written. */

SHARED_INLINE REAL FOR_REAL(tap_value)(const struct taps *taps, int32_t tap, samepix_type type) {
    const uint8_t *address = tap_address(taps, tap);
    /* The same values as load_sample(), whose way through binary64 is slow on a GPU. */
    if (type == SAMEPIX_U8 || type == SAMEPIX_U16)
        return (REAL)(type == SAMEPIX_U8 ? *address : READ_AS(uint16_t, address));
    return (REAL)load_sample(type, address);
}

SHARED_INLINE REAL FOR_REAL(multiply_add)(REAL a, REAL b, REAL c, bool fused) {
    return fused ? FUSED(a, b, c) : a * b + c;
}

/* -0 is the one number that adding leaves every other unchanged by. */
SHARED_INLINE REAL FOR_REAL(empty_sum)(const struct pass *pass) {
    return pass->from_zero ? (REAL)0.0 : (REAL)-0.0;
}

SHARED_INLINE REAL FOR_REAL(total_weight)(const REAL *weights, int32_t count) {
    REAL total = 0;
    for (int32_t tap = 0; tap < count; tap++)
        total += weights[tap];
    return total;
}

SHARED_INLINE REAL FOR_REAL(filter)(const struct pass *pass, int32_t output, const struct taps *taps,
                                    samepix_type type) {
    const REAL *weights = AXIS_WEIGHTS(const REAL, &pass->axis, output);
    const int32_t count = pass->axis.count[output];
    REAL sum = FOR_REAL(empty_sum)(pass);
    if (pass->rule == RULE_LERP) {
        REAL left = FOR_REAL(tap_value)(taps, 0, type), right = FOR_REAL(tap_value)(taps, count - 1, type);
        return FOR_REAL(multiply_add)(right - left, weights[1], left, pass->unfused_group == ALL_FUSED);
    }
    if (pass->rule == RULE_PAIRS) {
        for (int32_t tap = 0; tap < 4; tap += 2)
            sum += FUSED(FOR_REAL(tap_value)(taps, tap, type), weights[tap],
                         FOR_REAL(tap_value)(taps, tap + 1, type) * weights[tap + 1]);
        return sum;
    }
    if (pass->rule == RULE_DIVIDED_SUM) {
        REAL total = FOR_REAL(total_weight)(weights, count);
        for (int32_t tap = 0; tap < count; tap++)
            sum += FOR_REAL(tap_value)(taps, tap, type) * weights[tap] / total;
        return sum;
    }
    const int32_t fused_from = first_fused_turn(pass, count);
    for (int32_t turn = 0; turn < count; turn++) {
        int32_t tap = tap_in_turn(pass->order, count, turn);
        sum = FOR_REAL(multiply_add)(FOR_REAL(tap_value)(taps, tap, type), weights[tap], sum,
                                     turn >= fused_from);
    }
    return pass->factor != 0 ? sum * pass->factor : sum;
}

/* Corners are numbered in reading order. */
SHARED_INLINE REAL FOR_REAL(four_tap)(const struct stage *stage, int32_t x, int32_t y, int32_t channel,
                                      const struct taps *rows) {
    const REAL *across = AXIS_WEIGHTS(const REAL, &stage->x.axis, x);
    const REAL *down = AXIS_WEIGHTS(const REAL, &stage->y.axis, y);
    const int32_t fused_from = first_fused_turn(&stage->y, 4);
    REAL sum = FOR_REAL(empty_sum)(&stage->y);
    for (int32_t turn = 0; turn < 4; turn++) {
        int32_t corner = channel < stage->lower_first_channels ? (turn < 2 ? 2 + turn : 3 - turn)
                                                               : tap_in_turn(stage->y.order, 4, turn);
        /* An axis with one tap reads it twice. */
        int32_t row = MIN(corner / 2, stage->y.axis.count[y] - 1);
        size_t column = (size_t)axis_tap(&stage->x.axis, x, MIN(corner % 2, stage->x.axis.count[x] - 1));
        REAL value =
            (REAL)load_sample(stage->in.type, tap_address(rows, row) + column * pixel_bytes(stage->in));
        sum = FOR_REAL(multiply_add)(value, down[corner / 2] * across[corner % 2], sum, turn >= fused_from);
    }
    return sum;
}

#define BLOCK_NAME FOR_REAL(block_mean)
#define BLOCK_VALUE REAL
#define BLOCK_SOURCE const struct taps *
#define BLOCK_ZERO 0
#define BLOCK_AT(row, column)                                                                                \
    ((REAL)load_sample(stage->in.type, tap_address(source, row) + (size_t)(column)*pixel_bytes(stage->in)))
#define BLOCK_TO_SINGLE(value) ((float)(value))
#include "engine/kernels/block_rules.inc"

#undef REAL
#undef FOR_REAL
#undef FUSED
