/* What the words in a table of boxes mean. Letter case, spaces and punctuation play no part. */
#ifndef TOOLS_ROI_ALIGN_CELL_NAMES_H
#define TOOLS_ROI_ALIGN_CELL_NAMES_H

#include "base/common.h"

enum { CELL_SIZE = 64 };

enum role {
    BATCH,
    X1,
    Y1,
    X2,
    Y2,
    X3,
    CENTRE_X,
    CENTRE_Y,
    BARE_X,
    BARE_Y,
    WIDTH,
    HEIGHT,
    RADIANS,
    DEGREES,
    ROLES
};

bool names_role(const char *cell, int *role);
/* The column that says which image a box is in. */
bool names_image(const char *cell);
/* The label of a row that a spreadsheet has worked out from the others. */
bool names_summary(const char *cell);

#endif
