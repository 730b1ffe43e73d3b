/* What the weight tables of a chain do, whichever library wrote them. */
#ifndef DIAGNOSE_COMPARE_RESPONSE_H
#define DIAGNOSE_COMPARE_RESPONSE_H

#include "engine/dialects/release.h"

/* How two chains with one source and one output size differ along an axis. */
struct table_gap {
    /* The largest sum of absolute differences between the weights of one output, where each chain's add up
     * to 1. Outputs that read the first or last input count as the border. */
    double inside, border;
    /* From the first chain's sampling positions to the second's, in input pixels. */
    double mean_shift, largest_shift;
    bool has_negative_weights;
};

/* Padding is left out. */
bool table_gap_measure(const struct chain *a, const struct chain *b, enum direction direction,
                       struct table_gap *gap, samepix_error *error);

/* The parameter of the cubic that a resolved bicubic spec uses, such as -0.5. */
bool cubic_coefficient_measure(const samepix_spec *spec, double *coefficient, samepix_error *error);

/* The stage's pass along an axis; NULL if it has none or only pads. */
const struct pass *resampling_pass(const struct stage *stage, enum direction direction);

#endif
