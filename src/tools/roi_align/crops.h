/* samepix roi-align, when it cuts picture files out of a picture. */
#ifndef TOOLS_ROI_ALIGN_CROPS_H
#define TOOLS_ROI_ALIGN_CROPS_H

#include "tools/common/operator.h"

struct crop_request {
    const samepix_roi_spec *spec;
    const struct options *recipe;
    const struct picture *picture;
    const struct tensor *input, *boxes; /* as roi_align() takes them, and checked */
    bool interleaved;
    bool to_folder, overwrite;
};

/* Writes one file of `run->format` for each box. */
bool write_crops(struct operator_run *run, const struct crop_request *request);

#endif
