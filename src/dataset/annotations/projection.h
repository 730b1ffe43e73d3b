/* Where the points of one picture land in another. Coordinates count the edges of pixels. */
#ifndef DATASET_ANNOTATIONS_PROJECTION_H
#define DATASET_ANNOTATIONS_PROJECTION_H

#include "base/common.h"

struct vertex {
    double x, y;
};

struct bounds {
    double left, top, right, bottom;
};

struct projection {
    struct vertex input, output; /* the two sizes */
    bool transposes;             /* x and y change places first */
    struct vertex scale, offset; /* a negative scale mirrors */
    struct bounds visible;       /* the part of the output that shows the input */
};

/* The two quarter turns undo each other, and every other EXIF orientation undoes itself. */
static inline int orientation_undoing(int orientation) {
    return orientation == 6 || orientation == 8 ? 14 - orientation : orientation;
}

/* From a stored picture of this size to the upright one. `orientation` is an EXIF tag, or 0. */
struct projection projection_upright(struct vertex stored, int orientation);
/* The way back. */
struct projection projection_stored(struct vertex stored, int orientation);
struct projection projection_then(const struct projection *first, const struct projection *second);

struct vertex project(const struct projection *projection, struct vertex point);
struct bounds project_bounds(const struct projection *projection, struct bounds box);

static inline bool projection_mirrors(const struct projection *projection) {
    return (projection->scale.x * projection->scale.y < 0) != projection->transposes;
}

static inline struct bounds bounds_of_size(struct vertex size) {
    return (struct bounds){0, 0, size.x, size.y};
}

static inline double bounds_area(struct bounds box) {
    return (box.right - box.left) * (box.bottom - box.top);
}

static inline struct vertex vertex_clamp(struct vertex point, struct bounds window) {
    return (struct vertex){CLAMP(point.x, window.left, window.right),
                           CLAMP(point.y, window.top, window.bottom)};
}

/* A box outside the window is flattened against its edge. */
struct bounds bounds_clamp(struct bounds box, struct bounds window);
/* `count` is at least 1. */
struct bounds bounds_around(const struct vertex *points, size_t count);

#endif
