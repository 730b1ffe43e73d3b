#include "diagnose/identify/whole_recipes.h"

/* Lists it if its error is at most `limit`. Leaves that error in the match. */
static bool try_recipe(struct trials *trials, struct match *match, double limit, struct matches *matches,
                       samepix_error *error) {
    struct trial *trial = &match->trial;
    if (!trial_run(trials, match->options.text, TRIAL_PROBE, trial, error) ||
        (trial->score <= limit && match->method != METHOD_MODEL &&
         !trial_run(trials, match->options.text, TRIAL_FULL, trial, error)))
        return false;
    if (trial->score <= limit)
        matches_insert(matches, match);
    return true;
}

/* As it is, and then in each range of releases until one is exact. */
static bool try_in_any_release(struct trials *trials, struct match match, double limit,
                               struct matches *matches, samepix_error *error) {
    const struct option_set bare = match.options;
    struct options recipe;
    if (!trial_recipe(trials, bare.text, &recipe, error) ||
        !try_recipe(trials, &match, limit, matches, error))
        return false;
    const bool has_the_size = !isinf(match.trial.score);
    for (samepix_release release = 0;
         has_the_size && match.trial.score > 0 && next_older_range(recipe.method.library, &release);) {
        match.options = with_release(bare.text, recipe.method.library, release);
        if (!try_recipe(trials, &match, 0, matches, error))
            return false;
    }
    return true;
}

bool try_without_resizing(struct trials *trials, const struct guesses *colors, const struct guesses *values,
                          struct matches *matches, samepix_error *error) {
    const struct picture *original = &trials->original.image.picture;
    const samepix_shape target = trials->target.image.picture.shape;
    const int appearances = colors->count * values->count;
    for (int index = 0; index < 8 * appearances && !matches_are_exact(matches); index++) {
        const bool crops = index / appearances & 1, turns = index / appearances & 2,
                   fast = index / appearances & 4;
        if ((turns && original->orientation <= 1) || (fast && !codec_of(trials->original.format)->has_dct))
            continue;
        struct match match = {.method = METHOD_NONE};
        option_set_add(&match.options, "%s", guess_at(colors, index % colors->count));
        option_set_add(&match.options, "%s", guess_at(values, index % appearances / colors->count));
        option_set_add(&match.options, "%s", turns ? "--exif apply" : "");
        option_set_add(&match.options, "%s", fast ? "--jpeg-dct fast" : "");
        if (crops)
            option_set_add(&match.options, "--crop %dx%d", target.width, target.height);
        if (!try_recipe(trials, &match, index < appearances ? INFINITY : 0, matches, error))
            return false;
    }
    return true;
}

bool try_presets(struct trials *trials, int first_method, struct matches *matches, samepix_error *error) {
    const bool is_integer = type_is_integer(trials->target.image.picture.shape.type);
    for (const struct preset *preset = presets; preset->name; preset++) {
        struct match match = {.method = first_method + (int)(preset - presets)};
        option_set_add(&match.options, "--preset %s%s", preset->name, is_integer ? " --no-normalize" : "");
        if (!try_in_any_release(trials, match, 0, matches, error))
            return false;
    }
    return true;
}

static bool try_model_with(struct trials *trials, const char *change, double limit, struct matches *matches,
                           samepix_error *error) {
    const struct image *target = &trials->target.image;
    const samepix_type type = target->picture.shape.type;
    struct options usual, changed;
    if (!trial_recipe(trials, THE_MODEL, &usual, error))
        return false;
    const enum backend second = usual.model.backend == BACKEND_PIL ? BACKEND_TORCHVISION : BACKEND_PIL;
    for (int turn = 0; turn < 2 && !matches_are_exact(matches); turn++) {
        struct match match = {{THE_MODEL}, METHOD_MODEL};
        if (turn)
            option_set_add(&match.options, "--model-backend %s", name_of(backend_names, (int)second));
        option_set_add(&match.options, "%s", change);
        if (type_is_integer(type))
            option_set_add(&match.options, "--no-normalize");
        else if (type != SAMEPIX_F32)
            option_set_add(&match.options, "--dtype %s", name_of(type_names, (int)type));
        if (!target->planar && target->picture.shape.channels == 3)
            option_set_add(&match.options, "--layout hwc");
        if (!trial_recipe(trials, match.options.text, &changed, error) && error->status != SAMEPIX_NO_MEMORY)
            continue;
        if (!try_in_any_release(trials, match, limit, matches, error))
            return false;
    }
    return true;
}

bool try_the_model(struct trials *trials, struct matches *matches, samepix_error *error) {
    return try_model_with(trials, "", INFINITY, matches, error);
}

bool try_ports_of_the_model(struct trials *trials, struct matches *matches, samepix_error *error) {
    static const char *const slips[] = {"--mode bilinear", "--mode bicubic", "--mode nearest",
                                        "--mode lanczos",  "--no-antialias", "--crop-offset round",
                                        "--color bgr",     "--exif ignore"};
    for (size_t index = 0; index < COUNT_OF(slips); index++)
        if (!try_model_with(trials, slips[index], 0, matches, error))
            return false;
    return true;
}
