/* Pillow's ImageFilter.GaussianBlur: three box passes along the rows, and three along the columns. */
#include "steps/type.h"

enum { PASSES = 3, MOST_RADIUS = 100 };

/* The taps within `reach` weigh `inner`, and the two next to them `outer`, in units of 2^-24. */
struct box {
    int32_t reach;
    uint32_t inner, outer;
};

static struct box box_of(float sigma) {
    const float variance = sigma * sigma / PASSES,
                whole = floorf((float)(((float)sqrt(12.0 * variance + 1) - 1.0) / 2));
    const float radius = whole + (2 * whole + 1) * (whole * (whole + 1) - 3 * variance) /
                                     (6 * (variance - (whole + 1) * (whole + 1)));
    const uint32_t reach = (uint32_t)radius, inner = (uint32_t)(0x1p24F / (2 * radius + 1));
    return (struct box){(int32_t)reach, inner, ((1U << 24) - (2 * reach + 1) * inner) / 2};
}

/* Runs of samples, `step` apart. Those before the first and after the last repeat them. */
struct taps {
    const uint8_t *first;
    size_t step;
    int32_t middle, last;
};

ALWAYS_INLINE const uint8_t *tap_at(struct taps taps, int32_t offset) {
    return taps.first + (size_t)CLAMP(taps.middle + offset, 0, taps.last) * taps.step;
}

ALWAYS_INLINE void sum_taps(struct box box, int32_t reach, struct taps taps, size_t count,
                            uint8_t *restrict target) {
    const uint8_t *restrict first = tap_at(taps, -reach - 1), *restrict second = tap_at(taps, -reach),
                            *restrict third = tap_at(taps, 0), *restrict fourth = tap_at(taps, reach),
                            *restrict last = tap_at(taps, reach + 1);
    for (size_t at = 0; at < count; at++) {
        const uint16_t inner = (uint16_t)(reach ? second[at] + third[at] + fourth[at] : second[at]),
                       outer = (uint16_t)(first[at] + last[at]);
        target[at] = (uint8_t)((inner * box.inner + outer * box.outer + (1U << 23)) >> 24);
    }
}

ALWAYS_INLINE void blur_line(struct box box, struct taps taps, size_t count, uint16_t *restrict sums,
                             uint8_t *restrict target) {
    if (box.reach < 2) {
        box.reach ? sum_taps(box, 1, taps, count, target) : sum_taps(box, 0, taps, count, target);
        return;
    }
    const uint8_t *first = tap_at(taps, -box.reach - 1), *last = tap_at(taps, box.reach + 1);
    memset(sums, 0, count * sizeof *sums);
    for (int32_t tap = -box.reach; tap <= box.reach; tap++) {
        const uint8_t *values = tap_at(taps, tap);
        for (size_t at = 0; at < count; at++)
            sums[at] = (uint16_t)(sums[at] + values[at]);
    }
    for (size_t at = 0; at < count; at++)
        target[at] =
            (uint8_t)((sums[at] * box.inner + (uint32_t)(first[at] + last[at]) * box.outer + (1U << 23)) >>
                      24);
}

static bool blur(const struct resolved_step *step, const struct bench *bench, struct raster in,
                 struct raster out) {
    const struct box box = box_of((float)ARGUMENTS_OF(const struct numbers, step)->at[0]);
    const int32_t margin = box.reach + 1, height = in.shape.height;
    const size_t next = (size_t)in.shape.channels, stride = row_bytes(in.shape), count = ROUND_UP(stride, 32);
    const size_t edge = (size_t)margin * next, line = count + 2 * edge;
    if (!buffer_reserve(bench->scratch, 2 * count + 2 * line, bench->error))
        return false;
    uint16_t *sums = memset(bench->scratch->data, 0, 2 * count + 2 * line);
    uint8_t *lines = bench->scratch->data + 2 * count;
    for (int32_t y = 0; y < height; y++) {
        memcpy(lines + edge, in.pixels + (size_t)y * stride, stride);
        for (size_t pass = 0; pass < PASSES; pass++) {
            uint8_t *source = lines + pass % 2 * line;
            for (size_t at = 0; at < edge; at++) {
                source[edge - 1 - at] = source[edge - 1 - at + next];
                source[edge + stride + at] = source[edge + stride + at - next];
            }
            const struct taps taps = {source, next, margin, 2 * margin};
            blur_line(box, taps, count, sums, lines + (pass + 1) % 2 * line + edge);
        }
        memcpy(in.pixels + (size_t)y * stride, lines + line + edge, stride);
    }
    for (int pass = 0; pass < PASSES; pass++) {
        for (int32_t y = 0; y < height; y++) {
            const struct taps taps = {(pass % 2 ? out : in).pixels, stride, y, height - 1};
            blur_line(box, taps, stride, sums, (pass % 2 ? in : out).pixels + (size_t)y * stride);
        }
    }
    return true;
}
VECTORISED(apply_blur, blur)

static bool finish_blur(struct step *step, samepix_error *error) {
    struct numbers *radius = ARGUMENTS_OF(struct numbers, step);
    struct numbers range = {2, {radius->at[0], radius->at[radius->count > 1]}};
    return settle_range(&range, "radius", 0, 0, MOST_RADIUS, error);
}

static bool resolve_blur(const struct step *step, struct resolver *resolver) {
    const struct numbers *given = ARGUMENTS_OF(const struct numbers, step);
    const struct numbers radius = {
        1,
        {given->count > 1 ? python_uniform(resolver->generators, given->at[0], given->at[1]) : given->at[0]}};
    resolver_add(resolver, &pillow_blur_type, &radius, sizeof radius);
    return true;
}

static bool blur_python(const struct resolved_step *step, struct python *python, samepix_error *error) {
    python_pillow(python, "image.filter(ImageFilter.GaussianBlur(%.17g))",
                  ARGUMENTS_OF(const struct numbers, step)->at[0]);
    return true;
}

const struct step_type pillow_blur_type = {
    "pillow-blur",
    NULL,
    "blur as Pillow's GaussianBlur does",
    .does = CHANGES_VALUES | NEEDS_LEVELS | DRAWS,
    ARGUMENTS(NUMBERS("radius", "X or LOW:HIGH", "its sigma, in pixels (2)", 0, 1, 2)),
    DEFAULTS(struct numbers, 1, {2}),
    .finish = finish_blur,
    .resolve = resolve_blur,
    .apply = apply_blur,
    .python = blur_python};
