#include "diagnose/compare/mend/search.h"

enum { KEPT_FRAMES = 3, MOST_ROUNDS = 3, NEARBY_SIDES = 2, MOST_MARGIN = 288 };
/* Each change must divide the error by this. */
#define CHANGE_PRICE 1.01
/* A result that leaves more of the target's deviation unexplained is framed otherwise, whatever its filter.
 */
#define WORTH_REFINING 0.6

void mend_search_free(struct mend_search *search) {
    fit_target_free(&search->target);
    pipeline_free(&search->pipeline);
    held_free(&search->decodings[0]);
    held_free(&search->decodings[1]);
}

/* The search decodes the photo once for each DCT. */
static bool run(struct mend_search *search, const char *options, bool from_file) {
    const struct recipe *recipe = &search->contender.recipe;
    struct source file = {0};
    samepix_error error = {0};
    pipeline_free(&search->pipeline);
    bool done = !search->lacks_memory &&
                contender_init(&search->contender, options, search->baseline.options, &error);
    if (done) {
        struct held_image *decoded = &search->decodings[recipe->decode.dct == DCT_FAST];
        pipeline_init(&search->pipeline, recipe, NULL);
        source_open_memory(&file, search->photo->next, search->photo->available);
        done = from_file || recipe->draft || !search->baseline.is_jpeg
                   ? pipeline_run(&search->pipeline, &file, FORMAT_RAW, &search->result, &error)
                   : (decoded->image.pixels || held_decode(decoded, &file, recipe->decode, 1, &error)) &&
                         pipeline_run_image(&search->pipeline, &decoded->image, FORMAT_RAW, &search->result,
                                            &error);
    }
    source_free(&file);
    search->lacks_memory |= !done && error.status == SAMEPIX_NO_MEMORY;
    return done;
}

bool mend_search_run(struct mend_search *search, const char *options) {
    return run(search, options, true);
}

static struct attempt attempt(struct mend_search *search, struct changes changes) {
    struct option_set options = {""};
    changes_add_options(&search->baseline, &changes, &options);
    return (struct attempt){changes, run(search, options.text, false)
                                         ? fit_measure(&search->target, &search->result.image)
                                         : (struct likeness){.error = INFINITY, .unexplained = INFINITY}};
}

static bool is_exact(const struct attempt *found) {
    return found->fit.error <= EXACT_FIT;
}

/* Where a photo's tag says the same as a mirror, the tag is the likelier cause. */
static double cost_of(const struct mend_search *search, const struct attempt *found) {
    return fmax(found->fit.error, EXACT_FIT) *
           pow(CHANGE_PRICE, changes_count(&search->baseline, &found->changes) + (found->fit.flip ? 2 : 0));
}

static void consider(struct mend_search *search, struct changes changes, struct attempt *best) {
    const struct attempt found = attempt(search, changes);
    if (cost_of(search, &found) < cost_of(search, best))
        *best = found;
}

static void try_library(struct mend_search *search, const struct dialect *dialect, struct changes changes,
                        struct attempt *best) {
    const int ways = dialect->types & TYPE_BIT(SAMEPIX_U8) ? 2 : 1;
    for (int in_floats = 0; in_floats < ways && !dialect->replaces; in_floats++)
        for (const struct variant *variant = dialect->variants; variant->mode; variant++) {
            changes.method = (struct method_change){dialect, variant, in_floats};
            /* Nothing beats an exact one, but for a simpler one. */
            if (!is_exact(best) ||
                changes_count(&search->baseline, &changes) < changes_count(&search->baseline, &best->changes))
                consider(search, changes, best);
        }
}

static void try_releases(struct mend_search *search, struct changes changes, struct attempt *best) {
    if (!changes.method.variant)
        changes.method.dialect = dialect_of(search->baseline.method.library);
    const struct release *releases = changes.method.dialect->releases, *release = releases;
    while (release->number)
        release++;
    while (release-- > releases && !is_exact(best)) {
        changes.method.release = release->number;
        consider(search, changes, best);
    }
}

static void try_switches(struct mend_search *search, struct attempt *best) {
    const struct baseline *baseline = &search->baseline;
    struct changes changes;
    bool *const switches[] = {&changes.crop_offset, baseline->is_jpeg ? &changes.dct : NULL,
                              baseline->is_jpeg && !baseline->drafts ? &changes.draft : NULL};
    for (size_t index = 0; index < COUNT_OF(switches) && !is_exact(best); index++) {
        if (!switches[index])
            continue;
        changes = best->changes;
        *switches[index] = !*switches[index];
        consider(search, changes, best);
    }
}

/* A library that samples at corners looks like a crop that is off, so each offset meets each method. */
static void try_methods(struct mend_search *search, bool with_both_offsets, struct attempt *best) {
    struct changes changes = best->changes;
    for (int turn = 0; turn <= with_both_offsets && !is_exact(best); turn++) {
        changes.method = (struct method_change){0};
        consider(search, changes, best);
        for (const struct dialect *const *dialect = dialects; *dialect; dialect++)
            try_library(search, *dialect, changes, best);
        changes.crop_offset = !changes.crop_offset;
    }
}

/* The other offset of the crop can make a neighbouring size look better than the true one. */
static void try_nearby_sizes(struct mend_search *search, struct attempt *best) {
    const struct extent own = search->baseline.resized;
    struct changes changes = best->changes;
    if (changes.frame.kind == FRAME_STRETCH)
        return;
    const int32_t middle = changes.frame.side ? changes.frame.side : MIN(own.width, own.height);
    changes.frame.kind = changes.frame.side ? changes.frame.kind : FRAME_SHORT;
    for (int index = 0; index < 2 * (2 * NEARBY_SIDES + 1) && !is_exact(best); index++) {
        changes.frame.side = middle - NEARBY_SIDES + index / 2;
        changes.crop_offset = index % 2;
        consider(search, changes, best);
    }
}

/* Changes one thing at a time, for as long as that helps. */
static void refine(struct mend_search *search, struct attempt *best) {
    for (int round = 0; round < MOST_ROUNDS && best->fit.unexplained < WORTH_REFINING; round++) {
        try_switches(search, best);
        try_methods(search, !round, best);
        const double before = best->fit.error;
        try_nearby_sizes(search, best);
        try_switches(search, best);
        if (best->fit.error == before)
            break;
    }
    if (best->fit.unexplained < WORTH_REFINING) {
        struct changes own = best->changes;
        own.method = (struct method_change){0};
        if (best->changes.method.variant)
            try_releases(search, best->changes, best);
        try_releases(search, own, best);
    }
}

static void rank_frame(struct mend_search *search, struct changes changes, enum reframing kind, int32_t side,
                       struct attempt kept[KEPT_FRAMES]) {
    if (is_exact(kept))
        return;
    changes.frame = (struct frame_change){kind, side};
    const struct attempt found = attempt(search, changes);
    int place = KEPT_FRAMES;
    for (; place > 0 && found.fit.error < kept[place - 1].fit.error; place--)
        if (place < KEPT_FRAMES)
            kept[place] = kept[place - 1];
    if (place < KEPT_FRAMES)
        kept[place] = found;
}

static void rank_frames(struct mend_search *search, struct changes changes,
                        struct attempt kept[KEPT_FRAMES]) {
    const struct extent wanted = search->baseline.wanted;
    const int32_t least = MIN(wanted.width, wanted.height), longer = MAX(wanted.width, wanted.height);
    rank_frame(search, changes, FRAME_STRETCH, 0, kept);
    rank_frame(search, changes, FRAME_CROP, 0, kept);
    for (int32_t side = least; side <= least + MIN(longer + 32, MOST_MARGIN); side++) {
        rank_frame(search, changes, FRAME_SHORT, side, kept);
        const struct extent own = search->baseline.resized;
        if (side > longer && (side % 4 == 0 || side == MIN(own.width, own.height)))
            rank_frame(search, changes, FRAME_SQUARE, side, kept);
    }
}

struct attempt mend_search_best(struct mend_search *search) {
    struct attempt best = attempt(search, (struct changes){0}), kept[KEPT_FRAMES];
    if (search->baseline.has_tag)
        consider(search, (struct changes){.exif = true}, &best);
    refine(search, &best);
    if (is_exact(&best))
        return best;
    for (int index = 0; index < KEPT_FRAMES; index++)
        kept[index] = (struct attempt){.fit = {.error = INFINITY, .unexplained = INFINITY}};
    for (int exif = 0; exif <= search->baseline.has_tag; exif++)
        rank_frames(search, (struct changes){.exif = exif}, kept);
    /* A frame that is far worse than the best so far will not catch up. */
    for (int index = 0; index < KEPT_FRAMES && !is_exact(&best); index++) {
        if (index && kept[index].fit.error > 2 * kept[0].fit.error)
            break;
        struct attempt found = kept[index];
        refine(search, &found);
        best = cost_of(search, &found) < cost_of(search, &best) ? found : best;
    }
    return best;
}

void mend_search_simplify(struct mend_search *search, struct attempt *best, double allowance) {
    struct changes fewer;
    const struct {
        void *field;
        size_t size;
    } parts[] = {{&fewer.method, sizeof fewer.method}, {&fewer.method.release, sizeof fewer.method.release},
                 {&fewer.frame, sizeof fewer.frame},   {&fewer.crop_offset, sizeof(bool)},
                 {&fewer.exif, sizeof(bool)},          {&fewer.dct, sizeof(bool)},
                 {&fewer.draft, sizeof(bool)}};
    for (size_t index = 0; index < COUNT_OF(parts); index++) {
        fewer = best->changes;
        memset(parts[index].field, 0, parts[index].size);
        if (changes_count(&search->baseline, &fewer) == changes_count(&search->baseline, &best->changes))
            continue;
        const struct attempt found = attempt(search, fewer);
        if (found.fit.error <= fmax(best->fit.error * allowance, EXACT_FIT) &&
            found.fit.flip == best->fit.flip)
            *best = found;
    }
}

void mend_search_alike(struct mend_search *search, const struct attempt *best, struct option_set *names) {
    const struct method_change *method = &best->changes.method;
    if (!method->variant || method->dialect->library == search->baseline.method.library)
        return;
    for (const struct dialect *const *dialect = dialects; *dialect; dialect++) {
        struct attempt found = {.fit.error = INFINITY};
        if (*dialect != method->dialect)
            try_library(search, *dialect, best->changes, &found);
        if (found.fit.error <= fmax(best->fit.error * CHANGE_PRICE, EXACT_FIT))
            option_set_add(names, "or %s", (*dialect)->names[0]);
    }
}
