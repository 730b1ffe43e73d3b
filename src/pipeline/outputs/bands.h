/* Sharing a large view of a model among the threads that have nothing else to do. */
#ifndef PIPELINE_OUTPUTS_BANDS_H
#define PIPELINE_OUTPUTS_BANDS_H

#include "pipeline/computation.h"

/* How many idle threads are worth giving to the plan's rows. It leaves some to a decoder. */
int band_helpers(const struct computation *work, const samepix_plan *plan, bool is_decoding);
/* Runs the plan into the destination. */
bool scatter_in_bands(struct computation *work, const samepix_plan *plan, const struct row_source *source,
                      int helpers);

#endif
