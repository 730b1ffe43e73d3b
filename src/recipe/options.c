#include "recipe/options.h"

#include "base/limits.h"
#include "engine/kernels/kernel.h"

enum { DEFAULT_QUALITY = 95, DEFAULT_PNG_LEVEL = 1 };
/* No bucket that --buckets auto makes is more than this many times as wide as it is high, or the reverse. */
enum { MOST_BUCKET_ASPECT = 4 };

void options_init(struct options *options) {
    memset(options, 0, offsetof(struct options, steps.texts));
    SAMEPIX_SPEC_INIT(&options->method);
    options->decode.max_pixels = DEFAULT_MAX_PIXELS;
    options->encode.quality = DEFAULT_QUALITY;
    options->encode.png_level = DEFAULT_PNG_LEVEL;
}

const struct option_spec *find_recipe_option(const char *name, bool *negated) {
    size_t offset;
    return option_find_among(recipe_groups, name, negated, &offset);
}

bool options_apply(struct options *options, const samepix_option *list, size_t count, samepix_error *error) {
    return option_list_apply(recipe_groups, options, list, count, error);
}

/* Each short side from a square down, with the longest other side that the area allows. */
static bool make_buckets(struct geometry *geometry, samepix_error *error) {
    struct buckets *buckets = &geometry->buckets;
    const int64_t step = geometry->multiple;
    if (geometry->sizing != SIZING_AREA || !step || geometry->area < step * step)
        return fail(error, SAMEPIX_BAD_REQUEST,
                    "--buckets auto needs --multiple-of, and an --area of at least its square");
    const int64_t square = (int64_t)sqrt((double)geometry->area) / step * step;
    buckets->count = 0;
    buckets->at[buckets->count++] = (struct extent){(int32_t)square, (int32_t)square};
    for (int64_t shorter = square, last = square; shorter > 0; shorter -= step) {
        const int64_t longer = geometry->area / shorter / step * step;
        if (longer == last || longer > MOST_BUCKET_ASPECT * shorter)
            continue;
        if (buckets->count + 2 > MAX_BUCKETS)
            return fail(error, SAMEPIX_BAD_REQUEST,
                        "--buckets auto would make more than %d buckets; raise --multiple-of", MAX_BUCKETS);
        buckets->at[buckets->count++] = (struct extent){(int32_t)longer, (int32_t)shorter};
        buckets->at[buckets->count++] = (struct extent){(int32_t)shorter, (int32_t)longer};
        last = longer;
    }
    return true;
}

static bool finish_buckets(struct options *options, samepix_error *error) {
    struct geometry *geometry = &options->geometry;
    if (!geometry->buckets.count && !geometry->buckets.is_auto)
        return true;
    if (geometry->no_upscale || options->given.fit || options->given.crop ||
        (!geometry->buckets.is_auto && (options->given.size || geometry->multiple)))
        return fail(
            error, SAMEPIX_BAD_REQUEST,
            "--buckets decides the whole size, so it takes no other size, --fit, --crop or --no-upscale; "
            "--min-size leaves out small images");
    /* What is left of those is a preset's. */
    geometry->fit = FIT_STRETCH;
    geometry->crop = (struct extent){0, 0};
    if (geometry->buckets.is_auto)
        return make_buckets(geometry, error);
    geometry->sizing = SIZING_NONE;
    return true;
}

static bool check_geometry(const struct geometry *geometry, samepix_error *error) {
    if (geometry->fit != FIT_STRETCH &&
        !(geometry->sizing == SIZING_FRAME && geometry->frame.width && geometry->frame.height))
        return fail(error, SAMEPIX_BAD_REQUEST, "--fit needs a --size with both sides");
    if (geometry->max_size && (geometry->sizing != SIZING_SHORT || geometry->max_size <= geometry->side))
        return fail(error, SAMEPIX_BAD_REQUEST, "--max-size needs a --short that is smaller than it");
    if (geometry->sizing == SIZING_CROP_FRACTION && !geometry->crop.width)
        return fail(error, SAMEPIX_BAD_REQUEST, "--crop-fraction needs --crop");
    if (geometry->multiple && (geometry->fit == FIT_COVER || geometry->fit == FIT_PAD))
        return fail(error, SAMEPIX_BAD_REQUEST,
                    "--multiple-of cannot go with a --fit that fills its frame; make --size a multiple");
    return true;
}

static bool finish_mask(struct options *options, samepix_error *error) {
    if (options->mask != SAMEPIX_ON || !options->given.fill)
        return true;
    options->mask_fill = options->fill.at[0];
    return options->fill.count == 1 || fail(error, SAMEPIX_BAD_REQUEST, "with --mask, --fill is one number");
}

static bool finish_values(struct options *options, samepix_error *error) {
    if (options->no_normalize) {
        options->mean = options->std = (struct values){0};
        options->range = RANGE_NONE;
        options->range_first = options->normalize_first = false;
    }
    for (int channel = 0; channel < options->std.count; channel++)
        if ((float)options->std.at[channel] == 0)
            return fail(error, SAMEPIX_BAD_REQUEST, "--std cannot be 0");
    if (!options->range && (options->mean.count || options->std.count || options->range_first))
        options->range = RANGE_UNIT;
    if (options->normalize_first && !options->range)
        return fail(error, SAMEPIX_BAD_REQUEST, "--normalize-first needs --range, --mean or --std");
    options->range_first |= options->normalize_first;
    if (options->range_first && options->color_last == SAMEPIX_ON)
        return fail(error, SAMEPIX_BAD_REQUEST,
                    "--color-last needs 8-bit samples, so they cannot be scaled first; add --no-color-last");
    return true;
}

bool options_finish(struct options *options, samepix_error *error) {
    const samepix_spec asked = options->method;
    return model_load(options, error) &&
           releases_resolve(&options->releases, &options->method, &options->release_warning, error) &&
           given_steps_finish(options, &asked, error) && finish_buckets(options, error) &&
           check_geometry(&options->geometry, error) && finish_mask(options, error) &&
           finish_values(options, error) && isa_resolve(&options->method.isa, error);
}

void options_for_stacked_pictures(struct options *options) {
    if (options->color != COLOR_DEFAULT)
        return;
    options->color = COLOR_RGB;
    options->color_is_default = true;
}
