/* PIL.Image.Image.resize. */
#include "engine/dialects/dialect.h"
#include "engine/dialects/pillow_filters.h"

static bool running_sum_picks(struct axis *axis, const samepix_spec *spec, enum direction direction,
                              samepix_error *error) {
    const float start = (float)spec->box[direction], end = (float)spec->box[2 + direction];
    const double step = (double)(end - start) / axis->outputs;
    if (!axis_allocate(axis, 1, SAMEPIX_TYPE_DEFAULT, error))
        return false;
    double position = start + step * 0.5;
    for (int32_t output = 0; output < axis->outputs; output++) {
        /* 16-bit images take another route in Pillow, which multiplies. */
        axis_pick(axis, output,
                  (int64_t)(spec->input.type == SAMEPIX_U16 ? step * (output + 0.5) + start : position));
        position += step;
    }
    return true;
}

static bool filter_table(struct axis *axis, const samepix_spec *spec, enum direction direction,
                         samepix_error *error) {
    return pillow_table(axis, spec->mode, (float)spec->box[direction], (float)spec->box[2 + direction],
                        spec->input.type == SAMEPIX_U8, error);
}

static bool add_pass(const samepix_spec *spec, enum direction direction, struct chain *chain,
                     samepix_error *error) {
    static const struct pass fixed = {.rule = RULE_FIXED, .shift = PILLOW_SHIFT};
    static const struct pass real = {.rule = RULE_SUM, .unfused_group = NONE_FUSED, .from_zero = true};
    const int32_t length = chain_length(chain, direction);
    if (spec_length(spec, direction) == length && (float)spec->box[direction] == 0 &&
        (float)spec->box[2 + direction] == (float)length)
        return true;
    const samepix_type type = chain->output.type;
    if (!add_filter_pass(chain, direction, spec, type == SAMEPIX_U8 ? &fixed : &real, type, filter_table,
                         error))
        return false;
    chain_last(chain)->rounding = ROUND_HALF_AWAY;
    return true;
}

static bool resample(const samepix_spec *spec, struct chain *chain, samepix_error *error) {
    const float left = (float)spec->box[0], top = (float)spec->box[1];
    if (left == truncf(left) && top == truncf(top) && (float)spec->box[2] - left == (float)spec->width &&
        (float)spec->box[3] - top == (float)spec->height) {
        chain_crop(chain, (samepix_window){(int32_t)left, (int32_t)top, spec->width, spec->height});
        return true;
    }
    if (spec->mode == SAMEPIX_NEAREST)
        return add_2d_stage(chain, STAGE_PICK, spec, running_sum_picks, error);
    return add_pass(spec, ALONG_X, chain, error) && add_pass(spec, ALONG_Y, chain, error);
}

/* A very tall image has its height reduced first. */
static bool resample_in_order(const samepix_spec *spec, struct chain *chain, samepix_error *error) {
    const samepix_shape image = chain->output;
    if (image.height <= (int64_t)100 * image.width || spec->height >= image.height)
        return resample(spec, chain, error);
    samepix_spec down = *spec, across = *spec;
    down.box[0] = 0;
    down.box[2] = down.width = image.width;
    across.box[1] = 0;
    across.box[3] = spec->height;
    return resample(&down, chain, error) && resample(&across, chain, error);
}

static bool add_real_means(struct chain *chain, struct extent size, samepix_window region,
                           const int32_t factor[2], samepix_error *error) {
    struct stage *stage = chain_add_2d(chain, STAGE_BLOCK, size.width, size.height);
    stage->rounding = ROUND_HALF_AWAY;
    stage->y.rule = RULE_BLOCK_CELLS;
    stage->y.accumulator = SAMEPIX_F64;
    stage->y.block_width = factor[0];
    stage->y.block_height = factor[1];
    if (!axis_allocate(&stage->x.axis, factor[0], SAMEPIX_TYPE_DEFAULT, error) ||
        !axis_allocate(&stage->y.axis, factor[1], SAMEPIX_TYPE_DEFAULT, error))
        return false;
    axis_set_blocks(&stage->x.axis, region.x, region.x + region.width, factor[0]);
    axis_set_blocks(&stage->y.axis, region.y, region.y + region.height, factor[1]);
    return true;
}

/* reducing_gap: shrinks by whole factors first, and moves the box onto the result. */
static bool reduce(samepix_spec *spec, struct chain *chain, samepix_error *error) {
    int32_t factor[2], start[2], end[2];
    for (enum direction axis = ALONG_X; axis <= ALONG_Y; axis++) {
        double scale = (spec->box[2 + axis] - spec->box[axis]) / spec_length(spec, axis);
        double margin = (pillow_support(spec->mode) - 0.5) * scale;
        factor[axis] = MAX((int32_t)(scale / spec->reducing_gap), 1);
        start[axis] = MAX((int32_t)(spec->box[axis] - margin), 0);
        end[axis] = MIN((int32_t)ceil(spec->box[2 + axis] + margin), chain_length(chain, axis));
    }
    if (factor[0] == 1 && factor[1] == 1)
        return true;
    if (chain->output.type == SAMEPIX_U16)
        return fail(error, SAMEPIX_BAD_INPUT,
                    "Pillow has no --reducing-gap for 16-bit images; leave it out, or add --compute f32");
    for (int edge = 0; edge < 4; edge++)
        spec->box[edge] = (spec->box[edge] - start[edge % 2]) / factor[edge % 2];

    const samepix_window region = {start[0], start[1], end[0] - start[0], end[1] - start[1]};
    const struct extent size = {DIVIDE_UP(region.width, factor[0]), DIVIDE_UP(region.height, factor[1])};
    const struct pass means = {.rule = RULE_MEAN_FIXED, .block_width = factor[0], .block_height = factor[1]};
    return chain->output.type == SAMEPIX_U8 ? add_integer_means(chain, size, region, &means, error)
                                            : add_real_means(chain, size, region, factor, error);
}

static bool build(const samepix_spec *given, struct chain *chain, samepix_error *error) {
    const samepix_shape image = chain->output;
    samepix_spec spec = *given;
    if (!spec_has_box(&spec)) {
        spec.box[2] = image.width;
        spec.box[3] = image.height;
    }
    if (spec.box[2] > image.width || spec.box[3] > image.height)
        return fail(error, SAMEPIX_BAD_INPUT, "--box reaches outside the image of %dx%d", image.width,
                    image.height);
    bool whole =
        spec.box[0] == 0 && spec.box[1] == 0 && spec.box[2] == image.width && spec.box[3] == image.height;
    if (whole && keeps_size(&spec, chain))
        return true;
    if (spec.mode == SAMEPIX_NEAREST)
        return resample_in_order(&spec, chain, error);

    bool has_alpha = image.type == SAMEPIX_U8 && (image.channels == 2 || image.channels == 4);
    if (!has_alpha || spec.premultiply == SAMEPIX_OFF)
        return (spec.reducing_gap == 0 || reduce(&spec, chain, error)) &&
               resample_in_order(&spec, chain, error);
    /* Pillow drops reducing_gap for images with alpha. */
    chain_add_pixel_op(chain, PIXEL_PREMULTIPLY, image.channels);
    if (!resample_in_order(&spec, chain, error))
        return false;
    chain_add_pixel_op(chain, PIXEL_UNPREMULTIPLY, image.channels);
    return true;
}

static const struct variant variants[] = {
    {SAMEPIX_NEAREST, SAMEPIX_OFF, SAMEPIX_OFF, SAMEPIX_ON},
    {SAMEPIX_BOX, SAMEPIX_ON, SAMEPIX_OFF, SAMEPIX_ON},
    {SAMEPIX_BILINEAR, SAMEPIX_ON, SAMEPIX_OFF, SAMEPIX_ON},
    {SAMEPIX_HAMMING, SAMEPIX_ON, SAMEPIX_OFF, SAMEPIX_ON},
    {SAMEPIX_BICUBIC, SAMEPIX_ON, SAMEPIX_OFF, SAMEPIX_ON},
    {SAMEPIX_LANCZOS3, SAMEPIX_ON, SAMEPIX_OFF, SAMEPIX_ON},
    {0},
};

static const struct release releases[] = {
    {SAMEPIX_RELEASE(12, 3, 0)},
    {0},
};

const struct dialect pillow_dialect = {
    .library = SAMEPIX_PILLOW,
    .names = {"pillow", "pil"},
    .packages = {"pillow"},
    .title = "PIL.Image.Image.resize",
    .version = "12.3.0",
    .releases = releases,
    .own_options = TAKES_BOX,
    .default_mode = SAMEPIX_BICUBIC,
    .usual_lanczos = SAMEPIX_LANCZOS3,
    .variants = variants,
    .types = TYPE_BIT(SAMEPIX_U8) | TYPE_BIT(SAMEPIX_U16) | TYPE_BIT(SAMEPIX_I32) | TYPE_BIT(SAMEPIX_F32),
    .length_rule = LENGTH_ROUNDED,
    .fit_rule = FIT_BY_RATIOS,
    .scaled_length = length_rounded,
    .fit_inside = fit_like_imageops,
    .build = build,
};
