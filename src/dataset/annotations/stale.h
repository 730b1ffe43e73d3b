/* Recognising annotations that travel unchanged beside an image whose geometry changes. */
#ifndef DATASET_ANNOTATIONS_STALE_H
#define DATASET_ANNOTATIONS_STALE_H

#include "base/bytes.h"

enum movement {
    MOVEMENT_NONE,
    MOVEMENT_STRETCH, /* fractions of the sides still hold */
    MOVEMENT_OTHER,
};

/* NULL unless the bytes look like annotations that no longer fit. */
const char *stale_annotations_notice(struct bytes content, enum movement movement);

#endif
