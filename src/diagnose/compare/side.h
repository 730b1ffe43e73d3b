/* One way to process an input, as its resolved steps and its plan show it, whether options or a model made
 * them. */
#ifndef DIAGNOSE_COMPARE_SIDE_H
#define DIAGNOSE_COMPARE_SIDE_H

#include "pipeline/pipeline.h"

enum { MAPPED_CHANNELS = 4 };

struct side {
    const char *name;
    bool mode_was_given, antialias_was_given;
    const struct result *result;
};

static inline const struct chain *chain_of(const struct side *side) {
    return &side->result->plan->chain;
}

/* The first of that kind, or NULL. */
const struct step *side_step(const struct side *side, enum step_kind kind);
const struct stage *side_stage(const struct side *side, enum stage_kind kind, enum pixel_op op);
/* Of the first resize; nearest in no library if there is none. */
const samepix_spec *method_of(const struct side *side);

/* What the steps on values make of a sample: scale * x + offset, where x is 1 at full scale. */
struct value_map {
    double scale[MAPPED_CHANNELS], offset[MAPPED_CHANNELS];
    bool is_scaled, is_standardised;
    double peak; /* the span of the results; 0 if that is not known */
};
struct value_map value_map_of(const struct side *side);

#endif
