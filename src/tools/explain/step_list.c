/* A recipe's steps in words. */
#include "tools/compare/response.h"
#include "tools/explain/explanation.h"

static const struct extent no_size;

static struct text *add_step(struct step_list *list, const char *name, struct extent size) {
    struct step *step = &list->at[list->count++];
    *step = (struct step){.name = name, .size = size};
    return &step->text;
}

static void list_decoding(const struct explanation *explanation, struct step_list *list) {
    static const char *const models[] = {
        [MODEL_CHANNELS] = "channels", [MODEL_GRAY] = "grey", [MODEL_GRAY_ALPHA] = "grey and alpha",
        [MODEL_RGB] = "RGB",           [MODEL_RGBA] = "RGBA", [MODEL_BILEVEL] = "1-bit grey",
        [MODEL_PALETTE] = "palette",   [MODEL_CMYK] = "CMYK", [MODEL_BGR] = "BGR"};
    const struct options *recipe = explanation->recipe;
    const struct picture *picture = &explanation->input.picture;
    const samepix_shape shape = picture->shape;
    const int shrink = explanation->shrink;
    struct text *text = add_step(
        list, "decode", (struct extent){DIVIDE_UP(shape.width, shrink), DIVIDE_UP(shape.height, shrink)});
    if (explanation->input_format)
        text_add(text, "%s, %s, %s", name_of(format_names, (int)explanation->input_format),
                 models[picture->model], name_of(type_names, (int)shape.type));
    else
        text_add(text, "taken to be 8-bit RGB");
    if (explanation->input.rank == 4)
        text_add(text, ", a batch of %lld", (long long)explanation->input.count);
    if (explanation_may_be_jpeg(explanation))
        text_add(text, "%s with %s", explanation->input_format ? "," : "; JPEG",
                 recipe->decode.dct == DCT_FAST ? "the fast DCT, as TensorFlow"
                                                : "the accurate DCT, as Pillow");
    if (shrink > 1)
        text_add(text, ", at 1/%d of %dx%d", shrink, shape.width, shape.height);
    else if (recipe->draft && !explanation->steps.plan)
        text_add(text, ", at 1/2, 1/4 or 1/8 where that is large enough");

    if (recipe->exif == EXIF_APPLY && !explanation->input_format) {
        text_add(add_step(list, "orient", no_size), "turn upright by the EXIF orientation");
    } else if (picture->orientation > 1) {
        const struct extent size = explanation->upright;
        text_add(add_step(list, "orient",
                          (struct extent){DIVIDE_UP(size.width, shrink), DIVIDE_UP(size.height, shrink)}),
                 "EXIF orientation %d is %s", picture->orientation,
                 recipe->exif == EXIF_APPLY ? "applied" : "ignored");
    }
}

static void list_color(const struct explanation *explanation, struct step_list *list) {
    static const char *const colors[] = {"RGB", "RGB", "RGB", "BGR", "RGBA", "grey"};
    const struct options *recipe = explanation->recipe;
    if (recipe->color <= COLOR_KEEP && explanation->input.picture.model != MODEL_CMYK)
        return;
    struct text *text = add_step(list, "color", no_size);
    text_add(text, "convert to 8-bit %s", colors[recipe->color]);
    if (recipe->background.count && recipe->color != COLOR_RGBA) {
        text_add(text, ", blending transparency onto ");
        text_add_reals(text, recipe->background.at, recipe->background.count, ",");
    }
}

static void list_values(const struct options *recipe, bool before_resize, struct step_list *list) {
    if (recipe->clamp.count && !before_resize)
        text_add(add_step(list, "clamp", no_size), "to %g..%g, in f32", recipe->clamp.at[0],
                 recipe->clamp.at[1]);
    if (recipe->range && recipe->range_first == before_resize)
        text_add(add_step(list, "range", no_size), "%s full scale, in f32%s",
                 recipe->range_by_reciprocal == SAMEPIX_ON ? "multiply by the reciprocal of" : "divide by",
                 recipe->range == RANGE_SIGNED ? "; then 2 * (x - 0.5)" : "");
    if (!(recipe->mean.count || recipe->std.count) || recipe->normalize_first != before_resize)
        return;
    struct text *text = add_step(list, "normalize", no_size);
    text_add(text, "%s", recipe->mean.count ? "subtract " : "");
    text_add_reals(text, recipe->mean.at, recipe->mean.count, ",");
    text_add(text, "%s", !recipe->std.count ? "" : recipe->mean.count ? "; divide by " : "divide by ");
    text_add_reals(text, recipe->std.at, recipe->std.count, ",");
}

static void add_sizing(const struct geometry *geometry, struct text *text) {
    static const char *const fits[] = {"to", "to fit inside", "to cover", "to fit inside"};
    const struct extent frame = geometry->frame;
    if (geometry->sizing == SIZING_FRAME && frame.width && frame.height)
        text_add(text, "%s %dx%d", fits[geometry->fit], frame.width, frame.height);
    else if (geometry->sizing == SIZING_FRAME)
        text_add(text, "%s to %d", frame.width ? "width" : "height", MAX(frame.width, frame.height));
    else if (geometry->sizing == SIZING_SHORT || geometry->sizing == SIZING_LONG)
        text_add(text, "%s side to %d", geometry->sizing == SIZING_SHORT ? "short" : "long", geometry->side);
    else if (geometry->sizing == SIZING_SCALE)
        text_add(text, "by %gx%g", geometry->scale_x, geometry->scale_y);
    else if (geometry->sizing == SIZING_CROP_FRACTION)
        text_add(text, "so that the crop keeps %g", geometry->crop_fraction);
    else
        text_add(text, "at its own size");
    if (geometry->max_size)
        text_add(text, ", long side at most %d", geometry->max_size);
    if (geometry->no_upscale)
        text_add(text, ", never enlarging");
}

static void list_resize(const struct explanation *explanation, struct step_list *list) {
    static const char *const antialias[] = {"", ", not antialiased", ", antialiased"};
    static const char *const centres[] = {"", ", sampled at pixel corners", ", half-pixel centres"};
    const samepix_spec spec = explanation_method(explanation);
    const struct dialect *dialect = dialect_of(spec.library);
    if (!explanation_resizes(explanation))
        return;
    struct text *text = add_step(list, "resize", explanation->steps.placement.resized);
    if (spec_has_box(&spec)) {
        text_add(text, "the box ");
        text_add_reals(text, spec.box, 4, ",");
        text_add(text, " ");
    }
    add_sizing(&explanation->recipe->geometry, text);
    text_add(text, ", as %s %s: %s", dialect->title, dialect->version, name_of(mode_names, (int)spec.mode));
    double coefficient;
    samepix_error unread;
    if (spec.mode == SAMEPIX_BICUBIC && cubic_coefficient_measure(&spec, &coefficient, &unread))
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

static void list_placement(const struct explanation *explanation, struct step_list *list) {
    const struct options *recipe = explanation->recipe;
    const struct geometry *geometry = &recipe->geometry;
    const struct placement *placement = &explanation->steps.placement;
    const struct values *fill = recipe->fill.count ? &recipe->fill : &recipe->background;
    const struct extent output = geometry->crop.width ? geometry->crop : geometry->frame;
    const bool pads = geometry->fit == FIT_PAD || placement->output.width > placement->resized.width ||
                      placement->output.height > placement->resized.height;
    if (!geometry->crop.width && !pads && geometry->fit != FIT_COVER)
        return;
    struct text *text = add_step(list, pads ? "pad" : "crop", placement->output);
    text_add(text, pads ? "centre on %dx%d, filled with " : "the middle %dx%d", output.width, output.height);
    if (pads)
        text_add_reals(text, fill->at, MAX(fill->count, 1), ",");
    if (explanation->steps.plan)
        text_add(text, ", at %d,%d", pads ? placement->left : -placement->left,
                 pads ? placement->top : -placement->top);
}

static void list_output(const struct explanation *explanation, struct step_list *list) {
    const struct options *recipe = explanation->recipe;
    const samepix_shape shape = explanation->steps.result.shape;
    const samepix_type type = shape.type ? shape.type : recipe->dtype;
    struct text *text = add_step(list, "output", (struct extent){shape.width, shape.height});
    text_add(text, "%s", name_of(format_names, (int)explanation->format));
    if (shape.channels)
        text_add(text, ", %d channel%s", shape.channels, shape.channels > 1 ? "s" : "");
    if (type)
        text_add(text, ", %s", name_of(type_names, (int)type));
    if (explanation->format == FORMAT_JPEG)
        text_add(text, ", quality %d", recipe->encode.quality);
    else if (explanation->format != FORMAT_PNG)
        text_add(text, ", channels %s", explanation_is_planar(explanation) ? "first" : "last");
}

void explanation_list_steps(const struct explanation *explanation, struct step_list *list) {
    const struct options *recipe = explanation->recipe;
    const bool color_last = recipe->color_last == SAMEPIX_ON && recipe->color > COLOR_KEEP;
    list_decoding(explanation, list);
    if (!color_last)
        list_color(explanation, list);
    list_values(recipe, true, list);
    list_resize(explanation, list);
    if (color_last)
        list_color(explanation, list);
    list_placement(explanation, list);
    list_values(recipe, false, list);
    list_output(explanation, list);
}

void step_list_free(struct step_list *list) {
    while (list->count)
        text_free(&list->at[--list->count].text);
}

void describe_stage(const struct stage *stage, struct text *text) {
    static const char *const kinds[] = {[STAGE_HORIZONTAL] = "filter rows",
                                        [STAGE_VERTICAL] = "filter columns",
                                        [STAGE_FOUR_TAP] = "blend 2x2 pixels",
                                        [STAGE_BLOCK] = "average blocks",
                                        [STAGE_PICK] = "pick pixels",
                                        [STAGE_PAD] = "pad",
                                        [STAGE_CAST] = "cast",
                                        [STAGE_NORMALISE] = "scale values"};
    static const char *const pixel_ops[] = {
        [PIXEL_PREMULTIPLY] = "premultiply alpha", [PIXEL_UNPREMULTIPLY] = "divide by alpha",
        [PIXEL_HIGH_BYTE] = "take high bytes",     [PIXEL_SWIZZLE] = "rearrange channels",
        [PIXEL_PALETTE] = "look up the palette",   [PIXEL_LUMA] = "take luma",
        [PIXEL_CMYK] = "convert inks to RGB",      [PIXEL_FLATTEN] = "blend onto the background"};
    const struct pass *pass = stage->kind == STAGE_HORIZONTAL ? &stage->x : &stage->y;
    text_add(text, "%s", stage->kind == STAGE_PIXEL ? pixel_ops[stage->pixel_op] : kinds[stage->kind]);
    if (stage->kind == STAGE_HORIZONTAL || stage->kind == STAGE_VERTICAL)
        text_add(text, ", up to %d taps, %s weights", axis_most_taps(&pass->axis),
                 pass->axis.weight_type == SAMEPIX_I32 ? "integer"
                                                       : name_of(type_names, (int)pass->axis.weight_type));
    if (pass->rule == RULE_FIXED && pass->shift)
        text_add(text, ", %d fractional bits", pass->shift);
    text_add(text, ": %dx%d %s to %dx%d %s", stage->in.width, stage->in.height,
             name_of(type_names, (int)stage->in.type), stage->out.width, stage->out.height,
             name_of(type_names, (int)stage->out.type));
}
