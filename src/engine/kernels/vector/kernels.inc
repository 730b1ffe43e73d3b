/* Every vector kernel but those of the 8-bit rules, which depend most on the instruction set. See types.h. */
#include "engine/chain/axis.h"
#include "engine/kernels/choosers.h"
#include "engine/kernels/gather.h"
#include "engine/kernels/rules.h"

/* Independent sums in flight, to hide the latency of an addition. */
enum { GROUP = 4 };
enum { TILE_BYTES = 16 << 10, PREFETCH_BYTES = 256 };

/* A strip's tile holds `capacity` samples, and keeps the last `span` when it fills up. */
struct strip_room {
    size_t span, capacity;
    size_t taps; /* the offset in scratch of a list of addresses */
};

struct block_planes {
    const uint8_t *start;
    size_t row_step, column_step;
};

#include "engine/kernels/vector/planes.inc"
#include "engine/kernels/vector/samples.inc"
#include "engine/kernels/vector/totals.inc"

#define REAL float
#define REALS floats
#define REAL_TYPE SAMEPIX_F32
#define USUAL_INTEGER SAMEPIX_U8
#define FOR_REAL(name) name##_f32
#include "engine/kernels/vector/real.inc"

#define REAL double
#define REALS doubles
#define REAL_TYPE SAMEPIX_F64
#define USUAL_INTEGER SAMEPIX_U16
#define FOR_REAL(name) name##_f64
#include "engine/kernels/vector/real.inc"

/* Narrower levels have short.inc for these. */
#if VECTOR_BYTES == 64
#include "engine/kernels/vector/float_pixels.inc"
#endif
#include "engine/kernels/vector/float_windows.inc"
#include "engine/kernels/vector/pointwise.inc"

static bool choose_for_floats(struct kernel *kernel, const struct stage *stage, bool gathers) {
    if (stage->kind == STAGE_HORIZONTAL && (stage->x.rule == RULE_LERP || stage->x.rule == RULE_SUM) &&
        (stage->in.type == SAMEPIX_U8 || stage->in.type == SAMEPIX_F32) && stage->out.type == SAMEPIX_F32) {
        const int32_t taps = axis_most_taps(&stage->x.axis);
        if (!choose_windows(kernel, stage, taps))
            return false;
#if VECTOR_BYTES == 64
        if (!kernel->run)
            choose_pixels(kernel, stage, taps);
#endif
    }
    return kernel->run || choose_f32(kernel, stage, gathers);
}

/* Without `gathers`, it leaves alone the stages whose kernel would call permute_bytes(). */
static bool choose_vector_kernel(struct kernel *kernel, const struct stage *stage, bool gathers) {
    const struct pass *pass = stage->kind == STAGE_HORIZONTAL ? &stage->x : &stage->y;
    const samepix_type arithmetic = stage->kind == STAGE_BLOCK ? pass->accumulator : pass->axis.weight_type;
    if (arithmetic == SAMEPIX_F32)
        return choose_for_floats(kernel, stage, gathers);
    if (arithmetic == SAMEPIX_F64)
        return choose_f64(kernel, stage, gathers);
    if (stage->kind == STAGE_PICK)
        return !gathers || choose_pick(kernel, stage);
    if (stage->kind == STAGE_CAST || stage->kind == STAGE_NORMALISE)
        return choose_values(kernel, stage);
    if (stage->kind == STAGE_VERTICAL && stage->in.type == SAMEPIX_I32)
        *kernel = (struct kernel){LEVEL " totals", run_totals, .batch = 1};
    if (stage->kind == STAGE_PIXEL)
        choose_alpha(kernel, stage);
    return true;
}
