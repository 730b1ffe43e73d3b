/* What the fast kernels are built on. */
#ifndef CUDA_KERNELS_INSTRUCTIONS_CUH
#define CUDA_KERNELS_INSTRUCTIONS_CUH

#include "engine/kernels/rules.h"
#include "step.h"

/* Any struct of 16 aligned bytes, through the read-only cache. */
template <typename type> DEVICE_INLINE type load_wide(const type *address) {
    static_assert(sizeof(type) == WIDE_BYTES && alignof(type) == WIDE_BYTES, "");
    const uint4 value = __ldg((const uint4 *)address);
    type result;
    memcpy(&result, &value, sizeof result);
    return result;
}

/* Each hex digit of `choices` names one of the eight bytes. */
template <uint32_t choices> DEVICE_INLINE uint32_t choose_bytes(uint32_t low, uint32_t high) {
    uint32_t result;
    asm("prmt.b32 %0, %1, %2, %3;" : "=r"(result) : "r"(low), "r"(high), "n"(choices));
    return result;
}

/* From four pixels of 8-bit samples, a word for each channel. */
DEVICE_INLINE void sort_by_channel(uint32_t *sorted, const uint32_t *pixels, int32_t channels) {
    if (channels == 1) {
        sorted[0] = pixels[0];
    } else if (channels == 2) {
        sorted[0] = choose_bytes<0x6420>(pixels[0], pixels[1]);
        sorted[1] = choose_bytes<0x7531>(pixels[0], pixels[1]);
    } else if (channels == 3) {
        const uint32_t early = choose_bytes<0x5241>(pixels[0], pixels[1]); /* g0 g1 b0 b1 */
        const uint32_t late = choose_bytes<0x6352>(pixels[1], pixels[2]);  /* r2 r3 g2 g3 */
        sorted[0] = choose_bytes<0x5430>(pixels[0], late);
        sorted[1] = choose_bytes<0x7610>(early, late);
        sorted[2] = choose_bytes<0x7432>(early, pixels[2]);
    } else {
        const uint32_t early_rg = choose_bytes<0x5140>(pixels[0], pixels[1]),
                       early_ba = choose_bytes<0x7362>(pixels[0], pixels[1]);
        const uint32_t late_rg = choose_bytes<0x5140>(pixels[2], pixels[3]),
                       late_ba = choose_bytes<0x7362>(pixels[2], pixels[3]);
        sorted[0] = choose_bytes<0x5410>(early_rg, late_rg);
        sorted[1] = choose_bytes<0x7632>(early_rg, late_rg);
        sorted[2] = choose_bytes<0x5410>(early_ba, late_ba);
        sorted[3] = choose_bytes<0x7632>(early_ba, late_ba);
    }
}

/* A weighted sum, kept digit by digit. Like integer_sum(), it wraps at 32 bits. */
struct digit_sums {
    uint32_t of[3];
};

DEVICE_INLINE void add_four_taps(struct digit_sums *sums, uint32_t samples, struct wide digits,
                                 int digit_count) {
    UNROLLED
    for (int digit = 0; digit < digit_count; digit++) {
        if (digit == digit_count - 1)
            asm("dp4a.u32.s32 %0, %1, %2, %3;"
                : "=r"(sums->of[digit])
                : "r"(samples), "r"(digits.words[digit]), "r"(sums->of[digit]));
        else
            asm("dp4a.u32.u32 %0, %1, %2, %3;"
                : "=r"(sums->of[digit])
                : "r"(samples), "r"(digits.words[digit]), "r"(sums->of[digit]));
    }
}

DEVICE_INLINE uint32_t digit_total(struct digit_sums sums) {
    return sums.of[0] + (sums.of[1] << 8) + (sums.of[2] << 16);
}

/* round_fixed() in two parts: a sum that starts from this, and then its end. */
DEVICE_INLINE uint32_t half_of(int32_t shift) {
    return 1U << (shift - 1);
}

DEVICE_INLINE uint8_t finish_fixed(uint32_t sum, int32_t shift) {
    return clamp_byte((int32_t)sum >> shift);
}

/* The way of store_sample() through binary64 is slow on most GPUs, and vanishes for this one type. */
DEVICE_INLINE void store_real(samepix_type type, uint8_t *address, float value, enum rounding rounding) {
    if (type == SAMEPIX_F32)
        store_sample(SAMEPIX_F32, address, value, rounding);
    else
        store_sample(type, address, value, rounding);
}

/* Also makes `block` count from the step's first. */
DEVICE_INLINE const struct gpu_step *step_of(const struct launch *launch, uint32_t *block) {
    const struct gpu_step *step = &launch->steps[launch->step_of_block[*block]];
    *block -= step->first_block;
    return step;
}

#endif
