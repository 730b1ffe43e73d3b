/* The ONNX Resize operator on NCHW tensors, as onnxruntime computes it on the CPU: binary32, nothing fused.
 */
#include "engine/dialects/release.h"

enum { FIXED_SHIFT = 22 };
enum onnx_quirk { ONNX_LOOSE_TIES = 1 << 0 /* nearest takes a position within 1e-6 of a tie for one */ };

static float zoom_of(const struct axis *axis, const samepix_spec *spec, enum direction direction) {
    double factor = spec_factor(spec, direction);
    return factor != 0 ? (float)factor : (float)axis->outputs / (float)axis->inputs;
}

static float position_of(const struct axis *axis, const samepix_spec *spec, float zoom, int32_t output) {
    const float o = (float)output, inputs = (float)axis->inputs, outputs = (float)axis->outputs;
    if (zoom == 1)
        return o;
    if (spec->align_corners == SAMEPIX_ON)
        return axis->outputs == 1 ? 0 : o * (inputs - 1) / (outputs - 1);
    if (spec->half_pixel_centers == SAMEPIX_OFF)
        return o / zoom;
    if (spec->coordinates == SAMEPIX_HALF_PIXEL_SYMMETRIC) {
        float offset = inputs / 2 * (1 - outputs / (zoom * inputs));
        return (float)(offset + (o + 0.5) / zoom - 0.5);
    }
    return spec->coordinates == SAMEPIX_PYTORCH_HALF_PIXEL && axis->outputs == 1 ? 0
                                                                                 : (o + 0.5F) / zoom - 0.5F;
}

static float round_position(samepix_nearest rule, bool has_loose_ties, float position) {
    const float below = floorf(position);
    if (has_loose_ties && rule != SAMEPIX_FLOOR && rule != SAMEPIX_CEIL &&
        fabsf(position - below - 0.5F) <= 1e-6F)
        return rule == SAMEPIX_ROUND_PREFER_CEIL ? below + 1 : below;
    switch (rule) {
    case SAMEPIX_FLOOR: return floorf(position);
    case SAMEPIX_CEIL: return ceilf(position);
    case SAMEPIX_ROUND_PREFER_CEIL: return roundf(position);
    default: return position == truncf(position) + 0.5F ? floorf(position) : roundf(position);
    }
}

static bool picks(struct axis *axis, const samepix_spec *spec, enum direction direction,
                  samepix_error *error) {
    const float zoom = zoom_of(axis, spec, direction);
    const bool has_loose_ties = has_quirk(spec, ONNX_LOOSE_TIES);
    if (!axis_allocate(axis, 1, SAMEPIX_TYPE_DEFAULT, error))
        return false;
    for (int32_t output = 0; output < axis->outputs; output++)
        axis_pick(
            axis, output,
            (int64_t)round_position(spec->nearest, has_loose_ties, position_of(axis, spec, zoom, output)));
    return true;
}

static bool linear_table(struct axis *axis, const samepix_spec *spec, enum direction direction,
                         samepix_error *error) {
    const float zoom = zoom_of(axis, spec, direction), last = (float)(axis->inputs - 1);
    if (!axis_allocate(axis, 2, SAMEPIX_F32, error))
        return false;
    for (int32_t output = 0; output < axis->outputs; output++) {
        const float position = fmaxf(fminf(position_of(axis, spec, zoom, output), last), 0),
                    base = floorf(position);
        const double shares[2] = {base + 1 - position, position - base}, halves[2] = {0.5, 0.5};
        axis_set(axis, output, (int32_t)base, 2, base == last ? halves : shares);
    }
    return true;
}

static float coefficient_of(const samepix_spec *spec) {
    return spec->has_cubic_coefficient == SAMEPIX_ON ? (float)spec->cubic_coefficient : -0.75F;
}

static float near_cubic(float a, float d) {
    return ((a + 2) * d - (a + 3)) * d * d + 1;
}

static float far_cubic(float a, float d) {
    return ((a * d - 5 * a) * d + 8 * a) * d - 4 * a;
}

static bool cubic_table(struct axis *axis, const samepix_spec *spec, enum direction direction,
                        samepix_error *error) {
    const float zoom = zoom_of(axis, spec, direction), a = coefficient_of(spec);
    if (!axis_allocate(axis, 4, SAMEPIX_F32, error))
        return false;
    for (int32_t output = 0; output < axis->outputs; output++) {
        const float position = position_of(axis, spec, zoom, output), t = position - floorf(position);
        const int32_t first = (int32_t)floorf(position) - 1;
        axis_set(axis, output, first, 4,
                 (const double[]){far_cubic(a, t + 1), near_cubic(a, t), near_cubic(a, 1 - t),
                                  far_cubic(a, 2 - t)});
        if (spec->exclude_outside != SAMEPIX_ON)
            continue;
        float *weights = AXIS_WEIGHTS(float, axis, output), total = 0;
        for (int32_t tap = 0; tap < 4; tap++)
            total += weights[tap] = first + tap < 0 || first + tap >= axis->inputs ? 0 : weights[tap];
        /* The vertical pass divides each product instead. */
        for (int32_t tap = 0; tap < 4 && direction == ALONG_X; tap++)
            weights[tap] /= total;
    }
    return true;
}

static float antialias_value(const samepix_spec *spec, float d) {
    if (spec->mode == SAMEPIX_BILINEAR)
        return d < 1 ? 1 - d : 0;
    const float a = coefficient_of(spec);
    return d < 1 ? near_cubic(a, d) : d < 2 ? (((d - 5) * d + 8) * d - 4) * a : 0;
}

/* Taps outside the image are added to the edge tap, the left ones first, and all are scaled by the total. */
static void set_antialias_taps(struct axis *axis, const samepix_spec *spec, int32_t output, float centre,
                               float step) {
    const float stretch = MAX(step, 1), radius = (spec->mode == SAMEPIX_BILINEAR ? 1.0F : 2.0F) * stretch;
    const int32_t low = (int32_t)floorf(centre - radius + 0.5F),
                  high = (int32_t)floorf(centre + radius + 0.5F);
    const int32_t first = CLAMP(low, 0, axis->inputs - 1),
                  count = CLAMP(high - first, 1, MIN(axis->inputs - first, axis->stride));
    float *weights = AXIS_WEIGHTS(float, axis, output), total = 0;
    for (int round = 0; round < (spec->exclude_outside == SAMEPIX_ON ? 1 : 2); round++) {
        for (int32_t input = low; input < high; input++) {
            const bool inside = input >= first && input < first + count;
            const float weight = antialias_value(spec, fabsf(((float)input - centre + 0.5F) * (1 / stretch)));
            if (round == 0 && (inside || spec->exclude_outside != SAMEPIX_ON))
                total += weight;
            if (inside == (round == 0))
                weights[CLAMP(input - first, 0, count - 1)] += weight;
        }
        if (low == first && high == first + count)
            break;
    }
    for (int32_t tap = 0; tap < count && total != 0; tap++)
        weights[tap] *= 1 / total;
    axis->first[output] = first;
    axis->count[output] = count;
}

static bool antialias_table(struct axis *axis, const samepix_spec *spec, enum direction direction,
                            samepix_error *error) {
    const float zoom = zoom_of(axis, spec, direction), step = 1 / zoom;
    const int64_t taps = (int64_t)((spec->mode == SAMEPIX_BILINEAR ? 2.0F : 4.0F) * MAX(step, 1)) + 3;
    if (!axis_allocate(axis, MIN(taps, axis->inputs), SAMEPIX_F32, error))
        return false;
    for (int32_t output = 0; output < axis->outputs; output++)
        set_antialias_taps(axis, spec, output, 0.5F + position_of(axis, spec, zoom, output), step);
    if (spec->input.type == SAMEPIX_U8)
        axis_quantise(axis, FIXED_SHIFT);
    return true;
}

static bool build(const samepix_spec *spec, struct chain *chain, samepix_error *error) {
    static const struct pass fixed = {.rule = RULE_FIXED, .shift = FIXED_SHIFT};
    struct pass sum = {.rule = RULE_SUM, .unfused_group = NONE_FUSED, .from_zero = true};
    const samepix_type type = spec->input.type;
    const bool plain_cubic = spec->mode == SAMEPIX_BICUBIC && spec->antialias == SAMEPIX_OFF;
    if (plain_cubic)
        chain_add_cast(chain, SAMEPIX_F32);
    if (keeps_size(spec, chain))
        return true;
    if (spec->mode == SAMEPIX_NEAREST)
        return add_2d_stage(chain, STAGE_PICK, spec, picks, error);
    if (plain_cubic) {
        if (!add_filter_pass(chain, ALONG_X, spec, &sum, SAMEPIX_F32, cubic_table, error))
            return false;
        sum.rule = spec->exclude_outside == SAMEPIX_ON ? RULE_DIVIDED_SUM : RULE_SUM;
        return add_filter_pass(chain, ALONG_Y, spec, &sum, SAMEPIX_F32, cubic_table, error);
    }
    if (spec->antialias == SAMEPIX_OFF) {
        if (!add_2d_stage(chain, STAGE_FOUR_TAP, spec, linear_table, error))
            return false;
        chain_last(chain)->y.unfused_group = NONE_FUSED;
        chain_last(chain)->rounding = ROUND_TOWARD_ZERO;
        return true;
    }
    for (enum direction direction = ALONG_X; direction <= ALONG_Y; direction++)
        if (spec_length(spec, direction) != chain_length(chain, direction) &&
            !add_filter_pass(chain, direction, spec, type == SAMEPIX_U8 ? &fixed : &sum, type,
                             antialias_table, error))
            return false;
    return true;
}

static double scaled_length(int32_t length, double factor) {
    return floorf((float)factor * (float)length);
}

/* keep_aspect_ratio_policy "not_larger". */
static double fit_factor(struct extent image, struct extent frame) {
    return fminf((float)frame.width / (float)image.width, (float)frame.height / (float)image.height);
}

static samepix_window fit_inside(struct extent image, struct extent frame, bool padded) {
    float zoom = (float)fit_factor(image, frame);
    int32_t width = CLAMP((int32_t)roundf(zoom * (float)image.width), 1, frame.width);
    int32_t height = CLAMP((int32_t)roundf(zoom * (float)image.height), 1, frame.height);
    return (samepix_window){(frame.width - width) / 2, (frame.height - height) / 2, width, height};
}

#define EACH_ALIGNMENT(mode, antialias)                                                                      \
    {mode, antialias, SAMEPIX_OFF, SAMEPIX_ON}, {mode, antialias, SAMEPIX_OFF, SAMEPIX_OFF}, {               \
        mode, antialias, SAMEPIX_ON, SAMEPIX_OFF                                                             \
    }

static const struct variant variants[] = {
    EACH_ALIGNMENT(SAMEPIX_NEAREST, SAMEPIX_OFF), EACH_ALIGNMENT(SAMEPIX_BILINEAR, SAMEPIX_OFF),
    EACH_ALIGNMENT(SAMEPIX_BILINEAR, SAMEPIX_ON), EACH_ALIGNMENT(SAMEPIX_BICUBIC, SAMEPIX_OFF),
    EACH_ALIGNMENT(SAMEPIX_BICUBIC, SAMEPIX_ON),  {0},
};

/* Its antialiasing would take i8 for u8. */
static samepix_type working_type(const samepix_spec *spec, samepix_type type) {
    return type == SAMEPIX_I8 && spec->mode == SAMEPIX_BILINEAR && spec->antialias == SAMEPIX_OFF
               ? type
               : SAMEPIX_TYPE_DEFAULT;
}

static unsigned felt_quirks(const samepix_spec *spec) {
    return spec->mode == SAMEPIX_NEAREST ? ONNX_LOOSE_TIES : 0;
}

// clang-format off
static const struct release releases[] = {
    {SAMEPIX_RELEASE(1, 17, 3)},
    {SAMEPIX_RELEASE(1, 18, 1)},
    {SAMEPIX_RELEASE(1, 19, 2)},
    {SAMEPIX_RELEASE(1, 20, 1)},
    {SAMEPIX_RELEASE(1, 21, 1)},
    {SAMEPIX_RELEASE(1, 22, 1)},
    {SAMEPIX_RELEASE(1, 23, 2)},
    {SAMEPIX_RELEASE(1, 24, 4)},
    {SAMEPIX_RELEASE(1, 25, 1)},
    {SAMEPIX_RELEASE(1, 26, 0)},
    {SAMEPIX_RELEASE(1, 27, 0), ONNX_LOOSE_TIES},
    {SAMEPIX_RELEASE(1, 28, 0), ONNX_LOOSE_TIES},
    {SAMEPIX_RELEASE(1, 29, 0), ONNX_LOOSE_TIES},
    {SAMEPIX_RELEASE(1, 30, 0), ONNX_LOOSE_TIES},
    {SAMEPIX_RELEASE(1, 31, 1), ONNX_LOOSE_TIES},
    {SAMEPIX_RELEASE(1, 32, 0), ONNX_LOOSE_TIES},
    {0},
};
// clang-format on

static const struct quirk_text quirk_texts[] = {{ONNX_LOOSE_TIES, "which pixel nearest takes near a tie"},
                                                {0}};

static const struct python_call python = {
    "import onnx\n"
    "import onnxruntime",
    "{factors?target = np.float32([1, 1, fy, fx])\n"
    "}{factors!{frame!target, policy = np.int64(size[::-1]), \"stretch\"\n"
    "}}{frame?target, policy = np.int64(frame[::-1]), \"not_larger\"\n"
    "{no_upscale?if min(bounds / sides) > 1:\n"
    "    target, policy = np.int64(size[::-1]), \"stretch\"\n"
    "}}node = onnx.helper.make_node(\n"
    "    \"Resize\", [\"x\", \"\", {factors!\"\", }\"target\"], [\"y\"], mode=\"{short_mode}\",\n"
    "    coordinate_transformation_mode=\"{coordinates}\",\n"
    "{factors!    axes=[2, 3], keep_aspect_ratio_policy=policy,\n"
    "}{antialias?    antialias=1,\n"
    "}{nearest_mode?    nearest_mode=\"{nearest_mode}\",\n"
    "}{cubic?    cubic_coeff_a=float({cubic}),\n"
    "}{exclude_outside?    exclude_outside=1,\n"
    "})\n"
    "batch = pixels.transpose(2, 0, 1)[None].copy()\n"
    "x, wanted, y = (\n"
    "    onnx.helper.make_tensor_value_info(name, onnx.helper.np_dtype_to_tensor_dtype(like.dtype), None)\n"
    "    for name, like in [(\"x\", batch), (\"target\", target), (\"y\", batch)]\n"
    ")\n"
    "graph = onnx.helper.make_graph([node], \"resize\", [x, wanted], [y])\n"
    "model = onnx.helper.make_model(graph, opset_imports=[onnx.helper.make_opsetid(\"\", 19)], "
    "ir_version=9)\n"
    "session = onnxruntime.InferenceSession(model.SerializeToString())\n"
    "pixels = session.run(None, dict(x=batch, target=target))[0][0].transpose(1, 2, 0)",
};

const struct dialect onnx_dialect = {
    .library = SAMEPIX_ONNX,
    .names = {"onnx", "onnxruntime"},
    .packages = {"onnxruntime", "onnxruntime-gpu", "onnxruntime-openvino", "onnxruntime-training"},
    .title = "onnxruntime Resize",
    .python = &python,
    .version = "1.32.0",
    .releases = releases,
    .quirk_texts = quirk_texts,
    .own_options = TAKES_ONNX_ATTRIBUTES,
    .aligns_nearest = true,
    .default_mode = SAMEPIX_NEAREST,
    .variants = variants,
    .types = TYPE_BIT(SAMEPIX_U8) | TYPE_BIT(SAMEPIX_F32),
    .working_type = working_type,
    .length_rule = LENGTH_SINGLE_FLOORED,
    .fit_rule = FIT_BY_SINGLE_FACTOR,
    .scaled_length = scaled_length,
    .fit_inside = fit_inside,
    .fit_factor = fit_factor,
    .build = build,
    .felt_quirks = felt_quirks,
};
