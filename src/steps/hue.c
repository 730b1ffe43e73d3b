/* Shifting the hue, by way of Pillow's 8-bit HSV or torchvision's binary32 one. */
#include "steps/type.h"

/* The sixth of the wheel says which channel gets which value. `middle` rises in even sixths, and falls in
 * odd. */
ALWAYS_INLINE void spread(struct planes *planes, size_t at, int32_t sixth, int32_t most, int32_t middle,
                          int32_t least) {
    const int32_t opposite = sixth > 2 ? 5 - sixth : sixth,
                  green = sixth < 2   ? 1 - sixth
                          : sixth < 5 ? sixth - 2
                                      : 2,
                  blue = sixth < 1   ? 2
                         : sixth < 4 ? 3 - sixth
                                     : sixth - 4;
    planes->red[at] = (uint8_t)(opposite == 0 ? most : opposite == 1 ? middle : least);
    planes->green[at] = (uint8_t)(green == 0 ? most : green == 1 ? middle : least);
    planes->blue[at] = (uint8_t)(blue == 0 ? most : blue == 1 ? middle : least);
}

/* For whole numbers up to 65,152. */
ALWAYS_INLINE int32_t over_255(int32_t value) {
    return value * 0x8081 >> 23;
}

/* Each division of whole numbers below 2^24 is exact enough in binary32 to be truncated. */
ALWAYS_INLINE void shift_like_pillow(struct planes *planes, size_t count, int32_t shift) {
    int32_t values[PLANE_PIXELS], saturations[PLANE_PIXELS];
    float bases[PLANE_PIXELS], aheads[PLANE_PIXELS], behinds[PLANE_PIXELS];
    int32_t hues[PLANE_PIXELS];
    for (size_t at = 0; at < count; at++) {
        const int32_t red = planes->red[at], green = planes->green[at], blue = planes->blue[at];
        const int32_t warm = MAX(red, green), cold = MIN(red, green), value = MAX(warm, blue),
                      range = value - MIN(cold, blue);
        const int32_t ahead = red == value     ? blue
                              : green == value ? red
                                               : green,
                      behind = red == value     ? green
                               : green == value ? blue
                                                : red;
        values[at] = value;
        saturations[at] = (int32_t)((float)(255 * range) / (float)MAX(value, 1));
        bases[at] = red == value ? 0.0F : green == value ? 2.0F : 4.0F;
        aheads[at] = (float)(value - ahead) / (float)MAX(range, 1);
        behinds[at] = (float)(value - behind) / (float)MAX(range, 1);
    }
    for (size_t at = 0; at < count; at++)
        bases[at] = (float)((double)bases[at] + aheads[at] - behinds[at]);
    for (size_t at = 0; at < count; at++)
        bases[at] = (float)(bases[at] * (1.0 / 6) + 1 - (bases[at] < 0 ? 0.0F : 1.0F));
    for (size_t at = 0; at < count; at++)
        hues[at] = (int32_t)(bases[at] * 255.0);
    for (size_t at = 0; at < count; at++) {
        const int32_t value = values[at], saturation = saturations[at],
                      wheel = 6 * ((hues[at] + shift) & 255);
        const int32_t sixth = over_255(wheel), into = wheel - 255 * sixth,
                      fall = sixth & 1 ? into : 255 - into;
        const int32_t middle = (int32_t)((float)(value * (65025 - saturation * fall) + 32512) / 65025.0F);
        spread(planes, at, sixth == 6 ? 0 : sixth, value, middle, over_255(value * (255 - saturation) + 127));
    }
}

ALWAYS_INLINE int32_t level_of(float value, float share) {
    return (int32_t)(value * CLAMP(share, 0.0F, 1.0F) * 255.999F);
}

ALWAYS_INLINE void shift_like_torch(struct planes *planes, size_t count, float shift) {
    const float unit = (float)(1.0 / 255);
    for (size_t at = 0; at < count; at++) {
        const float red = (float)planes->red[at] * unit, green = (float)planes->green[at] * unit,
                    blue = (float)planes->blue[at] * unit;
        const float warm = MAX(red, green), cold = MIN(red, green), value = MAX(warm, blue),
                    range = value - MIN(cold, blue);
        const float divisor = range == 0 ? 1 : range, saturation = range / (range == 0 ? 1 : value);
        const float ahead = red == value     ? blue
                            : green == value ? red
                                             : green,
                    behind = red == value     ? green
                             : green == value ? blue
                                              : red;
        const float base = red == value ? 0.0F : green == value ? 2.0F : 4.0F;
        const float turns =
            (base + (value - ahead) / divisor - (value - behind) / divisor) * (float)(1.0 / 6) + 1;
        const float moved = turns - (float)(int32_t)turns + shift;
        const float wheel = 6 * (moved + (moved < 0 ? 1.0F : moved >= 1 ? -1.0F : 0.0F));
        const int32_t sixth = (int32_t)wheel;
        const float fall = saturation * (wheel - (float)sixth);
        spread(planes, at, sixth == 6 ? 0 : sixth, level_of(value, 1),
               level_of(value, sixth & 1 ? 1 - fall : fall + (1 - saturation)),
               level_of(value, 1 - saturation));
    }
}

static bool shift_hue(const struct resolved_step *step, const struct bench *bench, struct raster in,
                      struct raster out) {
    const double shift = *ARGUMENTS_OF(const double, step);
    const size_t pixels = in.shape.channels == 3 ? raster_pixels(in) : 0;
    for (size_t start = 0; start < pixels; start += PLANE_PIXELS) {
        const size_t count = MIN(pixels - start, PLANE_PIXELS);
        struct planes planes;
        split_planes(in.pixels + 3 * start, count, &planes);
        if (step->style == STYLE_TENSOR)
            shift_like_torch(&planes, count, (float)shift);
        else
            shift_like_pillow(&planes, count, (int32_t)(shift * 255));
        join_planes(&planes, count, in.pixels + 3 * start);
    }
    return true;
}
VECTORISED(apply_hue, shift_hue)

static bool finish_hue(struct step *step, samepix_error *error) {
    return fabs(*ARGUMENTS_OF(double, step)) <= 0.5 ||
           fail(error, SAMEPIX_BAD_REQUEST, "factor is needed, from -0.5 to 0.5");
}

static bool hue_python(const struct resolved_step *step, struct python *python, samepix_error *error) {
    const double shift = *ARGUMENTS_OF(const double, step);
    if (step->style == STYLE_TENSOR) {
        python_torchvision(python, "adjust_hue", ", %.17g", shift);
    } else if (python->picture.shape.channels == 3) {
        python_pillow(
            python, "image.convert(\"HSV\").point([(v + %d) %% 256 for v in range(256)] + 2 * [*range(256)])",
            (int)(shift * 255));
        python_pillow(python, "image.convert(\"RGB\")");
    }
    return true;
}

const struct step_type hue_type = {
    "adjust-hue",
    NULL,
    "turn the colours",
    .does = CHANGES_VALUES | NEEDS_LEVELS | IN_PLACE,
    ARGUMENTS(CUSTOM("factor", "X", "the share of the wheel, from -0.5 to 0.5", 0, number)),
    DEFAULTS(double, -1),
    .finish = finish_hue,
    .apply = apply_hue,
    .python = hue_python};
