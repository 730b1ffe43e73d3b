/* Where the points of one picture land in another. */
#ifndef GEOMETRY_MAP_H
#define GEOMETRY_MAP_H

#include "geometry/orientation.h"
#include "geometry/shapes.h"

/* Where it only scales and shifts, a point's x becomes exactly x * matrix[0][0] + matrix[0][2]. */
struct map {
    double matrix[3][3]; /* times the column x, y, 1; then divided by the last row's product */
    struct extent from, to;
    struct outline visible; /* the part of `to` that shows `from`, and is no padding or fill */
};

/* Leaves every point where it is. */
void map_init(struct map *map, struct extent size);
/* Each of these adds a move to the end of `map`. What then lies outside `to` is no longer visible. */
void map_add_matrix(struct map *map, const double matrix[3][3], struct extent to);
void map_add_scale(struct map *map, struct vertex scale, struct vertex offset, struct extent to);
/* As an EXIF tag, or 0, turns a stored picture upright. */
void map_add_orientation(struct map *map, int orientation);
void map_add(struct map *map, const struct map *next);

/* From a stored picture of this size to the upright one, and the way back. */
struct map map_upright(struct extent stored, int orientation);
struct map map_stored(struct extent stored, int orientation);
struct map map_then(const struct map *first, const struct map *second);

struct vertex map_point(const struct map *map, struct vertex point);
/* The box around where the four corners land. */
struct bounds map_bounds(const struct map *map, struct bounds box);
/* Whether left and right change places. */
bool map_mirrors(const struct map *map);
/* Whether boxes stay boxes: it only scales, shifts, mirrors and turns by quarters. */
bool map_keeps_boxes(const struct map *map);

static inline struct bounds map_visible_bounds(const struct map *map) {
    return bounds_around(map->visible.at, (size_t)map->visible.count);
}

/* False if the matrix flattens the picture. */
bool matrix_invert(const double matrix[3][3], double inverse[3][3]);

#endif
