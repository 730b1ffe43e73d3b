/* A picture of a comparison: labelled results above amplified difference maps. */
#ifndef DIAGNOSE_COMPARE_SHEET_H
#define DIAGNOSE_COMPARE_SHEET_H

#include "diagnose/compare/comparison.h"

#define SHEET_FORMAT FORMAT_PNG

struct sheet {
    const char *title;
    const struct comparison *comparison;
    const char *const *labels; /* one for each contender */
    const struct image *input; /* may be NULL */
};

/* Appends a PNG file. A batch is shown by its first image. */
bool sheet_encode(const struct sheet *sheet, struct buffer *output, samepix_error *error);

#endif
