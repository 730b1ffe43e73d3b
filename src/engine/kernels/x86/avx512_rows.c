/* The vertical 8-bit pass: four rows are interleaved, and their digits broadcast. */
#include "engine/kernels/x86/avx512_bytes.h"

#include "engine/chain/axis.h"

/* For each output a digit_form, and for each four of its taps four words: one for each digit, and one spare.
 */
static const int32_t *digits_of(const struct axis *axis, const void *packed, int32_t output) {
    return (const int32_t *)((const struct digit_form *)packed + axis->outputs) +
           (size_t)output * (size_t)axis->stride;
}

ALWAYS_INLINE void interleave_rows(const uint8_t *const *rows, size_t at, __m512i quads[4]) {
    const __m512i a = _mm512_loadu_si512(rows[0] + at), b = _mm512_loadu_si512(rows[1] + at);
    const __m512i c = _mm512_loadu_si512(rows[2] + at), d = _mm512_loadu_si512(rows[3] + at);
    const __m512i low[2] = {_mm512_unpacklo_epi8(a, b), _mm512_unpacklo_epi8(c, d)};
    const __m512i high[2] = {_mm512_unpackhi_epi8(a, b), _mm512_unpackhi_epi8(c, d)};
    quads[0] = _mm512_unpacklo_epi16(low[0], low[1]);
    quads[1] = _mm512_unpackhi_epi16(low[0], low[1]);
    quads[2] = _mm512_unpacklo_epi16(high[0], high[1]);
    quads[3] = _mm512_unpackhi_epi16(high[0], high[1]);
}

ALWAYS_INLINE void store_within(uint8_t *out, size_t at, size_t samples, __m512i bytes) {
    if (samples - at >= 64)
        _mm512_storeu_si512(out + at, bytes);
    else
        _mm512_mask_storeu_epi8(out + at, (UINT64_C(1) << (samples - at)) - 1, bytes);
}

ALWAYS_INLINE void combine_rows(const uint8_t *const *restrict rows, const int32_t *restrict words,
                                int32_t count, int digits, int32_t shift, uint8_t *restrict out,
                                size_t samples) {
    for (size_t at = 0; at < samples; at += 64) {
        __m512i sums[4][MAX_DIGITS], quads[4];
        UNROLLED
        for (int v = 0; v < 4; v++)
            UNROLLED
        for (int digit = 0; digit < digits; digit++)
            sums[v][digit] = _mm512_set1_epi32(digit ? 0 : 1 << (shift - 1));
        int32_t tap = 0;
        do {
            interleave_rows(rows + tap, at, quads);
            UNROLLED
            for (int digit = 0; digit < digits; digit++)
                UNROLLED
            for (int v = 0; v < 4; v++)
                sums[v][digit] =
                    add_dot_products(sums[v][digit], quads[v], _mm512_set1_epi32(words[tap + digit]));
        } while ((tap += 4) < count);
        UNROLLED
        for (int v = 0; v < 4; v++)
            quads[v] = join_digits(sums[v], digits);
        store_within(out, at, samples, shift_to_bytes(quads, _mm512_set1_epi32(shift)));
    }
}

ALWAYS_INLINE void combine_few_rows(const uint8_t *const *restrict rows, const int32_t *words, int groups,
                                    int digits, int32_t shift, uint8_t *restrict out, size_t samples) {
    __m512i weights[MAX_HELD_GROUPS * MAX_DIGITS], taps[MAX_HELD_GROUPS][4];
    UNROLLED
    for (int i = 0; i < groups * digits; i++)
        weights[i] = _mm512_set1_epi32(words[i / digits * 4 + i % digits]);
    for (size_t at = 0; at < samples; at += 64) {
        UNROLLED
        for (int group = 0; group < groups; group++)
            interleave_rows(rows + 4 * group, at, taps[group]);
        store_within(out, at, samples, held_taps_to_bytes(taps, weights, groups, digits, shift));
    }
}

ALWAYS_INLINE void combine_by_count(const uint8_t *const *rows, const int32_t *words, int32_t count,
                                    int digits, int32_t shift, uint8_t *out, size_t samples) {
    if (!can_hold(DIVIDE_UP(count, 4), digits, shift))
        combine_rows(rows, words, count, digits, shift, out, samples);
    else if (count <= 4)
        combine_few_rows(rows, words, 1, digits, shift, out, samples);
    else if (count <= 8)
        combine_few_rows(rows, words, 2, digits, shift, out, samples);
    else
        combine_few_rows(rows, words, 3, digits, shift, out, samples);
}

static void filter_rows(const struct pass *pass, const void *packed, int32_t output,
                        const uint8_t *const *rows, uint8_t *out, size_t samples) {
    const struct digit_form form = ((const struct digit_form *)packed)[output];
    const int32_t *words = digits_of(&pass->axis, packed, output), count = pass->axis.count[output],
                  shift = pass->shift - form.dropped;
    if (form.digits == 3)
        combine_by_count(rows, words, count, 3, shift, out, samples);
    else if (form.digits == 2)
        combine_by_count(rows, words, count, 2, shift, out, samples);
    else
        combine_by_count(rows, words, count, 1, shift, out, samples);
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

bool avx512_choose_rows(struct kernel *kernel, const struct stage *stage) {
    const struct pass *pass = stage->kind == STAGE_VERTICAL ? &stage->y : &stage->x;
    const struct axis *axis = &pass->axis;
    /* A few channels would leave most lanes empty. */
    if (!filters_bytes(stage) || pass->rule != RULE_FIXED || (pass == &stage->x && stage->in.channels < 32))
        return true;
    struct digit_form *forms =
        kernel_allocate((size_t)axis->outputs * sizeof *forms + axis_weight_bytes(axis) + sizeof(__m512i));
    if (!forms)
        return false;
    for (int32_t output = 0; output < axis->outputs; output++) {
        const int32_t *weights = AXIS_WEIGHTS(const int32_t, axis, output);
        forms[output] = digit_form_of(pass, weights, (size_t)axis->stride);
        if (forms[output].digits > MAX_DIGITS) {
            free(forms);
            return true;
        }
        for (int32_t tap = 0; tap < axis->stride; tap += 16) {
            const __m512i some =
                _mm512_maskz_loadu_epi32((__mmask16)((1U << MIN(axis->stride - tap, 16)) - 1), weights + tap);
            _mm512_storeu_si512((int32_t *)digits_of(axis, forms, output) + tap,
                                split_into_digits(some, forms[output].dropped));
        }
    }
    *kernel = stage->kind == STAGE_VERTICAL ? (struct kernel){"avx512 byte rows", run_rows, forms, 0, 1}
                                            : (struct kernel){"avx512 wide byte pixels", run_wide_pixels,
                                                              forms, pixels_as_rows_bytes(stage), 1};
    return true;
}
