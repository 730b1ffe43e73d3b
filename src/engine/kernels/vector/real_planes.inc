/* The kernels that first gather each output's taps into planes. The parameters are listed in real.inc. */

/* For each GROUP vectors of samples, `depth` rows of numbers. */
static REAL *FOR_REAL(table_entry)(struct planes *planes, int32_t depth, size_t sample, int32_t row) {
    const size_t run = GROUP * LANES;
    return (REAL *)planes->table + (sample / run * (size_t)depth + (size_t)row) * run + sample % run;
}

static struct planes *FOR_REAL(weighted_planes)(const struct stage *stage, int32_t count) {
    const int32_t depth = MAX(count, 2);
    struct planes *planes = make_planes(
        stage, count, ROUND_UP(row_samples(stage->out), GROUP * LANES) * (size_t)depth * sizeof(REAL));
    size_t sample = 0;
    for (int32_t x = 0; planes && x < stage->out.width; x++)
        for (int32_t channel = 0; channel < stage->out.channels; channel++, sample++)
            for (int32_t tap = 0; tap < depth; tap++)
                *FOR_REAL(table_entry)(planes, depth, sample, tap) =
                    AXIS_WEIGHTS(const REAL, &stage->x.axis, x)[tap];
    return planes;
}

static void FOR_REAL(run_short_filter)(const struct stage *stage, const void *packed,
                                       const struct kernel_call *call) {
    const struct planes *planes = packed;
    const struct FOR_REAL(terms) terms = {.start = call->scratch,
                                          .step = planes->plane_bytes,
                                          .weights = (const REAL *)planes->table,
                                          .weight_per_lane = true,
                                          .count = planes->count};
    gather_row(planes, call->in[0], upcoming_row(call, 0), call->scratch);
    FOR_REAL(combine_run)(stage, &stage->x, terms, call->out[0], row_samples(stage->out));
    /* A lerp with one tap reads it twice, as the planes do. A sum must not. */
    if (stage->x.rule != RULE_LERP)
        scalar_run_horizontal_from(stage, call, planes->regular_outputs);
}

static bool FOR_REAL(suits_planes)(const struct stage *stage, int32_t taps) {
    const struct axis *axis = &stage->x.axis;
    if (taps > 4 || stage->x.rule == RULE_DIVIDED_SUM || !planes_fit(stage, taps) ||
        !taps_are_sparse(axis, taps))
        return false;
    for (int32_t x = 0; stage->x.rule != RULE_LERP && x < axis->outputs - 1; x++)
        if (axis->count[x] != taps)
            return false;
    return true;
}

ALWAYS_INLINE void FOR_REAL(four_tap_run)(const struct stage *stage, const struct planes *planes,
                                          const struct kernel_call *call, samepix_type in, samepix_type out) {
    const REAL *down = AXIS_WEIGHTS(const REAL, &stage->y.axis, call->y),
               empty = FOR_REAL(empty_sum)(&stage->y);
    const REALS *across = (const REALS *)planes->table;
    const size_t samples = row_samples(stage->out), row_step = gathered_bytes(planes),
                 column_step = planes->plane_bytes;
    const int32_t fused_from = first_fused_turn(&stage->y, 4);
    const enum tap_order order = stage->y.order;
    for (size_t start = 0; start < samples; start += GROUP * LANES, across += (size_t)2 * GROUP) {
        REALS sums[GROUP];
        UNROLLED
        for (int32_t turn = 0; turn < 4; turn++) {
            const size_t corner = (size_t)tap_in_turn(order, 4, turn);
            const uint8_t *plane =
                (const uint8_t *)call->scratch + corner / 2 * row_step + corner % 2 * column_step;
            UNROLLED
            for (size_t v = 0; v < GROUP; v++) {
                const REALS value = FOR_REAL(load)(in, plane + (start + v * LANES) * type_size(in));
                const REALS weight = down[corner / 2] * across[corner % 2 * GROUP + v],
                            sum = turn ? sums[v] : SPLAT(REALS, empty);
                sums[v] = turn >= fused_from ? FOR_REAL(fused)(value, weight, sum) : value * weight + sum;
            }
        }
        FOR_REAL(store_group)(out, stage->rounding, call->out[0], start, samples, sums);
    }
}

static void FOR_REAL(run_four_tap)(const struct stage *stage, const void *packed,
                                   const struct kernel_call *call) {
    /* The window repeats its last row, so there is always a second one. */
    gather_row(packed, call->in[0], upcoming_row(call, 0), call->scratch);
    gather_row(packed, call->in[1], upcoming_row(call, 1), (uint8_t *)call->scratch + gathered_bytes(packed));
    if (stage->in.type == REAL_TYPE && stage->out.type == REAL_TYPE)
        FOR_REAL(four_tap_run)(stage, packed, call, REAL_TYPE, REAL_TYPE);
    else
        FOR_REAL(four_tap_run)(stage, packed, call, stage->in.type, stage->out.type);
}

ALWAYS_INLINE REALS FOR_REAL(to_single)(REALS values) {
    return sizeof(REAL) < 8 ? values : (REALS)floats_to_doubles(doubles_to_floats((doubles)values));
}

#define BLOCK_NAME FOR_REAL(block_means)
#define BLOCK_VALUE REALS
#define BLOCK_SOURCE struct block_planes
#define BLOCK_ZERO ((REALS){0})
#define BLOCK_AT(row, column)                                                                                \
    FOR_REAL(load)                                                                                           \
    (stage->in.type, source.start + (size_t)(row)*source.row_step + (size_t)(column)*source.column_step)
#define BLOCK_TO_SINGLE FOR_REAL(to_single)
#include "engine/kernels/block_rules.inc"

/* The table holds each sample's block width. A vector has few different ones, and computes the mean for each.
 */
static void FOR_REAL(run_block)(const struct stage *stage, const void *packed,
                                const struct kernel_call *call) {
    const struct planes *planes = packed;
    const int32_t height = stage->y.axis.count[call->y];
    const size_t samples = samples_before_tail(stage);
    struct block_planes source = {call->scratch, gathered_bytes(planes), planes->plane_bytes};
    for (int32_t row = 0; row < height; row++)
        gather_row(planes, call->in[row], upcoming_row(call, row),
                   (uint8_t *)call->scratch + (size_t)row * source.row_step);
    for (size_t start = 0; start < samples; start += GROUP * LANES) {
        REALS means[GROUP] = {0};
        for (size_t v = 0, at = start; v < GROUP && at < samples;
             v++, at += LANES, source.start += LANES * type_size(stage->in.type)) {
            const REAL *widths = (const REAL *)planes->table + at;
            const bool uniform = at + LANES <= (size_t)planes->regular_outputs * (size_t)stage->out.channels;
            REALS pending = *(const REALS *)widths;
            for (size_t lane = 0; lane < (uniform ? 1 : LANES); lane++) {
                if (pending[lane] == 0)
                    continue;
                const REALS mean =
                    FOR_REAL(block_means)(stage, &stage->y, source, (int32_t)widths[lane], height);
                means[v] = SELECT(pending == widths[lane], mean, means[v]);
                pending = SELECT(pending == widths[lane], (REALS){0}, pending);
            }
        }
        FOR_REAL(store_group)(stage->out.type, stage->rounding, call->out[0], start, samples, means);
    }
    scalar_run_tail(stage, call);
}

static bool FOR_REAL(choose_block)(struct kernel *kernel, const struct stage *stage) {
    const int32_t width = axis_most_taps(&stage->x.axis), height = axis_most_taps(&stage->y.axis);
    if (!planes_fit(stage, width) || (size_t)height * row_bytes(stage->in) > 1 << 24)
        return true;
    struct planes *planes =
        make_planes(stage, width, ROUND_UP(row_samples(stage->out), LANES) * sizeof(REAL));
    if (!planes)
        return false;
    for (size_t sample = 0; sample < row_samples(stage->out); sample++) {
        const int32_t count = stage->x.axis.count[sample / (size_t)stage->out.channels];
        ((REAL *)planes->table)[sample] = (REAL)count;
    }
    *kernel = (struct kernel){LEVEL " block", FOR_REAL(run_block), planes,
                              (size_t)height * gathered_bytes(planes), 1};
    return true;
}
