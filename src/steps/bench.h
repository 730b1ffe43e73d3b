/* Where steps work on a whole image. */
#ifndef STEPS_BENCH_H
#define STEPS_BENCH_H

#include "base/buffer.h"
#include "steps/resolved.h"

/* A step may read this far past the end of an image that is not planar. */
enum { RASTER_SLACK = 16 };

/* One image with no gaps. */
struct raster {
    samepix_shape shape;
    bool planar; /* only for a step of ANY_LAYOUT */
    uint8_t *pixels;
};

struct bench {
    const struct resolved *resolved;
    samepix_isa isa;
    bool must_be_exact; /* fail where the library's own result is not known to the bit */
    struct buffer *scratch;
    samepix_error *error;
};

/* These two check that a step suits what reaches it. The first is what NEEDS_LEVELS asks. */
bool step_takes_levels(const struct resolved_step *step, const struct picture *picture, samepix_error *error);
bool step_check_picture(const struct resolved_step *step, const struct picture *picture,
                        samepix_error *error);
/* Does those of the steps that apply. The result is in `image`, which moves between the two buffers of
 * `spares` unless all work in place. */
bool bench_apply(const struct bench *bench, const struct resolved_step *steps, int count,
                 struct raster *image, struct buffer *spares);
/* One of `spares` that does not hold `image`, with room for that shape; or NULL. */
uint8_t *bench_spare(const struct bench *bench, struct buffer *spares, const struct raster *image,
                     samepix_shape shape);

/* One number for all channels, or one for each, as a pixel at the start of the bench's scratch memory. */
const uint8_t *bench_pixel(const struct bench *bench, const struct numbers *values, samepix_shape shape);

/* Defines `name` as an `apply` function that runs `body`, compiled for the bench's CPU level. The body's
 * loops give each output a lane, so every level computes the same. */
#define APPLY_AT(name, body, ...)                                                                            \
    __attribute__((flatten, __VA_ARGS__)) static bool name(                                                  \
        const struct resolved_step *step, const struct bench *bench, struct raster in, struct raster out) {  \
        return body(step, bench, in, out);                                                                   \
    }
#ifdef __x86_64__
#define VECTORISED(name, body)                                                                               \
    APPLY_AT(name##_avx2, body, target("avx2,fma"))                                                          \
    APPLY_AT(name##_baseline, body, noinline)                                                                \
    static bool name(const struct resolved_step *step, const struct bench *bench, struct raster in,          \
                     struct raster out) {                                                                    \
        return (bench->isa == SAMEPIX_SCALAR ? name##_baseline : name##_avx2)(step, bench, in, out);         \
    }
#else
#define VECTORISED(name, body) APPLY_AT(name, body, noinline)
#endif

/* Pixels of three bytes are worked on as planes of this many, which stay in cache. */
enum { PLANE_PIXELS = 512 };

struct planes {
    uint8_t red[PLANE_PIXELS], green[PLANE_PIXELS], blue[PLANE_PIXELS];
};

ALWAYS_INLINE void split_planes(const uint8_t *restrict pixels, size_t count,
                                struct planes *restrict planes) {
    for (size_t at = 0; at < count; at++) {
        planes->red[at] = pixels[3 * at];
        planes->green[at] = pixels[3 * at + 1];
        planes->blue[at] = pixels[3 * at + 2];
    }
}

ALWAYS_INLINE void join_planes(const struct planes *restrict planes, size_t count, uint8_t *restrict pixels) {
    for (size_t at = 0; at < count; at++) {
        pixels[3 * at] = planes->red[at];
        pixels[3 * at + 1] = planes->green[at];
        pixels[3 * at + 2] = planes->blue[at];
    }
}

static inline size_t raster_pixels(struct raster image) {
    return (size_t)image.shape.width * (size_t)image.shape.height;
}

#endif
