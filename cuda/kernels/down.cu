/* Vertical passes that follow no horizontal one in a tile. They ignore channels: a thread takes a few
 * neighbouring samples of a flat row with one load for each tap, and the last of a row may work on its
 * padding. A block's warps take neighbouring rows, whose windows overlap in the cache. */
#include "kernel.h"

#include "instructions.cuh"

struct run_place {
    const struct gpu_step *step;
    int32_t y;
    uint32_t sample;
    bool is_inside;
};

DEVICE_INLINE struct run_place place_of(const struct launch *launch, uint32_t block, uint32_t thread,
                                        uint32_t samples) {
    struct run_place place;
    place.step = step_of(launch, &block);
    const samepix_shape out = place.step->output;
    const uint32_t across = DIVIDE_UP((uint32_t)row_samples(out), samples * WARP_THREADS);
    place.y = block / across * WARPS + thread / WARP_THREADS;
    place.sample = (block % across * WARP_THREADS + thread % WARP_THREADS) * samples;
    place.is_inside = place.y < out.height && place.sample < (uint32_t)row_samples(out);
    return place;
}

DEVICE_INLINE void sum_digits(const struct run_place *place, int digit_count) {
    const struct gpu_step *step = place->step;
    const struct pass *pass = &step->stage.y;
    const int32_t count = pass->axis.count[place->y], shift = pass->shift;
    const uint32_t pitch = step->in_pitch, last = (count - 1) * pitch;
    const uint8_t *in = step->in + (size_t)pass->axis.first[place->y] * pitch + place->sample;
    const struct wide *digits = step->down.weights + (size_t)place->y * (size_t)step->down.stride;
    struct digit_sums sums[DOWN_DIGITS_SAMPLES] = {{{0}}};
#pragma unroll 1
    for (uint32_t at = 0; at <= last; at += 4 * pitch) {
        const struct wide weights = load_wide(digits++);
        uint32_t columns[2][4];
        UNROLLED
        for (int32_t row = 0; row < 4; row++) {
            const uint2 loaded = __ldg((const uint2 *)(in + (row ? MIN(at + row * pitch, last) : at)));
            columns[0][row] = loaded.x;
            columns[1][row] = loaded.y;
        }
        uint32_t taps[DOWN_DIGITS_SAMPLES];
        sort_by_channel(taps, columns[0], 4);
        sort_by_channel(taps + 4, columns[1], 4);
        UNROLLED
        for (uint32_t sample = 0; sample < DOWN_DIGITS_SAMPLES; sample++)
            add_four_taps(&sums[sample], taps[sample], weights, digit_count);
    }
    uint32_t result[2] = {};
    UNROLLED
    for (uint32_t sample = 0; sample < DOWN_DIGITS_SAMPLES; sample++)
        result[sample / 4] |= (uint32_t)round_fixed(digit_total(sums[sample]), shift) << sample % 4 * 8;
    *(uint2 *)(step->out + (size_t)place->y * step->out_pitch + place->sample) = {result[0], result[1]};
}

DEVICE_INLINE void filter_digits(const struct launch *launch, uint32_t block, uint32_t thread) {
    const struct run_place place = place_of(launch, block, thread, DOWN_DIGITS_SAMPLES);
    if (!place.is_inside)
        return;
    if (place.step->down.method == METHOD_TWO_DIGITS)
        sum_digits(&place, 2);
    else
        sum_digits(&place, 3);
}

/* RULE_SUM of f32 samples. */
DEVICE_INLINE void filter_sums(const struct launch *launch, uint32_t block, uint32_t thread) {
    const struct run_place place = place_of(launch, block, thread, DOWN_SUMS_SAMPLES);
    const struct gpu_step *step = place.step;
    if (!place.is_inside)
        return;
    const struct pass *pass = pass_at(&step->stage, place.sample);
    const struct taps taps =
        strided_taps(&pass->axis, place.y, step->in + place.sample * sizeof(float), step->in_pitch);
    const float *weights = AXIS_WEIGHTS(const float, &pass->axis, place.y);
    const int32_t count = pass->axis.count[place.y], fused_from = first_fused_turn(pass, count);
    const float empty = empty_sum_f32(pass), factor = pass->factor;
    float sums[DOWN_SUMS_SAMPLES] = {empty, empty, empty, empty};
    for (int32_t turn = 0; turn < count; turn++) {
        const int32_t tap = tap_in_turn(pass->order, count, turn);
        const struct wide loaded = load_wide((const struct wide *)tap_address(&taps, tap));
        UNROLLED
        for (int sample = 0; sample < DOWN_SUMS_SAMPLES; sample++)
            sums[sample] = multiply_add_f32(float_from_bits(loaded.words[sample]), weights[tap], sums[sample],
                                            turn >= fused_from);
    }
    const samepix_type type = step->stage.out.type;
    const enum rounding rounding = step->stage.rounding;
    uint8_t *out = step->out + (size_t)place.y * step->out_pitch + place.sample * type_size(type);
    UNROLLED
    for (size_t sample = 0; sample < DOWN_SUMS_SAMPLES; sample++)
        store_real(type, out + sample * type_size(type), factor != 0 ? sums[sample] * factor : sums[sample],
                   rounding);
}

BLOCK_KERNEL(down_digits, 3, struct launch, filter_digits)
BLOCK_KERNEL(down_sums, 3, struct launch, filter_sums)
