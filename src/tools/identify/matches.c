#include "tools/identify/search.h"

enum { NEAREST_GROUPS = 3 };

static bool has_same_pixels(const struct trial *a, const struct trial *b) {
    return a->hash == b->hash && a->score == b->score;
}

void matches_insert(struct matches *matches, const struct match *match) {
    const struct trial *trial = &match->trial;
    int place = 0;
    while (place < matches->count && matches->at[place].trial.score <= trial->score)
        place++;
    for (int index = 0; index < matches->count; index++) {
        const struct match *earlier = &matches->at[index];
        if (!has_same_pixels(&earlier->trial, trial))
            continue;
        /* Another spelling of the same geometry says nothing new, nor does a resize that changes nothing. */
        if (earlier->method == match->method || earlier->method == METHOD_NONE)
            return;
        place = index + 1;
    }
    if (place == MAX_MATCHES || isinf(trial->score))
        return;
    matches->count = MIN(matches->count + 1, MAX_MATCHES);
    memmove(&matches->at[place + 1], &matches->at[place],
            (size_t)(matches->count - 1 - place) * sizeof *matches->at);
    matches->at[place] = *match;
}

static bool add_file_options(struct trials *trials, struct option_set *options, samepix_error *error) {
    const struct image *original = &trials->original.image, *target = &trials->target.image;
    struct options recipe;
    samepix_type type;
    if (!trial_recipe(trials, options->text, &recipe, error) ||
        !trial_own_type(trials, options->text, &type, error))
        return false;
    if (type != target->picture.shape.type)
        option_set_add(options, "--dtype %s", name_of(type_names, (int)target->picture.shape.type));
    if (original->planar)
        option_set_add(options, "--input-layout chw");
    if (target->planar != (recipe.layout ? recipe.layout == LAYOUT_CHW : original->planar))
        option_set_add(options, "--layout %s", target->planar ? "chw" : "hwc");
    if (recipe.decode.allow_truncated)
        option_set_add(options, "--allow-truncated");
    if (trials->jpeg.is_standard)
        option_set_add(options, "--quality %d", trials->jpeg.options.quality);
    if (trials->jpeg.is_standard && target->picture.shape.channels > 1)
        option_set_add(options, "--subsampling %s", subsampling_name(trials->jpeg.options.subsampling));
    return true;
}

bool matches_finish(struct trials *trials, struct matches *matches, samepix_error *error) {
    const bool exact = matches_are_exact(matches);
    for (int index = 0; index < matches->count; index++) {
        struct match *match = &matches->at[index];
        match->group = index ? match[-1].group + !has_same_pixels(&match[-1].trial, &match->trial) : 0;
        const bool is_far =
            match->group == NEAREST_GROUPS || match->trial.score > 4 * matches->at[0].trial.score;
        if (exact ? match->trial.difference.differing > 0 : is_far)
            matches->count = index;
        else if (!add_file_options(trials, &match->options, error))
            return false;
    }
    return true;
}
