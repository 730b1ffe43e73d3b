#include "diagnose/identify/matches.h"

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

struct option_set with_release(const char *options, samepix_library library, samepix_release release) {
    static const char like[] = "--like ";
    const struct release_text name = like_of(&(samepix_spec){.library = library, .release = release});
    struct option_set changed = {""};
    if (strncmp(options, like, strlen(like)) != 0)
        option_set_add(&changed, "%s %s%s", options, like, name.text);
    else
        option_set_add(&changed, "%s%s%s", like, name.text,
                       options + strlen(like) + strcspn(options + strlen(like), " "));
    return changed;
}

bool next_older_range(samepix_library library, samepix_release *release) {
    const struct dialect *dialect = dialect_of(library);
    const samepix_release above = *release;
    *release = 0;
    for (const struct release *row = dialect->releases; row->number; row++) {
        row = range_end(dialect, row);
        *release = !above || row->number < above ? row->number : *release;
    }
    return *release;
}

/* A release with the same plan needs no run. */
static bool find_releases(struct trials *trials, struct match *match, samepix_error *error) {
    struct options recipe;
    if (!trial_recipe(trials, match->options.text, &recipe, error))
        return false;
    const struct dialect *dialect = dialect_of(match->library = recipe.method.library);
    for (const struct release *first = dialect->releases, *last; first->number; first = last + 1) {
        last = range_end(dialect, first);
        const struct option_set options = with_release(match->options.text, match->library, last->number);
        struct trial trial = {0};
        if (!trials_have_same_plan(trials, match->options.text, options.text) &&
            !trial_run(trials, options.text, TRIAL_FULL, &trial, error))
            return false;
        for (const struct release *row = first; trial.score == 0 && row <= last; row++)
            match->releases |= UINT64_C(1) << (row - dialect->releases) % 64;
    }
    return true;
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
        else if ((exact && match->method != METHOD_NONE && !find_releases(trials, match, error)) ||
                 (match->method != METHOD_MODEL && !add_file_options(trials, &match->options, error)))
            return false;
    }
    return true;
}
