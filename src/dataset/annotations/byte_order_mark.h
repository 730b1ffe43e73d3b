/* Windows programs start UTF-8 text with three bytes that are no part of it. */
#ifndef DATASET_ANNOTATIONS_BYTE_ORDER_MARK_H
#define DATASET_ANNOTATIONS_BYTE_ORDER_MARK_H

#include "base/bytes.h"

static inline struct bytes without_byte_order_mark(struct bytes text) {
    return text.size >= 3 && !memcmp(text.data, "\xef\xbb\xbf", 3)
               ? (struct bytes){text.data + 3, text.size - 3}
               : text;
}

#endif
