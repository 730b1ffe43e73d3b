/* torch.nn.functional.interpolate on the CPU with AVX2 or later. */
#include "engine/dialects/torch_tables.h"

/* The lanes of a 256-bit vector. */
static int32_t vector_lanes(samepix_type type) {
    return (int32_t)(32 / type_size(type));
}

/* On an unchanged axis torch weights the same pixel by 1 and by 0, which turns an infinity into NaN. A lerp
 * by -0 does just that, and keeps the sign of a zero as well. */
static void read_twice(struct pass *pass) {
    pass->rule = RULE_LERP;
    for (int32_t output = 0; output < pass->axis.outputs; output++)
        axis_set_weight(&pass->axis, output, 1, -0.0);
}

static bool is_unchanged(const samepix_spec *spec, const struct chain *chain, enum direction direction) {
    const double factor = spec_factor(spec, direction);
    return spec_length(spec, direction) == chain_length(chain, direction) &&
           (spec->mode != SAMEPIX_INTER_AREA || factor == 0 || factor == 1);
}

static bool add_passes(const samepix_spec *spec, struct chain *chain, const struct pass *settings, bool skips,
                       samepix_error *error) {
    for (enum direction direction = ALONG_X; direction <= ALONG_Y; direction++) {
        if (skips && is_unchanged(spec, chain, direction))
            continue;
        struct pass *pass = chain_add_pass(chain, direction, spec_length(spec, direction), spec->input.type);
        pass->rule = RULE_SUM;
        pass->order = settings->order;
        pass->unfused_group = settings->unfused_group;
        if (!(spec->input.type == SAMEPIX_U8 ? torch_fixed_pass(pass, spec, direction, error)
                                             : torch_weights(&pass->axis, spec, direction, error)))
            return false;
        if (spec->mode == SAMEPIX_BILINEAR && pass->axis.inputs == pass->axis.outputs)
            read_twice(pass);
    }
    return true;
}

static bool add_four_tap(const samepix_spec *spec, struct chain *chain, samepix_error *error) {
    if (!add_2d_stage(chain, STAGE_FOUR_TAP, spec, torch_weights, error))
        return false;
    struct stage *stage = chain_last(chain);
    stage->y.order = ORDER_SECOND_FIRST;
    stage->lower_first_channels =
        spec->input.channels - spec->input.channels % vector_lanes(spec->input.type);
    return true;
}

static bool add_area(const samepix_spec *spec, struct chain *chain, samepix_error *error) {
    if (!add_2d_stage(chain, STAGE_BLOCK, spec, torch_area_windows, error))
        return false;
    struct pass *pass = &chain_last(chain)->y;
    pass->rule = RULE_BLOCK_READING;
    /* For one pixel torch calls mean(), whose cascade of partial sums stays close to the true value. */
    pass->accumulator = spec->width == 1 && spec->height == 1 ? SAMEPIX_F64 : spec->input.type;
    /* The channels that fill whole vectors are divided once, by the area. */
    const int32_t channels = spec->input.channels,
                  in_vectors = channels - channels % vector_lanes(spec->input.type);
    if (spec->torch_layout == SAMEPIX_CHANNELS_LAST && in_vectors) {
        pass->rule = RULE_BLOCK_QUADS;
        chain_last(chain)->patch_rule = RULE_BLOCK_READING;
        add_patch(chain, (samepix_window){0, 0, spec->width, spec->height}, in_vectors, channels);
    }
    return true;
}

static bool build(const samepix_spec *given, struct chain *chain, samepix_error *error) {
    if (mode_is_nearest(given->mode))
        return add_2d_stage(chain, STAGE_PICK, given, torch_picks, error);
    if (given->mode == SAMEPIX_AREA && chain->output.type == SAMEPIX_U8)
        chain_add_cast(chain, SAMEPIX_F32);
    samepix_spec spec = *given;
    spec.input = chain->output;
    if (spec.mode == SAMEPIX_AREA)
        return add_area(&spec, chain, error);
    if (spec.mode == SAMEPIX_INTER_AREA && keeps_size(&spec, chain))
        return true;
    if (spec.input.type == SAMEPIX_U8)
        return add_passes(&spec, chain, &(struct pass){0}, true, error);
    if (spec.antialias == SAMEPIX_ON || spec.mode == SAMEPIX_INTER_AREA) {
        /* The compiler vectorised the products, which unfused them, and left the remainder fused. */
        const struct pass sum = {.unfused_group = has_quirk(&spec, TORCH_FUSED_SUMS)
                                                      ? ALL_FUSED
                                                      : vector_lanes(spec.input.type) / 2};
        return add_passes(&spec, chain, &sum, true, error);
    }
    if (spec.mode == SAMEPIX_BILINEAR && torch_takes_four_taps(&spec))
        return add_four_tap(&spec, chain, error);
    return add_passes(&spec, chain, &(struct pass){.order = ORDER_SECOND_FIRST}, false, error);
}

unsigned torch_felt_quirks(const samepix_spec *spec) {
    const bool is_plain = spec->antialias == SAMEPIX_OFF, is_cubic = spec->mode == SAMEPIX_BICUBIC;
    const samepix_type type = spec->compute ? spec->compute : spec->input.type;
    if (type == SAMEPIX_U8)
        return is_plain && is_cubic ? TORCH_DROPS_OUTSIDE_TAPS : 0;
    if (is_plain && is_cubic)
        return type == SAMEPIX_F64 ? TORCH_FUSED_DOUBLE_CUBIC
                                   : TORCH_FUSED_SINGLE_CUBIC | TORCH_PLAIN_SINGLE_CUBIC;
    if (is_plain && spec->mode == SAMEPIX_BILINEAR)
        return torch_takes_four_taps(spec) ? 0 : TORCH_PLAIN_COORDINATE;
    return spec->antialias == SAMEPIX_ON ? TORCH_FUSED_SUMS : 0;
}

static const struct variant variants[] = {
    {SAMEPIX_NEAREST, SAMEPIX_OFF, SAMEPIX_OFF, SAMEPIX_OFF},
    {SAMEPIX_NEAREST_EXACT, SAMEPIX_OFF, SAMEPIX_OFF, SAMEPIX_ON},
    {SAMEPIX_AREA, SAMEPIX_UNSET, SAMEPIX_OFF, SAMEPIX_UNSET},
    {SAMEPIX_BILINEAR, SAMEPIX_OFF, SAMEPIX_OFF, SAMEPIX_ON},
    {SAMEPIX_BILINEAR, SAMEPIX_OFF, SAMEPIX_ON, SAMEPIX_OFF},
    {SAMEPIX_BILINEAR, SAMEPIX_ON, SAMEPIX_OFF, SAMEPIX_ON},
    {SAMEPIX_BILINEAR, SAMEPIX_ON, SAMEPIX_ON, SAMEPIX_OFF},
    {SAMEPIX_BICUBIC, SAMEPIX_OFF, SAMEPIX_OFF, SAMEPIX_ON},
    {SAMEPIX_BICUBIC, SAMEPIX_OFF, SAMEPIX_ON, SAMEPIX_OFF},
    {SAMEPIX_BICUBIC, SAMEPIX_ON, SAMEPIX_OFF, SAMEPIX_ON},
    {SAMEPIX_BICUBIC, SAMEPIX_ON, SAMEPIX_ON, SAMEPIX_OFF},
    {SAMEPIX_LANCZOS3, SAMEPIX_ON, SAMEPIX_OFF, SAMEPIX_ON, .since = SAMEPIX_RELEASE(2, 12, 0)},
    {SAMEPIX_INTER_AREA, SAMEPIX_UNSET, SAMEPIX_OFF, SAMEPIX_UNSET, .since = SAMEPIX_RELEASE(2, 16, 0)},
    {0},
};

#define FUSED_CUBICS (TORCH_FUSED_SINGLE_CUBIC | TORCH_FUSED_DOUBLE_CUBIC)
#define MIXED_CUBICS (TORCH_PLAIN_SINGLE_CUBIC | TORCH_FUSED_DOUBLE_CUBIC)

// clang-format off
static const struct release releases[] = {
    {SAMEPIX_RELEASE(2, 1, 2), TORCH_FUSED_SUMS | FUSED_CUBICS | TORCH_DROPS_OUTSIDE_TAPS},
    {SAMEPIX_RELEASE(2, 2, 2), TORCH_FUSED_SUMS | FUSED_CUBICS | TORCH_DROPS_OUTSIDE_TAPS},
    {SAMEPIX_RELEASE(2, 3, 1), TORCH_FUSED_SUMS | FUSED_CUBICS},
    {SAMEPIX_RELEASE(2, 4, 1), TORCH_FUSED_SUMS | FUSED_CUBICS | TORCH_PLAIN_COORDINATE},
    {SAMEPIX_RELEASE(2, 5, 1), TORCH_FUSED_SUMS | MIXED_CUBICS | TORCH_PLAIN_COORDINATE},
    {SAMEPIX_RELEASE(2, 6, 0), TORCH_FUSED_SUMS | MIXED_CUBICS | TORCH_PLAIN_COORDINATE},
    {SAMEPIX_RELEASE(2, 7, 1), TORCH_FUSED_SUMS | TORCH_PLAIN_SINGLE_CUBIC},
    {SAMEPIX_RELEASE(2, 8, 0), TORCH_PLAIN_SINGLE_CUBIC | TORCH_PLAIN_COORDINATE},
    {SAMEPIX_RELEASE(2, 9, 1), TORCH_PLAIN_SINGLE_CUBIC | TORCH_PLAIN_COORDINATE},
    {SAMEPIX_RELEASE(2, 10, 0)},
    {SAMEPIX_RELEASE(2, 11, 0)},
    {SAMEPIX_RELEASE(2, 12, 1)},
    {SAMEPIX_RELEASE(2, 13, 0)},
    {SAMEPIX_RELEASE(2, 14, 1)},
    {SAMEPIX_RELEASE(2, 15, 0), TORCH_PLAIN_COORDINATE},
    {SAMEPIX_RELEASE(2, 16, 0), TORCH_PLAIN_COORDINATE},
    {0},
};
// clang-format on

static const struct quirk_text quirk_texts[] = {
    {TORCH_DROPS_OUTSIDE_TAPS, "whether 8-bit bicubic drops the taps outside the image or repeats the edge"},
    {TORCH_FUSED_SUMS, "how the sums of antialiased float filters round"},
    {TORCH_PLAIN_COORDINATE, "how the positions of float32 bilinear round"},
    {FUSED_CUBICS | TORCH_PLAIN_SINGLE_CUBIC, "how the weights of float bicubic round"},
    {0},
};

static const struct python_call python = {
    "import torch",
    "torch.set_num_threads({many_threads?2}{many_threads!1})  # float results depend on it; a DataLoader "
    "worker has 1\n"
    "tensor = torch.from_numpy({channels_last?pixels[None].copy()).permute(0, 3, 1, "
    "2}{channels_last!pixels.transpose(2, 0, 1)[None].copy()})\n"
    "tensor = torch.nn.functional.interpolate(\n"
    "    tensor, {factors?scale_factor=(fy, fx)}{factors!size[::-1]}, mode=\"{mode}\"{align_corners?, "
    "align_corners=True}{antialias?, antialias=True}\n"
    ")\n"
    "pixels = tensor[0].permute(1, 2, 0).numpy()",
};

const struct dialect torch_dialect = {
    .library = SAMEPIX_TORCH,
    .names = {"torch", "pytorch"},
    .packages = {"torch", "pytorch"},
    .title = "torch.nn.functional.interpolate",
    .python = &python,
    .version = "2.16.0",
    .releases = releases,
    .quirk_texts = quirk_texts,
    .own_options = TAKES_TORCH_SETTINGS,
    .default_mode = SAMEPIX_NEAREST,
    .usual_lanczos = SAMEPIX_LANCZOS3,
    .variants = variants,
    .types = TYPE_BIT(SAMEPIX_U8) | TYPE_BIT(SAMEPIX_F32) | TYPE_BIT(SAMEPIX_F64),
    .length_rule = LENGTH_TRUNCATED,
    .fit_rule = FIT_BY_RATIOS,
    .scaled_length = length_truncated,
    .fit_inside = fit_like_imageops,
    .build = build,
    .felt_quirks = torch_felt_quirks,
};
