/* samepix roi-align, when it cuts picture files out of a picture. */
#ifndef CLI_ROI_CROPS_H
#define CLI_ROI_CROPS_H

#include "cli/operator.h"

struct crop_request {
    const samepix_roi_spec *spec;
    const struct recipe *recipe;
    const struct picture *picture;
    const struct tensor *input, *boxes; /* as roi_align() takes them, and checked */
    bool interleaved;
    bool to_folder, overwrite;
};

/* Writes one file of `run->format` for each box. */
bool write_crops(struct operator_run *run, const struct crop_request *request);

#endif
