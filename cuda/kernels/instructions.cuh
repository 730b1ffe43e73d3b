/* The GPU instructions that the fast kernels are built on, each beside its meaning in C. */
#ifndef CUDA_KERNELS_INSTRUCTIONS_CUH
#define CUDA_KERNELS_INSTRUCTIONS_CUH

#include "step.h"

struct __attribute__((aligned(8))) word_pair {
    uint32_t words[2];
};

#ifdef __CUDACC__

DEVICE_INLINE struct wide load_wide(const void *address) {
    const uint4 value = __ldg((const uint4 *)address);
    const struct wide result = {{value.x, value.y, value.z, value.w}};
    return result;
}

DEVICE_INLINE struct word_pair load_pair(const void *address) {
    const uint2 value = __ldg((const uint2 *)address);
    const struct word_pair result = {{value.x, value.y}};
    return result;
}

DEVICE_INLINE uint32_t pick_bytes(uint32_t low, uint32_t high, uint32_t choices) {
    return __byte_perm(low, high, choices);
}

DEVICE_INLINE uint32_t dot_bytes(uint32_t samples, uint32_t digits, bool signed_digits, uint32_t sum) {
    if (signed_digits)
        asm("dp4a.u32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(samples), "r"(digits));
    else
        asm("dp4a.u32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(samples), "r"(digits));
    return sum;
}

#else

DEVICE_INLINE struct wide load_wide(const void *address) {
    return *(const struct wide *)address;
}

DEVICE_INLINE struct word_pair load_pair(const void *address) {
    return *(const struct word_pair *)address;
}

/* Each hex digit of `choices` names one of the eight bytes. */
DEVICE_INLINE uint32_t pick_bytes(uint32_t low, uint32_t high, uint32_t choices) {
    uint32_t result = 0;
    for (int byte = 0; byte < 4; byte++)
        result |= (uint32_t)(uint8_t)(((uint64_t)high << 32 | low) >> 8 * (choices >> 4 * byte & 7))
                  << 8 * byte;
    return result;
}

DEVICE_INLINE uint32_t dot_bytes(uint32_t samples, uint32_t digits, bool signed_digits, uint32_t sum) {
    for (int bit = 0; bit < 32; bit += 8) {
        const uint32_t digit = digits >> bit & 255;
        sum += (samples >> bit & 255) * (signed_digits && digit > 127 ? digit - 256 : digit);
    }
    return sum;
}

#endif

/* Bytes first, first + step, first + 2 * step and first + 3 * step of `words`. */
DEVICE_INLINE uint32_t every_nth_byte(const uint32_t *words, uint32_t first, uint32_t step) {
    uint32_t halves[2];
    DEVICE_UNROLLED
    for (uint32_t half = 0; half < 2; half++) {
        const uint32_t a = first + 2 * half * step, b = a + step;
        halves[half] = pick_bytes(words[a / 4], words[b / 4], a % 4 | (4 + b % 4) << 4);
    }
    return step == 1 ? words[0] : pick_bytes(halves[0], halves[1], 0x5410);
}

/* A weighted sum, kept digit by digit. Like integer_sum(), it wraps at 32 bits. */
struct digit_sums {
    uint32_t of[3];
};

DEVICE_INLINE void add_four_taps(struct digit_sums *sums, uint32_t samples, struct wide digits,
                                 int digit_count) {
    DEVICE_UNROLLED
    for (int digit = 0; digit < digit_count; digit++)
        sums->of[digit] = dot_bytes(samples, digits.words[digit], digit == digit_count - 1, sums->of[digit]);
}

DEVICE_INLINE uint32_t digit_total(struct digit_sums sums) {
    return sums.of[0] + (sums.of[1] << 8) + (sums.of[2] << 16);
}

/* Also makes `block` count from the step's first. */
DEVICE_INLINE const struct step *step_of(const struct launch *launch, uint32_t *block) {
    const struct step *step = &launch->steps[launch->step_of_block[*block]];
    *block -= step->first_block;
    return step;
}

#endif
