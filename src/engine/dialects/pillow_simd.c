/* Pillow-SIMD, built for SSE4 or AVX2: the Pillow of the same number, with vector code for 8-bit images. */
#include "engine/dialects/pillow.h"

/* The vector loops take four pixels at a time, and leave the rest of a row to Pillow's own code. */
static void patch_last_columns(struct chain *chain, enum pixel_op op) {
    const samepix_shape shape = chain->output;
    chain_last(chain)->patch_op = op;
    add_patch(chain, (samepix_window){shape.width / 4 * 4, 0, shape.width % 4, shape.height}, 0,
              shape.channels);
}

/* The factor is 65408 times the processor's approximate reciprocal of alpha. This is how far an AMD Zen
 * processor's falls short of the rounded quotient. */
static const uint8_t shortfalls[256] = {
    [1] = 16,  [2] = 8,   [3] = 2,   [4] = 4,   [5] = 4,   [7] = 2,   [8] = 2,   [9] = 2,   [10] = 2,
    [11] = 1,  [12] = 1,  [14] = 1,  [15] = 2,  [16] = 1,  [17] = 2,  [18] = 1,  [19] = 1,  [21] = 1,
    [23] = 1,  [27] = 1,  [28] = 1,  [34] = 1,  [36] = 1,  [44] = 1,  [45] = 1,  [51] = 1,  [57] = 1,
    [76] = 1,  [78] = 1,  [80] = 1,  [81] = 1,  [85] = 1,  [121] = 1, [132] = 1, [135] = 1, [153] = 1,
    [185] = 1, [240] = 1, [253] = 1, [254] = 1, [255] = 1,
};

static bool unpremultiply(struct chain *chain, samepix_error *error) {
    if (chain->output.channels == 2) {
        chain_add_pixel_op(chain, PIXEL_UNPREMULTIPLY, 2);
        return true;
    }
    uint16_t factors[256] = {0};
    for (int alpha = 1; alpha < 256; alpha++)
        factors[alpha] = (uint16_t)(rint(65408.0 / alpha) - shortfalls[alpha]);
    struct stage *stage = chain_add_pixel_op(chain, PIXEL_UNPREMULTIPLY_BY_TABLE, 4);
    patch_last_columns(chain, PIXEL_UNPREMULTIPLY);
    chain->caveat = "Pillow-SIMD's RGBA depends on the CPU; these are its pixels on AMD's, and Intel's "
                    "differ by one level in places";
    return stage_set_table(stage, factors, sizeof factors, error);
}

static void add_luma(struct chain *chain) {
    chain_add_pixel_op(chain, PIXEL_LUMA_15_BITS, 1);
    patch_last_columns(chain, PIXEL_LUMA);
}

static bool build(const samepix_spec *spec, struct chain *chain, samepix_error *error) {
    return pillow_build(spec, unpremultiply, chain, error);
}

static const struct variant variants[] = {PILLOW_VARIANTS, {0}};

#define EVERY_RELEASE (PILLOW_HORIZONTAL_FIRST | PILLOW_SHORT_WEIGHTS | PILLOW_ROUNDS_THIRDS)

// clang-format off
static const struct release releases[] = {
    {SAMEPIX_RELEASE(9, 0, 0), EVERY_RELEASE | PILLOW_NO_16_BIT_FILTERS},
    {SAMEPIX_RELEASE(9, 1, 1), EVERY_RELEASE | PILLOW_NO_16_BIT_FILTERS},
    {SAMEPIX_RELEASE(9, 2, 0), EVERY_RELEASE | PILLOW_NO_16_BIT_FILTERS},
    {SAMEPIX_RELEASE(9, 3, 0), EVERY_RELEASE | PILLOW_NO_16_BIT_FILTERS},
    {SAMEPIX_RELEASE(9, 4, 0), EVERY_RELEASE | PILLOW_NO_16_BIT_FILTERS},
    {SAMEPIX_RELEASE(9, 5, 0), EVERY_RELEASE | PILLOW_NO_16_BIT_FILTERS},
    {SAMEPIX_RELEASE(10, 0, 1), EVERY_RELEASE | PILLOW_NO_16_BIT_FILTERS},
    {SAMEPIX_RELEASE(10, 1, 0), EVERY_RELEASE | PILLOW_NO_16_BIT_FILTERS},
    {SAMEPIX_RELEASE(10, 2, 0), EVERY_RELEASE | PILLOW_NO_16_BIT_FILTERS},
    {SAMEPIX_RELEASE(10, 3, 0), EVERY_RELEASE | PILLOW_NO_16_BIT_FILTERS},
    {SAMEPIX_RELEASE(10, 4, 0), EVERY_RELEASE | PILLOW_NO_16_BIT_FILTERS},
    {SAMEPIX_RELEASE(11, 0, 0), EVERY_RELEASE | PILLOW_CLAMPS_BYTEWISE},
    {SAMEPIX_RELEASE(11, 1, 0), EVERY_RELEASE | PILLOW_CLAMPS_BYTEWISE},
    {SAMEPIX_RELEASE(11, 2, 1), EVERY_RELEASE | PILLOW_CLAMPS_BYTEWISE},
    {SAMEPIX_RELEASE(11, 3, 0), EVERY_RELEASE | PILLOW_CLAMPS_BYTEWISE},
    {SAMEPIX_RELEASE(12, 0, 0), EVERY_RELEASE | PILLOW_CLAMPS_BYTEWISE},
    {SAMEPIX_RELEASE(12, 1, 1), EVERY_RELEASE | PILLOW_CLAMPS_BYTEWISE},
    {0},
};
// clang-format on

const struct dialect pillow_simd_dialect = {
    .library = SAMEPIX_PILLOW_SIMD,
    .names = {"pillow-simd"},
    .packages = {"pillow-simd"},
    .title = "Pillow-SIMD's Image.resize",
    .version = "12.1.1",
    .releases = releases,
    .replaces = &pillow_dialect,
    .variants = variants,
    .build = build,
    .add_luma = add_luma,
    .felt_quirks = pillow_felt_quirks,
    PILLOW_FIELDS,
};
