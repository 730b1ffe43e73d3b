#include "recipe/geometry.h"

#include "base/limits.h"
#include "base/number.h"

static int32_t at_least_one(double side) {
    return MAX(side_from_real(side), 1);
}

/* torchvision's Resize with one number. Either side may be given; with both, `longer` is a cap. */
static struct extent by_side(struct extent image, int64_t shorter, int64_t longer) {
    const int64_t image_short = MIN(image.width, image.height), image_long = MAX(image.width, image.height);
    const int64_t uncapped = shorter * image_long / image_short;
    if (!shorter)
        shorter = longer * image_short / image_long;
    else if (longer && uncapped > longer)
        shorter = longer * shorter / uncapped;
    else
        longer = uncapped;
    const int32_t a = at_least_one((double)shorter), b = at_least_one((double)longer);
    return image.width <= image.height ? (struct extent){a, b} : (struct extent){b, a};
}

static struct extent with_width(struct extent image, int32_t width) {
    return (struct extent){width, at_least_one(rint((double)image.height / image.width * width))};
}

static struct extent with_height(struct extent image, int32_t height) {
    return (struct extent){at_least_one(rint((double)image.width / image.height * height)), height};
}

static struct extent by_frame(const struct geometry *geometry, const struct dialect *dialect,
                              struct extent image) {
    const struct extent frame = geometry->frame;
    if (!frame.width || !frame.height)
        return frame.width ? with_width(image, frame.width) : with_height(image, frame.height);
    if (geometry->fit == FIT_STRETCH)
        return frame;
    if (geometry->fit == FIT_COVER)
        return (int64_t)image.width * frame.height < (int64_t)frame.width * image.height
                   ? with_width(image, frame.width)
                   : with_height(image, frame.height);
    samepix_window place = dialect->fit_inside(image, frame, geometry->fit == FIT_PAD);
    return (struct extent){place.width, place.height};
}

/* timm's rule for evaluation. */
static struct extent by_crop_fraction(const struct geometry *geometry, const struct dialect *dialect,
                                      struct extent image) {
    const struct extent size = {at_least_one(geometry->crop.width / geometry->crop_fraction),
                                at_least_one(geometry->crop.height / geometry->crop_fraction)};
    if (size.width == size.height)
        return by_side(image, size.width, 0);
    const double ratio = fmin((double)image.width / size.width, (double)image.height / size.height);
    return (struct extent){at_least_one(rint(image.width / ratio)), at_least_one(rint(image.height / ratio))};
}

static struct extent resized_size(const struct geometry *geometry, const struct dialect *dialect,
                                  struct extent image) {
    switch (geometry->sizing) {
    case SIZING_FRAME: return by_frame(geometry, dialect, image);
    case SIZING_SHORT: return by_side(image, geometry->side, geometry->max_size);
    case SIZING_LONG: return by_side(image, 0, geometry->side);
    case SIZING_CROP_FRACTION: return by_crop_fraction(geometry, dialect, image);
    case SIZING_SCALE:
        return (struct extent){side_from_real(dialect->scaled_length(image.width, geometry->scale_x)),
                               side_from_real(dialect->scaled_length(image.height, geometry->scale_y))};
    default: return image;
    }
}

/* torchvision's CenterCrop, which pads an image that is too small. */
static int32_t centred_offset(int32_t length, int32_t kept) {
    return kept > length ? (kept - length) / 2 : -(int32_t)rint((length - kept) / 2.0);
}

static void centre(struct placement *placement, struct extent output) {
    placement->left += centred_offset(placement->output.width, output.width);
    placement->top += centred_offset(placement->output.height, output.height);
    placement->output = output;
}

bool geometry_place(const struct geometry *geometry, const struct dialect *dialect, struct extent image,
                    struct placement *placement, samepix_error *error) {
    const struct extent frame = geometry->frame;
    struct extent size = resized_size(geometry, dialect, image);
    const bool held_back = geometry->no_upscale && (size.width > image.width || size.height > image.height);
    if (held_back)
        size = (struct extent){MIN(size.width, image.width), MIN(size.height, image.height)};
    if (!check_shape((samepix_shape){size.width, size.height, 1, SAMEPIX_U8}, "the result", error))
        return false;
    *placement = (struct placement){size, size};
    if (!held_back && geometry->sizing == SIZING_SCALE) {
        placement->factor_x = geometry->scale_x;
        placement->factor_y = geometry->scale_y;
    } else if (!held_back && dialect->fit_factor &&
               (geometry->fit == FIT_CONTAIN || geometry->fit == FIT_PAD)) {
        placement->factor_x = placement->factor_y = dialect->fit_factor(image, frame);
    }

    if (geometry->sizing == SIZING_FRAME && geometry->fit == FIT_COVER) {
        centre(placement, (struct extent){MIN(frame.width, size.width), MIN(frame.height, size.height)});
    } else if (geometry->sizing == SIZING_FRAME && geometry->fit == FIT_PAD) {
        centre(placement, frame);
        samepix_window place = dialect->fit_inside(image, frame, true);
        placement->left = held_back ? placement->left : place.x;
        placement->top = held_back ? placement->top : place.y;
    }
    if (geometry->crop.width)
        centre(placement, geometry->crop);
    return true;
}

static bool skip(const char **cursor, const char *text) {
    *cursor += strspn(*cursor, " ");
    if (strncasecmp(*cursor, text, strlen(text)) != 0)
        return false;
    *cursor += strlen(text);
    *cursor += strspn(*cursor, " ");
    return true;
}

enum { SIDE_MISSING = INT32_MIN };

static bool scan_named_sides(const char *cursor, int64_t *width, int64_t *height) {
    do {
        int64_t *side = skip(&cursor, "w=") || skip(&cursor, "width=")    ? width
                        : skip(&cursor, "h=") || skip(&cursor, "height=") ? height
                                                                          : NULL;
        if (!side || *side != SIDE_MISSING || !scan_integer(&cursor, side))
            return false;
    } while (skip(&cursor, ","));
    return !*cursor;
}

static bool scan_sides(const char *cursor, int64_t *width, int64_t *height) {
    if (strchr(cursor, '='))
        return scan_named_sides(cursor, width, height);
    skip(&cursor, "");
    scan_integer(&cursor, width);
    if (skip(&cursor, "x") || skip(&cursor, "\xc3\x97"))
        scan_integer(&cursor, height);
    else
        *height = *width;
    return skip(&cursor, "") && !*cursor && (*width != SIDE_MISSING || *height != SIDE_MISSING);
}

bool parse_extent(const char *text, bool open_side, struct extent *extent, samepix_error *error) {
    double pair[2];
    int count;
    if (parse_real_list(text, pair, 2, &count, error) && count == 2)
        return fail(error, SAMEPIX_BAD_REQUEST,
                    "'%s' could mean either order; write %gx%g for width first, or h=%g,w=%g", text, pair[0],
                    pair[1], pair[0], pair[1]);
    int64_t sides[2] = {SIDE_MISSING, SIDE_MISSING};
    if (!scan_sides(text, &sides[0], &sides[1]) ||
        (!open_side && (sides[0] == SIDE_MISSING || sides[1] == SIDE_MISSING)))
        return fail(error, SAMEPIX_BAD_REQUEST, "'%.80s' is not a size; write WxH, N or h=H,w=W", text);
    for (int side = 0; side < 2; side++)
        if (sides[side] != SIDE_MISSING && (sides[side] < 1 || sides[side] > MAX_SIDE))
            return fail(error, SAMEPIX_BAD_REQUEST, "each side of '%.80s' must be from 1 to %d", text,
                        MAX_SIDE);
    *extent = (struct extent){(int32_t)MAX(sides[0], 0), (int32_t)MAX(sides[1], 0)};
    return true;
}
