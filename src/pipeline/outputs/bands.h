/* Sharing a large view of a model among the threads that have nothing else to do. */
#ifndef PIPELINE_OUTPUTS_BANDS_H
#define PIPELINE_OUTPUTS_BANDS_H

#include "pipeline/computation.h"

/* Whether the plan's rows are worth sharing, though its input must then be whole in memory. */
bool scatters_in_bands(const struct computation *work, const samepix_plan *plan);
/* Runs the plan into the destination. */
bool scatter_in_bands(struct computation *work, const samepix_plan *plan, const struct row_source *source);

#endif
