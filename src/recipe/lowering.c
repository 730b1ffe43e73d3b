/* The one place where options get their order. */
#include "recipe/options.h"

static enum color_asker color_asker_of(const struct options *options) {
    return options->given.color                                  ? ASKED_BY_NAME
           : !options->color_is_default                          ? ASKED_BY_PRESET
           : options->model.class || options->releases.is_frozen ? ASKED_BY_DEFAULT
                                                                 : ASKED_BY_STACK;
}

static struct rule_output modcrop(const struct sizing *sizing, struct rule_input input) {
    const int32_t multiple = (int32_t)sizing->at[0];
    return rule_size(input.image.width - input.image.width % multiple,
                     input.image.height - input.image.height % multiple);
}

static const struct size_rule modcrop_rule = {"modcrop", modcrop, "to multiples of {0}",
                                              "size = (width - width % {0}, height - height % {0})"};

static void add_color(struct recipe *recipe, const struct options *options) {
    recipe_add(recipe, STEP_COLOR)->color =
        (struct color_step){options->color, options->background, color_asker_of(options)};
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
                                   .floats_wide_types = options->releases.is_frozen,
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

/* A call may give the region and the flip something to do, so they are there unless a given step is of their
 * kind. */
static bool add_steps(struct recipe *recipe, const struct options *options, samepix_error *error) {
    const struct given_steps *given = &options->steps;
    const struct step region = {STEP_REGION, .region = options->geometry.region},
                      flip = {STEP_FLIP, .flip = options->geometry.flip};
    const bool converts_last = options->color > COLOR_KEEP && options->color_last == SAMEPIX_ON;
    const bool is_for_stack = color_asker_of(options) == ASKED_BY_STACK;
    recipe_add_branch(recipe, "image", NO_BRANCH);
    if (!converts_last && !(given_steps_have(given, color_type.name) && (is_for_stack || !options->color)))
        add_color(recipe, options);
    else if (converts_last && !is_for_stack)
        recipe_add(recipe, STEP_EIGHT_BITS);
    if (options->range_first)
        add_range(recipe, options);
    if (options->normalize_first)
        add_normalize(recipe, options);
    if (!step_is_idle(&region) || !given_steps_have(given, region_type.name))
        *recipe_add(recipe, STEP_REGION) = region;
    if (options->geometry.modcrop)
        add_frame(recipe, options, SIZING(&modcrop_rule, options->geometry.modcrop), ANCHOR_START);
    add_resize(recipe, options, converts_last);
    if (converts_last)
        add_color(recipe, options);
    add_frames(recipe, options);
    if (!step_is_idle(&flip))
        *recipe_add(recipe, STEP_FLIP) = flip;
    if (!given_steps_lower(options, recipe, error))
        return false;
    if (step_is_idle(&flip) && !given_steps_have(given, flip_type.name))
        *recipe_add(recipe, STEP_FLIP) = flip;
    if (options->clamp.count)
        add_clamp(recipe, &options->clamp);
    if (options->range && !options->range_first)
        add_range(recipe, options);
    if (!options->normalize_first)
        add_normalize(recipe, options);
    return true;
}

static bool converts_color(const struct recipe *recipe) {
    for (const struct step *step = recipe->steps; step < recipe->steps + recipe->step_count; step++)
        if (step->kind == STEP_COLOR && !step_is_idle(step) && step->color.asker != ASKED_BY_STACK)
            return true;
    return false;
}

static bool is_given_geometry(const struct recipe *recipe) {
    for (const struct step *step = recipe->steps; step < recipe->steps + recipe->step_count; step++)
        if (step->is_given && step_type_of(step)->does & MOVES_PIXELS)
            return true;
    return false;
}

static enum orientation_reader orientation_reader_of(const samepix_spec *method) {
    const struct dialect *dialect = dialect_of(method->library);
    return dialect->orientation_reader ? dialect->orientation_reader(method) : READER_PILLOW;
}

/* A region, a bucket and a given move are of the photo as it shows, and without its tag only turned pixels
 * show so. A tensor does not show, and keeps the pixels of a library that ignores the tag. */
static enum exif_policy exif_policy_of(const struct options *options, const struct recipe *recipe) {
    const struct geometry *geometry = &options->geometry;
    const bool is_settled =
        options->exif || options->given.exif || options->model.class || options->releases.is_frozen;
    return !is_settled && (options->strip || geometry->region.window.width || geometry->buckets.count ||
                           is_given_geometry(recipe))
               ? EXIF_APPLY_TO_PICTURES
               : options->exif;
}

static bool add_as_shares(const char *name, const struct values *values, struct text *advice) {
    bool is_in_levels = false;
    for (int channel = 0; channel < values->count; channel++)
        is_in_levels |= values->at[channel] > 2;
    for (int channel = 0; channel < values->count; channel++)
        text_add(advice, "%s%.6g", channel ? "," : name, values->at[channel] / (is_in_levels ? 255 : 1));
    return is_in_levels;
}

/* mmcv and Caffe give their statistics in levels, and those would flatten every image to one value. */
static bool check_statistics(const struct options *options, samepix_error *error) {
    struct text advice = {0};
    if (options->given.range || options->releases.is_frozen ||
        (options->model.class && !options->model.rescales))
        return true;
    const bool mean_slips = add_as_shares(" --mean ", &options->mean, &advice),
               std_slips = add_as_shares(" --std ", &options->std, &advice);
    const bool done = text_check(&advice, error) &&
                      ((!mean_slips && !std_slips) ||
                       fail(error, SAMEPIX_BAD_REQUEST,
                            "--%s is in 8-bit levels, but meets values from 0 to 1; give%.120s, or add "
                            "--range 0:1 if it is meant",
                            mean_slips ? "mean" : "std", text_string(&advice)));
    text_free(&advice);
    return done;
}

bool recipe_from_options(struct recipe *recipe, const struct options *options, samepix_error *error) {
    const bool is_mask = options->mask == SAMEPIX_ON;
    recipe_init(recipe);
    recipe->decode = options->decode;
    if (options->releases.is_frozen && !options->decode.layout)
        recipe->decode.layout = LAYOUT_HWC;
    recipe->decode.isa = options->method.isa;
    recipe->decode.orientation_reader = orientation_reader_of(&options->method);
    recipe->decode.to_srgb &= !is_mask;
    recipe->guards_labels = options->mask == SAMEPIX_UNSET && !options->model.class;
    recipe->draft = options->draft;
    recipe->min_size = options->geometry.min_size;
    recipe->seed = (uint64_t)options->seed;
    recipe->isa = options->method.isa;
    recipe->encode = options->encode;
    recipe->encode.isa = recipe->isa;
    recipe->background = options->background;
    recipe->strip = options->strip;
    recipe_warn(recipe, "%s", options->release_warning.text);
    if (!add_steps(recipe, options, error))
        return false;
    recipe->decode.color_only = recipe->decode.to_8_bits = converts_color(recipe) && !is_mask;
    recipe->exif = exif_policy_of(options, recipe);
    recipe->turns_untagged = recipe->exif == EXIF_KEEP || (!recipe->exif && !options->given.exif);
    recipe->exif = recipe->turns_untagged ? EXIF_IGNORE : recipe->exif;
    if (!check_statistics(options, error) || !model_add_steps(recipe, options, error) ||
        (is_mask && !recipe_turn_to_masks(recipe, options->mask_fill, error)))
        return false;
    recipe->branches[0].dtype = options->dtype;
    recipe->branches[0].layout =
        !options->layout && !is_mask && given_steps_have(&options->steps, range_type.other_name)
            ? LAYOUT_CHW
            : options->layout;
    return true;
}
