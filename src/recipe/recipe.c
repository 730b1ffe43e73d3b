#include "recipe/recipe.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/limits.h"

const struct name exif_names[] = {{"ignore", EXIF_IGNORE},
                                  {"apply", EXIF_APPLY},
                                  {"pictures", EXIF_APPLY_TO_PICTURES},
                                  {"keep", EXIF_KEEP},
                                  {NULL, 0}};

void recipe_init(struct recipe *recipe) {
    memset(recipe, 0, offsetof(struct recipe, steps));
    recipe->decode.max_pixels = DEFAULT_MAX_PIXELS;
}

struct branch *recipe_add_branch(struct recipe *recipe, const char *name, int parent) {
    assert(recipe->branch_count < MAX_BRANCHES && parent < recipe->branch_count);
    assert(recipe->branch_count ? !recipe->branches[parent].name : parent == NO_BRANCH);
    struct branch *branch = &recipe->branches[recipe->branch_count++];
    *branch = (struct branch){name, parent, recipe->step_count};
    return branch;
}

struct step *recipe_add(struct recipe *recipe, enum step_kind kind) {
    assert(recipe->branch_count && recipe->step_count < MAX_STEPS);
    struct step *step = memset(&recipe->steps[recipe->step_count++], 0, sizeof *step);
    recipe->branches[recipe->branch_count - 1].step_count++;
    step->kind = kind;
    return step;
}

void recipe_warn(struct recipe *recipe, const char *format, ...) {
    assert(recipe->warning_count < MAX_RECIPE_WARNINGS);
    char *text = recipe->warnings[recipe->warning_count];
    va_list arguments;
    va_start(arguments, format);
    recipe->warning_count += vsnprintf(text, sizeof *recipe->warnings, format, arguments) > 0;
    va_end(arguments);
}

const struct step *recipe_find(const struct recipe *recipe, enum step_kind kind) {
    const struct step *first = NULL;
    for (const struct step *step = recipe->steps; step < recipe->steps + recipe->step_count; step++) {
        if (kind == STEP_RESIZE ? step_resamples(step) : step->kind == kind)
            return step;
        first = !first && step->kind == kind ? step : first;
    }
    return first;
}

struct step_context recipe_context(const struct recipe *recipe) {
    const struct step *resize = recipe_find(recipe, STEP_RESIZE);
    return (struct step_context){recipe->is_mask,
                                 recipe->mask_fill,
                                 recipe->output_count,
                                 recipe->flips_input,
                                 recipe->decode.max_pixels,
                                 recipe->seed,
                                 resize ? resize->resize.method.library : SAMEPIX_ANY_LIBRARY};
}

const struct output *recipe_output(const struct recipe *recipe, const char *name) {
    for (int index = 0; name && index < recipe->output_count; index++)
        if (!strcmp(recipe->outputs[index].name, name))
            return &recipe->outputs[index];
    return NULL;
}

static bool step_converts(const struct step *step) {
    return step->kind == STEP_COLOR && step->color.target > COLOR_KEEP;
}

bool recipe_wants_alpha(const struct recipe *recipe) {
    for (const struct step *step = recipe->steps; step < recipe->steps + recipe->step_count; step++)
        if (step_converts(step))
            return step->color.target == COLOR_RGBA || step->color.background.count;
    return false;
}

static bool some_step_does(const struct recipe *recipe, unsigned traits) {
    for (const struct step *step = recipe->steps; step < recipe->steps + recipe->step_count; step++)
        if (step_type_of(step)->does & traits && !step_is_idle(step) &&
            (step->kind != STEP_RESIZE || step_resamples(step)))
            return true;
    return false;
}

bool recipe_changes_geometry(const struct recipe *recipe) {
    return some_step_does(recipe, MOVES_PIXELS);
}

bool recipe_changes_values(const struct recipe *recipe) {
    return some_step_does(recipe, CHANGES_VALUES) || recipe->decode.to_srgb;
}

static bool step_draws(const struct step *step) {
    return step->is_gated || step_type_of(step)->does & DRAWS ||
           (step->kind == STEP_FLIP && step->flip.chance > 0) ||
           (step->kind == STEP_REGION && step->region.random.most_share > 0);
}

static bool some_step_draws(const struct recipe *recipe, unsigned does) {
    for (const struct step *step = recipe->steps; step < recipe->steps + recipe->step_count; step++)
        if (step_draws(step) && (!does || step_type_of(step)->does & does))
            return true;
    return false;
}

bool recipe_draws_geometry(const struct recipe *recipe) {
    return some_step_draws(recipe, MOVES_PIXELS | GROUPS) && recipe_changes_geometry(recipe);
}

bool recipe_draws(const struct recipe *recipe) {
    return some_step_draws(recipe, 0);
}

bool recipe_scales_values(const struct recipe *recipe) {
    return recipe_find(recipe, STEP_RANGE) || recipe_find(recipe, STEP_SCALE) ||
           recipe_find(recipe, STEP_NORMALIZE);
}

bool recipe_check_format(const struct recipe *recipe, enum format format, samepix_error *error) {
    const struct codec *codec = codec_of(format);
    const samepix_type dtype = recipe->output_count ? recipe->outputs[0].type : recipe->branches[0].dtype;
    if (codec->written_as)
        return fail(error, SAMEPIX_BAD_REQUEST,
                    "samepix reads %s, and does not write it; write JPEG, AVIF or PNG", codec->title);
    if (codec->is_picture && recipe->outputs[0].patch)
        return fail(error, SAMEPIX_BAD_REQUEST, "%s cannot hold the model's patches; write .safetensors",
                    codec->title);
    if (codec->is_picture && !format_holds(format, SAMEPIX_F32) && recipe_scales_values(recipe))
        return fail(error, SAMEPIX_BAD_REQUEST,
                    "%s cannot hold normalised values; write .npy, or add --no-normalize", codec->title);
    if (codec->types && dtype && !format_holds(format, dtype))
        return fail(error, SAMEPIX_BAD_REQUEST, "%s cannot hold %s samples; write %s instead", codec->title,
                    name_of(type_names, (int)dtype),
                    format_holds(FORMAT_NPY, dtype) ? ".npy" : ".safetensors or raw");
    if (codec->is_lossy && recipe->is_mask)
        return fail(error, SAMEPIX_BAD_REQUEST, "%s would change a mask's values; write .png or .npy",
                    codec->title);
    return true;
}

enum format recipe_default_format(const struct recipe *recipe, enum format input) {
    samepix_error unread;
    if (recipe->output_count)
        return FORMAT_SAFETENSORS;
    input = format_for_writing(input);
    /* A TIFF could hold a model's tensor, but one folder of pictures must give files of one kind. */
    const bool stays_a_picture = recipe_check_format(recipe, FORMAT_PNG, &unread);
    return stays_a_picture && recipe_check_format(recipe, input, &unread) ? input : FORMAT_NPY;
}
