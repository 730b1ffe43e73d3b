#include "tools/identify/guesses.h"

static bool filters(const struct trials *trials, const struct options *recipe) {
    return !mode_is_nearest(recipe->method.mode);
}

static bool reads_jpeg(const struct trials *trials, const struct options *recipe) {
    return trials->original.format == FORMAT_JPEG;
}

static bool converts(const struct trials *trials, const struct options *recipe) {
    return recipe->color > COLOR_KEEP && recipe->color != COLOR_BGR;
}

static bool has_alpha(const struct trials *trials, const struct options *recipe) {
    return recipe->method.library == SAMEPIX_PILLOW && trials->target.image.picture.shape.channels % 2 == 0;
}

static bool can_reduce(const struct trials *trials, const struct options *recipe) {
    return recipe->method.library == SAMEPIX_PILLOW && filters(trials, recipe);
}

static bool can_use_ipp(const struct trials *trials, const struct options *recipe) {
    return recipe->method.library == SAMEPIX_OPENCV && filters(trials, recipe);
}

static bool filters_in_onnx(const struct trials *trials, const struct options *recipe) {
    return recipe->method.library == SAMEPIX_ONNX && filters(trials, recipe);
}

static bool scales_in_onnx(const struct trials *trials, const struct options *recipe) {
    return recipe->method.library == SAMEPIX_ONNX && recipe->geometry.sizing == SIZING_SCALE;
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
    {"--jpeg-dct fast", reads_jpeg, 0},
    {"--color-last", converts, 1},
    {"--no-premultiply", has_alpha, 2},
    {"--reducing-gap 2", can_reduce, 2},
    {"--reducing-gap 3", can_reduce, 2},
    {"--reducing-gap 1", can_reduce, 2},
    {"--exclude-outside", filters_in_onnx, 2},
    {"--coordinate-mode half-pixel-symmetric", scales_in_onnx, 3},
    {"--compute f32", filters, 4},
    {"--compute f64", filters, 4},
    {"--range-first", filters_range, 4},
    {"--normalize-first", filters_statistics, 4},
    {"--range-first --reciprocal", filters_range, 4},
    {"--normalize-first --reciprocal", filters_statistics, 4},
    {"--no-ipp", can_use_ipp, 5},
    {"--clamp 0:255", can_overshoot, 6},
    {"--reciprocal", scales_last, 7},
    {NULL, NULL, 0},
};
