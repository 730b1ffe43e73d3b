/* What a model's steps can be trusted with, beside 8-bit RGB. */
#include "engine/dialects/dialect.h"
#include "recipe/models/builder.h"
#include "recipe/models/classes.h"
#include "recipe/models/settings.h"

static bool has_three_statistics(struct builder *builder) {
    const json_t *settings = builder->formulas.settings;
    return recipe_find(builder->recipe, STEP_NORMALIZE) &&
           formulas_hold(&builder->formulas, "do_normalize") &&
           MAX(json_array_size(json_object_get(settings, "image_mean")),
               json_array_size(json_object_get(settings, "image_std"))) > 1;
}

/* Whether it matters when one channel becomes three. Without antialiasing, torch sums those in another order.
 */
static bool resize_tells_gray(const struct recipe *recipe) {
    const struct step *normalize = recipe_find(recipe, STEP_NORMALIZE);
    for (const struct step *step = recipe->steps; step < recipe->steps + recipe->step_count; step++)
        if (step->kind == STEP_RESIZE &&
            ((normalize && normalize < step) ||
             (step->resize.method.antialias == SAMEPIX_OFF && !mode_is_nearest(step->resize.method.mode))))
            return true;
    return false;
}

/* Processors differ in what they make of one channel once they pad in a colour, or branch. */
static bool suits_one_channel(const struct recipe *recipe) {
    for (const struct step *step = recipe->steps; step < recipe->steps + recipe->step_count; step++)
        if (step->kind == STEP_FRAME && step->frame.fill.count)
            return false;
    return recipe->branch_count == 1 && !resize_tells_gray(recipe);
}

/* torch resizes any type, and makes floats of it as it scales or normalises. */
static unsigned deep_types_of(const struct builder *builder) {
    const struct recipe *recipe = builder->recipe;
    unsigned types = TYPE_BIT(SAMEPIX_U16) | TYPE_BIT(SAMEPIX_F32) | TYPE_BIT(SAMEPIX_F64);
    if (builder->is_pil || builder->margin || builder->options->given.like ||
        builder->options->model.takes_pictures || recipe->outputs->is_in_bf16 ||
        builder->options->model.class->traits & TAKES_ONLY_BYTES || recipe->outputs->type == SAMEPIX_U8 ||
        !recipe_scales_values(recipe))
        return 0;
    for (const struct step *step = recipe->steps; step < recipe->steps + recipe->step_count; step++) {
        if (step->own_type || (step->kind == STEP_FRAME && step->frame.fill.count) ||
            (step->kind == STEP_RESIZE && step->resize.method.compute))
            return 0;
        if (step->kind == STEP_SCALE || builder->options->model.class->traits & KEEPS_DOUBLES)
            types &= ~TYPE_BIT(SAMEPIX_F64);
    }
    return types;
}

/* Without do_convert_rgb, a picture is an array of its samples. Three means make the processor raise on most
 * of those, and there samepix converts. */
static unsigned unconverted_of(struct builder *builder) {
    const unsigned indices = 1U << MODEL_PALETTE | 1U << MODEL_BILEVEL;
    return !has_three_statistics(builder)
               ? indices | 1U << MODEL_GRAY_ALPHA | 1U << MODEL_RGBA | 1U << MODEL_CMYK
           : builder->is_pil ? 0
                             : indices;
}

static enum key_fate key_fate_of(const struct builder *builder, bool converts) {
    const struct model *model = &builder->options->model;
    if (model->class->traits & IGNORES_EXIF)
        return KEY_AS_ALPHA;
    if (!model->takes_pictures)
        return converts && builder->is_pil && !model->is_older && !builder->options->background.count
                   ? KEY_WHITENED
                   : KEY_AS_ALPHA;
    return !model->implies_background                  ? KEY_AS_ALPHA
           : !converts                                 ? KEY_IGNORED
           : model->class->traits & BLENDS_ON_CHECKERS ? KEY_REFUSED
           : model->is_older                           ? KEY_IGNORED_IN_RGB
                                                       : KEY_AS_ALPHA;
}

void describe_input(struct builder *builder) {
    const struct model *model = &builder->options->model;
    struct step *step = (struct step *)recipe_find(builder->recipe, STEP_COLOR);
    if (!step || step->color.asker == ASKED_BY_NAME || builder->options->mask)
        return;
    const bool converts =
        formulas_hold(&builder->formulas, "do_convert_rgb") && !(model->class->traits & NEVER_CONVERTS);
    const bool converts_arrays =
        converts && (model->takes_pictures || !(model->class->traits & KEEPS_ARRAYS));
    const double factor = json_number_value(json_object_get(builder->formulas.settings, "rescale_factor"));
    *ARGUMENTS_OF(struct model_input, step) = (struct model_input){
        step->color,
        .keeps_gray = !converts_arrays && !has_three_statistics(builder),
        .refuses_gray = !converts_arrays && (builder->margin || !suits_one_channel(builder->recipe)),
        .drops_alpha = model->takes_pictures && !(model->class->traits & BLENDS_ON_CHECKERS),
        .narrows_files = builder->is_pil,
        .refuses_odd_gifs = !builder->is_pil && !model->is_older && !builder->options->background.count,
        .unconverted = !converts && model->implies_background ? unconverted_of(builder) : 0,
        .guesses_channels = builder->is_pil && model->is_older && !(model->class->traits & IGNORES_EXIF),
        .pads_first = model->class->traits & CONVERTS_LAST && builder->options->color_last == SAMEPIX_ON &&
                      !builder->options->fill.count,
        .refuses_deep_gray = resize_tells_gray(builder->recipe),
        .key = key_fate_of(builder, converts),
        .deep_types = deep_types_of(builder),
        .is_scaled_as_bytes = model->rescales && factor > 1.0 / 1024};
    step->own_type = &model_input_type;
}
