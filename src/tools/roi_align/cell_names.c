#include "tools/roi_align/cell_names.h"

#include <ctype.h>

#include "base/names.h"

/* In lower case, with letters and digits only. */
// clang-format off
static const struct name column_names[] = {
    {"batch", BATCH}, {"batchindex", BATCH}, {"batchidx", BATCH}, {"batchind", BATCH}, {"batchid", BATCH},
    {"imageindex", BATCH}, {"b", BATCH},
    {"x1", X1}, {"xmin", X1}, {"left", X1}, {"y1", Y1}, {"ymin", Y1}, {"top", Y1},
    {"x2", X2}, {"xmax", X2}, {"right", X2}, {"y2", Y2}, {"ymax", Y2}, {"bottom", Y2}, {"x3", X3},
    {"cx", CENTRE_X}, {"xc", CENTRE_X}, {"xcenter", CENTRE_X}, {"centerx", CENTRE_X}, {"x", BARE_X},
    {"cy", CENTRE_Y}, {"yc", CENTRE_Y}, {"ycenter", CENTRE_Y}, {"centery", CENTRE_Y}, {"y", BARE_Y},
    {"w", WIDTH}, {"width", WIDTH}, {"h", HEIGHT}, {"height", HEIGHT},
    {"angle", RADIANS}, {"theta", RADIANS}, {"radians", RADIANS}, {"anglerad", RADIANS}, {"angleradians", RADIANS},
    {"degrees", DEGREES}, {"angledeg", DEGREES}, {"angledegrees", DEGREES}, {"thetadeg", DEGREES},
    {NULL, 0},
};
static const struct name image_column_names[] = {
    {"file", 0}, {"filename", 0}, {"filepath", 0}, {"path", 0},
    {"image", 0}, {"imageid", 0}, {"imagename", 0}, {"imagepath", 0},
    {NULL, 0},
};
static const struct name summary_names[] = {
    {"total", 0}, {"totals", 0}, {"subtotal", 0}, {"grandtotal", 0}, {"sum", 0}, {"average", 0}, {"avg", 0},
    {"mean", 0},
    {NULL, 0},
};
// clang-format on

static bool find(const struct name *table, const char *cell, int *value) {
    char name[CELL_SIZE], *end = name;
    for (; *cell && end < name + CELL_SIZE - 1; cell++)
        if (isalnum((unsigned char)*cell))
            *end++ = *cell;
    *end = '\0';
    return name_find(table, name, value);
}

bool names_role(const char *cell, int *role) {
    return find(column_names, cell, role);
}

bool names_image(const char *cell) {
    return find(image_column_names, cell, &(int){0});
}

bool names_summary(const char *cell) {
    return find(summary_names, cell, &(int){0});
}
