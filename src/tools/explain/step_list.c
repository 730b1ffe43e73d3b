/* The resolved steps in words. */
#include "base/number.h"
#include "engine/dialects/release.h"
#include "tools/compare/response.h"
#include "tools/explain/model.h"

static const struct extent no_size;

static struct text *add_step(struct step_list *list, const char *name, struct extent size) {
    struct listed_step *step = &list->at[list->count++];
    *step = (struct listed_step){.name = name, .size = size};
    return &step->text;
}

static void list_decoding(const struct explanation *explanation, struct step_list *list) {
    static const char *const models[] = {
        [MODEL_CHANNELS] = "channels", [MODEL_GRAY] = "grey", [MODEL_GRAY_ALPHA] = "grey and alpha",
        [MODEL_RGB] = "RGB",           [MODEL_RGBA] = "RGBA", [MODEL_BILEVEL] = "1-bit grey",
        [MODEL_PALETTE] = "palette",   [MODEL_CMYK] = "CMYK", [MODEL_BGR] = "BGR"};
    const struct recipe *recipe = explanation->resolved.recipe;
    const struct picture *picture = &explanation->input.picture;
    const samepix_shape shape = picture->shape;
    const int shrink = explanation->resolved.shrink;
    struct text *text = add_step(
        list, "decode", (struct extent){DIVIDE_UP(shape.width, shrink), DIVIDE_UP(shape.height, shrink)});
    if (explanation->input_format)
        text_add(text, "%s, %s, %s", name_of(format_names, (int)explanation->input_format),
                 models[picture->model], name_of(type_names, (int)shape.type));
    else
        text_add(text, "taken to be 8-bit RGB");
    if (explanation->input.rank == 4)
        text_add(text, ", a batch of %lld", (long long)explanation->input.count);
    if (explanation_has_dct(explanation))
        text_add(text, "%s with %s", explanation->input_format ? "," : "; JPEG",
                 recipe->decode.dct == DCT_FAST ? "the fast DCT, as TensorFlow"
                                                : "the accurate DCT, as Pillow");
    if (shrink > 1)
        text_add(text, ", at 1/%d of %dx%d", shrink, shape.width, shape.height);
    else if (recipe->draft && !explanation->plans)
        text_add(text, ", at 1/2, 1/4 or 1/8 where that is large enough");

    if (explanation->resolved.heeds_tag && !explanation->input_format) {
        text_add(add_step(list, "orient", no_size), "turn upright by the EXIF orientation");
    } else if (picture->orientation > 1) {
        const struct extent size = explanation->resolved.branches[0].mapping.input;
        text_add(add_step(list, "orient",
                          (struct extent){DIVIDE_UP(size.width, shrink), DIVIDE_UP(size.height, shrink)}),
                 "EXIF orientation %d is %s", picture->orientation,
                 explanation->resolved.heeds_tag ? "applied" : "ignored");
    }
}

static void list_color(const struct resolved_step *step, struct step_list *list) {
    static const char *const colors[] = {"RGB", "RGB", "RGB", "BGR", "RGBA", "grey"};
    const struct color_step *color = &step->step->color;
    struct text *text = add_step(list, "color", no_size);
    text_add(text, "convert to 8-bit %s", colors[step->color]);
    if (color->background.count && color->target > COLOR_KEEP && color->target != COLOR_RGBA) {
        text_add(text, ", blending transparency onto ");
        text_add_reals(text, color->background.at, color->background.count, ",");
    }
}

/* They are used as binary32. */
static void add_singles(const struct values *values, struct text *text) {
    char digits[REAL_TEXT_SIZE];
    for (int index = 0; index < values->count; index++)
        text_add(text, "%s%s", index ? "," : "", format_real((float)values->at[index], true, digits));
}

static void list_normalize(const struct values *mean, const struct values *std, struct step_list *list) {
    struct text *text = add_step(list, "normalize", no_size);
    text_add(text, "%s", mean->count ? "subtract " : "");
    add_singles(mean, text);
    text_add(text, "%s", !std->count ? "" : mean->count ? "; divide by " : "divide by ");
    add_singles(std, text);
}

static void list_scale(const struct step *step, struct step_list *list) {
    struct text *text = add_step(list, "scale", no_size);
    text_add(text, "multiply by ");
    text_add_reals(text, &step->scale.factor, 1, "");
    text_add(text, ", in %s", step->scale.is_wide ? "f64, and round to f32" : "f32");
}

static void list_region(const struct resolved_step *step, struct step_list *list) {
    const struct random_region *random = &step->step->region.random;
    const samepix_window window =
        step->size.width ? (samepix_window){-step->left, -step->top, step->size.width, step->size.height}
                         : step->step->region.window;
    struct text *text = add_step(list, "region", step->size);
    if (window.width)
        text_add(text, "keep %d,%d,%d,%d%s", window.x, window.y, window.x + window.width,
                 window.y + window.height, random->most_share > 0 ? ", " : "");
    if (random->most_share > 0)
        text_add(text, "drawn with %g to %g of the area and an aspect from %.4g to %.4g", random->least_share,
                 random->most_share, random->least_ratio, random->most_ratio);
}

static void list_flip(const struct resolved_step *step, struct step_list *list) {
    struct text *text = add_step(list, "flip", no_size);
    text_add(text, step->flip == SAMEPIX_FLIP_VERTICAL ? "top to bottom" : "left to right");
    if (step->step->flip.chance > 0)
        text_add(text, ", with a probability of %g", step->step->flip.chance);
}

static void list_resize(const struct resolved_step *step, struct step_list *list) {
    static const char *const antialias[] = {"", ", not antialiased", ", antialiased"};
    static const char *const centres[] = {"", ", sampled at pixel corners", ", half-pixel centres"};
    const struct resize_step *resize = &step->step->resize;
    const samepix_spec spec = step->method;
    if (!step_resamples(step->step))
        return;
    struct text *text = add_step(list, "resize", step->size);
    if (spec_has_box(&spec)) {
        text_add(text, "the box ");
        text_add_reals(text, resize->method.box, 4, ",");
        text_add(text, " ");
    }
    sizing_add_text(&resize->sizing, resize->sizing.rule ? resize->sizing.rule->words : "at its own size",
                    NULL, text);
    if (resize->no_upscale)
        text_add(text, ", never enlarging");
    if (resize->multiple)
        text_add(text, ", %s multiples of %d",
                 (const char *[]){"in", "raised to", "cut to"}[resize->to_multiple], resize->multiple);
    text_add(text, ", as %s %s: %s", dialect_of(spec.library)->title, release_text(spec_release(&spec)).text,
             name_of(mode_names, (int)spec.mode));
    double coefficient;
    samepix_error unread;
    if (spec.mode == SAMEPIX_BICUBIC && cubic_coefficient_measure(&resize->method, &coefficient, &unread))
        text_add(text, " %g", coefficient);
    text_add(text, "%s%s", antialias[spec.antialias],
             spec.align_corners == SAMEPIX_ON ? ", aligned corners" : centres[spec.half_pixel_centers]);
    if (spec.nearest)
        text_add(text, ", %s", name_of(nearest_names, (int)spec.nearest));
    if (spec.reducing_gap != 0)
        text_add(text, ", reducing gap %g", spec.reducing_gap);
    if (spec.compute)
        text_add(text, ", in %s", name_of(type_names, (int)spec.compute));
    text_add(text, "%s%s%s", spec.exclude_outside == SAMEPIX_ON ? ", excluding outside taps" : "",
             spec.ipp == SAMEPIX_OFF ? ", without IPP" : "",
             spec.premultiply == SAMEPIX_OFF ? ", alpha not premultiplied" : "");
}

static void list_frame(const struct recipe *recipe, const struct resolved_step *step,
                       struct step_list *list) {
    const struct frame_step *frame = &step->step->frame;
    const bool pads = frame->anchor == ANCHOR_LETTERBOX || frame->only_pads || step->grows;
    struct text *text = add_step(list, pads ? "pad" : "crop", step->size);
    sizing_add_text(&frame->sizing, frame->sizing.rule->words, NULL, text);
    text_add(text, frame->anchor == ANCHOR_START ? " from the top left" : " about the middle");
    if (pads) {
        text_add(text, ", filled with ");
        text_add_reals(text, recipe->is_mask ? &recipe->mask_fill : frame->fill.at,
                       recipe->is_mask ? 1 : MAX(frame->fill.count, 1), ",");
    }
    if (step->size.width)
        text_add(text, ", at %d,%d", pads ? step->left : -step->left, pads ? step->top : -step->top);
    else if (frame->anchor == ANCHOR_FLOOR || frame->anchor == ANCHOR_LATE)
        text_add(text, ", its offset floored");
}

static void list_step(const struct recipe *recipe, const struct resolved_step *resolved,
                      struct step_list *list) {
    const struct step *step = resolved->step;
    switch (step->kind) {
    case STEP_COLOR: list_color(resolved, list); break;
    case STEP_EIGHT_BITS: text_add(add_step(list, "color", no_size), "keep the high 8 bits"); break;
    case STEP_REGION: list_region(resolved, list); break;
    case STEP_RESIZE: list_resize(resolved, list); break;
    case STEP_FRAME: list_frame(recipe, resolved, list); break;
    case STEP_FLIP: list_flip(resolved, list); break;
    case STEP_TURN:
        text_add(add_step(list, "turn", resolved->size),
                 "a quarter clockwise, as its long side is not that of %gx%g", step->turn.at[0],
                 step->turn.at[1]);
        break;
    case STEP_SCALE: list_scale(step, list); break;
    case STEP_CLAMP:
        text_add(add_step(list, "clamp", no_size), "to %g..%g, in f32", step->clamp.low, step->clamp.high);
        break;
    case STEP_RANGE:
        text_add(add_step(list, "range", no_size), "%s full scale, in f32%s",
                 step->range.by_reciprocal ? "multiply by the reciprocal of" : "divide by",
                 step->range.to == RANGE_SIGNED ? "; then 2 * (x - 0.5)" : "");
        break;
    case STEP_NORMALIZE: list_normalize(&step->normalize.mean, &step->normalize.std, list); break;
    }
}

static void list_output(const struct explanation *explanation, int branch, struct step_list *list) {
    const struct recipe *recipe = explanation->resolved.recipe;
    const struct codec *codec = codec_of(explanation->format);
    const samepix_shape shape = explanation->plans ? explanation->plans->branches[branch].result.shape
                                                   : (samepix_shape){.type = recipe->branches[branch].dtype};
    struct text *text = add_step(list, "output", (struct extent){shape.width, shape.height});
    text_add(text, "%s", name_of(format_names, (int)explanation->format));
    if (shape.channels)
        text_add(text, ", %d channel%s", shape.channels, shape.channels > 1 ? "s" : "");
    if (shape.type)
        text_add(text, ", %s", name_of(type_names, (int)shape.type));
    if (codec->is_lossy)
        text_add(text, ", quality %d", recipe->encode.quality);
    else if (!codec->is_picture)
        text_add(text, ", channels %s", explanation_is_planar(explanation, branch) ? "first" : "last");
}

static void list_cells(const struct resolved *resolved, int index, struct step_list *list) {
    const struct resolved_branch *branch = &resolved->branches[index];
    const struct recipe *recipe = resolved->recipe;
    struct text *text = add_step(list, "cut", branch->input);
    text_add(text, "into ");
    sizing_add_text(&recipe->split_sizing, recipe->split->words, NULL, text);
    if (branch->input.width)
        text_add(text, ": %d across and %d down are of this size", branch->cells.width, branch->cells.height);
}

/* Whether the branch, or one that it feeds, makes something of this input. */
static bool is_shown(const struct resolved *resolved, int index) {
    const struct recipe *recipe = resolved->recipe;
    for (int child = index + 1; child < recipe->branch_count; child++)
        if (recipe->branches[child].parent == index && is_shown(resolved, child))
            return true;
    return recipe->branches[index].name && !resolved->branches[index].is_skipped;
}

void explanation_list_steps(const struct explanation *explanation, struct step_list *list) {
    const struct resolved *resolved = &explanation->resolved;
    const struct recipe *recipe = resolved->recipe;
    list_decoding(explanation, list);
    for (int index = 0, last = NO_BRANCH; index < recipe->branch_count; index++) {
        const struct resolved_branch *branch = &resolved->branches[index];
        const struct branch *own = &recipe->branches[index];
        if (!is_shown(resolved, index))
            continue;
        if (own->parent != last)
            text_add(add_step(list, "branch", resolved->branches[own->parent].placement.output),
                     "go back to the image %s", own->parent ? "before it was cut" : "that the views share");
        last = index;
        if (own->cells)
            list_cells(resolved, index, list);
        for (int step = 0; step < branch->step_count; step++)
            list_step(recipe, &resolved->steps[branch->first_step + step], list);
        if (own->name && recipe->branch_count > 1)
            text_add(add_step(list, "store", branch->placement.output), "in %s", own->name);
    }
    for (int index = 0; index < recipe->output_count; index++)
        model_add_output(explanation, index, add_step(list, "output", no_size));
    if (!recipe->output_count)
        list_output(explanation, 0, list);
}

void step_list_free(struct step_list *list) {
    while (list->count)
        text_free(&list->at[--list->count].text);
}
