/* The one place where options get their order. */
#include "recipe/options.h"

static void add_color(struct recipe *recipe, const struct options *options) {
    recipe_add(recipe, STEP_COLOR)->color =
        (struct color_step){options->color, options->background, options->color_is_default};
}

static void add_range(struct recipe *recipe, const struct options *options) {
    struct step *step = recipe_add(recipe, STEP_RANGE);
    step->range.to = options->range;
    step->range.by_reciprocal = options->range_by_reciprocal == SAMEPIX_ON;
}

static void add_normalize(struct recipe *recipe, const struct options *options) {
    if (!options->mean.count && !options->std.count)
        return;
    struct step *step = recipe_add(recipe, STEP_NORMALIZE);
    step->normalize.mean = options->mean;
    step->normalize.std = options->std;
}

static void add_clamp(struct recipe *recipe, const struct values *bounds) {
    struct step *step = recipe_add(recipe, STEP_CLAMP);
    step->clamp.low = bounds->at[0];
    step->clamp.high = bounds->at[1];
}

static struct sizing by_buckets(const struct size_rule *rule, const struct buckets *buckets) {
    struct sizing sizing = {rule};
    for (int index = 0; index < buckets->count; index++) {
        sizing.at[sizing.count++] = buckets->at[index].width;
        sizing.at[sizing.count++] = buckets->at[index].height;
    }
    return sizing;
}

static struct sizing sizing_of(const struct geometry *geometry) {
    static const struct size_rule *const fits[] = {[FIT_STRETCH] = &fixed_rule,
                                                   [FIT_CONTAIN] = &contain_rule,
                                                   [FIT_COVER] = &cover_rule,
                                                   [FIT_PAD] = &letterbox_rule};
    const struct extent frame = geometry->frame;
    if (geometry->buckets.count)
        return by_buckets(&bucket_cover_rule, &geometry->buckets);
    switch (geometry->sizing) {
    case SIZING_FRAME:
        return !frame.height  ? SIZING(&width_rule, frame.width)
               : !frame.width ? SIZING(&height_rule, frame.height)
                              : SIZING(fits[geometry->fit], frame.width, frame.height);
    case SIZING_SHORT:
        return geometry->max_size ? SIZING(&short_rule, geometry->side, geometry->max_size)
                                  : SIZING(&short_rule, geometry->side);
    case SIZING_LONG: return SIZING(&long_rule, geometry->side);
    case SIZING_SCALE: return SIZING(&scale_rule, geometry->scale_x, geometry->scale_y);
    case SIZING_CROP_FRACTION:
        return SIZING(&crop_fraction_rule, geometry->crop.width, geometry->crop.height,
                      geometry->crop_fraction);
    case SIZING_AREA: return SIZING(&area_rule, (double)geometry->area);
    default: return (struct sizing){0};
    }
}

static void add_resize(struct recipe *recipe, const struct options *options, bool keeps_type) {
    const struct geometry *geometry = &options->geometry;
    struct resize_step *resize = &recipe_add(recipe, STEP_RESIZE)->resize;
    *resize = (struct resize_step){.method = options->method,
                                   .sizing = sizing_of(geometry),
                                   .multiple = geometry->buckets.count ? 0 : geometry->multiple,
                                   .no_upscale = geometry->no_upscale,
                                   .keeps_type = keeps_type,
                                   .was_named = options->given.like || options->given.mode};
    resize->sizing.library = options->method.library;
}

static void add_frame(struct recipe *recipe, const struct options *options, struct sizing sizing,
                      enum anchor anchor) {
    const bool joins = recipe->steps[recipe->step_count - 1].kind == STEP_FRAME;
    sizing.library = options->method.library;
    recipe_add(recipe, STEP_FRAME)->frame = (struct frame_step){
        sizing, anchor, options->fill.count ? options->fill : options->background, .joins = joins};
}

static void add_frames(struct recipe *recipe, const struct options *options) {
    const struct geometry *geometry = &options->geometry;
    const struct extent frame = geometry->frame, crop = geometry->crop;
    if (geometry->buckets.count)
        add_frame(recipe, options, by_buckets(&bucket_crop_rule, &geometry->buckets), geometry->crop_offset);
    else if (geometry->fit == FIT_COVER)
        add_frame(recipe, options, SIZING(&at_most_rule, frame.width, frame.height), geometry->crop_offset);
    else if (geometry->fit == FIT_PAD)
        add_frame(recipe, options, SIZING(&fixed_rule, frame.width, frame.height), ANCHOR_LETTERBOX);
    if (crop.width)
        add_frame(recipe, options, SIZING(&fixed_rule, crop.width, crop.height), geometry->crop_offset);
}

static void add_steps(struct recipe *recipe, const struct options *options) {
    const bool converts_last = options->color > COLOR_KEEP && options->color_last == SAMEPIX_ON;
    recipe_add_branch(recipe, "image", NO_BRANCH);
    if (converts_last)
        recipe_add(recipe, STEP_EIGHT_BITS);
    else
        add_color(recipe, options);
    if (options->range_first)
        add_range(recipe, options);
    if (options->normalize_first)
        add_normalize(recipe, options);
    recipe_add(recipe, STEP_REGION)->region = options->geometry.region;
    add_resize(recipe, options, converts_last);
    if (converts_last)
        add_color(recipe, options);
    add_frames(recipe, options);
    recipe_add(recipe, STEP_FLIP)->flip = options->geometry.flip;
    if (options->clamp.count)
        add_clamp(recipe, &options->clamp);
    if (options->range && !options->range_first)
        add_range(recipe, options);
    if (!options->normalize_first)
        add_normalize(recipe, options);
}

static enum orientation_reader orientation_reader_of(const samepix_spec *method) {
    const struct dialect *dialect = dialect_of(method->library);
    return dialect->orientation_reader ? dialect->orientation_reader(method) : READER_PILLOW;
}

/* mmcv and Caffe give their statistics in levels, and those would flatten every image to one value. */
static void warn_of_levels(struct recipe *recipe, const struct values *mean) {
    for (int channel = 0; channel < mean->count; channel++) {
        if (mean->at[channel] > 2) {
            recipe_warn(
                recipe,
                "--mean %g is taken from values of at most 1; if --mean and --std are in 8-bit levels, "
                "divide them by 255",
                mean->at[channel]);
            return;
        }
    }
}

bool recipe_from_options(struct recipe *recipe, const struct options *options, samepix_error *error) {
    recipe_init(recipe);
    recipe->decode = options->decode;
    recipe->decode.orientation_reader = orientation_reader_of(&options->method);
    recipe->decode.to_srgb &= !options->mask;
    recipe->decode.color_only = recipe->decode.to_8_bits = options->color > COLOR_KEEP && !options->mask;
    recipe->exif = options->exif;
    recipe->draft = options->draft;
    recipe->min_size = options->geometry.min_size;
    recipe->seed = (uint64_t)options->seed;
    recipe->isa = options->method.isa;
    recipe->encode = options->encode;
    recipe->background = options->background;
    recipe->strip = options->strip;
    recipe->release_note = newest_release_note(options->method.library);
    recipe_warn(recipe, "%s", options->release_warning.text);
    if (!options->model.class || options->model.rescales)
        warn_of_levels(recipe, &options->mean);
    add_steps(recipe, options);
    if (!model_add_steps(recipe, options, error) ||
        (options->mask && !recipe_turn_to_masks(recipe, options->mask_fill, error)))
        return false;
    recipe->branches[0].dtype = options->dtype;
    recipe->branches[0].layout = options->layout;
    return true;
}
