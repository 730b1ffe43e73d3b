/* The whole space is too large to try, so it is narrowed in steps, each on a few rows: the geometry by
 * likeness, colour and scaling by error, then every method, then small refinements of the best. Only a run
 * over all the pixels calls a match exact. */
#include "diagnose/identify/search.h"

#include <stdlib.h>

#include "diagnose/identify/whole_recipes.h"

enum { GEOMETRIES_KEPT = 5, BEAM_WIDTH = 48, NEAREST_VERIFIED = 12, MOST_VERIFIED = 160 };

/* Stands in for the unknown method while the rest is found. */
#define SCOUT "--like pillow --mode bilinear"

struct candidate {
    int base;             /* in the list of guesses that it comes from */
    unsigned refinements; /* a bit for each */
    double score;
    int method;
    samepix_library library; /* set with `release` */
    samepix_release release; /* 0 for that of the base */
};

struct search {
    struct trials *trials;
    struct matches *matches;
    struct guesses colors, values, geometries, methods;
    struct guesses bases;  /* method, geometry, colour and values together */
    struct buffer ranking; /* of struct candidate */
    double best_probe;
    samepix_error *error;
};

static struct candidate *candidates(const struct buffer *ranking, int *count) {
    *count = (int)(ranking->size / sizeof(struct candidate));
    return (struct candidate *)(void *)ranking->data;
}

static int compare_candidates(const void *first, const void *second) {
    const struct candidate *a = first, *b = second;
    const int extra = __builtin_popcount(a->refinements) - __builtin_popcount(b->refinements) +
                      8 * (!!a->release - !!b->release);
    if (a->score != b->score)
        return a->score < b->score ? -1 : 1;
    return extra                      ? extra
           : a->base != b->base       ? a->base - b->base
           : a->release != b->release ? b->release - a->release
                                      : (int)a->refinements - (int)b->refinements;
}

static struct candidate *sorted(struct buffer *ranking, int *count) {
    struct candidate *list = candidates(ranking, count);
    if (*count)
        qsort(list, (size_t)*count, sizeof *list, compare_candidates);
    return list;
}

static struct option_set joined(const char *a, const char *b, const char *c) {
    struct option_set options = {""};
    option_set_add(&options, "%s", a);
    option_set_add(&options, "%s", b);
    option_set_add(&options, "%s", c);
    return options;
}

static struct option_set options_of(const struct search *search, struct candidate candidate) {
    struct option_set options = joined(guess_at(&search->bases, candidate.base), "", "");
    for (int index = 0; refinements[index].options; index++)
        if (candidate.refinements >> index & 1)
            option_set_add(&options, "%s", refinements[index].options);
    return candidate.release ? with_release(options.text, candidate.library, candidate.release) : options;
}

static bool score(struct search *search, const struct option_set *options, enum trial_kind kind,
                  double *result) {
    struct trial trial;
    const bool done = trial_run(search->trials, options->text, kind, &trial, search->error);
    *result = trial.score;
    return done;
}

static bool enter(struct search *search, struct buffer *ranking, struct candidate candidate) {
    return isinf(candidate.score) || buffer_append(ranking, &candidate, sizeof candidate, search->error);
}

static bool verify(struct search *search, struct candidate candidate, bool *exact) {
    struct match match = {options_of(search, candidate), candidate.method};
    if (!trial_run(search->trials, match.options.text, TRIAL_FULL, &match.trial, search->error))
        return false;
    matches_insert(search->matches, &match);
    *exact = match.trial.score == 0;
    return true;
}

/* A filter that aliases or shifts looks like none of the others, so there is a scout of each kind. Where
 * alpha or a palette makes the colours uncertain, each guess at those is tried too. */
static bool rank_geometries(struct search *search, struct buffer *ranking) {
    static const char *const scouts[] = {SCOUT, "--like torch --mode nearest",
                                         "--like tf1 --mode bilinear --align-corners"};
    const enum color_model model = search->trials->original.image.picture.model;
    const int colors =
        MIN(search->colors.count, model == MODEL_PALETTE || model_has_alpha(model) ? INT32_MAX : 1);
    for (int index = 0; index < search->geometries.count; index++) {
        struct candidate candidate = {index, 0, INFINITY};
        for (int look = 0; look < colors * (int)COUNT_OF(scouts); look++) {
            const struct option_set options =
                joined(scouts[look / colors], guess_at(&search->geometries, index),
                       guess_at(&search->colors, look % colors));
            double unlikeness;
            if (!score(search, &options, TRIAL_LIKENESS, &unlikeness))
                return false;
            candidate.score = fmin(candidate.score, unlikeness);
        }
        if (!enter(search, ranking, candidate))
            return false;
    }
    return true;
}

/* Options for colour, values and padding. */
struct appearance {
    struct option_set options;
    double error;
};

/* The two that suit a geometry best and give different pixels. */
static bool choose_appearances(struct search *search, const char *geometry, struct appearance best[2]) {
    best[0] = best[1] = (struct appearance){.error = INFINITY};
    for (int index = 0; index < search->colors.count * search->values.count; index++) {
        struct option_set options = joined(geometry, guess_at(&search->colors, index % search->colors.count),
                                           guess_at(&search->values, index / search->colors.count));
        guess_fill(search->trials, &options);
        const char *rest = options.text + strlen(geometry);
        const struct option_set scouted = joined(SCOUT, options.text, "");
        struct appearance appearance = {joined(rest + (*rest == ' '), "", "")};
        if (!score(search, &scouted, TRIAL_PROBE, &appearance.error))
            return false;
        if (appearance.error < best[0].error) {
            best[1] = best[0];
            best[0] = appearance;
        } else if (appearance.error > best[0].error && appearance.error < best[1].error) {
            best[1] = appearance;
        }
    }
    return true;
}

static bool try_methods(struct search *search, const char *geometry, const char *appearance) {
    for (int method = 0; method < search->methods.count; method++) {
        const struct option_set options = joined(guess_at(&search->methods, method), geometry, appearance);
        struct candidate candidate = {search->bases.count, .method = method};
        guesses_add(&search->bases, "%s", options.text);
        if (search->bases.count > candidate.base &&
            !(score(search, &options, TRIAL_PROBE, &candidate.score) &&
              enter(search, &search->ranking, candidate)))
            return false;
    }
    return !search->bases.failed || fail_memory(search->error);
}

/* Tries refinements [start, end) on the best candidates. One that changes nothing is dropped. */
static bool refine(struct search *search, int start, int end) {
    int count;
    sorted(&search->ranking, &count);
    for (int rank = 0; rank < MIN(count, BEAM_WIDTH); rank++) {
        int unused;
        const struct candidate parent = candidates(&search->ranking, &unused)[rank];
        struct options recipe;
        if (!trial_recipe(search->trials, options_of(search, parent).text, &recipe, search->error))
            return false;
        for (int index = start; index < end; index++) {
            struct candidate child = {parent.base, parent.refinements | 1U << index, .method = parent.method};
            if (!refinements[index].applies(search->trials, &recipe))
                continue;
            const struct option_set options = options_of(search, child);
            const bool waits = refinements[index].may_count_later &&
                               refinements[index].may_count_later(search->trials, &recipe);
            if (!score(search, &options, TRIAL_PROBE, &child.score) ||
                ((child.score != parent.score || child.score == 0 || waits) &&
                 !enter(search, &search->ranking, child)))
                return false;
        }
    }
    return true;
}

/* Tries the best candidates in each range of releases. As in refine(), those that change nothing are dropped.
 */
static bool vary_releases(struct search *search) {
    int count, unused;
    sorted(&search->ranking, &count);
    for (int rank = 0; rank < MIN(count, BEAM_WIDTH); rank++) {
        const struct candidate parent = candidates(&search->ranking, &unused)[rank];
        struct candidate child = parent;
        struct options recipe;
        if (!trial_recipe(search->trials, options_of(search, parent).text, &recipe, search->error))
            return false;
        child.library = recipe.method.library;
        while (dialect_of(child.library)->felt_quirks && next_older_range(child.library, &child.release)) {
            const struct option_set options = options_of(search, child);
            const double newer = child.score;
            if (!score(search, &options, TRIAL_PROBE, &child.score) ||
                ((child.score == 0 || (child.score != parent.score && child.score != newer)) &&
                 !enter(search, &search->ranking, child)))
                return false;
        }
    }
    return true;
}

/* Runs the best in full. Once one is exact, the same with more options is not listed. */
static bool verify_best(struct search *search) {
    struct candidate exact_ones[MAX_MATCHES];
    int count, exact_count = 0, verified = 0;
    const struct candidate *list = sorted(&search->ranking, &count);
    for (int rank = 0; rank < count && exact_count < MAX_MATCHES && verified < MOST_VERIFIED; rank++) {
        if (list[rank].score > 0 && (exact_count || verified >= NEAREST_VERIFIED))
            break;
        bool redundant = false, exact = false;
        for (int index = 0; index < exact_count; index++)
            redundant = redundant || exact_ones[index].base == list[rank].base;
        if (!redundant && !verify(search, list[rank], &exact))
            return false;
        verified += !redundant;
        if (exact)
            exact_ones[exact_count++] = list[rank];
    }
    return true;
}

static bool try_geometry(struct search *search, const char *geometry, const char *appearance) {
    search->ranking.size = 0;
    if (!try_methods(search, geometry, appearance))
        return false;
    int count;
    const struct candidate *best = sorted(&search->ranking, &count);
    const double level = type_is_integer(search->trials->target.image.picture.shape.type) ? 1 : 0;
    /* Refinements cannot rescue a geometry that is far behind an earlier one. */
    if (count && best->score > 3 * search->best_probe + 2 * level)
        return true;
    for (int start = 0, end = 0; refinements[start].options; start = end) {
        while (refinements[end].options && refinements[end].round == refinements[start].round)
            end++;
        if (!refine(search, start, end))
            return false;
    }
    if (!verify_best(search) ||
        (!matches_are_exact(search->matches) && !(vary_releases(search) && verify_best(search))))
        return false;
    if (count)
        search->best_probe = fmin(search->best_probe, sorted(&search->ranking, &count)->score);
    return true;
}

static bool try_look_alikes(struct search *search, const char *geometry) {
    struct guesses alike = {0};
    struct appearance best[2];
    guess_look_alikes(search->trials, geometry, &alike);
    bool done = (!alike.failed || fail_memory(search->error)) && choose_appearances(search, geometry, best);
    const int appearances = done && best[1].error < 1.25 * best[0].error ? 2 : 1;
    for (int index = 0;
         done && index < alike.count * appearances && !(index && matches_are_exact(search->matches)); index++)
        done = try_geometry(search, guess_at(&alike, index % alike.count),
                            best[index / alike.count].options.text);
    guesses_free(&alike);
    return done;
}

static bool try_resizes(struct search *search) {
    struct buffer ranking = {0};
    int count;
    bool done = rank_geometries(search, &ranking);
    const struct candidate *list = sorted(&ranking, &count);
    for (int rank = 0; done && rank < MIN(count, GEOMETRIES_KEPT); rank++) {
        if (rank && (matches_are_exact(search->matches) || list[rank].score > 8 * list[0].score + 0.002))
            break;
        done = try_look_alikes(search, guess_at(&search->geometries, list[rank].base));
    }
    /* Likeness is blind on flat or aliased images, so the plain stretch and letterbox always get their turn.
     */
    for (int plain = 0; done && plain < 2 && !matches_are_exact(search->matches); plain++)
        done = try_look_alikes(search, guess_at(&search->geometries, plain));
    buffer_free(&ranking);
    return done;
}

bool search_matches(struct trials *trials, struct matches *matches, samepix_error *error) {
    struct search search = {trials, matches, .best_probe = INFINITY, .error = error};
    struct guesses *lists[] = {&search.colors, &search.values, &search.geometries, &search.methods,
                               &search.bases};
    guess_colors(trials, &search.colors);
    guess_values(trials, &search.values);
    guess_geometries(trials, &search.geometries);
    guess_methods(&search.methods);
    bool done = true;
    for (size_t index = 0; index < COUNT_OF(lists); index++)
        done = done && (!lists[index]->failed || fail_memory(error));
    done = done && try_without_resizing(trials, &search.colors, &search.values, matches, error) &&
           (matches_are_exact(matches) ||
            (try_presets(trials, search.methods.count, matches, error) && try_resizes(&search)));
    for (size_t index = 0; index < COUNT_OF(lists); index++)
        guesses_free(lists[index]);
    buffer_free(&search.ranking);
    return done;
}
