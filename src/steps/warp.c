/* Pillow's transform(), affine or in perspective, and its rotate(). */
#include "steps/warp.h"

#include <stdio.h>
#include <stdlib.h>

#include "steps/type.h"

struct warp {
    struct sampling sampling;
    struct numbers matrix;
    struct extent size;
};
_Static_assert(sizeof(struct warp) <= RESOLVED_ARGUMENT_BYTES, "the arguments fit in a resolved step");

bool resolve_warp(struct resolver *resolver, const struct sampling *sampling, struct numbers matrix,
                  struct extent size) {
    const enum color_model model = resolver->branch->model;
    const bool has_labels = resolver->context->is_mask || model == MODEL_PALETTE || model == MODEL_BILEVEL;
    const struct warp warp = {
        {has_labels ? SAMEPIX_NEAREST : sampling->mode, resolver_fill(resolver, sampling->fill)},
        matrix,
        size};
    const double *at = matrix.at,
                 backward[3][3] = {{at[0], at[1], at[2]}, {at[3], at[4], at[5]}, {at[6], at[7], 1}};
    double forward[3][3];
    if (!matrix_invert(backward, forward))
        return fail(resolver->error, SAMEPIX_BAD_INPUT, "a warp would flatten the image to a line");
    if (!resolver_take_size(resolver, rule_size(size.width, size.height),
                            resolver_add(resolver, &warp_type, &warp, sizeof warp)))
        return false;
    resolver->branch->placement = (struct placement){size, size};
    map_add_matrix(&resolver->branch->map, (const double(*)[3])forward, size);
    return true;
}

/* Python's round(value, 15), which is of the exact decimal value. */
static double to_15_places(double value) {
    char digits[32];
    snprintf(digits, sizeof digits, "%.15f", value);
    return strtod(digits, NULL);
}

static struct vertex moved(const double *at, double x, double y) {
    return (struct vertex){at[0] * x + at[1] * y + at[2], at[3] * x + at[4] * y + at[5]};
}

static void shift_by(double *at, double x, double y, struct vertex after) {
    const struct vertex shift = moved(at, x, y);
    at[2] = shift.x + after.x;
    at[5] = shift.y + after.y;
}

bool resolve_rotation(struct resolver *resolver, const struct sampling *sampling, double degrees,
                      bool expands, const struct numbers *centre) {
    struct extent size = size_so_far(resolver);
    const double width = size.width, height = size.height;
    degrees = fmod(degrees, 360) + (fmod(degrees, 360) < 0 ? 360 : 0);
    const double cosine = to_15_places(cos(-radians_of(degrees))),
                 sine = to_15_places(sin(-radians_of(degrees)));
    const struct vertex middle = centre->count ? (struct vertex){centre->at[0], centre->at[1]}
                                               : (struct vertex){width / 2, height / 2};
    struct numbers matrix = {6, {cosine, sine, 0, -sine, cosine, 0}};
    shift_by(matrix.at, -middle.x, -middle.y, middle);
    if (expands) {
        const struct vertex corners[] = {moved(matrix.at, 0, 0), moved(matrix.at, width, 0),
                                         moved(matrix.at, width, height), moved(matrix.at, 0, height)};
        const struct bounds box = bounds_around(corners, COUNT_OF(corners));
        size = !centre->count && fmod(degrees, 180) == 90
                   ? oriented_extent(size, TRANSPOSES)
                   : (struct extent){side_from_real(ceil(box.right) - floor(box.left)),
                                     side_from_real(ceil(box.bottom) - floor(box.top))};
        shift_by(matrix.at, -(size.width - width) / 2, -(size.height - height) / 2, (struct vertex){0, 0});
    }
    return resolve_warp(resolver, sampling, matrix, size);
}

/* Where the middle of a pixel of the result lies in the image. */
ALWAYS_INLINE struct vertex source_of(const struct numbers *matrix, int32_t x, int32_t y) {
    const struct vertex point = moved(matrix->at, x + 0.5, y + 0.5);
    if (matrix->count == 6)
        return point;
    const double depth = matrix->at[6] * (x + 0.5) + matrix->at[7] * (y + 0.5) + 1;
    return (struct vertex){point.x / depth, point.y / depth};
}

ALWAYS_INLINE bool is_inside(struct vertex point, samepix_shape shape) {
    return point.x >= 0 && point.x < shape.width && point.y >= 0 && point.y < shape.height;
}

static bool fits_fixed_point(const double *at, samepix_shape shape) {
    bool fits = at[1] != 0 || at[3] != 0;
    for (int corner = 0; corner < 4; corner++) {
        const struct vertex point = moved(at, corner & 1 ? shape.width : 0, corner & 2 ? shape.height : 0);
        fits &= fabs(point.x) < 32768 && fabs(point.y) < 32768;
    }
    return fits;
}

static int64_t fixed(double value) {
    return (int64_t)floor(value * 65536 + 0.5);
}

ALWAYS_INLINE void pick_in_fixed_point(const double *at, const uint8_t *fill, size_t size, struct raster in,
                                       struct raster out) {
    const int64_t steps[] = {fixed(at[0]), fixed(at[3])}, width = in.shape.width, height = in.shape.height;
    for (int32_t y = 0; y < out.shape.height; y++) {
        int64_t column = fixed(at[2] + at[0] * 0.5 + at[1] * 0.5) + y * fixed(at[1]),
                row = fixed(at[5] + at[3] * 0.5 + at[4] * 0.5) + y * fixed(at[4]);
        for (int32_t x = 0; x < out.shape.width;
             x++, column += steps[0], row += steps[1], out.pixels += size) {
            const bool is_shown = (uint64_t)column < (uint64_t)width << 16 && (uint64_t)row < (uint64_t)height
                                                                                                  << 16;
            memcpy(out.pixels,
                   is_shown ? in.pixels + (size_t)((row >> 16) * width + (column >> 16)) * size : fill, size);
        }
    }
}

/* Pillow has three ways to find the nearest pixel, which round differently. */
ALWAYS_INLINE void pick(struct numbers matrix, const uint8_t *fill, size_t size, struct raster in,
                        struct raster out) {
    const double *at = matrix.at;
    if (matrix.count == 6 && fits_fixed_point(at, out.shape)) {
        pick_in_fixed_point(at, fill, size, in, out);
        return;
    }
    struct vertex start = {at[2] + at[1] * 0.5 + at[0] * 0.5, at[5] + at[4] * 0.5 + at[3] * 0.5};
    for (int32_t y = 0; y < out.shape.height; y++, start.x += at[1], start.y += at[4]) {
        struct vertex sum = start;
        for (int32_t x = 0; x < out.shape.width; x++, sum.x += at[0], sum.y += at[3], out.pixels += size) {
            const struct vertex point = matrix.count == 6 ? sum : source_of(&matrix, x, y);
            memcpy(out.pixels,
                   is_inside(point, in.shape)
                       ? in.pixels + (size_t)((int64_t)point.y * in.shape.width + (int64_t)point.x) * size
                       : fill,
                   size);
        }
    }
}

/* The channels of one pixel are the lanes. */
typedef double channels __attribute__((vector_size(32)));
typedef int32_t levels __attribute__((vector_size(16)));

/* Between the second and the third of four values, or between two. */
ALWAYS_INLINE void interpolate(const channels *taps, int count, double share, channels *result) {
    const channels p = taps[0], q = taps[1], r = taps[count - 2], s = taps[count - 1];
    *result = count == 2 ? p + (q - p) * share
                         : q + share * ((r - p) + share * ((2 * (p - q) + r - s) + share * (q - p - r + s)));
}

/* A level in the last bits of 2^52 makes a number that is so much more, with no conversion. */
ALWAYS_INLINE void load_channels(const uint8_t *pixel, channels *result) {
    typedef uint64_t words __attribute__((vector_size(32)));
    uint64_t bytes;
    memcpy(&bytes, pixel, sizeof bytes);
    *result =
        (channels)(((bytes - (words){0}) >> (words){0, 8, 16, 24} & 255) | UINT64_C(0x4330000000000000)) -
        0x1p52;
}

/* Where a run of the result's pixels lies in the image: past which pixel, and how far towards the next. */
enum { RUN = 128, OUTSIDE = -2 };
struct places {
    int32_t left[RUN], top[RUN];
    double across[RUN], down[RUN];
};

ALWAYS_INLINE void find_places(const struct numbers *matrix, int32_t start, int32_t y, samepix_shape shape,
                               struct places *restrict places) {
    for (int32_t at = 0; at < RUN; at++) {
        const struct vertex point = source_of(matrix, start + at, y);
        const bool is_shown =
            (point.x >= 0) & (point.x < shape.width) & (point.y >= 0) & (point.y < shape.height);
        const double column = is_shown ? point.x - 0.5 : OUTSIDE, row = is_shown ? point.y - 0.5 : OUTSIDE;
        places->left[at] = (int32_t)floor(column);
        places->top[at] = (int32_t)floor(row);
        places->across[at] = column - floor(column);
        places->down[at] = row - floor(row);
    }
}

/* The `count` pixels around a place along one axis, `step` bytes apart. */
ALWAYS_INLINE void filter_axis(const uint8_t *line, size_t step, int32_t length, int32_t before, double share,
                               int count, bool is_inner, channels *result) {
    channels taps[4];
    UNROLLED
    for (int tap = 0; tap < count; tap++) {
        const int32_t place = before + tap - (count / 2 - 1);
        load_channels(line + (size_t)(is_inner ? place : CLAMP(place, 0, length - 1)) * step, &taps[tap]);
    }
    interpolate(taps, count, share, result);
}

/* Shears and shifts filter along one axis only. */
ALWAYS_INLINE void filter_pixel(struct raster in, size_t size, const struct places *places, int32_t at,
                                int count, bool is_inner, channels *value) {
    const int32_t left = places->left[at], top = places->top[at], width = in.shape.width,
                  height = in.shape.height;
    const size_t stride = (size_t)width * size;
    channels rows[4];
    if (is_inner && places->down[at] == 0) {
        filter_axis(in.pixels + (size_t)top * stride, size, width, left, places->across[at], count, true,
                    value);
    } else if (is_inner && places->across[at] == 0) {
        filter_axis(in.pixels + (size_t)left * size, stride, height, top, places->down[at], count, true,
                    value);
    } else {
        UNROLLED
        for (int tap = 0; tap < count; tap++) {
            const int32_t row = top + tap - (count / 2 - 1);
            filter_axis(in.pixels + (size_t)(is_inner ? row : CLAMP(row, 0, height - 1)) * stride, size,
                        width, left, places->across[at], count, is_inner, &rows[tap]);
        }
        interpolate(rows, count, places->down[at], value);
    }
}

ALWAYS_INLINE void filter(struct numbers matrix, const uint8_t *fill, int count, size_t size,
                          struct raster in, struct raster out) {
    typedef uint8_t bytes __attribute__((vector_size(16)));
    const uint32_t across = (uint32_t)MAX(in.shape.width - count + 1, 0),
                   down = (uint32_t)MAX(in.shape.height - count + 1, 0);
    struct places places;
    for (int32_t y = 0; y < out.shape.height; y++) {
        for (int32_t start = 0; start < out.shape.width; start += RUN) {
            find_places(&matrix, start, y, in.shape, &places);
            for (int32_t at = 0; at < MIN(RUN, out.shape.width - start); at++, out.pixels += size) {
                channels value;
                if ((uint32_t)(places.left[at] - (count / 2 - 1)) < across &&
                    (uint32_t)(places.top[at] - (count / 2 - 1)) < down) {
                    filter_pixel(in, size, &places, at, count, true, &value);
                } else if (places.left[at] != OUTSIDE) {
                    filter_pixel(in, size, &places, at, count, false, &value);
                } else {
                    memcpy(out.pixels, fill, size);
                    continue;
                }
                const levels whole = __builtin_convertvector(value, levels),
                             limited = (whole & (whole > 0)) | (whole > 255);
                const bytes packed = __builtin_shufflevector((bytes)limited, (bytes)limited, 0, 4, 8, 12, 0,
                                                             0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
                /* The next pixel, or the slack, takes what is too much. */
                WRITE_AS(int32_t, out.pixels, ((levels)packed)[0]);
            }
        }
    }
}

static bool warp_pixels(const struct resolved_step *step, const struct bench *bench, struct raster in,
                        struct raster out) {
    const struct warp *warp = ARGUMENTS_OF(const struct warp, step);
    const uint8_t *fill = bench_pixel(bench, &warp->sampling.fill, in.shape);
    const size_t size = pixel_bytes(in.shape);
    if (!fill)
        return false;
    if (warp->sampling.mode == SAMEPIX_NEAREST)
        size == 3   ? pick(warp->matrix, fill, 3, in, out)
        : size == 1 ? pick(warp->matrix, fill, 1, in, out)
                    : pick(warp->matrix, fill, size, in, out);
    else if (warp->sampling.mode == SAMEPIX_BILINEAR)
        size == 3 ? filter(warp->matrix, fill, 2, 3, in, out) : filter(warp->matrix, fill, 2, 1, in, out);
    else
        size == 3 ? filter(warp->matrix, fill, 4, 3, in, out) : filter(warp->matrix, fill, 4, 1, in, out);
    return true;
}
VECTORISED(apply_warp, warp_pixels)

static bool takes_warp(const struct resolved_step *step, const struct picture *picture,
                       samepix_error *error) {
    return ARGUMENTS_OF(const struct warp, step)->sampling.mode == SAMEPIX_NEAREST ||
           step_takes_levels(step, picture, error);
}

bool finish_sampling(struct step *step, samepix_error *error) {
    return step->style != STYLE_TENSOR ||
           fail(error, SAMEPIX_BAD_REQUEST, "samepix warps as Pillow does, and not as a tensor is");
}

static bool finish_warp(struct step *step, samepix_error *error) {
    const int count = ARGUMENTS_OF(struct warp, step)->matrix.count;
    return need_argument(count == 6 || count == 8, "a matrix of 6 or 8 numbers", error) &&
           finish_sampling(step, error);
}

static bool resolve_given(const struct step *step, struct resolver *resolver) {
    const struct warp *warp = ARGUMENTS_OF(const struct warp, step);
    return resolve_warp(resolver, &warp->sampling, warp->matrix,
                        warp->size.width ? warp->size : size_so_far(resolver));
}

static bool warp_python(const struct resolved_step *step, struct python *python, samepix_error *error) {
    const struct warp *warp = ARGUMENTS_OF(const struct warp, step);
    const samepix_shape shape = python->picture.shape;
    double fill[4];
    for (int channel = 0; channel < 4; channel++)
        fill[channel] = warp->sampling.fill.at[warp->sampling.fill.count > 1 ? channel : 0];
    if (shape.type != SAMEPIX_U8 || shape.channels > 4)
        python->obstacle = "Pillow warps few kinds of deep image; put the warp before the values are scaled";
    python_list_line(python, "matrix = (", warp->matrix.at, warp->matrix.count, ")");
    python_list_line(python, "fill = (", fill, MIN(shape.channels, 4), ")");
    python_pillow(
        python, "image.transform((%d, %d), Image.Transform.%s, matrix, Image.Resampling.%s, fillcolor=fill)",
        step->size.width, step->size.height, warp->matrix.count == 6 ? "AFFINE" : "PERSPECTIVE",
        warp->sampling.mode == SAMEPIX_NEAREST    ? "NEAREST"
        : warp->sampling.mode == SAMEPIX_BILINEAR ? "BILINEAR"
                                                  : "BICUBIC");
    return true;
}

const struct step_type warp_type = {
    "warp",
    NULL,
    "Pillow's transform(), affine or in perspective",
    .does = MOVES_PIXELS,
    ARGUMENTS(NUMBERS("matrix", "6 or 8 numbers", "from a point of the result to the image",
                      offsetof(struct warp, matrix), 6, 8),
              CUSTOM("size", "SIZE", "of the result (the image's)", offsetof(struct warp, size), sides),
              SAMPLING_ARGUMENTS("nearest", WARP_MODES)),
    DEFAULTS(struct sampling, SAMEPIX_NEAREST),
    .finish = finish_warp,
    .resolve = resolve_given,
    .apply = apply_warp,
    .takes = takes_warp,
    .python = warp_python};
