/* The kernels on real numbers, included once for each type.
 *   REAL, REALS, REAL_TYPE  the type, its vector and its samepix_type
 *   USUAL_INTEGER           the integer input that gets loops of its own
 *   FOR_REAL(name)          the name with the type's suffix */
#define LANES (VECTOR_BYTES / sizeof(REAL))

#include "engine/kernels/vector/real_sums.inc"

#include "engine/kernels/vector/real_planes.inc"
#include "engine/kernels/vector/real_strips.inc"

static bool FOR_REAL(choose_with_planes)(struct kernel *kernel, const struct stage *stage, int32_t taps) {
    struct planes *planes = FOR_REAL(weighted_planes)(stage, taps);
    if (planes && stage->kind == STAGE_FOUR_TAP)
        *kernel =
            (struct kernel){LEVEL " four-tap", FOR_REAL(run_four_tap), planes, 2 * gathered_bytes(planes), 1};
    else if (planes)
        *kernel = (struct kernel){LEVEL " short filter", FOR_REAL(run_short_filter), planes,
                                  gathered_bytes(planes), 1};
    return planes;
}

static bool FOR_REAL(choose)(struct kernel *kernel, const struct stage *stage, bool gathers) {
    if (!FOR_REAL(loads)(stage->in.type) || !FOR_REAL(stores)(stage->out.type, stage->rounding))
        return true;
    if (stage->kind == STAGE_BLOCK)
        return !gathers || FOR_REAL(choose_block)(kernel, stage);
    if (stage->kind == STAGE_FOUR_TAP)
        return !gathers || stage->lower_first_channels || !planes_fit(stage, 2) ||
               FOR_REAL(choose_with_planes)(kernel, stage, 2);
    if (stage->kind == STAGE_VERTICAL) {
        *kernel = (struct kernel){LEVEL " real vertical", FOR_REAL(run_vertical), .batch = 1};
        return true;
    }
    if ((size_t)stage->in.channels >= GROUP * LANES) {
        *kernel = (struct kernel){LEVEL " real wide pixels", FOR_REAL(run_wide_pixels), NULL,
                                  pixels_as_rows_bytes(stage), 1};
        return true;
    }
    const int32_t taps = axis_most_taps(&stage->x.axis);
    return FOR_REAL(suits_planes)(stage, taps) ? !gathers || FOR_REAL(choose_with_planes)(kernel, stage, taps)
                                               : FOR_REAL(choose_strips)(kernel, stage);
}

#undef LANES
#undef REAL
#undef REALS
#undef REAL_TYPE
#undef USUAL_INTEGER
#undef FOR_REAL
