#include "diagnose/identify/guesses.h"

static bool takes(const struct options *recipe, enum own_options options) {
    return dialect_of(recipe->method.library)->own_options & options;
}

static bool filters(const struct trials *trials, const struct options *recipe) {
    return !mode_is_nearest(recipe->method.mode);
}

static bool has_dct(const struct trials *trials, const struct options *recipe) {
    return codec_of(trials->original.format)->has_dct;
}

static bool converts(const struct trials *trials, const struct options *recipe) {
    return recipe->color > COLOR_KEEP && recipe->color != COLOR_BGR;
}

static bool has_alpha(const struct trials *trials, const struct options *recipe) {
    return takes(recipe, TAKES_BOX) && trials->target.image.picture.shape.channels % 2 == 0;
}

static bool can_reduce(const struct trials *trials, const struct options *recipe) {
    return takes(recipe, TAKES_BOX) && filters(trials, recipe);
}

static bool can_use_ipp(const struct trials *trials, const struct options *recipe) {
    return takes(recipe, TAKES_IPP) && filters(trials, recipe);
}

static bool filters_in_onnx(const struct trials *trials, const struct options *recipe) {
    return takes(recipe, TAKES_ONNX_ATTRIBUTES) && filters(trials, recipe);
}

static bool scales_in_onnx(const struct trials *trials, const struct options *recipe) {
    return takes(recipe, TAKES_ONNX_ATTRIBUTES) && recipe->geometry.sizing == SIZING_SCALE;
}

static bool heeds_threads(const struct trials *trials, const struct options *recipe) {
    return takes(recipe, TAKES_TORCH_SETTINGS) && recipe->method.mode == SAMEPIX_BILINEAR &&
           recipe->method.antialias == SAMEPIX_OFF;
}

static bool heeds_layout(const struct trials *trials, const struct options *recipe) {
    return takes(recipe, TAKES_TORCH_SETTINGS) && trials->target.image.picture.shape.channels > 3;
}

static bool can_overshoot(const struct trials *trials, const struct options *recipe) {
    return !type_is_integer(trials->target.image.picture.shape.type) &&
           recipe->method.mode >= SAMEPIX_BICUBIC;
}

static bool scales_last(const struct trials *trials, const struct options *recipe) {
    return recipe->range && !recipe->range_first;
}

static bool filters_range(const struct trials *trials, const struct options *recipe) {
    return recipe->range && filters(trials, recipe);
}

static bool filters_statistics(const struct trials *trials, const struct options *recipe) {
    return recipe->mean.count && filters(trials, recipe);
}

const struct refinement refinements[] = {
    {"--jpeg-dct fast", has_dct, 0},
    {"--color-last", converts, 1},
    {"--no-premultiply", has_alpha, 2},
    {"--reducing-gap 2", can_reduce, 2, has_alpha},
    {"--reducing-gap 3", can_reduce, 2, has_alpha},
    {"--reducing-gap 1", can_reduce, 2, has_alpha},
    {"--exclude-outside", filters_in_onnx, 2},
    {"--coordinate-mode half-pixel-symmetric", scales_in_onnx, 3},
    {"--compute f32", filters, 4},
    {"--compute f64", filters, 4},
    {"--range-first", filters_range, 4},
    {"--normalize-first", filters_statistics, 4},
    {"--range-first --reciprocal", filters_range, 4},
    {"--normalize-first --reciprocal", filters_statistics, 4},
    {"--no-ipp", can_use_ipp, 5},
    {"--torch-threads many", heeds_threads, 5},
    {"--torch-layout channels-last", heeds_layout, 5},
    {"--clamp 0:255", can_overshoot, 6},
    {"--reciprocal", scales_last, 7},
    {NULL, NULL, 0},
};
