/* The vertical 8-bit pass. Rows are widened and multiplied as they lie, with no interleaving. */
#include "engine/kernels/arm/neon_bytes.h"

enum { RUN = 32 };

/* Each output has its halves, and then its split weights. */
static size_t row_words(const struct axis *axis) {
    return 1 + (size_t)axis->stride;
}

/* `samples` is at least a run. */
ALWAYS_INLINE void combine_rows(const struct pass *pass, const int32_t *weights, int32_t count,
                                const uint8_t *const *rows, uint8_t *out, size_t samples,
                                enum halves halves) {
    const struct sums start = start_sums(halves, rounding_half(pass));
    const int32_t shift = pass->shift;
    for (size_t next = 0; next < samples; next += RUN) {
        /* The last run overlaps the one before. */
        const size_t at = MIN(next, samples - RUN);
        struct sums sums[4] = {start, start, start, start};
        ptrdiff_t tap = 0;
        do {
            const int16x4_t two = (int16x4_t)vld1_s32(weights + tap);
            UNROLLED
            for (size_t v = 0; v < 2; v++) {
                const uint8x16_t upper = vld1q_u8(rows[tap] + at + 16 * v),
                                 lower = vld1q_u8(rows[tap + 1] + at + 16 * v);
                add_two_taps(&sums[2 * v], halves, widen_low(upper), widen_low(lower), two);
                add_two_taps(&sums[2 * v + 1], halves, widen_high(upper), widen_high(lower), two);
            }
        } while ((tap += 2) < count);
        UNROLLED
        for (size_t v = 0; v < 2; v++)
            vst1q_u8(out + at + 16 * v,
                     vqmovun_high_s16(vqmovun_s16(finish_sums(&sums[2 * v], halves, shift)),
                                      finish_sums(&sums[2 * v + 1], halves, shift)));
    }
}

static void filter_rows(const struct pass *pass, const int32_t *packed, int32_t output,
                        const uint8_t *const *rows, uint8_t *out, size_t samples) {
    const int32_t *record = packed + (size_t)output * row_words(&pass->axis),
                  count = pass->axis.count[output];
    uint8_t few[RUN], *target = samples < RUN ? few : out;
    if (*record == LOW_HALF)
        combine_rows(pass, record + 1, count, rows, target, MAX(samples, RUN), LOW_HALF);
    else if (*record == HIGH_HALF)
        combine_rows(pass, record + 1, count, rows, target, MAX(samples, RUN), HIGH_HALF);
    else
        combine_rows(pass, record + 1, count, rows, target, MAX(samples, RUN), BOTH_HALVES);
    if (target == few)
        memcpy(out, few, samples);
}

static void run_rows(const struct stage *stage, const void *packed, const struct kernel_call *call) {
    filter_rows(&stage->y, packed, call->y, call->in, call->out[0], row_samples(stage->out));
}

static void run_wide_pixels(const struct stage *stage, const void *packed, const struct kernel_call *call) {
    const size_t channels = (size_t)stage->out.channels;
    for (int32_t x = 0; x < stage->out.width; x++)
        filter_rows(&stage->x, packed, x, pixels_as_rows(stage, call, x), call->out[0] + (size_t)x * channels,
                    channels);
}

bool neon_choose_rows(struct kernel *kernel, const struct stage *stage) {
    const struct pass *pass = stage->kind == STAGE_VERTICAL ? &stage->y : &stage->x;
    if (!filters_bytes(stage) || pass->rule != RULE_FIXED)
        return true;
    const struct axis *axis = &pass->axis;
    int32_t *packed = kernel_allocate((size_t)axis->outputs * row_words(axis) * sizeof *packed),
            *record = packed;
    if (!packed)
        return false;
    for (int32_t output = 0; output < axis->outputs; output++, record += row_words(axis)) {
        *record = (int32_t)split_weights(AXIS_WEIGHTS(const int32_t, axis, output), axis->stride, record + 1);
        if (!can_sum(pass, (enum halves)record[0])) {
            free(packed);
            return true;
        }
    }
    *kernel = stage->kind == STAGE_VERTICAL ? (struct kernel){"neon byte rows", run_rows, packed, 0, 1}
                                            : (struct kernel){"neon wide byte pixels", run_wide_pixels,
                                                              packed, pixels_as_rows_bytes(stage), 1};
    return true;
}
