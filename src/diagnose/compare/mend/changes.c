#include "diagnose/compare/mend/changes.h"

#include <stdio.h>

static bool is_other(samepix_switch variant, samepix_switch own) {
    return variant != SAMEPIX_UNSET && (variant == SAMEPIX_ON) != (own == SAMEPIX_ON);
}

static bool changes_library(const struct baseline *baseline, const struct method_change *method) {
    return method->variant && method->dialect->library != baseline->method.library;
}

static bool changes_antialias(const struct baseline *baseline, const struct variant *variant) {
    return variant->mode != SAMEPIX_NEAREST && variant->mode != SAMEPIX_NEAREST_EXACT &&
           is_other(variant->antialias, baseline->method.antialias);
}

static const struct variant *default_variant(const struct method_change *method) {
    const struct variant *variant = method->dialect->variants;
    while (variant->mode != method->variant->mode)
        variant++;
    return variant;
}

/* Another library's own way to align is a part of that library. */
static bool changes_alignment(const struct baseline *baseline, const struct method_change *method) {
    const struct variant *variant = method->variant, *usual = default_variant(method);
    const bool is_own = !changes_library(baseline, method) && variant->mode == baseline->method.mode;
    return is_other(variant->align_corners, is_own ? baseline->method.align_corners : usual->align_corners) ||
           is_other(variant->half_pixel_centers,
                    is_own ? baseline->method.half_pixel_centers : usual->half_pixel_centers);
}

int changes_count(const struct baseline *baseline, const struct changes *changes) {
    const struct method_change *method = &changes->method;
    int count = (method->release != 0) + (changes->frame.kind != FRAME_KEPT) + changes->crop_offset +
                changes->exif + changes->dct + changes->draft;
    if (method->variant)
        count += 1 + changes_library(baseline, method) + (method->variant->mode != baseline->method.mode) +
                 changes_antialias(baseline, method->variant) + changes_alignment(baseline, method) +
                 method->in_floats;
    return count;
}

static void add_switch(struct option_set *options, const char *name, samepix_switch value) {
    if (value != SAMEPIX_UNSET)
        option_set_add(options, "--%s%s", value == SAMEPIX_ON ? "" : "no-", name);
}

static struct method_text like_with_release(const struct method_change *method) {
    struct method_text text;
    snprintf(
        text.text, sizeof text.text, "%s",
        method->release
            ? like_of(&(samepix_spec){.library = method->dialect->library, .release = method->release}).text
            : method->dialect->names[0]);
    return text;
}

static void add_method(const struct baseline *baseline, const struct method_change *method,
                       struct option_set *options) {
    const struct variant *variant = method->variant;
    const samepix_spec *given = &baseline->options->method;
    if (variant || method->release)
        option_set_add(options, "--like %s", like_with_release(method).text);
    if (!variant)
        return;
    option_set_add(options, "--mode %s", name_of(mode_names, (int)variant->mode));
    add_switch(options, "antialias", variant->antialias);
    if (given->align_corners || given->half_pixel_centers || changes_alignment(baseline, method)) {
        add_switch(options, "align-corners", variant->align_corners);
        add_switch(options, "half-pixel-centers", variant->half_pixel_centers);
    }
    if (method->in_floats)
        option_set_add(options, "--compute f32");
}

static void add_frame(const struct baseline *baseline, struct frame_change frame,
                      struct option_set *options) {
    const struct geometry *given = &baseline->options->geometry;
    const struct extent wanted = baseline->wanted;
    if (frame.kind == FRAME_KEPT)
        return;
    if (frame.kind == FRAME_STRETCH)
        option_set_add(options, "--size %dx%d --crop none", wanted.width, wanted.height);
    else if (frame.kind != FRAME_CROP)
        option_set_add(options, frame.kind == FRAME_SHORT ? "--short %d" : "--size %d", frame.side);
    if (frame.kind != FRAME_STRETCH &&
        (given->crop.width != wanted.width || given->crop.height != wanted.height))
        option_set_add(options, "--crop %dx%d", wanted.width, wanted.height);
    if (frame.kind != FRAME_CROP && given->fit != FIT_STRETCH)
        option_set_add(options, "--fit stretch");
}

void changes_add_options(const struct baseline *baseline, const struct changes *changes,
                         struct option_set *options) {
    if (changes->dct)
        option_set_add(options, "--jpeg-dct %s", baseline->has_fast_dct ? "accurate" : "fast");
    if (changes->draft)
        option_set_add(options, "--draft");
    if (changes->exif)
        option_set_add(options, "--exif %s", baseline->heeds_tag ? "ignore" : "apply");
    add_method(baseline, &changes->method, options);
    add_frame(baseline, changes->frame, options);
    if (changes->crop_offset)
        option_set_add(options, "--crop-offset %s", baseline->floors_crop ? "round" : "floor");
}

static void add_method_causes(const struct baseline *baseline, const struct method_change *method,
                              const char *alike, struct causes *causes) {
    const struct variant *variant = method->variant;
    if (changes_library(baseline, method))
        causes_add(causes, "library", "resized as by %s%s, against %s", method->dialect->names[0], alike,
                   library_name(baseline->method.library));
    if (method->release)
        causes_add(causes, "release", "resized as by the release %s", like_with_release(method).text);
    if (!variant)
        return;
    if (variant->mode != baseline->method.mode)
        causes_add(causes, "mode", "%s against %s", name_of(mode_names, (int)variant->mode),
                   name_of(mode_names, (int)baseline->method.mode));
    if (changes_antialias(baseline, variant))
        causes_add(causes, "antialias", variant->antialias == SAMEPIX_ON ? "antialiased" : "not antialiased");
    if (changes_alignment(baseline, method))
        causes_add(causes, "align-corners", "%s",
                   variant->align_corners == SAMEPIX_ON        ? "the corners are aligned"
                   : variant->half_pixel_centers == SAMEPIX_ON ? "sampled at pixel centres"
                                                               : "sampled at pixel corners");
    if (method->in_floats)
        causes_add(causes, "rounding", "resized as floats, and not rounded to levels");
}

static void add_frame_cause(const struct baseline *baseline, struct frame_change frame,
                            struct causes *causes) {
    const struct extent own = baseline->resized, wanted = baseline->wanted;
    if (frame.kind == FRAME_CROP)
        causes_add(causes, "size", "cropped to %dx%d", wanted.width, wanted.height);
    else if (frame.kind == FRAME_SHORT)
        causes_add(causes, "size", "the shorter side is %d before a crop to %dx%d, against a resize to %dx%d",
                   frame.side, wanted.width, wanted.height, own.width, own.height);
    else if (frame.kind == FRAME_SQUARE)
        causes_add(causes, "stretch", "stretched to %dx%d before a crop to %dx%d, against a resize to %dx%d",
                   frame.side, frame.side, wanted.width, wanted.height, own.width, own.height);
    else if (frame.kind == FRAME_STRETCH)
        causes_add(causes, "stretch", "stretched to %dx%d with no crop, against a resize to %dx%d",
                   wanted.width, wanted.height, own.width, own.height);
}

void changes_add_causes(const struct baseline *baseline, const struct changes *changes, const char *alike,
                        struct causes *causes) {
    if (changes->dct)
        causes_add(causes, "jpeg-dct", "decoded with the %s",
                   baseline->has_fast_dct ? "accurate DCT, as by Pillow" : "fast DCT, as by TensorFlow");
    if (changes->draft)
        causes_add(causes, "draft", "shrunk by the JPEG decoder, as by Pillow's draft()");
    if (changes->exif)
        causes_add(causes, "orientation", "the EXIF orientation is %s",
                   baseline->heeds_tag ? "ignored" : "applied");
    add_method_causes(baseline, &changes->method, alike, causes);
    add_frame_cause(baseline, changes->frame, causes);
    if (changes->crop_offset)
        causes_add(causes, "crop-offset", "the crop's offset is %s",
                   baseline->floors_crop ? "rounded, not floored" : "floored, not rounded");
}
