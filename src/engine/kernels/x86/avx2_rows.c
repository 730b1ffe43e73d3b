/* The vertical 8-bit pass. Two rows are interleaved, and each output row takes the cheapest exact form that
 * its weights allow. vpmaddubsw does twice as many products as vpmaddwd and needs no widening, but has only
 * 8-bit weights and 16-bit sums. */
#include "engine/kernels/x86/avx2_bytes.h"

#include "engine/chain/axis.h"

enum form {
    FORM_BYTES, /* multiples of 1/128, as when doubling a size */
    FORM_WORDS,
    /* A byte times 2^16 plus a word. Only bits 16 to 31 of the total count, so the bytes' sum may wrap. */
    FORM_BOTH,
};
enum { BYTE_SHIFT = 7, MOST_HELD_PAIRS = 3 };

struct row_weights {
    enum form form;
    int32_t bias; /* FORM_BYTES: makes the least sum 0 */
    /* For each pair of taps: its two words, and its two bytes twice. */
    int32_t pairs[];
};

static size_t row_weight_bytes(const struct axis *axis) {
    return sizeof(struct row_weights) + (size_t)axis->stride * sizeof(int32_t);
}

struct row_sums {
    __m256i of_words[4], of_bytes[2];
};

ALWAYS_INLINE void add_pair(struct row_sums *sums, enum form form, const uint8_t *upper, const uint8_t *lower,
                            __m256i words, __m256i bytes) {
    const __m256i a = in_register(load_vector(upper)), b = in_register(load_vector(lower));
    UNROLLED
    for (int half = 0; half < 2; half++) {
        const __m256i mixed = half ? _mm256_unpackhi_epi8(a, b) : _mm256_unpacklo_epi8(a, b),
                      zero = _mm256_setzero_si256();
        __m256i *of_words = sums->of_words + 2 * half;
        if (form != FORM_WORDS)
            sums->of_bytes[half] = _mm256_add_epi16(sums->of_bytes[half], _mm256_maddubs_epi16(mixed, bytes));
        if (form != FORM_BYTES) {
            of_words[0] =
                _mm256_add_epi32(of_words[0], _mm256_madd_epi16(_mm256_unpacklo_epi8(mixed, zero), words));
            of_words[1] =
                _mm256_add_epi32(of_words[1], _mm256_madd_epi16(_mm256_unpackhi_epi8(mixed, zero), words));
        }
    }
}

ALWAYS_INLINE __m256i finish_sums(const struct row_sums *sums, enum form form, int32_t shift, int32_t bias) {
    if (form == FORM_WORDS)
        return shift_to_bytes(sums->of_words, _mm256_set1_epi32(shift));
    __m256i words[2];
    UNROLLED
    for (int half = 0; half < 2; half++) {
        if (form == FORM_BYTES) {
            words[half] = _mm256_srli_epi16(
                _mm256_subs_epu16(sums->of_bytes[half], _mm256_set1_epi16((int16_t)bias)), BYTE_SHIFT);
        } else {
            const __m256i carried = _mm256_packs_epi32(_mm256_srai_epi32(sums->of_words[2 * half], 16),
                                                       _mm256_srai_epi32(sums->of_words[2 * half + 1], 16));
            /* The high half of this product is the shift. */
            words[half] = _mm256_mulhi_epi16(_mm256_add_epi16(sums->of_bytes[half], carried),
                                             _mm256_set1_epi16((int16_t)(1 << (32 - shift))));
        }
    }
    return _mm256_packus_epi16(words[0], words[1]);
}

struct row_work {
    const struct row_weights *weights;
    int32_t pairs, shift;
    const uint8_t *const *rows;
    uint8_t *out;
    size_t samples; /* at least a vector */
    const struct kernel_call *prefetching;
};

/* `held` is the number of pairs, if they are few enough to stay in registers; else 0. */
ALWAYS_INLINE void combine_rows(struct row_work work, enum form form, int held) {
    const int32_t *weights = work.weights->pairs, bias = work.weights->bias, half = 1 << (work.shift - 1);
    const __m256i word_start = _mm256_set1_epi32(form == FORM_WORDS ? half : 0),
                  byte_start = _mm256_set1_epi16(
                      (int16_t)(form == FORM_BYTES ? bias + (1 << (BYTE_SHIFT - 1)) : half >> 16));
    const uint8_t *rows[2 * MOST_HELD_PAIRS];
    __m256i vectors[2 * MOST_HELD_PAIRS];
    UNROLLED
    for (int i = 0; i < 2 * held; i++) {
        rows[i] = work.rows[i];
        vectors[i] = _mm256_set1_epi32(weights[i]);
    }
    const size_t last = work.samples - sizeof(__m256i);
    size_t fetched = 0;
    for (size_t next = 0; next < work.samples; next += sizeof(__m256i)) {
        const size_t at = MIN(next, last);
        struct row_sums sums = {{word_start, word_start, word_start, word_start}, {byte_start, byte_start}};
        UNROLLED
        for (int i = 0; i < 2 * held; i += 2)
            add_pair(&sums, form, rows[i] + at, rows[i + 1] + at, vectors[i], vectors[i + 1]);
        for (int32_t i = 0; !held && i < 2 * work.pairs; i += 2)
            add_pair(&sums, form, work.rows[i] + at, work.rows[i + 1] + at, _mm256_set1_epi32(weights[i]),
                     _mm256_set1_epi32(weights[i + 1]));
        _mm256_storeu_si256((void *)(work.out + at), finish_sums(&sums, form, work.shift, bias));
        if (work.prefetching)
            fetch_upcoming(work.prefetching, work.prefetching->upcoming_count, &fetched,
                           at + sizeof(__m256i));
    }
}

ALWAYS_INLINE void combine_by_length(struct row_work work, enum form form) {
    switch (work.pairs) {
    case 1: combine_rows(work, form, 1); break;
    case 2: combine_rows(work, form, 2); break;
    case 3: combine_rows(work, form, 3); break;
    default: combine_rows(work, form, 0);
    }
}

static void filter_rows(const struct pass *pass, const void *packed, int32_t output,
                        const uint8_t *const *rows, uint8_t *out, size_t samples,
                        const struct kernel_call *prefetching) {
    uint8_t few[sizeof(__m256i)];
    const struct row_work work = {
        (const void *)((const uint8_t *)packed + (size_t)output * row_weight_bytes(&pass->axis)),
        DIVIDE_UP(pass->axis.count[output], 2),
        pass->shift,
        rows,
        samples < sizeof few ? few : out,
        MAX(samples, sizeof few),
        prefetching};
    if (work.weights->form == FORM_BYTES)
        combine_by_length(work, FORM_BYTES);
    else if (work.weights->form == FORM_WORDS)
        combine_by_length(work, FORM_WORDS);
    else
        combine_by_length(work, FORM_BOTH);
    if (work.out == few)
        memcpy(out, few, samples);
}

static void run_rows(const struct stage *stage, const void *packed, const struct kernel_call *call) {
    filter_rows(&stage->y, packed, call->y, call->in, call->out[0], row_samples(stage->out),
                call->upcoming ? call : NULL);
}

static void run_wide_pixels(const struct stage *stage, const void *packed, const struct kernel_call *call) {
    const size_t channels = (size_t)stage->out.channels;
    for (int32_t x = 0; x < stage->out.width; x++)
        filter_rows(&stage->x, packed, x, pixels_as_rows(stage, call, x), call->out[0] + (size_t)x * channels,
                    channels, NULL);
}

/* Set in the lanes of split weights whose high half is no byte, or where vpmaddubsw could saturate. */
ALWAYS_INLINE __m128i too_large_for_bytes(__m128i split) {
    const __m128i size = _mm_abs_epi32(_mm_srai_epi32(split, 16));
    return _mm_or_si128(
        _mm_cmpgt_epi32(size, _mm_set1_epi32(127)),
        _mm_cmpgt_epi32(_mm_abs_epi32(_mm_add_epi32(_mm_srai_epi32(split, 16),
                                                    _mm_srai_epi32(_mm_shuffle_epi32(split, 0xb1), 16))),
                        _mm_set1_epi32(128)));
}

/* Packs the weights times 2^scale. Returns the bits that are set in any; `*overflows` is set if the bytes do
 * not hold their part. */
ALWAYS_INLINE uint32_t pack_pairs(const int32_t *weights, int32_t count, int32_t scale, int32_t *pairs,
                                  bool *overflows) {
    const __m128i order = _mm_setr_epi8(0, 1, 4, 5, 2, 6, 2, 6, 8, 9, 12, 13, 10, 14, 10, 14),
                  bias = _mm_set1_epi32(0x8000);
    __m128i bits = _mm_setzero_si128(), large = bits;
    for (int32_t tap = 0; tap < count; tap += 4) {
        const __m128i scaled = _mm_sll_epi32(_mm_loadu_si128((const void *)(weights + tap)),
                                             _mm_cvtsi32_si128(scale)),
                      split = _mm_xor_si128(_mm_add_epi32(scaled, bias), bias);
        bits = _mm_or_si128(bits, split);
        large = _mm_or_si128(large, too_large_for_bytes(split));
        _mm_storeu_si128((void *)(pairs + tap), _mm_shuffle_epi8(split, order));
    }
    *overflows = _mm_movemask_epi8(large);
    bits = _mm_or_si128(bits, _mm_shuffle_epi32(bits, 0x4e));
    return (uint32_t)_mm_cvtsi128_si32(_mm_or_si128(bits, _mm_shuffle_epi32(bits, 0xb1)));
}

/* The sums must span no more than 16 bits, with the half that rounds them: 255 * 256 + 64. */
static bool pack_as_bytes(const int32_t *weights, int32_t count, int32_t dropped, struct row_weights *row) {
    int64_t sizes = 0, negative = 0;
    for (int32_t tap = 0; tap < count; tap++) {
        sizes += llabs(weights[tap] >> dropped);
        negative -= MIN(weights[tap] >> dropped, 0);
    }
    bool overflows = sizes > 256;
    if (!overflows)
        pack_pairs(weights, count, 16 - dropped, row->pairs, &overflows);
    row->form = FORM_BYTES;
    row->bias = overflows ? 0 : 255 * (int32_t)negative;
    return !overflows;
}

/* False for weights of about 2 or more, which no usual filter has. */
static bool pack_row(const struct pass *pass, int32_t output, struct row_weights *row) {
    const int32_t *weights = AXIS_WEIGHTS(const int32_t, &pass->axis, output),
                  count = pass->axis.count[output], dropped = pass->shift - BYTE_SHIFT;
    bool overflows;
    const uint32_t bits = pack_pairs(weights, count, 0, row->pairs, &overflows);
    if (dropped >= 0 && dropped < 16 && !(bits & ((1U << dropped) - 1))) {
        if (pack_as_bytes(weights, count, dropped, row))
            return true;
        pack_pairs(weights, count, 0, row->pairs, &overflows);
    }
    row->form = bits >> 16 ? FORM_BOTH : FORM_WORDS;
    row->bias = 0;
    return row->form == FORM_WORDS || (!overflows && pass->shift >= 18);
}

bool avx2_choose_rows(struct kernel *kernel, const struct stage *stage) {
    const struct pass *pass = stage->kind == STAGE_VERTICAL ? &stage->y : &stage->x;
    if (!filters_bytes(stage) || pass->rule != RULE_FIXED)
        return true;
    const size_t size = row_weight_bytes(&pass->axis);
    uint8_t *packed = kernel_allocate((size_t)pass->axis.outputs * size);
    if (!packed)
        return false;
    for (int32_t output = 0; output < pass->axis.outputs; output++) {
        if (!pack_row(pass, output, (void *)(packed + (size_t)output * size))) {
            free(packed);
            return true;
        }
    }
    *kernel = stage->kind == STAGE_VERTICAL ? (struct kernel){"avx2 byte rows", run_rows, packed, 0, 1}
                                            : (struct kernel){"avx2 wide byte pixels", run_wide_pixels,
                                                              packed, pixels_as_rows_bytes(stage), 1};
    return true;
}
