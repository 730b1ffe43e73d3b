/* Cropping and padding to a size. */
#include <stdlib.h>

#include "steps/conversion.h"
#include "steps/type.h"

static bool fill_pixel(struct planner *planner, const struct values *color, uint8_t *pixel) {
    const samepix_shape shape = planner->chain->output;
    const double label = planner->context->mask_fill;
    if (!planner->context->is_mask)
        return pixel_for_color(color, planner->picture, shape, planner->is_16_bit, pixel, planner->error);
    /* Its object is 1 to Pillow and 255 to OpenCV, so no label but 0 means the same to both. */
    if (planner->picture->model == MODEL_BILEVEL && label != 0)
        return fail(planner->error, SAMEPIX_BAD_INPUT,
                    "a 1-bit mask can be padded only with 0; for %g, save the masks with 8 bits", label);
    for (size_t at = 0; at < pixel_bytes(shape); at += type_size(shape.type))
        store_sample(shape.type, pixel + at, label, ROUND_HALF_EVEN);
    return load_sample(shape.type, pixel) == label ||
           fail(planner->error, SAMEPIX_BAD_INPUT, "a mask of %s samples cannot be padded with %g",
                name_of(type_names, (int)shape.type), label);
}

bool planner_frame(struct planner *planner, struct extent frame, int32_t left, int32_t top,
                   const struct values *color) {
    struct chain *chain = planner->chain;
    const samepix_shape shape = chain->output;
    const int32_t x = CLAMP(-left, 0, shape.width - 1), y = CLAMP(-top, 0, shape.height - 1);
    const int32_t width = CLAMP(frame.width - left - x, 1, shape.width - x),
                  height = CLAMP(frame.height - top - y, 1, shape.height - y);
    if (width < shape.width || height < shape.height)
        chain_crop(chain, (samepix_window){x, y, width, height});
    if (width == frame.width && height == frame.height)
        return true;
    const samepix_window place = {CLAMP(left, 0, frame.width - width), CLAMP(top, 0, frame.height - height),
                                  width, height};
    uint8_t *fill = malloc(pixel_bytes(shape));
    const bool added = fill ? fill_pixel(planner, color, fill) &&
                                  chain_add_pad(chain, frame.width, frame.height, place, fill, planner->error)
                            : fail_memory(planner->error);
    free(fill);
    return added;
}

bool python_canvas(struct python *python, const struct values *color, samepix_error *error) {
    samepix_shape shape = python->picture.shape;
    uint8_t pixel[MAX_LIST_VALUES * sizeof(double)];
    double fill[MAX_LIST_VALUES] = {python->context->mask_fill};
    const bool has_color = color->count && !python->context->is_mask;
    shape.channels = has_color && shape.channels <= MAX_LIST_VALUES ? shape.channels : 1;
    if (has_color && !pixel_for_color(color, &python->picture, shape, python->is_16_bit, pixel, error))
        return false;
    for (int32_t channel = 0; channel < shape.channels && !python->context->is_mask; channel++)
        fill[channel] =
            has_color ? load_sample(shape.type, pixel + (size_t)channel * type_size(shape.type)) : 0;
    python_list_line(python, "canvas = np.full((size[1], size[0], pixels.shape[2]), [", fill, shape.channels,
                     "], pixels.dtype)");
    python_line(python, "x, y = max(left, 0), max(top, 0)");
    python_line(python, "shown = pixels[y - top : size[1] - top, x - left : size[0] - left]");
    python_line(python, "canvas[y : y + shown.shape[0], x : x + shown.shape[1]] = shown");
    python_line(python, "pixels = canvas");
    return true;
}

static bool parse_fixed_size(void *field, const char *text, samepix_error *error) {
    struct extent size;
    struct sizing *sizing = field;
    if (!parse_sides(&size, text, error))
        return false;
    *sizing = (struct sizing){&fixed_rule, sizing->library, 2, {size.width, size.height}};
    return true;
}

static bool finish_frame(struct step *step, samepix_error *error) {
    return need_argument(step->frame.sizing.rule, "size", error);
}

static int32_t centred(int32_t length, int32_t frame, enum anchor anchor) {
    if (anchor == ANCHOR_LATE || anchor == ANCHOR_EARLY)
        return (int32_t)(anchor == ANCHOR_LATE ? ceil : floor)((frame - length) / 2.0);
    return anchor == ANCHOR_START                     ? 0
           : frame > length || anchor == ANCHOR_FLOOR ? (frame - length) / 2
                                                      : -(int32_t)rint((length - frame) / 2.0);
}

static bool resolve_frame(const struct step *given, struct resolver *resolver) {
    const struct frame_step *frame = &given->frame;
    struct resolved_step *step = resolver_add(resolver, &frame_type, NULL, 0);
    step->is_done = given + 1 < resolver->end && step_joins(given + 1);
    resolver->may_shrink = false;
    if (!resolver->is_sized)
        return true;
    const struct extent image = size_so_far(resolver);
    struct rule_output size;
    if (!resolver_apply_rule(resolver, &frame->sizing, &size))
        return false;
    /* No image of this size is made if the next frame takes its place. */
    step->size = (struct extent){side_from_real(size.width), side_from_real(size.height)};
    if (!step->is_done && !resolver_take_size(resolver, size, step))
        return false;
    step->grows = step->size.width > image.width || step->size.height > image.height;
    step->left = centred(image.width, step->size.width, frame->anchor);
    step->top = centred(image.height, step->size.height, frame->anchor);
    if (frame->anchor == ANCHOR_LETTERBOX && !resolver->was_held_back) {
        const samepix_window own =
            dialect_of(frame->sizing.library)->fit_inside(resolver->before_resize, step->size, true);
        step->left = own.x;
        step->top = own.y;
    }
    resolver_place(resolver, step);
    return true;
}

/* Frames that join are one, which the last of them makes. */
static bool plan_frame(const struct resolved_step *step, struct planner *planner) {
    int32_t left = step->left, top = step->top;
    for (const struct resolved_step *earlier = step; earlier->step->frame.joins; earlier--) {
        left += earlier[-1].left;
        top += earlier[-1].top;
    }
    return step->is_done || planner_frame(planner, step->size, left, top, &step->step->frame.fill);
}

static void frame_words(const struct resolved_step *step, struct wording *wording) {
    const struct frame_step *frame = &step->step->frame;
    const bool pads = frame->anchor == ANCHOR_LETTERBOX || frame->only_pads || step->grows;
    struct text *text = wording->text;
    wording->name = pads ? "pad" : "crop";
    sizing_add_text(&frame->sizing, frame->sizing.rule->words, NULL, text);
    text_add(text, frame->anchor == ANCHOR_START ? " from the top left" : " about the middle");
    if (pads) {
        text_add(text, ", filled with ");
        text_add_reals(text, wording->context->is_mask ? &wording->context->mask_fill : frame->fill.at,
                       wording->context->is_mask ? 1 : MAX(frame->fill.count, 1), ",");
    }
    if (step->size.width)
        text_add(text, ", at %d,%d", pads ? step->left : -step->left, pads ? step->top : -step->top);
    else if (frame->anchor == ANCHOR_FLOOR || frame->anchor == ANCHOR_LATE)
        text_add(text, ", its offset floored");
}

/* Whether the frame lies inside the resized image, whatever the input. */
static bool only_crops(const struct resize_step *resize, const struct sizing *frame) {
    const struct size_rule *rule = resize->sizing.rule;
    const double *at = resize->sizing.at;
    if (frame->rule == &at_most_rule || frame->rule == &bucket_crop_rule)
        return true;
    return frame->rule == &fixed_rule && !resize->no_upscale && !resize->multiple &&
           ((rule == &short_rule && resize->sizing.count == 1 && at[0] >= MAX(frame->at[0], frame->at[1])) ||
            (rule == &crop_fraction_rule && at[2] <= 1) ||
            (rule == &fixed_rule && at[0] >= frame->at[0] && at[1] >= frame->at[1]));
}

static bool frame_python(const struct resolved_step *step, struct python *python, samepix_error *error) {
    const struct frame_step *frame = &step->step->frame;
    const char *half = frame->anchor == ANCHOR_START   ? "0"
                       : frame->anchor == ANCHOR_FLOOR ? "int(gap / 2)"
                                                       : "round(gap / 2)";
    python_use_array(python);
    python_line(python, frame->joins ? "width, height = size" : "height, width = pixels.shape[:2]");
    python_sizing(python, &frame->sizing);
    if (!frame->joins && !step->is_done && python->follows_resize &&
        only_crops(&python->resize->step->resize, &frame->sizing)) {
        python_line(python, "left, top = (%s for gap in (width - size[0], height - size[1]))", half);
        python_line(python, "pixels = pixels[top : top + size[1], left : left + size[0]]");
        return true;
    }
    if (frame->anchor != ANCHOR_LETTERBOX) {
        python_line(python, "dx, dy = (%s%s for gap in (size[0] - width, size[1] - height))",
                    frame->anchor == ANCHOR_ROUND ? "gap // 2 if gap > 0 else " : "", half);
        python_line(python, frame->joins ? "left, top = left + dx, top + dy" : "left, top = dx, dy");
    }
    return step->is_done || python_canvas(python, &frame->fill, error);
}

const struct step_type frame_type = {
    "center-crop",
    NULL,
    "crop or pad about the middle",
    .does = MOVES_PIXELS,
    ARGUMENTS(
        {"size", 0, "SIZE", "N or WxH", OPTION_CUSTOM, AT(frame.sizing), .parse = parse_fixed_size,
         .is_unrecorded = true},
        CUSTOM("rule", "RULE", "or any size rule", AT(frame.sizing), rule),
        {"offset", 0, "HOW", "where the image lies (round)", OPTION_CHOICE, AT(frame.anchor),
         CHOICES({"round", ANCHOR_ROUND}, {"floor", ANCHOR_FLOOR}, {"start", ANCHOR_START},
                 {"letterbox", ANCHOR_LETTERBOX})},
        {"like", 0, "LIB", "whose letterbox", OPTION_CHOICE, AT(frame.sizing.library), library_names},
        CUSTOM("fill", "VALUES", "as --fill", AT(frame.fill), list),
        FLAG("joins", "show what the center-crop before cut off, where this is larger", AT(frame.joins))),
    .finish = finish_frame,
    .resolve = resolve_frame,
    .plan = plan_frame,
    .words = frame_words,
    .python = frame_python};
