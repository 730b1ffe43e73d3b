/* Where the points of one picture land in another. Coordinates count the edges of pixels. */
#ifndef DATASET_ANNOTATIONS_PROJECTION_H
#define DATASET_ANNOTATIONS_PROJECTION_H

#include "geometry/map.h"

struct projection {
    struct vertex input, output; /* the two sizes */
    bool transposes;             /* x and y change places first */
    struct vertex scale, offset; /* a negative scale mirrors */
    struct bounds visible;       /* the part of the output that shows the input */
};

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

#endif
