/* RandomCrop and RandomResizedCrop. */
#include "steps/frame.h"
#include "steps/pad.h"
#include "steps/resize.h"
#include "steps/type.h"

enum { ATTEMPTS = 10 };

struct random_crop {
    struct padding padding;
    struct extent size;
    bool pads_if_needed;
};

static bool finish_crop(struct step *step, samepix_error *error) {
    return need_argument(ARGUMENTS_OF(struct random_crop, step)->size.width, "size", error) &&
           finish_padding(step, error);
}

/* Both sides get the whole shortfall. v1 pads once for each cause, which differs where the border is
 * mirrored. */
static bool pad_to_fit(const struct random_crop *crop, enum style style, struct resolver *resolver) {
    struct padding padding = crop->padding;
    const struct extent image = size_so_far(resolver);
    double *sides = padding.sides.at;
    const double lacks[] = {crop->size.width - (image.width + sides[0] + sides[2]),
                            crop->size.height - (image.height + sides[1] + sides[3])};
    for (int axis = 0; axis < 2 && crop->pads_if_needed; axis++) {
        if (style == STYLE_V1 && !resolve_padding(resolver, padding))
            return false;
        for (int side = 0; side < 4; side++)
            sides[side] =
                (style == STYLE_V1 ? 0 : sides[side]) + (side % 2 == axis ? fmax(lacks[axis], 0) : 0);
    }
    return resolve_padding(resolver, padding);
}

static bool resolve_random_crop(const struct step *step, struct resolver *resolver) {
    const struct random_crop *crop = ARGUMENTS_OF(const struct random_crop, step);
    if (!pad_to_fit(crop, step->style, resolver))
        return false;
    const struct extent image = size_so_far(resolver);
    const int32_t across = image.width - crop->size.width, down = image.height - crop->size.height;
    if (across < 0 || down < 0)
        return fail(resolver->error, SAMEPIX_BAD_INPUT,
                    "random-crop takes %dx%d of an image of %dx%d; add pad-if-needed to it", crop->size.width,
                    crop->size.height, image.width, image.height);
    const bool draws_both = step->style == STYLE_V1 && (across || down);
    const int32_t top = down || draws_both ? torch_randint(resolver->generators, down + 1) : 0;
    const int32_t left = across || draws_both ? torch_randint(resolver->generators, across + 1) : 0;
    return resolve_crop(resolver, (samepix_window){left, top, crop->size.width, crop->size.height});
}

const struct step_type random_crop_type = {
    "random-crop",
    NULL,
    "pad, and then keep a box at a drawn place",
    .does = MOVES_PIXELS | DRAWS,
    ARGUMENTS(CUSTOM("size", "SIZE", "N or WxH", offsetof(struct random_crop, size), sides),
              PADDING_ARGUMENTS,
              FLAG("pad-if-needed", "pad an image that is too small",
                   offsetof(struct random_crop, pads_if_needed))),
    DEFAULTS(struct random_crop, .padding.mode = PADS_WITH_FILL),
    .finish = finish_crop,
    .resolve = resolve_random_crop};

struct resized_crop {
    struct resize_step resize;
    struct extent size;
    struct box_bounds bounds;
    bool draws_filter;
};
_Static_assert(sizeof(struct resized_crop) <= ARGUMENT_BYTES, "the arguments fit in a step");

static bool finish_resized_crop(struct step *step, samepix_error *error) {
    struct resized_crop *crop = ARGUMENTS_OF(struct resized_crop, step);
    crop->resize.sizing = SIZING(&fixed_rule, crop->size.width, crop->size.height);
    return need_argument(crop->size.width, "size", error) && box_bounds_check(&crop->bounds, error) &&
           (!crop->draws_filter || !crop->resize.method.mode ||
            crop->resize.method.mode == SAMEPIX_BILINEAR ||
            fail(error, SAMEPIX_BAD_REQUEST, "random-interpolation takes no other interpolation"));
}

static samepix_window draw_box(const struct step *step, const struct box_bounds *bounds,
                               struct resolver *resolver) {
    const struct extent image = size_so_far(resolver);
    const double least = step->style == STYLE_TIMM ? 0 : 1;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        double sides[2];
        draw_sides(resolver->generators, step->style, bounds, image, 1, sides);
        if (sides[0] >= least && sides[0] <= image.width && sides[1] >= least && sides[1] <= image.height)
            return draw_place(resolver->generators, step->style,
                              (struct extent){(int32_t)sides[0], (int32_t)sides[1]}, image);
    }
    return middle_window(image, bounds->ratio.at[0], bounds->ratio.at[1]);
}

static bool resolve_resized_crop(const struct step *step, struct resolver *resolver) {
    const struct resized_crop *crop = ARGUMENTS_OF(const struct resized_crop, step);
    return resolve_crop(resolver, draw_box(step, &crop->bounds, resolver)) &&
           resolve_resize(resolver, crop->draws_filter && python_below(resolver->generators, 2)
                                        ? SAMEPIX_BICUBIC
                                        : SAMEPIX_MODE_DEFAULT);
}

const struct step_type random_resized_crop_type = {
    "random-resized-crop",
    NULL,
    "keep a drawn box, and resize that",
    .does = MOVES_PIXELS | DRAWS | RESAMPLES,
    ARGUMENTS(CUSTOM("size", "SIZE", "N or WxH", offsetof(struct resized_crop, size), sides),
              BOX_BOUNDS(offsetof(struct resized_crop, bounds), "0.08:1", "3/4:4/3"),
              FLAG("random-interpolation", "draw bilinear or bicubic, as timm can",
                   offsetof(struct resized_crop, draws_filter)),
              METHOD_ARGUMENTS),
    DEFAULTS(struct resized_crop, .bounds = {{2, {0.08, 1}}, {2, {3.0 / 4, 4.0 / 3}}}),
    .finish = finish_resized_crop,
    .resolve = resolve_resized_crop};
