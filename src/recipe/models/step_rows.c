/* From a family's rows to steps. */
#include "recipe/models/builder.h"
#include "recipe/models/overrides.h"

struct sizing sizing_of_forms(struct builder *builder, const struct form *forms) {
    struct formulas *formulas = &builder->formulas;
    struct sizing sizing = {.library = SAMEPIX_TORCHVISION};
    *formulas->missing = '\0';
    for (const struct form *form = forms; form && form->rule; form++) {
        sizing.rule = form->rule;
        sizing.count = formulas_try(formulas, form->arguments, -1, sizing.at, MAX_RULE_ARGUMENTS);
        if (sizing.count >= 0 && formulas_hold(formulas, form->when))
            return sizing;
    }
    const bool lacks_other = *formulas->missing && !strstr(formulas->missing, "size.");
    if (forms && (lacks_other || (!forms[1].rule && sizing.count < 0)))
        formulas_refuse(formulas, "%s is needed, and is missing or null", formulas->missing);
    else if (forms)
        formulas_refuse(formulas, "size has other keys or sides than the processor takes");
    return (struct sizing){0};
}

void copy_flag_steps(struct builder *builder, enum step_kind kind) {
    const struct recipe *flags = builder->flags;
    for (const struct step *step = flags->steps; step < flags->steps + flags->step_count; step++)
        if (step->kind == kind)
            *recipe_add(builder->recipe, kind) = *step;
}

static bool flags_give_size(const struct options *options) {
    return options->geometry.sizing || options->geometry.buckets.count;
}

bool flags_change_geometry(const struct options *options) {
    return flags_give_size(options) || options->given.crop || options->geometry.multiple ||
           options->geometry.no_upscale;
}

static samepix_mode mode_of(struct builder *builder, const struct row *row) {
    const double filter = formula_value(&builder->formulas, row->filter ? row->filter : "resample", -1);
    const samepix_mode mode = mode_of_filter(builder->options, filter);
    if (!mode)
        formulas_refuse(&builder->formulas,
                        "the torchvision back end has no resample 4 or 5; try --model-backend pil");
    return mode == SAMEPIX_NEAREST_EXACT && row->quirks & LEGACY_NEAREST ? SAMEPIX_NEAREST : mode;
}

static samepix_spec method_of(struct builder *builder, const struct row *row) {
    const struct options *options = builder->options;
    samepix_spec spec = options->model.asked;
    struct release_notice said_already;
    samepix_error error;
    if (!spec.mode)
        spec.mode = mode_of(builder, row);
    if (!options->given.like) {
        spec.library = row->quirks & ALIGN_CORNERS ? SAMEPIX_TORCH : options->method.library;
        if (!spec.antialias && !builder->is_pil && !mode_is_nearest(spec.mode))
            spec.antialias = row->quirks & NO_ANTIALIAS ? SAMEPIX_OFF : SAMEPIX_ON;
        if (!spec.align_corners && row->quirks & ALIGN_CORNERS && !mode_is_nearest(spec.mode))
            spec.align_corners = SAMEPIX_ON;
        if (spec.reducing_gap == 0 && row->quirks & REDUCING_GAP)
            spec.reducing_gap = 2;
    }
    if (!spec.compute && row->quirks & IN_FLOAT)
        spec.compute = SAMEPIX_F32;
    if (!releases_resolve(&options->releases, &spec, &said_already, &error))
        formulas_refuse(&builder->formulas, "%s", error.message);
    return spec;
}

/* A size among the options takes the place of all the model's resizes, even if those are switched off. */
void add_resize_row(struct builder *builder, const struct row *row, bool holds) {
    const struct resize_step *asked = &recipe_find(builder->flags, STEP_RESIZE)->resize;
    const bool is_replaced = flags_give_size(builder->options);
    builder->is_resizing = true;
    if (is_replaced ? builder->has_resized : !holds)
        return;
    builder->has_resized = true;
    struct step *step = recipe_add(builder->recipe, STEP_RESIZE);
    struct resize_step *resize = &step->resize;
    if (!builder->options->given.like && !builder->options->model.asked.mode)
        step->own_type = row->step;
    *resize = *asked;
    resize->method = method_of(builder, row);
    resize->keeps_type |= (row->quirks & IN_FLOAT) != 0;
    if (!is_replaced)
        resize->sizing = sizing_of_forms(builder, row->forms);
    if (row->multiple && !asked->multiple) {
        resize->multiple = (int32_t)formula_value(&builder->formulas, row->multiple, -1);
        resize->to_multiple = row->rounds_down ? MULTIPLE_BELOW : MULTIPLE_ABOVE;
    }
}

void end_resizes(struct builder *builder) {
    if (!builder->is_resizing)
        return;
    builder->is_resizing = false;
    if (recipe_find(builder->flags, STEP_EIGHT_BITS))
        copy_flag_steps(builder, STEP_COLOR);
    copy_flag_steps(builder, STEP_FRAME);
}

static struct values channels_of(struct builder *builder, const char *formula) {
    struct values values = {3};
    for (int channel = 0; channel < values.count; channel++)
        values.at[channel] =
            formula_value(&builder->formulas, formula, builder->is_reversed ? 2 - channel : channel);
    return values;
}

/* Whoever asks for --size 336 hardly means the middle 224 pixels of that. */
static void check_size_beside_crop(struct builder *builder, const struct sizing *crop) {
    const struct geometry *geometry = &builder->options->geometry;
    const struct extent size = geometry->frame;
    if (geometry->sizing == SIZING_FRAME && size.width && size.height && crop->rule == &fixed_rule &&
        (size.width != crop->at[0] || size.height != crop->at[1]))
        formulas_refuse(
            &builder->formulas,
            "it crops to %.0fx%.0f after the resize; add --crop none for %dx%d, or --crop %.0fx%.0f",
            crop->at[0], crop->at[1], size.width, size.height, crop->at[0], crop->at[1]);
}

void add_frame_row(struct builder *builder, const struct row *row) {
    const struct options *options = builder->options;
    if (row->is_crop && (options->given.crop || options->geometry.buckets.count))
        return;
    const bool is_of_levels = !step_is_on_values(&builder->recipe->steps[builder->recipe->step_count - 1]);
    struct frame_step *frame = &recipe_add(builder->recipe, STEP_FRAME)->frame;
    frame->sizing = sizing_of_forms(builder, row->forms);
    if (row->is_crop && builder->recipe->branch_count == 1)
        check_size_beside_crop(builder, &frame->sizing);
    frame->anchor = row->is_crop && options->given.crop_offset ? options->geometry.crop_offset
                    : builder->is_pil                          ? row->pil_anchor
                                                               : row->anchor;
    frame->only_pads = !row->is_crop;
    if (options->fill.count && is_of_levels) {
        frame->fill = options->fill;
        return;
    }
    if (row->fill)
        frame->fill = channels_of(builder, row->fill);
    for (int channel = 0; channel < frame->fill.count; channel++)
        if ((is_of_levels && frame->fill.at[channel] < 0) || frame->fill.at[channel] > 255)
            formulas_refuse(&builder->formulas,
                            "the mean is also the colour of padding, so it must be from 0 to 1");
}

void add_values_row(struct builder *builder, const struct row *row) {
    if (!builder->has_clamped)
        copy_flag_steps(builder, STEP_CLAMP);
    builder->has_clamped = true;
    struct step *step = recipe_add(builder->recipe, row->kind == ROW_SCALE ? STEP_SCALE : STEP_NORMALIZE);
    if (row->kind == ROW_NORMALIZE) {
        step->normalize.mean = channels_of(builder, row->arguments);
        step->normalize.std = channels_of(builder, row->std);
        return;
    }
    step->scale.factor = formula_value(&builder->formulas, row->arguments, -1);
    step->scale.is_wide = builder->is_pil;
    /* torch would multiply the bytes as bytes. */
    if (!builder->is_pil && json_is_integer(json_object_get(builder->formulas.settings, row->arguments)))
        formulas_refuse(&builder->formulas, "%s must have a decimal point", row->arguments);
}

/* Its kind is one that says nothing of its arguments. */
void add_own_step_row(struct builder *builder, const struct row *row) {
    struct step *step = recipe_add(builder->recipe, STEP_COMPOSE);
    step->own_type = row->step;
    *ARGUMENTS_OF(struct sizing, step) = sizing_of_forms(builder, row->forms);
}
