#include "diagnose/identify/trial.h"

#include "dataset/common/hash_map.h"
#include "diagnose/option_set.h"
#include "pipeline/orient.h"

bool trials_start(struct trials *trials, samepix_error *error) {
    const struct image *target = &trials->target.image;
    const struct source *file = trials->target_file;
    if (!buffer_reserve(&trials->output, image_total_bytes(target), error) ||
        !buffer_append(&trials->probe_target, target->pixels, image_total_bytes(target), error))
        return false;
    if (codec_of(trials->target.format)->has_dct &&
        !((trials->recoder = jpeg_recoder_open(file->next, file->available, &trials->jpeg, error)) &&
          jpeg_recoder_read_file(trials->recoder, false, trials->probe_target.data, error)))
        return false;
    trials->bands = bands_choose(target, trials->recoder ? trials->jpeg.unit_height : 0);
    bands_stack(&trials->bands, target->picture.shape, trials->probe_target.data);
    return true;
}

void trials_free(struct trials *trials) {
    for (int index = 0; index < 2 * 2 * SHRINK_LEVELS; index++)
        held_free(&trials->decodings[index % 2][index / 2 % 2][index / 4]);
    held_free(&trials->original);
    held_free(&trials->target);
    jpeg_recoder_close(trials->recoder);
    buffer_free(&trials->probe_target);
    buffer_free(&trials->output);
    buffer_free(&trials->scratch);
}

static bool turn_upright(struct held_image *upright, const struct image *stored, samepix_error *error) {
    const samepix_shape shape = stored->picture.shape;
    if (!buffer_reserve(&upright->pixels, image_bytes(shape), error))
        return false;
    orient_pixels(stored->pixels, shape, stored->picture.orientation, upright->pixels.data);
    upright->image = *stored;
    upright->image.picture.shape = oriented_shape(shape, stored->picture.orientation);
    upright->image.pixels = upright->pixels.data;
    return true;
}

/* Each way to decode the original is done once. */
static const struct image *decoded(struct trials *trials, enum jpeg_dct dct, bool upright, int shrink,
                                   samepix_error *error) {
    const int level = __builtin_ctz((unsigned)shrink);
    struct held_image *stored = dct || level ? &trials->decodings[dct][false][level] : &trials->original;
    struct held_image *turned = &trials->decodings[dct][true][level];
    struct decode_options options = trials->decode;
    options.dct = dct;
    if (!stored->image.pixels && !held_decode(stored, trials->original_file, options, shrink, error))
        return NULL;
    if (upright && !turned->image.pixels && !turn_upright(turned, &stored->image, error))
        return NULL;
    return upright ? &turned->image : &stored->image;
}

bool trial_recipe(const struct trials *trials, const char *options, struct options *recipe,
                  samepix_error *error) {
    options_init(recipe);
    recipe->decode = trials->decode;
    return option_set_apply(options, recipe, error) &&
           (!recipe->model.source[0] ||
            options_apply(recipe, &(samepix_option){"model", trials->model}, 1, error)) &&
           options_finish(recipe, error);
}

bool trial_resolve(const struct trials *trials, const struct options *options, struct recipe *recipe,
                   struct resolved *resolved, samepix_error *error) {
    return recipe_from_options(recipe, options, error) &&
           recipe_resolve(recipe, &trials->original.image.picture, codec_of(trials->original.format)->shrink,
                          NULL, resolved, error);
}

/* A result with stray NaNs still ranks above one of the wrong shape. */
static double score_of(const struct difference *difference) {
    return fmin(sqrt(difference->total_squares / (double)difference->samples), 1e300);
}

struct trial_plan {
    struct branch_plan planned;
    struct placement placement;
};

/* Returns the pixels that the plan reads, or NULL. */
static const struct image *plan_trial(struct trials *trials, const struct options *options,
                                      struct trial_plan *steps, samepix_error *error) {
    const samepix_shape wanted = trials->target.image.picture.shape;
    struct recipe recipe;
    struct resolved resolved;
    if (!trial_resolve(trials, options, &recipe, &resolved, error))
        return NULL;
    steps->placement = resolved.branches[0].placement;
    if (steps->placement.output.width != wanted.width || steps->placement.output.height != wanted.height) {
        error_set(error, SAMEPIX_BAD_INPUT, "the result has another size");
        return NULL;
    }
    const struct image *image =
        decoded(trials, codec_of(trials->original.format)->has_dct ? recipe.decode.dct : DCT_ACCURATE,
                resolved.orientation, resolved.shrink, error);
    return image && plan_branch(&resolved, 0, &(struct plan_input){image->picture, FORMAT_RAW},
                                &steps->planned, error)
               ? image
               : NULL;
}

static bool is_of_model(const char *options) {
    return !strncmp(options, THE_MODEL, strlen(THE_MODEL));
}

bool trials_have_same_plan(struct trials *trials, const char *options, const char *others) {
    struct options recipe;
    struct trial_plan plans[2] = {0};
    samepix_error unread;
    const bool same = !is_of_model(options) && trial_recipe(trials, options, &recipe, &unread) &&
                      plan_trial(trials, &recipe, &plans[0], &unread) &&
                      trial_recipe(trials, others, &recipe, &unread) &&
                      plan_trial(trials, &recipe, &plans[1], &unread) &&
                      chains_match(&plans[0].planned.plan->chain, &plans[1].planned.plan->chain);
    samepix_plan_free(plans[0].planned.plan);
    samepix_plan_free(plans[1].planned.plan);
    return same;
}

bool trial_run_model(struct trials *trials, const char *options, struct held_image *result,
                     samepix_error *error) {
    struct options recipe;
    return trial_recipe(trials, options, &recipe, error) &&
           held_process(result, trials->original_file, &recipe, error);
}

/* A model's recipe may branch, so it runs whole. */
static bool try_model(struct trials *trials, const char *options, struct trial *trial, samepix_error *error) {
    struct held_image result = {0};
    const bool done = trial_run_model(trials, options, &result, error);
    if (done && images_are_comparable(&result.image, &trials->target.image)) {
        trial->difference = difference_of(&result.image, &trials->target.image, 0);
        trial->hash = hash_bytes(result.image.pixels, image_total_bytes(&result.image), 0);
        trial->score = score_of(&trial->difference);
    }
    held_free(&result);
    return done || error->status != SAMEPIX_NO_MEMORY;
}

bool trial_own_type(struct trials *trials, const char *options, samepix_type *type, samepix_error *error) {
    struct options recipe;
    struct trial_plan steps = {0};
    const bool done =
        trial_recipe(trials, options, &recipe, error) && plan_trial(trials, &recipe, &steps, error);
    *type = steps.planned.result.shape.type;
    samepix_plan_free(steps.planned.plan);
    return done;
}

static bool compute(struct trials *trials, const struct image *input, const samepix_plan *plan, bool in_full,
                    samepix_error *error) {
    const struct row_source source = {.pixels = input->pixels, .stride = row_bytes(input->picture.shape)};
    const size_t stride = plan_output_stride(plan), height = (size_t)plan->chain.output.height;
    const size_t band_bytes = stride * (size_t)trials->bands.height;
    if (!buffer_reserve(&trials->scratch, plan->scratch_bytes, error) ||
        !buffer_reserve(&trials->output, stride * height, error))
        return false;
    uint8_t *output = trials->output.data;
    if (in_full)
        return plan_run(plan, &source, output, stride, 0, (int32_t)height, trials->scratch.data, error);
    for (int band = 0; band < trials->bands.count; band++) {
        const int32_t top = trials->bands.tops[band];
        if (!plan_run(plan, &source, output, stride, top, top + trials->bands.height, trials->scratch.data,
                      error))
            return false;
        memmove(output + (size_t)band * band_bytes, output + (size_t)top * stride, band_bytes);
    }
    return true;
}

static bool measure(struct trials *trials, const struct trial_plan *steps, enum trial_kind kind,
                    struct trial *trial, samepix_error *error) {
    const samepix_shape shape = steps->planned.result.shape;
    uint8_t *output = trials->output.data;
    if (kind == TRIAL_LIKENESS) {
        trial->score = bands_unlikeness(&trials->bands, &steps->placement, shape, output,
                                        trials->target.image.picture.shape, trials->probe_target.data);
        return true;
    }
    const bool in_full = kind == TRIAL_FULL;
    const int32_t rows = in_full ? shape.height : trials->bands.count * trials->bands.height;
    const size_t bytes = (size_t)rows * row_bytes(shape);
    if (in_full)
        trial->hash = hash_bytes(output, bytes, 0);
    if (trials->recoder && !jpeg_recode(trials->recoder, in_full, output, rows, error))
        return false;
    difference_add(&trial->difference, shape.type, output, shape.type,
                   in_full ? trials->target.image.pixels : trials->probe_target.data,
                   bytes / type_size(shape.type));
    trial->score = score_of(&trial->difference);
    return true;
}

bool trial_run(struct trials *trials, const char *options, enum trial_kind kind, struct trial *trial,
               samepix_error *error) {
    const samepix_shape wanted = trials->target.image.picture.shape;
    struct options recipe;
    struct trial_plan steps = {0};
    const struct image *input = NULL;
    *trial = (struct trial){.score = INFINITY};
    if (is_of_model(options))
        return try_model(trials, options, trial, error);
    if (trial_recipe(trials, options, &recipe, error)) {
        recipe.dtype = kind == TRIAL_LIKENESS ? SAMEPIX_TYPE_DEFAULT : wanted.type;
        input = plan_trial(trials, &recipe, &steps, error);
    }
    bool done = input || error->status != SAMEPIX_NO_MEMORY;
    if (input && steps.planned.result.shape.channels == wanted.channels)
        done = compute(trials, input, steps.planned.plan, kind == TRIAL_FULL, error) &&
               measure(trials, &steps, kind, trial, error);
    samepix_plan_free(steps.planned.plan);
    return done;
}
