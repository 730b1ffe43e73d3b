/* The definition of every operator, one output element at a time. The scalar level and CUDA are loops over
 * op_compute_element(), and the vector kernels must give the same bytes. */
#ifndef ENGINE_OPS_RULES_H
#define ENGINE_OPS_RULES_H

#include "engine/ops/job.h"

struct op_range {
    int64_t first, end;
};

/* Along one side of a box, counted across its bins: the samples that may lie within `reach` of `position`. */
SHARED_INLINE struct op_range roi_samples_near(const struct roi_side *side, int32_t bins, double position,
                                               double reach) {
    const double total = (double)bins * side->samples, step = side->bin_length / side->samples;
    struct op_range range = {0, (int64_t)total};
    if (fabs(step) < 1e-30)
        return range;
    const double middle = (position - side->start) / step - 0.5, spread = reach / fabs(step);
    range.first = (int64_t)CLAMP(ceil(middle - spread), 0, total);
    range.end = (int64_t)CLAMP(floor(middle + spread) + 1, 0, total);
    return range;
}

/* The part of `range` that lies in one bin, counted from that bin's start. */
SHARED_INLINE struct op_range roi_samples_in_bin(struct op_range range, int64_t bin, int32_t samples) {
    struct op_range part = {MAX(range.first - bin * samples, 0), MIN(range.end - bin * samples, samples)};
    return part;
}

/* A sample touches pixels up to 2 away along each axis, which is under 3 in any direction. The rest covers
 * the rounding of its position. */
SHARED_INLINE double roi_reach(const struct roi_box *box, const struct roi_layout *roi) {
    return 3 + 1e-6 * (fabs(box->x.centre) + fabs(box->x.start) + fabs(box->x.bin_length) * roi->bins_x +
                       fabs(box->y.centre) + fabs(box->y.start) + fabs(box->y.bin_length) * roi->bins_y);
}

/* The terms of one output along one axis whose inputs exist. */
struct conv_terms {
    int64_t count, first_tap, first_input;
};

SHARED_INLINE struct conv_terms conv_terms_at(const struct op_job *job, int axis_index, int64_t output) {
    const struct conv_axis *axis = &job->conv.axes[axis_index];
    const struct conv_phase *phase =
        (const struct conv_phase *)job->arrays[OP_PHASES] + axis->first_phase + output % axis->stride;
    const int64_t input = output / axis->stride + phase->first_input;
    const int64_t skipped = input < axis->inputs ? 0 : (input - axis->inputs) / axis->input_step + 1;
    struct conv_terms terms = {(input < 0 ? 0 : MIN(input / axis->input_step + 1, phase->terms)) - skipped,
                               phase->first_tap + skipped * axis->tap_step,
                               input - skipped * axis->input_step};
    return terms;
}

/* Fills the terms of each axis for element `index` of a run of output planes, and returns its plane. */
SHARED_INLINE int64_t conv_terms_of(const struct op_job *job, int64_t index, struct conv_terms *terms) {
    for (int axis = CONV_AXES - 1; axis >= 0; axis--) {
        terms[axis] = conv_terms_at(job, axis, index % job->conv.axes[axis].outputs);
        index /= job->conv.axes[axis].outputs;
    }
    return index;
}

/* Where one term lies in a channel of the input, and among the taps. `term` counts along each axis. */
struct conv_term {
    int64_t pixel, tap;
};

SHARED_INLINE struct conv_term conv_term_at(const struct conv_axis *axes, const struct conv_terms *terms,
                                            const int64_t *term) {
    struct conv_term at = {0, 0};
    for (int axis = 0; axis < CONV_AXES; axis++) {
        at.pixel =
            at.pixel * axes[axis].inputs + terms[axis].first_input - term[axis] * axes[axis].input_step;
        at.tap = at.tap * axes[axis].taps + terms[axis].first_tap + term[axis] * axes[axis].tap_step;
    }
    return at;
}

#define REAL float
#define FOR_REAL(name) name##_f32
#define FUSED fmaf
#include "engine/ops/rules.inc"
#define REAL double
#define FOR_REAL(name) name##_f64
#define FUSED fma
#include "engine/ops/rules.inc"

SHARED_INLINE void op_compute_element(const struct op_job *job, int64_t index) {
    if (job->type == SAMEPIX_F32)
        op_element_f32(job, index);
    else
        op_element_f64(job, index);
}

#endif
