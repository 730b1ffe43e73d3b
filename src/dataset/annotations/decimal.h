/* Numbers as annotation files hold them. A large COCO file has a hundred million, which the C library takes
 * several times as long to read and write. */
#ifndef DATASET_ANNOTATIONS_DECIMAL_H
#define DATASET_ANNOTATIONS_DECIMAL_H

#include "base/bytes.h"

enum { DECIMAL_TEXT_SIZE = 32 };

/* All of `text` is one number, of a size below 10^12. A comma may stand for the point. */
bool decimal_parse(struct bytes text, double *value);
/* Rounds to `places`, up to 6, and leaves out trailing zeros. Returns the length; there is no NUL. */
size_t decimal_format(double value, int places, char text[DECIMAL_TEXT_SIZE]);

#endif
