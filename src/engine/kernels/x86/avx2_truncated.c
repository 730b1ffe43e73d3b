/* Two taps each way on 8-bit pixels of three or four channels, in one pass: RULE_FIXED_WIDE across, and then
 * RULE_FIXED_TRUNCATED, whose dropped bits let the second sum fit 16-bit lanes. Each half of a vector is a
 * pixel.
 */
#include "engine/kernels/x86/avx2_bytes.h"

#include "engine/chain/axis.h"

enum { RUN_PIXELS = 4, MOST_ROWS = 2 };
/* The most that two weights may add up to, for a sum less four bits to fit a signed word. */
enum { MOST_WEIGHT = (INT16_MAX << 4) / 255 };

struct run {
    uint32_t offsets[RUN_PIXELS];
    uint32_t weights[RUN_PIXELS]; /* two words each */
};

ALWAYS_INLINE __m256i filter_row(const uint8_t *row, const uint32_t *offsets, const __m256i weights[2],
                                 __m256i pairing) {
    __m256i sums[2];
    UNROLLED
    for (int i = 0; i < 2; i++)
        sums[i] = _mm256_madd_epi16(
            _mm256_shuffle_epi8(load_halves(row + offsets[i], row + offsets[i + 2]), pairing), weights[i]);
    return _mm256_packs_epi32(_mm256_srai_epi32(sums[0], 4), _mm256_srai_epi32(sums[1], 4));
}

ALWAYS_INLINE void store_run(uint8_t *target, const __m256i sums[2], const __m256i down[2], size_t channels) {
    /* The last multiply adds 2 and shifts by 2. */
    const __m256i words = _mm256_mulhrs_epi16(
        _mm256_add_epi16(_mm256_mulhi_epi16(sums[0], down[0]), _mm256_mulhi_epi16(sums[1], down[1])),
        _mm256_set1_epi16(1 << 13));
    const __m128i pixels =
                      _mm_packus_epi16(_mm256_castsi256_si128(words), _mm256_extracti128_si256(words, 1)),
                  close_up = _mm_setr_epi8(0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0);
    _mm_storeu_si128((void *)target, channels == 3 ? _mm_shuffle_epi8(pixels, close_up) : pixels);
}

ALWAYS_INLINE void filter_truncated(const struct stage *stage, const struct run *run,
                                    const struct kernel_call *call, size_t channels, int rows) {
    __m256i down[MOST_ROWS][2];
    UNROLLED
    for (int i = 0; i < 2 * rows; i++)
        down[i / 2][i % 2] =
            _mm256_set1_epi16((int16_t)AXIS_WEIGHTS(const int32_t, &stage[1].y.axis, call->y + i / 2)[i % 2]);
    const __m256i pairing = _mm256_add_epi16(
        in_both_halves((const uint16_t[]){0x8000, 0x8000, 0x8001, 0x8001, 0x8002, 0x8002, 0x8003, 0x8003}),
        _mm256_set1_epi32((int32_t)channels << 16));
    const uint8_t *upper = call->in[0], *lower = call->in[1];
    /* The last runs would spill, and so go through `rest`. */
    const size_t step = RUN_PIXELS * channels, bytes = row_bytes(stage[1].out),
                 direct = bytes < 16 ? 0 : ((bytes - 16) / step + 1) * step;
    uint8_t rest[MOST_ROWS][32];
    for (int round = 0; round < 2; round++) {
        uint8_t *targets[MOST_ROWS] = {round ? rest[0] : call->out[0], round ? rest[1] : call->out[1]};
        for (size_t at = 0, end = round ? bytes - direct : direct; at < end; at += step, run++) {
            const __m256 all = _mm256_castsi256_ps(in_both_halves(run->weights));
            const __m256i across[2] = {
                _mm256_castps_si256(_mm256_permutevar_ps(all, _mm256_setr_epi32(0, 0, 0, 0, 2, 2, 2, 2))),
                _mm256_castps_si256(_mm256_permutevar_ps(all, _mm256_setr_epi32(1, 1, 1, 1, 3, 3, 3, 3)))};
            const __m256i sums[2] = {filter_row(upper, run->offsets, across, pairing),
                                     filter_row(lower, run->offsets, across, pairing)};
            UNROLLED
            for (int row = 0; row < rows; row++)
                store_run(targets[row] + at, sums, down[row], channels);
        }
    }
    for (int row = 0; row < rows; row++)
        memcpy(call->out[row] + direct, rest[row], bytes - direct);
}

static void run_truncated(const struct stage *stage, const void *packed, const struct kernel_call *call) {
    if (stage->in.channels == 3)
        call->rows == 1 ? filter_truncated(stage, packed, call, 3, 1)
                        : filter_truncated(stage, packed, call, 3, 2);
    else
        call->rows == 1 ? filter_truncated(stage, packed, call, 4, 1)
                        : filter_truncated(stage, packed, call, 4, 2);
}

static bool has_two_small_weights(const struct axis *axis) {
    bool small = true;
    for (int32_t output = 0; output < axis->outputs; output++) {
        const int32_t *weights = AXIS_WEIGHTS(const int32_t, axis, output);
        small &= (axis->count[output] <= 2) & ((weights[0] | weights[1]) >= 0) &
                 (weights[0] <= MOST_WEIGHT - weights[1]);
    }
    return small;
}

bool avx2_choose_bytes_fused(struct kernel *kernel, const struct stage *stage) {
    const struct axis *axis = &stage->x.axis;
    if (stage->kind != STAGE_HORIZONTAL || stage->x.rule != RULE_FIXED_WIDE || !filters_bytes(stage) ||
        stage[1].y.rule != RULE_FIXED_TRUNCATED || stage_has_tail(stage + 1) ||
        (stage->in.channels != 3 && stage->in.channels != 4) || !has_two_small_weights(axis) ||
        !has_two_small_weights(&stage[1].y.axis))
        return true;
    const int32_t slots = ROUND_UP(axis->outputs, RUN_PIXELS);
    struct run *runs = kernel_allocate((size_t)(slots / RUN_PIXELS) * sizeof *runs);
    if (!runs)
        return false;
    for (int32_t slot = 0; slot < slots; slot++) {
        const int32_t x = MIN(slot, axis->outputs - 1), *weights = AXIS_WEIGHTS(const int32_t, axis, x);
        runs[slot / RUN_PIXELS].offsets[slot % RUN_PIXELS] = (uint32_t)(axis->first[x] * stage->in.channels);
        runs[slot / RUN_PIXELS].weights[slot % RUN_PIXELS] = (uint32_t)(weights[0] | weights[1] << 16);
    }
    *kernel =
        (struct kernel){"avx2 truncated pass", run_truncated, runs, .batch = MOST_ROWS, .last = stage + 1};
    return true;
}
