/* One input on its way through the plans. */
#ifndef PIPELINE_COMPUTATION_H
#define PIPELINE_COMPUTATION_H

#include "pipeline/label_probe.h"
#include "pipeline/outputs/scatter.h"
#include "pipeline/pipeline.h"

/* Where the rows of one plan go: to memory with no gaps, to a model's outputs, or to both. */
struct destination {
    uint8_t *pixels;
    int count;
    struct scatter scatters[MAX_BRANCHES];
};

void destination_write(const struct destination *destination, int32_t y, const uint8_t *row, size_t bytes);

struct computation {
    struct pipeline *pipeline;
    struct decoder *decoder;
    struct result *result;
    samepix_error *error;
    struct device *device; /* for the plan at hand; with one, the destination has `pixels` */
    struct destination destination;
    struct label_probe probe;
    double decode_ms;
    bool is_decoded; /* whole, before the first branch ran */
    bool decoder_failed;
};

static inline const samepix_plan *plan_of(const struct computation *work, int branch) {
    return work->pipeline->plans->branches[branch].plan;
}

/* These two run a plan into the destination: the first branch's on the input, or any on pixels in memory. */
bool run_first_branch(struct computation *work);
bool run_in_memory(struct computation *work, const samepix_plan *plan, const uint8_t *pixels, size_t stride);

#endif
