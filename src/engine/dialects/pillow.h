/* What Pillow shares with Pillow-SIMD, which is a fork of it. */
#ifndef ENGINE_DIALECTS_PILLOW_H
#define ENGINE_DIALECTS_PILLOW_H

#include "engine/dialects/release.h"

enum pillow_quirk {
    PILLOW_HORIZONTAL_FIRST = 1 << 0, /* even for a very tall image */
    PILLOW_CHEAPER_PASS_FIRST = 1 << 1,
    PILLOW_REDUCES_ALPHA = 1 << 2, /* reducing_gap holds for images with alpha too */
    PILLOW_NO_16_BIT_FILTERS = 1 << 3,
    PILLOW_CLAMPS_BYTEWISE = 1 << 4, /* of a 16-bit result that overshoots, only the high byte is clamped */
    PILLOW_SHORT_WEIGHTS = 1 << 5,
    PILLOW_ROUNDS_THIRDS = 1 << 6, /* a reduction by 1x3 rounds to nearest, if there are several channels */
};

typedef bool alpha_builder(struct chain *chain, samepix_error *error);

bool pillow_build(const samepix_spec *spec, alpha_builder *unpremultiply, struct chain *chain,
                  samepix_error *error);
samepix_type pillow_working_type(const samepix_spec *spec, samepix_type type);
unsigned pillow_felt_quirks(const samepix_spec *spec);

// clang-format off
#define PILLOW_VARIANTS                                                                                      \
    {SAMEPIX_NEAREST, SAMEPIX_OFF, SAMEPIX_OFF, SAMEPIX_ON},                                                 \
    {SAMEPIX_BOX, SAMEPIX_ON, SAMEPIX_OFF, SAMEPIX_ON},                                                      \
    {SAMEPIX_BILINEAR, SAMEPIX_ON, SAMEPIX_OFF, SAMEPIX_ON},                                                 \
    {SAMEPIX_HAMMING, SAMEPIX_ON, SAMEPIX_OFF, SAMEPIX_ON},                                                  \
    {SAMEPIX_BICUBIC, SAMEPIX_ON, SAMEPIX_OFF, SAMEPIX_ON},                                                  \
    {SAMEPIX_LANCZOS3, SAMEPIX_ON, SAMEPIX_OFF, SAMEPIX_ON}

#define PILLOW_FIELDS                                                                                        \
    .own_options = TAKES_BOX, .default_mode = SAMEPIX_BICUBIC, .usual_lanczos = SAMEPIX_LANCZOS3,            \
    .working_type = pillow_working_type, \
    .types = TYPE_BIT(SAMEPIX_U8) | TYPE_BIT(SAMEPIX_U16) | TYPE_BIT(SAMEPIX_I32) | TYPE_BIT(SAMEPIX_F32),   \
    .length_rule = LENGTH_ROUNDED, .scaled_length = length_rounded,                                          \
    .fit_rule = FIT_BY_RATIOS, .fit_inside = fit_like_imageops
// clang-format on

#endif
