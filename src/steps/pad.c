/* torchvision's Pad. */
#include "steps/pad.h"

#include "steps/type.h"

bool finish_padding(struct step *step, samepix_error *error) {
    struct numbers *sides = &ARGUMENTS_OF(struct padding, step)->sides;
    bool is_sound = sides->count != 3;
    for (int side = 0; side < 4 && sides->count; side++) {
        const double width = sides->at[side] = sides->at[side % sides->count];
        is_sound &= width >= 0 && width <= MAX_SIDE && width == rint(width);
    }
    sides->count = sides->count ? 4 : 0;
    return is_sound || fail(error, SAMEPIX_BAD_REQUEST, "padding is 1, 2 or 4 whole numbers, none below 0");
}

bool resolve_padding(struct resolver *resolver, struct padding padding) {
    const double *sides = padding.sides.at;
    const struct extent image = size_so_far(resolver);
    if (sides[0] + sides[1] + sides[2] + sides[3] == 0)
        return true;
    padding.sides.count = 4;
    struct resolved_step *step = resolver_add(resolver, &pad_type, &padding, sizeof padding);
    step->left = (int32_t)sides[0];
    step->top = (int32_t)sides[1];
    if (!resolver_take_size(
            resolver, rule_size(image.width + sides[0] + sides[2], image.height + sides[1] + sides[3]), step))
        return false;
    resolver_place(resolver, step);
    step->is_done = padding.mode == PADS_WITH_FILL;
    return true;
}

static bool resolve_pad(const struct step *step, struct resolver *resolver) {
    return resolve_padding(resolver, *ARGUMENTS_OF(const struct padding, step));
}

static struct values fill_of(const struct resolved_step *step) {
    const struct numbers *fill = &ARGUMENTS_OF(const struct padding, step)->fill;
    struct values color = {fill->count};
    memcpy(color.at, fill->at, sizeof fill->at);
    return color;
}

static bool plan_pad(const struct resolved_step *step, struct planner *planner) {
    const struct values color = fill_of(step);
    return planner_frame(planner, step->size, step->left, step->top, &color);
}

static bool apply_pad(const struct resolved_step *step, const struct bench *bench, struct raster in,
                      struct raster out) {
    const enum border border = (enum border)ARGUMENTS_OF(const struct padding, step)->mode;
    const size_t size = pixel_bytes(in.shape);
    for (int32_t y = 0; y < out.shape.height; y++)
        extend_row(in.pixels +
                       (size_t)border_index(border, y - step->top, in.shape.height) * row_bytes(in.shape),
                   in.shape.width, size, border, step->left, out.shape.width,
                   out.pixels + (size_t)y * row_bytes(out.shape));
    return true;
}

static bool pad_python(const struct resolved_step *step, struct python *python, samepix_error *error) {
    const struct padding *padding = ARGUMENTS_OF(const struct padding, step);
    const double *sides = padding->sides.at;
    const struct values color = fill_of(step);
    python_use_array(python);
    if (padding->mode != PADS_WITH_FILL) {
        python_line(python, "pixels = np.pad(pixels, ((%.0f, %.0f), (%.0f, %.0f), (0, 0)), \"%s\")", sides[1],
                    sides[3], sides[0], sides[2], name_of(pad_type.arguments[2].choices, padding->mode));
        return true;
    }
    python_line(python, "size, left, top = (%d, %d), %d, %d", step->size.width, step->size.height, step->left,
                step->top);
    return python_canvas(python, &color, error);
}

const struct step_type pad_type = {"pad",
                                   NULL,
                                   "add a border",
                                   .does = MOVES_PIXELS,
                                   ARGUMENTS(PADDING_ARGUMENTS),
                                   DEFAULTS(struct padding, .mode = PADS_WITH_FILL),
                                   .finish = finish_padding,
                                   .resolve = resolve_pad,
                                   .plan = plan_pad,
                                   .apply = apply_pad,
                                   .python = pad_python};
