/* The inner loops of a tile, for both its passes. The threads of a warp work on one output's window, so they
 * share its weights and its length. Each makes `lines` sums, of lines in shared memory `line_step` bytes
 * apart. */
#ifndef CUDA_KERNELS_SUMS_CUH
#define CUDA_KERNELS_SUMS_CUH

#include "instructions.cuh"

struct lines {
    const uint8_t *origin;
    int32_t count, line_step, tap_step;
};

/* A word of a line holds four taps. The totals begin at `start`. */
DEVICE_INLINE void sum_digits(uint32_t *totals, struct lines lines, const struct wide *all_digits,
                              struct window window, int digit_count, uint32_t start) {
    const struct wide *digits = all_digits + window.weights;
    const uint8_t *in = lines.origin + window.first * lines.tap_step;
    struct digit_sums sums[MAX_LINES] = {{start}, {start}, {start}, {start}};
    const auto add_groups = [&](int32_t groups) {
        UNROLLED
        for (int32_t group = 0; group < groups; group++, in += lines.tap_step) {
            const struct wide weights = load_wide(digits++);
            UNROLLED
            for (int32_t line = 0; line < lines.count; line++)
                add_four_taps(&sums[line], *(const uint32_t *)(in + line * lines.line_step), weights,
                              digit_count);
        }
    };
    /* The first group is apart, because that saves clearing the sums. */
    const int32_t rest = window.count - 1;
    add_groups(1);
#pragma unroll 1
    for (int32_t left = rest; left >= 4; left -= 4)
        add_groups(4);
    if (rest & 3) {
        add_groups(1);
        if (rest & 2) {
            add_groups(1);
            if (rest & 1)
                add_groups(1);
        }
    }
    UNROLLED
    for (int32_t line = 0; line < lines.count; line++)
        totals[line] = digit_total(sums[line]);
}

DEVICE_INLINE float sample_at(const uint8_t *address, samepix_type type) {
    const struct taps only = {NULL, address};
    return tap_value_f32(&only, 0, type);
}

/* A line has `inputs` taps, and a window that reaches past them reads its edge. */
DEVICE_INLINE const uint8_t *tap_in(struct lines lines, int32_t tap, int32_t inputs) {
    return lines.origin + CLAMP(tap, 0, inputs - 1) * lines.tap_step;
}

DEVICE_INLINE void add_tap(float *sums, struct lines lines, const uint8_t *in, samepix_type type,
                           float weight, bool fused) {
    UNROLLED
    for (int32_t line = 0; line < lines.count; line++)
        sums[line] =
            multiply_add_f32(sample_at(in + line * lines.line_step, type), weight, sums[line], fused);
}

DEVICE_INLINE void sum_ascending(float *sums, struct lines lines, samepix_type type, const float *weights,
                                 struct window window) {
    const uint8_t *in = lines.origin + window.first * lines.tap_step;
    int32_t tap = 0;
#pragma unroll 1
    for (; tap < window.fused_from - 3; tap += 4, weights += 4) {
        const struct wide four = load_wide((const struct wide *)weights);
        UNROLLED
        for (int32_t index = 0; index < 4; index++, in += lines.tap_step)
            add_tap(sums, lines, in, type, __uint_as_float(four.words[index]), false);
    }
#pragma unroll 1
    for (; tap < window.fused_from; tap++, in += lines.tap_step)
        add_tap(sums, lines, in, type, __ldg(weights++), false);
#pragma unroll 1
    for (; tap < window.count; tap++, in += lines.tap_step)
        add_tap(sums, lines, in, type, __ldg(weights++), true);
}

DEVICE_INLINE void sum_in_order(float *sums, struct lines lines, samepix_type type, const float *weights,
                                struct window window, enum tap_order order, int32_t inputs) {
    const auto take_turn = [&](int32_t turn, bool fused) {
        const int32_t tap = tap_in_turn(order, window.count, turn);
        add_tap(sums, lines, tap_in(lines, window.first + tap, inputs), type, __ldg(weights + tap), fused);
    };
    int32_t turn = 0;
#pragma unroll 1
    for (; turn < window.fused_from; turn++)
        take_turn(turn, false);
#pragma unroll 1
    for (; turn < window.count; turn++)
        take_turn(turn, true);
}

DEVICE_INLINE void interpolate(float *sums, struct lines lines, samepix_type type, float weight,
                               struct window window, bool fused, int32_t inputs) {
    const uint8_t *first = tap_in(lines, window.first, inputs),
                  *last = tap_in(lines, window.first + window.count - 1, inputs);
    UNROLLED
    for (int32_t line = 0; line < lines.count; line++) {
        const float left = sample_at(first + line * lines.line_step, type),
                    right = sample_at(last + line * lines.line_step, type);
        sums[line] = multiply_add_f32(right - left, weight, left, fused);
    }
}

/* For the real methods but METHOD_REAL_RULE. */
DEVICE_INLINE void sum_reals(float *sums, struct lines lines, samepix_type type, const struct filter *filter,
                             const struct pass *pass, struct window window, int32_t inputs) {
    const float *weights = (const float *)(filter->weights + window.weights);
    if (filter->method == METHOD_LERP) {
        interpolate(sums, lines, type, __ldg(weights + 1), window, pass->unfused_group == ALL_FUSED, inputs);
        return;
    }
    UNROLLED
    for (int32_t line = 0; line < lines.count; line++)
        sums[line] = filter->empty_sum;
    if (filter->method == METHOD_ASCENDING_SUM && window.first >= 0 && window.first + window.count <= inputs)
        sum_ascending(sums, lines, type, weights, window);
    else
        sum_in_order(sums, lines, type, weights, window, pass->order, inputs);
    UNROLLED
    for (int32_t line = 0; line < lines.count; line++)
        sums[line] *= filter->factor;
}

#endif
