/* Labels as a .npy array of one axis. In memory they are int64_t values in a buffer. */
#ifndef DATASET_INPUTS_LABELS_H
#define DATASET_INPUTS_LABELS_H

#include "base/bytes.h"

/* Takes integers of any width. */
bool labels_parse(struct bytes file, struct buffer *labels, samepix_error *error);

#endif
