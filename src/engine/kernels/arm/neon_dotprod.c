/* Arm's dot products, as on Graviton 2, Apple's M1 and later. Both factors must have the same signedness, so
 * pixels lose 128. */
#include "engine/kernels/arm/neon_bytes.h"

#define LEVEL "neon-dotprod"
#define VECTOR_BYTES 16
#define PIXEL_BIAS 128
/* With fewer, splitting the weights and joining the sums take more instructions than the products save. */
#define LEAST_DOT_TAPS 24
typedef int32x4_t ints;

ALWAYS_INLINE ints add_dots(ints sums, ints pixels, ints digits) {
    return vdotq_s32(sums, (int8x16_t)pixels, (int8x16_t)digits);
}

ALWAYS_INLINE uint8x16_t load_signed(const uint8_t *address) {
    return vld1q_u8(address) ^ PIXEL_BIAS;
}

ALWAYS_INLINE void read_quads(const uint8_t *const *rows, size_t at, const uint8_t *order, ints quads[4]) {
    UNROLLED
    for (int row = 0; row < 4; row++)
        quads[row] = (ints)vqtbl1q_u8(load_signed(rows[row] + at), vld1q_u8(order));
    transpose_lanes(quads);
}

ALWAYS_INLINE void interleave_rows(const uint8_t *const *rows, size_t at, ints quads[4]) {
    const uint8x16x2_t upper = vzipq_u8(load_signed(rows[0] + at), load_signed(rows[1] + at)),
                       lower = vzipq_u8(load_signed(rows[2] + at), load_signed(rows[3] + at));
    UNROLLED
    for (size_t half = 0; half < 2; half++) {
        quads[2 * half] = (ints)vzip1q_u16((uint16x8_t)upper.val[half], (uint16x8_t)lower.val[half]);
        quads[2 * half + 1] = (ints)vzip2q_u16((uint16x8_t)upper.val[half], (uint16x8_t)lower.val[half]);
    }
}

ALWAYS_INLINE ints narrow_rows(const ints sums[4], int32_t shift) {
    const ints right = vdupq_n_s32(-shift);
    uint16x8_t words[2];
    UNROLLED
    for (size_t half = 0; half < 2; half++)
        words[half] = vqmovun_high_s32(vqmovun_s32(vshlq_s32(sums[2 * half], right)),
                                       vshlq_s32(sums[2 * half + 1], right));
    return (ints)vqmovn_high_u16(vqmovn_u16(words[0]), words[1]);
}

static void write_quads(const struct stage *stage, const struct tile *tile, const ints *totals,
                        uint8_t *const *given) {
    const size_t channels = (size_t)stage->out.channels, first = (size_t)tile->first_output * channels,
                 end = first + (size_t)tile->outputs * channels;
    const int32_t shift = stage->x.shift;
    const uint8x16_t by_row = {0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15};
    uint8_t *rows[4];
    memcpy(rows, given, sizeof rows);
    if (stage->x.rule == RULE_FIXED_WIDE) {
        for (size_t at = first; at < end; at += 4, totals += 4)
            write_square(rows, at * sizeof(int32_t), totals, 1);
        return;
    }
    for (size_t at = first; at < end; at += 16) {
        ints lanes[4];
        UNROLLED
        for (int lane = 0; lane < 4; lane++, totals += 4)
            lanes[lane] = (ints)vqtbl1q_u8((uint8x16_t)narrow_rows(totals, shift), by_row);
        write_square(rows, at, lanes, 1);
    }
}

#include "engine/kernels/vector/byte_dots.inc"

bool neon_dotprod_choose(struct kernel *kernel, const struct stage *stage) {
    return choose_dots(kernel, stage);
}
