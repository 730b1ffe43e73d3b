/* Brightness, contrast, saturation, sharpness and grey: each blends the image with a plainer one. */
#include "steps/type.h"

enum { MOST_FACTOR = 1000 };

struct blend {
    float factor, rest;
    bool is_of_tensor;
};

static double factor_of(const struct resolved_step *step) {
    return *ARGUMENTS_OF(const double, step);
}

static struct blend blend_of(const struct resolved_step *step) {
    return (struct blend){(float)factor_of(step), (float)(1 - factor_of(step)), step->style == STYLE_TENSOR};
}

ALWAYS_INLINE uint8_t truncated(float value) {
    const float above = value > 0 ? value : 0;
    return (uint8_t)(int32_t)(above < 255 ? above : 255);
}

ALWAYS_INLINE uint8_t blended(struct blend blend, float base, float value) {
    return truncated(blend.is_of_tensor ? fmaf(base, blend.rest, value * blend.factor)
                                        : base + blend.factor * (value - base));
}

ALWAYS_INLINE void blend_with_level(struct blend blend, float base, struct raster image) {
    for (size_t at = 0, total = image_bytes(image.shape); at < total; at++)
        image.pixels[at] = blended(blend, base, image.pixels[at]);
}

ALWAYS_INLINE void take_luma(const struct planes *restrict planes, size_t count, bool is_of_tensor,
                             uint8_t *restrict luma) {
    for (size_t at = 0; at < count; at++) {
        const uint8_t red = planes->red[at], green = planes->green[at], blue = planes->blue[at];
        luma[at] = is_of_tensor
                       ? (uint8_t)(int32_t)fmaf(blue, 0.114F, fmaf(green, 0.587F, (float)red * 0.2989F))
                       : (uint8_t)((19595 * red + 38470 * green + 7471 * blue + 32768) >> 16);
    }
}

static bool brighten(const struct resolved_step *step, const struct bench *bench, struct raster in,
                     struct raster out) {
    blend_with_level((struct blend){(float)factor_of(step)}, 0, in);
    return true;
}
VECTORISED(apply_brightness, brighten)

static void brightness_table(const struct resolved_step *step, const uint64_t *histogram, uint8_t *table) {
    for (int level = 0; level < 256; level++)
        table[level] = truncated((float)factor_of(step) * (float)level);
}

static bool stretch(const struct resolved_step *step, const struct bench *bench, struct raster in,
                    struct raster out) {
    const struct blend blend = blend_of(step);
    const size_t pixels = raster_pixels(in);
    uint64_t total = 0;
    for (size_t start = 0; start < pixels; start += PLANE_PIXELS) {
        const size_t count = MIN(pixels - start, PLANE_PIXELS);
        struct planes planes;
        uint8_t taken[PLANE_PIXELS];
        const uint8_t *luma = in.shape.channels == 3 ? taken : in.pixels + start;
        uint32_t sum = 0;
        if (in.shape.channels == 3) {
            split_planes(in.pixels + 3 * start, count, &planes);
            take_luma(&planes, count, blend.is_of_tensor, taken);
        }
        for (size_t at = 0; at < count; at++)
            sum += luma[at];
        total += sum;
    }
    /* Past this, torch's sum of floats depends on its order. */
    if (blend.is_of_tensor && total >> 24 && bench->must_be_exact)
        return fail(bench->error, SAMEPIX_BAD_INPUT,
                    "the image is too large for torch's own mean to be known");
    const uint64_t level = (2 * total + pixels) / (2 * MAX(pixels, 1));
    blend_with_level(blend, blend.is_of_tensor ? (float)total / (float)pixels : (float)level, in);
    return true;
}
VECTORISED(apply_contrast, stretch)

ALWAYS_INLINE void blend_plane(struct blend blend, const uint8_t *restrict luma, uint8_t *restrict plane,
                               size_t count) {
    if (blend.factor == 0) {
        memcpy(plane, luma, count);
        return;
    }
    for (size_t at = 0; at < count; at++)
        plane[at] = blended(blend, luma[at], plane[at]);
}

static bool saturate(const struct resolved_step *step, const struct bench *bench, struct raster in,
                     struct raster out) {
    const struct blend blend = blend_of(step);
    const size_t pixels = in.shape.channels == 3 ? raster_pixels(in) : 0;
    for (size_t start = 0; start < pixels; start += PLANE_PIXELS) {
        const size_t count = MIN(pixels - start, PLANE_PIXELS);
        struct planes planes;
        uint8_t luma[PLANE_PIXELS];
        split_planes(in.pixels + 3 * start, count, &planes);
        take_luma(&planes, count, blend.is_of_tensor, luma);
        blend_plane(blend, luma, planes.red, count);
        blend_plane(blend, luma, planes.green, count);
        blend_plane(blend, luma, planes.blue, count);
        join_planes(&planes, count, in.pixels + 3 * start);
    }
    return true;
}
VECTORISED(apply_saturation, saturate)

/* Pillow's SMOOTH is the base. The outer rows and columns have none. */
ALWAYS_INLINE void sharpen_row(struct blend blend, const uint8_t *restrict above, size_t next, size_t stride,
                               uint8_t *restrict target) {
    const uint8_t *row = above + stride, *below = row + stride;
    for (size_t at = next; at < stride - next; at++) {
        const uint16_t sum =
            (uint16_t)(above[at - next] + above[at] + above[at + next] + row[at - next] + 5 * row[at] +
                       row[at + next] + below[at - next] + below[at] + below[at + next] + 6);
        const uint16_t smooth = sum / 13;
        const float value = row[at];
        target[at] = blend.is_of_tensor ? truncated(fmaf((float)smooth - value, blend.rest, value))
                                        : blended(blend, smooth, value);
    }
}

static bool sharpen(const struct resolved_step *step, const struct bench *bench, struct raster in,
                    struct raster out) {
    const size_t stride = row_bytes(in.shape);
    memcpy(out.pixels, in.pixels, image_bytes(in.shape));
    for (size_t y = 1; y + 1 < (size_t)in.shape.height; y++)
        sharpen_row(blend_of(step), in.pixels + (y - 1) * stride, (size_t)in.shape.channels, stride,
                    out.pixels + y * stride);
    return true;
}
VECTORISED(apply_sharpness, sharpen)

static bool finish_factor(struct step *step, samepix_error *error) {
    const double factor = *ARGUMENTS_OF(double, step);
    return (factor >= 0 && factor <= MOST_FACTOR) ||
           fail(error, SAMEPIX_BAD_REQUEST, "factor is needed, from 0 to %d", MOST_FACTOR);
}

static bool enhance_python(const struct resolved_step *step, struct python *python, samepix_error *error) {
    static const char *const names[][2] = {{"Brightness", "adjust_brightness"},
                                           {"Contrast", "adjust_contrast"},
                                           {"Color", "adjust_saturation"},
                                           {"Sharpness", "adjust_sharpness"}};
    int index = 0;
    while (step_types[STEP_BRIGHTNESS + index] != step->type)
        index++;
    if (step->style == STYLE_TENSOR)
        python_torchvision(python, names[index][1], ", %.17g", factor_of(step));
    else
        python_pillow(python, "ImageEnhance.%s(image).enhance(%.17g)", names[index][0], factor_of(step));
    return true;
}

#define ENHANCES(traits)                                                                                     \
    .does = CHANGES_VALUES | NEEDS_LEVELS | (traits),                                                        \
    ARGUMENTS(CUSTOM("factor", "X", "1 leaves the image as it is", 0, number)), DEFAULTS(double, -1),        \
    .finish = finish_factor, .python = enhance_python

const struct step_type brightness_type = {"adjust-brightness",       NULL,
                                          "blend with black",        ENHANCES(IN_PLACE),
                                          .apply = apply_brightness, .table = brightness_table};
const struct step_type contrast_type = {"adjust-contrast", NULL, "blend with the mean grey",
                                        ENHANCES(IN_PLACE), .apply = apply_contrast};
const struct step_type saturation_type = {"adjust-saturation", NULL, "blend with each pixel's grey",
                                          ENHANCES(IN_PLACE), .apply = apply_saturation};
const struct step_type sharpness_type = {
    "adjust-sharpness",      "random-adjust-sharpness", "blend with a smoothed image", 0.5,
    ENHANCES(V1_GATES_WIDE), .apply = apply_sharpness};

static bool finish_grayscale(struct step *step, samepix_error *error) {
    return *ARGUMENTS_OF(int32_t, step) != 2 ||
           fail(error, SAMEPIX_BAD_REQUEST, "num-output-channels is 1 or 3");
}

static bool resolve_grayscale(const struct step *step, struct resolver *resolver) {
    static const struct step to_gray = {STEP_COLOR, .color.target = COLOR_GRAY},
                             to_rgb = {STEP_COLOR, .color.target = COLOR_RGB};
    const int32_t given = *ARGUMENTS_OF(const int32_t, step), channels = given || step->is_gated ? given : 1;
    const bool is_gray = resolver->branch->model == MODEL_GRAY;
    resolver_add(resolver, &saturation_type, NULL, 0);
    return channels != (is_gray ? 3 : 1) || resolve_step(resolver, is_gray ? &to_rgb : &to_gray);
}

const struct step_type grayscale_type = {
    "grayscale",
    "random-grayscale",
    "keep each pixel's grey",
    0.1,
    CHANGES_VALUES,
    ARGUMENTS(WHOLE("num-output-channels", "1 or 3 (1; with p, as many as there are)", 0, 1, 3)),
    .finish = finish_grayscale,
    .resolve = resolve_grayscale};
