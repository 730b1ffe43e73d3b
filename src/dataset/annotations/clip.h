/* Moving boxes, polygons and points to the output, and cutting off what it does not show. */
#ifndef DATASET_ANNOTATIONS_CLIP_H
#define DATASET_ANNOTATIONS_CLIP_H

#include "base/buffer.h"
#include "dataset/annotations/projection.h"

/* What a crop did to a shape. A shape that overhung the input is trimmed too, but that is not the crop's
 * doing, so it counts as whole. */
enum cut { CUT_NONE, CUT_PART, CUT_ALL };

struct polygon {
    struct buffer vertices, spare;
};

static inline struct vertex *polygon_vertices(const struct polygon *polygon) {
    return (struct vertex *)polygon->vertices.data;
}

static inline size_t polygon_count(const struct polygon *polygon) {
    return polygon->vertices.size / sizeof(struct vertex);
}

double polygon_area(const struct polygon *polygon);

enum cut clip_box(const struct projection *projection, struct bounds *box);
enum cut clip_point(const struct projection *projection, struct vertex *point);
/* The polygon has a vertex at least. Pieces that the crop parts stay joined by lines along its edge. */
bool clip_polygon(const struct projection *projection, struct polygon *polygon, enum cut *cut,
                  samepix_error *error);

#endif
