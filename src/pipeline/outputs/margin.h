/* Nougat's crop of a page to its print. */
#ifndef PIPELINE_OUTPUTS_MARGIN_H
#define PIPELINE_OUTPUTS_MARGIN_H

#include "pipeline/computation.h"

/* Decodes the whole input, and prepares the pipeline again with its print for a region. The outputs keep
 * their shapes and their memory. */
bool crop_margin(struct computation *work);

#endif
