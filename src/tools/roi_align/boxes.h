/* Tables of boxes, as .npy or CSV. */
#ifndef TOOLS_ROI_ALIGN_BOXES_H
#define TOOLS_ROI_ALIGN_BOXES_H

#include "base/buffer.h"
#include "base/tensor.h"

enum { MAX_BOXES_BYTES = 1 << 30 };

struct boxes {
    struct tensor table; /* binary64; a good one has the 5 or 6 columns of samepix_ops.h */
    bool lacks_batch;    /* the file has no batch column, so the table's is all zeros */
    bool in_degrees;     /* the header says so */
    struct buffer storage;
};

/* `boxes` starts as zeros. Release `boxes->storage`, also after a failure. */
bool boxes_parse(const uint8_t *bytes, size_t size, struct boxes *boxes, samepix_error *error);

#endif
