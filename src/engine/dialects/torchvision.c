/* torchvision's Resize on tensors, in both versions. Each hands torch a size, never a factor. */
#include "engine/dialects/torch_tables.h"

static bool build_v2(const samepix_spec *given, struct chain *chain, samepix_error *error) {
    samepix_spec spec = wrapped_spec(given);
    spec.scale_x = spec.scale_y = 0;
    spec.input = chain->output;
    if (keeps_size(&spec, chain))
        return true;
    if (spec.mode == SAMEPIX_BILINEAR && spec.input.type == SAMEPIX_U8 &&
        spec_release(given) < SAMEPIX_RELEASE(0, 24, 0))
        chain->caveat =
            "before 0.24, torchvision's 8-bit bilinear depends on the CPU, and these are its pixels "
            "with AVX2; --like torchvision-v1 gives those with AVX-512";
    return torch_dialect.build(&spec, chain, error);
}

/* v1 filters 8-bit images in binary32 and rounds once, at the end. */
static bool build_v1(const samepix_spec *spec, struct chain *chain, samepix_error *error) {
    const samepix_type type = chain->output.type;
    if (type == SAMEPIX_U8 && !mode_is_nearest(spec->mode))
        chain_add_cast(chain, SAMEPIX_F32);
    if (!build_v2(spec, chain, error))
        return false;
    chain_add_cast(chain, type);
    return true;
}

static samepix_type working_type(const samepix_spec *spec, samepix_type type) {
    return type_is_integer(type) ? SAMEPIX_F32 : SAMEPIX_TYPE_DEFAULT;
}

static unsigned v1_felt_quirks(const samepix_spec *given) {
    samepix_spec spec = *given;
    spec.input.type = spec.input.type == SAMEPIX_U8 ? SAMEPIX_F32 : spec.input.type;
    return torch_felt_quirks(&spec);
}

// clang-format off
#define V1_VARIANTS                                                                                          \
    {SAMEPIX_NEAREST, SAMEPIX_UNSET, SAMEPIX_OFF, SAMEPIX_OFF},                                              \
    {SAMEPIX_NEAREST_EXACT, SAMEPIX_UNSET, SAMEPIX_OFF, SAMEPIX_ON},                                         \
    {SAMEPIX_BILINEAR, SAMEPIX_ON, SAMEPIX_OFF, SAMEPIX_ON},                                                 \
    {SAMEPIX_BILINEAR, SAMEPIX_OFF, SAMEPIX_OFF, SAMEPIX_ON},                                                \
    {SAMEPIX_BICUBIC, SAMEPIX_ON, SAMEPIX_OFF, SAMEPIX_ON},                                                  \
    {SAMEPIX_BICUBIC, SAMEPIX_OFF, SAMEPIX_OFF, SAMEPIX_ON}
// clang-format on

static const struct variant v1_variants[] = {V1_VARIANTS, {0}};
static const struct variant v2_variants[] = {
    {SAMEPIX_LANCZOS3, SAMEPIX_ON, SAMEPIX_OFF, SAMEPIX_ON, .since = SAMEPIX_RELEASE(0, 27, 0)},
    V1_VARIANTS,
    {0},
};

// clang-format off
static const struct release releases[] = {
    {SAMEPIX_RELEASE(0, 16, 2), .wrapped = SAMEPIX_RELEASE(2, 1, 2), .default_antialias = SAMEPIX_OFF},
    {SAMEPIX_RELEASE(0, 17, 2), .wrapped = SAMEPIX_RELEASE(2, 2, 2)},
    {SAMEPIX_RELEASE(0, 18, 1), .wrapped = SAMEPIX_RELEASE(2, 3, 1)},
    {SAMEPIX_RELEASE(0, 19, 1), .wrapped = SAMEPIX_RELEASE(2, 4, 1)},
    {SAMEPIX_RELEASE(0, 20, 1), .wrapped = SAMEPIX_RELEASE(2, 5, 1)},
    {SAMEPIX_RELEASE(0, 21, 0), .wrapped = SAMEPIX_RELEASE(2, 6, 0)},
    {SAMEPIX_RELEASE(0, 22, 1), .wrapped = SAMEPIX_RELEASE(2, 7, 1)},
    {SAMEPIX_RELEASE(0, 23, 0), .wrapped = SAMEPIX_RELEASE(2, 8, 0)},
    {SAMEPIX_RELEASE(0, 24, 1), .wrapped = SAMEPIX_RELEASE(2, 9, 1)},
    {SAMEPIX_RELEASE(0, 25, 0), .wrapped = SAMEPIX_RELEASE(2, 10, 0)},
    {SAMEPIX_RELEASE(0, 26, 0), .wrapped = SAMEPIX_RELEASE(2, 11, 0)},
    {SAMEPIX_RELEASE(0, 27, 1), .wrapped = SAMEPIX_RELEASE(2, 12, 1)},
    {SAMEPIX_RELEASE(0, 28, 0), .wrapped = SAMEPIX_RELEASE(2, 13, 0)},
    {SAMEPIX_RELEASE(0, 29, 2), .wrapped = SAMEPIX_RELEASE(2, 16, 0)},
    {0},
};
// clang-format on

#define SHARED_FIELDS                                                                                        \
    .packages = {"torchvision"}, .version = "0.29.2", .releases = releases, .wraps = &torch_dialect,         \
    .own_options = TAKES_TORCH_SETTINGS, .length_rule = LENGTH_TRUNCATED, .fit_rule = FIT_BY_RATIOS,         \
    .default_mode = SAMEPIX_BILINEAR, .usual_lanczos = SAMEPIX_LANCZOS3,                                     \
    .types = TYPE_BIT(SAMEPIX_U8) | TYPE_BIT(SAMEPIX_F32) | TYPE_BIT(SAMEPIX_F64),                           \
    .working_type = working_type, .truncated_types = TYPE_BIT(SAMEPIX_U16) | TYPE_BIT(SAMEPIX_U32),          \
    .scaled_length = length_truncated, .fit_inside = fit_like_imageops

static enum orientation_reader orientation_reader(const samepix_spec *spec) {
    return READER_TORCHVISION;
}

static const char python_lines[] =
    "torch.set_num_threads({many_threads?2}{many_threads!1})  # float results depend on it; a DataLoader "
    "worker has 1\n"
    "tensor = torch.from_numpy({channels_last?pixels[None].copy()).permute(0, 3, 1, "
    "2}{channels_last!pixels.transpose(2, 0, 1)[None].copy()})\n"
    "resize = transforms.Resize(size[::-1], transforms.InterpolationMode.{MODE}, "
    "antialias={antialias?True}{antialias!False})\n"
    "pixels = resize(tensor)[0].permute(1, 2, 0).numpy()";
static const struct python_call
    python_v2 = {"import torch\nfrom torchvision.transforms import v2 as transforms", python_lines},
    python_v1 = {"import torch\nfrom torchvision import transforms", python_lines};

const struct dialect torchvision_dialect = {
    .library = SAMEPIX_TORCHVISION,
    .names = {"torchvision", "torchvision-v2"},
    .title = "torchvision.transforms.v2.Resize",
    .python = &python_v2,
    .orientation_reader = orientation_reader,
    .variants = v2_variants,
    .build = build_v2,
    .felt_quirks = torch_felt_quirks,
    SHARED_FIELDS,
};

const struct dialect torchvision_v1_dialect = {
    .library = SAMEPIX_TORCHVISION_V1,
    .names = {"torchvision-v1"},
    .title = "torchvision.transforms.Resize",
    .python = &python_v1,
    .orientation_reader = orientation_reader,
    .variants = v1_variants,
    .build = build_v1,
    .felt_quirks = v1_felt_quirks,
    SHARED_FIELDS,
};
