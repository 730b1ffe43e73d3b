/* PIL.Image.Image.resize. */
#include "engine/dialects/pillow.h"

#include "engine/dialects/pillow_filters.h"
#include "engine/dialects/pillow_tables.h"

static struct filter_walk walk_of(const samepix_spec *spec, enum direction direction) {
    const float start = (float)spec->box[direction], end = (float)spec->box[2 + direction];
    return (struct filter_walk){spec->mode, start, (double)(end - start) / spec_length(spec, direction),
                                spec->isa};
}

static bool picks(struct axis *axis, const samepix_spec *spec, enum direction direction,
                  samepix_error *error) {
    const struct filter_walk walk = walk_of(spec, direction);
    if (!axis_allocate(axis, 1, SAMEPIX_TYPE_DEFAULT, error))
        return false;
    if (spec->input.type != SAMEPIX_U16)
        set_running_picks(axis, walk.start, walk.scale);
    /* 16-bit images take another route in Pillow, which multiplies. */
    for (int32_t output = 0; spec->input.type == SAMEPIX_U16 && output < axis->outputs; output++)
        axis_pick(axis, output, (int64_t)(walk.scale * (output + 0.5) + walk.start));
    return true;
}

static bool add_pass(const samepix_spec *spec, enum direction direction, struct chain *chain,
                     samepix_error *error) {
    const int32_t length = chain_length(chain, direction);
    if (spec_length(spec, direction) == length && (float)spec->box[direction] == 0 &&
        (float)spec->box[2 + direction] == (float)length)
        return true;
    const samepix_type type = chain->output.type;
    const struct filter_walk walk = walk_of(spec, direction);
    const bool bytewise =
        type == SAMEPIX_U16 && has_quirk(spec, PILLOW_CLAMPS_BYTEWISE) && pillow_support(spec->mode) > 1;
    struct pass *pass =
        chain_add_pass(chain, direction, spec_length(spec, direction), bytewise ? SAMEPIX_I32 : type);
    chain_last(chain)->rounding = ROUND_HALF_AWAY;
    if (type == SAMEPIX_U8) {
        pass->rule = RULE_FIXED;
        return pillow_table(pass, &walk,
                            has_quirk(spec, PILLOW_SHORT_WEIGHTS) ? WEIGHTS_SHORT : WEIGHTS_FIXED, error);
    }
    *pass = (struct pass){pass->axis, RULE_SUM, .unfused_group = NONE_FUSED, .from_zero = true};
    if (bytewise) {
        chain_add_cast(chain, SAMEPIX_U16);
        chain_last(chain)->clamps_bytewise = true;
    }
    return pillow_table(pass, &walk, WEIGHTS_REAL, error);
}

static bool is_very_tall(const samepix_spec *spec, samepix_shape image) {
    return !has_quirk(spec, PILLOW_HORIZONTAL_FIRST | PILLOW_CHEAPER_PASS_FIRST) &&
           image.height > (int64_t)100 * image.width && spec->height < image.height;
}

static bool vertical_is_cheaper(const samepix_spec *spec, samepix_shape image) {
    return spec->height < image.height && image.height - spec->height > 2 * (image.width - spec->width);
}

static bool resample(const samepix_spec *spec, struct chain *chain, samepix_error *error) {
    const float left = (float)spec->box[0], top = (float)spec->box[1];
    if (left == truncf(left) && top == truncf(top) && (float)spec->box[2] - left == (float)spec->width &&
        (float)spec->box[3] - top == (float)spec->height) {
        chain_crop(chain, (samepix_window){(int32_t)left, (int32_t)top, spec->width, spec->height});
        return true;
    }
    if (spec->mode == SAMEPIX_NEAREST)
        return add_2d_stage(chain, STAGE_PICK, spec, picks, error);
    const bool down_first =
        has_quirk(spec, PILLOW_CHEAPER_PASS_FIRST) && vertical_is_cheaper(spec, chain->output);
    return add_pass(spec, down_first ? ALONG_Y : ALONG_X, chain, error) &&
           add_pass(spec, down_first ? ALONG_X : ALONG_Y, chain, error);
}

/* A very tall image has its height reduced first, by a resize of its own. */
static bool resample_in_order(const samepix_spec *spec, struct chain *chain, samepix_error *error) {
    if (!is_very_tall(spec, chain->output))
        return resample(spec, chain, error);
    samepix_spec down = *spec, across = *spec;
    down.box[0] = 0;
    down.box[2] = down.width = chain->output.width;
    across.box[1] = 0;
    across.box[3] = spec->height;
    return resample(&down, chain, error) && resample(&across, chain, error);
}

/* The mean of three rows, or of those that are left, rounded to nearest. */
static bool add_rounded_thirds(struct chain *chain, int32_t height, samepix_window region,
                               samepix_error *error) {
    chain_crop(chain, region);
    struct pass *pass = chain_add_pass(chain, ALONG_Y, height, SAMEPIX_U8);
    pass->rule = RULE_FIXED;
    pass->shift = PILLOW_SHIFT;
    if (!axis_allocate(&pass->axis, 3, SAMEPIX_I32, error))
        return false;
    axis_set_blocks(&pass->axis, 0, region.height, 3);
    for (int32_t output = 0; output < height; output++)
        for (int32_t tap = 0; tap < pass->axis.count[output]; tap++)
            AXIS_WEIGHTS(int32_t, &pass->axis, output)[tap] = (1 << PILLOW_SHIFT) / pass->axis.count[output];
    return true;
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
    /* Pillow has no mode of more than four channels, so those go one at a time. */
    if (has_quirk(spec, PILLOW_ROUNDS_THIRDS) && factor[0] == 1 && factor[1] == 3 &&
        chain->output.type == SAMEPIX_U8 && chain->output.channels > 1 && chain->output.channels <= 4)
        return add_rounded_thirds(chain, size.height, region, error);
    const struct pass means = {.rule = RULE_MEAN_FIXED, .block_width = factor[0], .block_height = factor[1]};
    return chain->output.type == SAMEPIX_U8 ? add_integer_means(chain, size, region, &means, error)
                                            : add_real_means(chain, size, region, factor, error);
}

bool pillow_build(const samepix_spec *given, alpha_builder *unpremultiply, struct chain *chain,
                  samepix_error *error) {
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
    if (image.type == SAMEPIX_U16 && has_quirk(&spec, PILLOW_NO_16_BIT_FILTERS))
        return fail(error, SAMEPIX_BAD_INPUT,
                    "Pillow before 11.0 cannot filter 16-bit images; add --compute f32, or --mode nearest");

    const bool has_alpha = image.type == SAMEPIX_U8 && (image.channels == 2 || image.channels == 4) &&
                           spec.premultiply != SAMEPIX_OFF;
    const bool reduces = spec.reducing_gap != 0 && (!has_alpha || has_quirk(&spec, PILLOW_REDUCES_ALPHA));
    if (has_alpha)
        chain_add_pixel_op(chain, PIXEL_PREMULTIPLY, image.channels);
    return (!reduces || reduce(&spec, chain, error)) && resample_in_order(&spec, chain, error) &&
           (!has_alpha || unpremultiply(chain, error));
}

static bool unpremultiply(struct chain *chain, samepix_error *error) {
    chain_add_pixel_op(chain, PIXEL_UNPREMULTIPLY, chain->output.channels);
    return true;
}

static bool build(const samepix_spec *spec, struct chain *chain, samepix_error *error) {
    return pillow_build(spec, unpremultiply, chain, error);
}

/* Image.fromarray() gives mode I or F. Mode I would wrap the upper half of u32, so that gets more room. */
samepix_type pillow_working_type(const samepix_spec *spec, samepix_type type) {
    switch (type) {
    case SAMEPIX_I8:
    case SAMEPIX_I16: return SAMEPIX_I32;
    case SAMEPIX_U32: return SAMEPIX_I64;
    case SAMEPIX_F64: return SAMEPIX_F32;
    default: return SAMEPIX_TYPE_DEFAULT;
    }
}

unsigned pillow_felt_quirks(const samepix_spec *spec) {
    const samepix_shape image = spec->input;
    const bool reduces = spec->reducing_gap != 0, is_16_bit = image.type == SAMEPIX_U16 && !spec->compute;
    const bool may_turn =
        reduces || image.height > (int64_t)100 * image.width || vertical_is_cheaper(spec, image);
    if (spec->mode == SAMEPIX_NEAREST)
        return 0;
    return (may_turn ? PILLOW_HORIZONTAL_FIRST | PILLOW_CHEAPER_PASS_FIRST : 0) |
           (reduces && image.channels % 2 == 0 ? PILLOW_REDUCES_ALPHA : 0) |
           (is_16_bit ? PILLOW_NO_16_BIT_FILTERS | PILLOW_CLAMPS_BYTEWISE : 0);
}

static const struct variant variants[] = {
    PILLOW_VARIANTS,
    {SAMEPIX_MKS2013, SAMEPIX_ON, SAMEPIX_OFF, SAMEPIX_ON, .since = SAMEPIX_RELEASE(13, 0, 0)},
    {SAMEPIX_MKS2021, SAMEPIX_ON, SAMEPIX_OFF, SAMEPIX_ON, .since = SAMEPIX_RELEASE(13, 0, 0)},
    {0},
};

// clang-format off
static const struct release releases[] = {
    {SAMEPIX_RELEASE(9, 2, 0), PILLOW_HORIZONTAL_FIRST | PILLOW_NO_16_BIT_FILTERS},
    {SAMEPIX_RELEASE(9, 3, 0), PILLOW_HORIZONTAL_FIRST | PILLOW_NO_16_BIT_FILTERS},
    {SAMEPIX_RELEASE(9, 4, 0), PILLOW_HORIZONTAL_FIRST | PILLOW_NO_16_BIT_FILTERS},
    {SAMEPIX_RELEASE(9, 5, 0), PILLOW_HORIZONTAL_FIRST | PILLOW_NO_16_BIT_FILTERS},
    {SAMEPIX_RELEASE(10, 0, 1), PILLOW_HORIZONTAL_FIRST | PILLOW_NO_16_BIT_FILTERS},
    {SAMEPIX_RELEASE(10, 1, 0), PILLOW_HORIZONTAL_FIRST | PILLOW_NO_16_BIT_FILTERS},
    {SAMEPIX_RELEASE(10, 2, 0), PILLOW_HORIZONTAL_FIRST | PILLOW_NO_16_BIT_FILTERS},
    {SAMEPIX_RELEASE(10, 3, 0), PILLOW_HORIZONTAL_FIRST | PILLOW_NO_16_BIT_FILTERS},
    {SAMEPIX_RELEASE(10, 4, 0), PILLOW_HORIZONTAL_FIRST | PILLOW_NO_16_BIT_FILTERS},
    {SAMEPIX_RELEASE(11, 0, 0), PILLOW_HORIZONTAL_FIRST | PILLOW_CLAMPS_BYTEWISE},
    {SAMEPIX_RELEASE(11, 1, 0), PILLOW_HORIZONTAL_FIRST | PILLOW_CLAMPS_BYTEWISE},
    {SAMEPIX_RELEASE(11, 2, 1), PILLOW_HORIZONTAL_FIRST | PILLOW_CLAMPS_BYTEWISE},
    {SAMEPIX_RELEASE(11, 3, 0), PILLOW_HORIZONTAL_FIRST | PILLOW_CLAMPS_BYTEWISE},
    {SAMEPIX_RELEASE(12, 0, 0), PILLOW_HORIZONTAL_FIRST | PILLOW_CLAMPS_BYTEWISE},
    {SAMEPIX_RELEASE(12, 1, 1), PILLOW_HORIZONTAL_FIRST | PILLOW_CLAMPS_BYTEWISE},
    {SAMEPIX_RELEASE(12, 2, 0), PILLOW_CLAMPS_BYTEWISE},
    {SAMEPIX_RELEASE(12, 3, 0)},
    {SAMEPIX_RELEASE(13, 0, 0), PILLOW_CHEAPER_PASS_FIRST | PILLOW_REDUCES_ALPHA},
    {0},
};
// clang-format on

static const struct quirk_text quirk_texts[] = {
    {PILLOW_REDUCES_ALPHA, "whether reducing_gap holds for an image with alpha"},
    {PILLOW_HORIZONTAL_FIRST | PILLOW_CHEAPER_PASS_FIRST, "which pass runs first"},
    {PILLOW_CLAMPS_BYTEWISE, "how a 16-bit sample that overshoots is clamped"},
    {0},
};

static enum orientation_reader orientation_reader(const samepix_spec *spec) {
    return spec->release >= SAMEPIX_RELEASE(13, 0, 0) ? READER_PILLOW_13 : READER_PILLOW;
}

static const struct python_call python = {
    "from PIL import Image",
    "{box?box = ({box})\n"
    "}{image!planes = [Image.fromarray(plane) for plane in pixels.transpose(2, 0, 1)]\n"
    "pixels = np.dstack([plane}{image?image = image}.resize(size, Image.Resampling.{MODE}{box?, "
    "{draft!box}{draft?[edge / shrink for edge in box]}}{gap?, reducing_gap={gap}}){image! for plane in "
    "planes])}",
    .takes_images = true,
};

const struct dialect pillow_dialect = {
    .library = SAMEPIX_PILLOW,
    .names = {"pillow", "pil"},
    .packages = {"pillow"},
    .title = "PIL.Image.Image.resize",
    .python = &python,
    .orientation_reader = orientation_reader,
    .version = "13.0.0",
    .releases = releases,
    .quirk_texts = quirk_texts,
    .variants = variants,
    .build = build,
    .felt_quirks = pillow_felt_quirks,
    PILLOW_FIELDS,
};
