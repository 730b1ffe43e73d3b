/* torchvision's Resize on tensors, in both versions. Each hands torch a size, never a factor. */
#include "engine/dialects/dialect.h"

static bool build_v2(const samepix_spec *given, struct chain *chain, samepix_error *error) {
    samepix_spec spec = *given;
    spec.scale_x = spec.scale_y = 0;
    spec.input = chain->output;
    return keeps_size(&spec, chain) || torch_dialect.build(&spec, chain, error);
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

/* v1 starts one entry later: it has no Lanczos for tensors. */
static const struct variant variants[] = {
    {SAMEPIX_LANCZOS3, SAMEPIX_ON, SAMEPIX_OFF, SAMEPIX_ON},
    {SAMEPIX_NEAREST, SAMEPIX_UNSET, SAMEPIX_OFF, SAMEPIX_OFF},
    {SAMEPIX_NEAREST_EXACT, SAMEPIX_UNSET, SAMEPIX_OFF, SAMEPIX_ON},
    {SAMEPIX_BILINEAR, SAMEPIX_ON, SAMEPIX_OFF, SAMEPIX_ON},
    {SAMEPIX_BILINEAR, SAMEPIX_OFF, SAMEPIX_OFF, SAMEPIX_ON},
    {SAMEPIX_BICUBIC, SAMEPIX_ON, SAMEPIX_OFF, SAMEPIX_ON},
    {SAMEPIX_BICUBIC, SAMEPIX_OFF, SAMEPIX_OFF, SAMEPIX_ON},
    {0},
};

#define SHARED_FIELDS                                                                                        \
    .version = "0.28.0", .default_mode = SAMEPIX_BILINEAR, .usual_lanczos = SAMEPIX_LANCZOS3,                \
    .types = TYPE_BIT(SAMEPIX_U8) | TYPE_BIT(SAMEPIX_F32) | TYPE_BIT(SAMEPIX_F64),                           \
    .scaled_length = length_truncated, .fit_inside = fit_like_imageops

const struct dialect torchvision_dialect = {
    .library = SAMEPIX_TORCHVISION,
    .title = "torchvision.transforms.v2.Resize",
    .variants = variants,
    .build = build_v2,
    SHARED_FIELDS,
};

const struct dialect torchvision_v1_dialect = {
    .library = SAMEPIX_TORCHVISION_V1,
    .title = "torchvision.transforms.Resize",
    .variants = variants + 1,
    .build = build_v1,
    SHARED_FIELDS,
};
