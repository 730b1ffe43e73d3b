#include "diagnose/compare/mend/mend.h"

#include <stdio.h>
#include <stdlib.h>

#include "diagnose/compare/mend/plain_options.h"
#include "diagnose/compare/mend/search.h"

/* Samples that are read in the wrong layout are at least this much rougher. */
#define RESHAPED_ROUGHNESS 0.5
/* With no exact answer, a change must divide the error by this, and the rest be below this share of the
 * target's deviation. */
#define LIKELY_GAIN 1.25
#define MOST_UNEXPLAINED 0.2

struct work {
    struct mend_search search;
    struct options options;
    struct plain_options plain;
    struct held_image target;
    enum layout own_layout, layout; /* the second is how the target's samples lie */
    bool is_reshaped, stands_alone;
};

static const char *layout_words(enum layout layout) {
    return layout == LAYOUT_CHW ? "first" : "last";
}

static void add_layout_cause(const struct work *work, bool is_proven, struct causes *causes) {
    if (work->is_reshaped)
        causes_add(
            causes, "layout",
            "%sthe channels lie %s, though the shape says otherwise: a reshape in place of a transpose",
            is_proven ? "" : "likely: ", layout_words(work->layout));
    else if (work->layout && work->own_layout && work->layout != work->own_layout)
        causes_add(causes, "layout", "channels %s against channels %s", layout_words(work->layout),
                   layout_words(work->own_layout));
}

static void mark_as_likely(struct causes *causes) {
    for (struct cause *cause = causes->at; cause < causes->at + causes->count; cause++) {
        const struct cause plain = *cause;
        if (strcmp(cause->kind, "rest") != 0)
            snprintf(cause->text, sizeof cause->text, "likely: %.*s", CAUSE_BYTES - 9, plain.text);
    }
}

static bool take_target(struct work *work, const struct comparison *comparison, samepix_error *error) {
    const struct verdict *verdict = &comparison->verdicts[1];
    work->layout = comparison->layouts[1];
    if (!held_copy(&work->target, comparison->images[1], error))
        return false;
    work->target.image.planar = work->layout == LAYOUT_CHW;
    /* Only a large difference can come of a reshape. */
    if (work->layout && verdict->comparable && difference_share(&verdict->difference) > 0.5 &&
        !held_take_other_layout(&work->target, RESHAPED_ROUGHNESS, &work->is_reshaped, error))
        return false;
    if (work->is_reshaped)
        work->layout = work->target.image.planar ? LAYOUT_CHW : LAYOUT_HWC;
    return true;
}

static bool are_alike(const struct image *made, const struct image *target) {
    if (!images_are_comparable(made, target))
        return false;
    const struct difference difference = difference_of(made, target, 0);
    return !difference.differing || is_float_rounding(made, target, &difference);
}

/* Keeps the recipe's own steps if options cannot say them. */
static bool take_options(struct work *work, const struct comparison *comparison, const char *set,
                         const struct options *common, samepix_error *error) {
    work->search.baseline.options = &work->options;
    if (common->steps.count) {
        samepix_error unread;
        plain_options_of(&comparison->contenders[0].recipe, &work->plain);
        options_init(&work->options);
        work->options.releases = common->releases;
        work->options.decode.max_pixels = common->decode.max_pixels;
        work->stands_alone = option_set_apply(work->plain.rest.text, &work->options, &unread) &&
                             option_set_apply(work->plain.method.text, &work->options, &unread) &&
                             option_set_apply(work->plain.size.text, &work->options, &unread) &&
                             mend_search_run(&work->search, "") &&
                             are_alike(&work->search.result.image, comparison->images[0]);
    }
    if (work->stands_alone)
        return true;
    work->options = *common;
    return option_set_apply(set, &work->options, error);
}

static void describe_baseline(struct baseline *baseline, const struct comparison *comparison) {
    const struct result *result = &comparison->results[0];
    const struct recipe *recipe = &comparison->contenders[0].recipe;
    const struct side side = {.result = result};
    const struct step *frame = side_step(&side, STEP_FRAME);
    const samepix_shape wanted = comparison->images[1]->picture.shape;
    baseline->method = *method_of(&side);
    baseline->resized = result->placement.resized;
    baseline->wanted = (struct extent){wanted.width, wanted.height};
    baseline->values = value_map_of(&side);
    baseline->floors_crop = frame && frame->frame.anchor == ANCHOR_FLOOR;
    baseline->heeds_tag = result->resolved->heeds_tag;
    baseline->has_tag = result->input_orientation > 1;
    baseline->is_jpeg = codec_of(result->input_format)->has_dct;
    baseline->has_fast_dct = recipe->decode.dct == DCT_FAST;
    baseline->drafts = recipe->draft;
    baseline->is_bgr = result->image.picture.model == MODEL_BGR;
}

/* Writes the options and the causes, and runs those options on the photo's file. */
static void try_mend(struct work *work, const struct attempt *best, struct mend *mend,
                     struct causes *causes) {
    struct mend_search *search = &work->search;
    const samepix_type type = work->target.image.picture.shape.type;
    struct option_set alike = {""}, spaced = {""};
    *mend = (struct mend){.stands_alone = work->stands_alone};
    causes->count = 0;
    mend_search_alike(search, best, &alike);
    option_set_add(&spaced, "%s%s", *alike.text ? " " : "", alike.text);
    changes_add_options(&search->baseline, &best->changes, &mend->options);
    changes_add_causes(&search->baseline, &best->changes, spaced.text, causes);
    fit_add_changes(&search->baseline, &search->target, &best->fit, &mend->options, causes);
    /* A float cast would round a second time, so the check goes without it. */
    struct option_set checked = mend->options;
    const bool runs = mend_search_run(search, checked.text);
    if (runs && search->result.image.picture.shape.type != type)
        option_set_add(&mend->options, "--dtype %s", name_of(type_names, (int)type));
    const bool needs_cast = type_is_integer(type) || type_is_integer(search->result.image.picture.shape.type);
    mend->reproduces = runs && (!needs_cast || mend_search_run(search, mend->options.text)) &&
                       are_alike(&search->result.image, &work->target.image);
}

static void finish_options(const struct work *work, const struct changes *made, struct mend *mend) {
    const struct option_set changes = mend->options;
    if (mend->stands_alone) {
        mend->options = work->plain.rest;
        option_set_add(&mend->options, "%s", made->method.variant ? "" : work->plain.method.text);
        option_set_add(&mend->options, "%s", made->frame.kind <= FRAME_CROP ? work->plain.size.text : "");
        option_set_add(&mend->options, "%s", changes.text);
    }
    if (work->layout && (mend->stands_alone || work->layout != work->own_layout))
        option_set_add(&mend->options, "--layout %s", name_of(layout_names, (int)work->layout));
}

static void find_mend(struct work *work, struct mend *mend, struct causes *causes) {
    struct attempt best = mend_search_best(&work->search);
    struct causes found;
    if (!(best.fit.unexplained <= MOST_UNEXPLAINED)) {
        mark_as_likely(causes);
        return;
    }
    mend_search_simplify(&work->search, &best, 1);
    try_mend(work, &best, mend, &found);
    if (!mend->reproduces) {
        mend_search_simplify(&work->search, &best, LIKELY_GAIN);
        try_mend(work, &best, mend, &found);
    }
    if (!found.count && !work->is_reshaped) {
        *mend = (struct mend){0};
        mark_as_likely(causes);
        return;
    }
    if (!mend->reproduces) {
        mark_as_likely(&found);
        causes_add(&found, "rest", "and more, with an RMS error of %.3g",
                   best.fit.error * work->search.target.magnitude);
    }
    *causes = found;
    finish_options(work, &best.changes, mend);
}

/* Patches and tiles have no rows or channels to go by. */
static bool is_one_picture(const struct comparison *comparison) {
    const struct image *made = comparison->images[0], *target = comparison->images[1];
    const samepix_shape shape = target->picture.shape;
    return made->count == 1 && target->count == 1 && made->picture.shape.channels == shape.channels &&
           (comparison->contenders[0].options.model.class ? shape.channels == 3
                                                          : shape.channels <= MAPPED_CHANNELS) &&
           (int64_t)shape.width * shape.height <= MOST_MENDED_PIXELS;
}

static enum layout layout_of_first(const struct comparison *comparison) {
    const struct contender *first = comparison->contenders;
    if (first->is_file || first->options.layout)
        return first->is_file ? comparison->layouts[0] : first->options.layout;
    return first->options.model.class || given_steps_have(&first->options.steps, "to-tensor") ? LAYOUT_CHW
                                                                                              : LAYOUT_HWC;
}

static bool diagnose(struct work *work, struct comparison *comparison, const char *set,
                     const struct options *common, struct mend *mend, samepix_error *error) {
    struct causes *causes = &comparison->verdicts[1].causes;
    const struct image *first = comparison->images[0], *target = &work->target.image;
    const bool has_recipe = !comparison->contenders[0].is_file;
    work->own_layout = layout_of_first(comparison);
    if (!take_target(work, comparison, error))
        return false;
    const bool is_alike = are_alike(first, target);
    if (work->is_reshaped) {
        const struct difference difference = difference_of(first, target, 0);
        causes->count = 0;
        if (difference.differing)
            causes_from_pixels(first, target, &difference, causes);
    }
    if (has_recipe && is_alike) {
        finish_options(work, &(struct changes){0}, mend);
        mend->reproduces = true;
    } else if (has_recipe && is_one_picture(comparison)) {
        work->search.photo = &comparison->source;
        describe_baseline(&work->search.baseline, comparison);
        if (!take_options(work, comparison, set, common, error) ||
            !fit_target_init(&work->search.target, target, error))
            return false;
        find_mend(work, mend, causes);
    }
    add_layout_cause(work, is_alike || mend->reproduces, causes);
    return !work->search.lacks_memory || fail_memory(error);
}

bool mend_pair(struct comparison *comparison, const char *set, const struct options *common,
               struct mend *mend, samepix_error *error) {
    struct work *work = calloc(1, sizeof *work);
    if (!work)
        return fail_memory(error);
    const bool done = diagnose(work, comparison, set, common, mend, error);
    mend_search_free(&work->search);
    held_free(&work->target);
    free(work);
    return done;
}
