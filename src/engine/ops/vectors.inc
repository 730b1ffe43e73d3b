/* Vectors of one type, and the kernels that use them. Included by level.inc once for each type. */
#define LANES (VECTOR_BYTES / REAL_BYTES)
#define VECTOR FOR_REAL(vector)
typedef REAL VECTOR __attribute__((vector_size(VECTOR_BYTES), aligned(REAL_BYTES), may_alias));
#define INTEGERS FOR_REAL(integers)
#if REAL_BYTES == 4
typedef int32_t INTEGERS __attribute__((vector_size(VECTOR_BYTES)));
#else
typedef int64_t INTEGERS __attribute__((vector_size(VECTOR_BYTES)));
#endif

/* The lanes that interleave two vectors from lane n on. */
#define ZIP_2(n) (n), (n) + LANES
#define ZIP_4(n) ZIP_2(n), ZIP_2((n) + 1)
#define ZIP_8(n) ZIP_4(n), ZIP_4((n) + 2)
#define ZIP_16(n) ZIP_8(n), ZIP_8((n) + 4)
#if LANES == 2
#define ZIP_LANES ZIP_2
#elif LANES == 4
#define ZIP_LANES ZIP_4
#elif LANES == 8
#define ZIP_LANES ZIP_8
#else
#define ZIP_LANES ZIP_16
#endif
#ifdef __clang__
#define ZIP(a, b, n) __builtin_shufflevector(a, b, ZIP_LANES(n))
#else
#define ZIP(a, b, n) __builtin_shuffle(a, b, (INTEGERS){ZIP_LANES(n)})
#endif

/* Each round of interleaving moves one bit of the row number into the lane number. */
ALWAYS_INLINE void FOR_REAL(transpose)(VECTOR rows[LANES]) {
    UNROLLED
    for (int round = 1; round < LANES; round *= 2) {
        VECTOR zipped[LANES];
        UNROLLED
        for (size_t row = 0; row < LANES / 2; row++) {
            zipped[2 * row] = ZIP(rows[row], rows[row + LANES / 2], 0);
            zipped[2 * row + 1] = ZIP(rows[row], rows[row + LANES / 2], LANES / 2);
        }
        UNROLLED
        for (int row = 0; row < LANES; row++)
            rows[row] = zipped[row];
    }
}

ALWAYS_INLINE VECTOR FOR_REAL(uniform_nans)(VECTOR values) {
    const INTEGERS is_nan = (INTEGERS)(values != values); // NOLINT(misc-redundant-expression)
    const VECTOR nans = FOR_REAL(uniform_nan)(NAN) - (VECTOR){0};
    return (VECTOR)(((INTEGERS)values & ~is_nan) | ((INTEGERS)nans & is_nan));
}

/* `count` elements of up to LANES planes, `pitch` apart, to one vector for each element. */
static void FOR_REAL(pack)(const REAL *planes, int64_t pitch, int64_t channels, int64_t count,
                           VECTOR *packed) {
    int64_t done = 0;
    for (; done + LANES <= count; done += LANES) {
        VECTOR rows[LANES];
        UNROLLED
        for (int lane = 0; lane < LANES; lane++)
            rows[lane] = *(const VECTOR *)(planes + MIN(lane, channels - 1) * pitch + done);
        FOR_REAL(transpose)(rows);
        UNROLLED
        for (int lane = 0; lane < LANES; lane++)
            packed[done + lane] = rows[lane];
    }
    for (; done < count; done++)
        for (int lane = 0; lane < LANES; lane++)
            packed[done][lane] = planes[MIN(lane, channels - 1) * pitch + done];
}

/* The reverse, for results. */
static void FOR_REAL(unpack)(const VECTOR *packed, int64_t count, REAL *planes, int64_t pitch,
                             int64_t channels) {
    int64_t done = 0;
    for (; done + LANES <= count; done += LANES) {
        VECTOR rows[LANES];
        UNROLLED
        for (int lane = 0; lane < LANES; lane++)
            rows[lane] = FOR_REAL(uniform_nans)(packed[done + lane]);
        FOR_REAL(transpose)(rows);
        UNROLLED
        for (int lane = 0; lane < LANES; lane++)
            if (lane < channels)
                *(VECTOR *)(planes + lane * pitch + done) = rows[lane];
    }
    for (; done < count; done++)
        for (int lane = 0; lane < channels; lane++)
            planes[lane * pitch + done] = FOR_REAL(uniform_nan)(packed[done][lane]);
}

#include "engine/ops/conv_channel_vectors.inc"
#include "engine/ops/conv_vectors.inc"
#include "engine/ops/roi_vectors.inc"

#undef ZIP_LANES
#undef REAL_BYTES
#undef REAL
#undef FOR_REAL
#undef FUSED
