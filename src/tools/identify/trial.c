#include "tools/identify/trial.h"

#include "dataset/inputs/hash_map.h"
#include "pipeline/orient.h"
#include "tools/common/option_set.h"

enum { PLAIN_BAND_HEIGHT = 2, JPEG_BANDS = 2, SMALL_TARGET_PIXELS = 32 * 32 };

static double row_detail(const struct image *image, int32_t y) {
    const samepix_shape shape = image->picture.shape;
    const size_t start = (size_t)y * row_samples(shape), step = (size_t)shape.channels;
    double total = 0;
    for (size_t index = start + step; index < start + row_samples(shape); index += step) {
        const double change = fabs(image_sample(image, index) - image_sample(image, index - step));
        total += isfinite(change) ? change : 0;
    }
    return total;
}

/* Flat rows cannot tell filters apart, so each part of the image gives its busiest band. */
static void choose_bands(struct trials *trials) {
    const struct image *target = &trials->target.image;
    const samepix_shape shape = target->picture.shape;
    trials->band_count = trials->recoder ? JPEG_BANDS : MAX_BANDS;
    trials->band_height = trials->recoder ? trials->jpeg.unit_height : PLAIN_BAND_HEIGHT;
    const int32_t places = shape.height / trials->band_height;
    if (places <= trials->band_count || (int64_t)shape.width * shape.height <= SMALL_TARGET_PIXELS) {
        trials->band_count = 1;
        trials->band_height = shape.height;
        return;
    }
    for (int band = 0; band < trials->band_count; band++) {
        double most = -1;
        for (int32_t place = places * band / trials->band_count;
             place < places * (band + 1) / trials->band_count; place++) {
            const double detail = row_detail(target, place * trials->band_height + trials->band_height / 2);
            if (detail > most) {
                most = detail;
                trials->band_tops[band] = place * trials->band_height;
            }
        }
    }
}

static void stack_bands(const struct trials *trials, const uint8_t *pixels, uint8_t *stack) {
    const size_t row = row_bytes(trials->target.image.picture.shape),
                 band = row * (size_t)trials->band_height;
    for (int index = 0; index < trials->band_count; index++)
        memmove(stack + (size_t)index * band, pixels + (size_t)trials->band_tops[index] * row, band);
}

bool trials_start(struct trials *trials, samepix_error *error) {
    const struct image *target = &trials->target.image;
    const struct source *file = trials->target_file;
    if (!buffer_reserve(&trials->output, image_total_bytes(target), error) ||
        !buffer_append(&trials->probe_target, target->pixels, image_total_bytes(target), error))
        return false;
    if (trials->target.format == FORMAT_JPEG &&
        !((trials->recoder = jpeg_recoder_open(file->next, file->available, &trials->jpeg, error)) &&
          jpeg_recoder_read_file(trials->recoder, false, trials->probe_target.data, error)))
        return false;
    choose_bands(trials);
    stack_bands(trials, trials->probe_target.data, trials->probe_target.data);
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
    return option_set_apply(options, recipe, error) && options_finish(recipe, error);
}

bool trial_resolve(const struct trials *trials, const struct options *options, struct recipe *recipe,
                   struct resolved *resolved, samepix_error *error) {
    return recipe_from_options(recipe, options, error) &&
           recipe_resolve(recipe, &trials->original.image.picture, codec_of(trials->original.format)->shrink,
                          NULL, resolved, error);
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

bool trial_own_type(struct trials *trials, const char *options, samepix_type *type, samepix_error *error) {
    struct options recipe;
    struct trial_plan steps = {0};
    const bool done =
        trial_recipe(trials, options, &recipe, error) && plan_trial(trials, &recipe, &steps, error);
    *type = steps.planned.result.shape.type;
    samepix_plan_free(steps.planned.plan);
    return done;
}

static double brightness(samepix_shape shape, const uint8_t *pixels, size_t pixel) {
    double total = 0;
    for (size_t channel = 0; channel < (shape.channels < 3 ? 1U : 3U); channel++)
        total +=
            load_sample(shape.type, pixels + pixel * pixel_bytes(shape) + channel * type_size(shape.type));
    return total;
}

/* One less the correlation of the stacked bands, which are `shape`, with the target's. */
static double unlikeness(const struct trials *trials, const struct placement *placement,
                         const uint8_t *pixels, samepix_shape shape) {
    double count = 0, sum_a = 0, sum_b = 0, sum_aa = 0, sum_bb = 0, sum_ab = 0;
    /* Libraries put padding a pixel apart, so a pixel beside it is left out too. */
    const int32_t side = placement->left > 0, above = placement->top > 0;
    const int32_t left = MAX(placement->left + side, 0);
    const int32_t right = MIN(placement->left + placement->resized.width - side, shape.width);
    for (int32_t row = 0; row < trials->band_count * trials->band_height; row++) {
        const int32_t y =
            trials->band_tops[row / trials->band_height] + row % trials->band_height - placement->top;
        for (int32_t x = left; x < right && y >= above && y < placement->resized.height - above; x++) {
            const size_t pixel = (size_t)row * (size_t)shape.width + (size_t)x;
            const double a = brightness(shape, pixels, pixel);
            const double b = brightness(trials->target.image.picture.shape, trials->probe_target.data, pixel);
            count++;
            sum_a += a;
            sum_b += b;
            sum_aa += a * a;
            sum_bb += b * b;
            sum_ab += a * b;
        }
    }
    const double spread = sqrt((count * sum_aa - sum_a * sum_a) * (count * sum_bb - sum_b * sum_b));
    return spread > 0 && isfinite(spread) ? fmax(1 - (count * sum_ab - sum_a * sum_b) / spread, 0) : 1;
}

static bool compute(struct trials *trials, const struct image *input, const samepix_plan *plan, bool in_full,
                    samepix_error *error) {
    const struct row_source source = {.pixels = input->pixels, .stride = row_bytes(input->picture.shape)};
    const size_t stride = plan_output_stride(plan), height = (size_t)plan->chain.output.height;
    const size_t band_bytes = stride * (size_t)trials->band_height;
    if (!buffer_reserve(&trials->scratch, plan->scratch_bytes, error) ||
        !buffer_reserve(&trials->output, stride * height, error))
        return false;
    uint8_t *output = trials->output.data;
    if (in_full)
        return plan_run(plan, &source, output, stride, 0, (int32_t)height, trials->scratch.data, error);
    for (int band = 0; band < trials->band_count; band++) {
        const int32_t top = trials->band_tops[band];
        if (!plan_run(plan, &source, output, stride, top, top + trials->band_height, trials->scratch.data,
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
        trial->score = unlikeness(trials, &steps->placement, output, shape);
        return true;
    }
    const bool in_full = kind == TRIAL_FULL;
    const int32_t rows = in_full ? shape.height : trials->band_count * trials->band_height;
    const size_t bytes = (size_t)rows * row_bytes(shape);
    if (in_full)
        trial->hash = hash_bytes(output, bytes, 0);
    if (trials->recoder && !jpeg_recode(trials->recoder, in_full, output, rows, error))
        return false;
    difference_add(&trial->difference, shape.type, output, shape.type,
                   in_full ? trials->target.image.pixels : trials->probe_target.data,
                   bytes / type_size(shape.type));
    /* A result with stray NaNs still ranks above one of the wrong shape. */
    trial->score = fmin(sqrt(trial->difference.total_squares / (double)trial->difference.samples), 1e300);
    return true;
}

bool trial_run(struct trials *trials, const char *options, enum trial_kind kind, struct trial *trial,
               samepix_error *error) {
    const samepix_shape wanted = trials->target.image.picture.shape;
    struct options recipe;
    struct trial_plan steps = {0};
    const struct image *input = NULL;
    *trial = (struct trial){.score = INFINITY};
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
