/* Moving boxes, polygons and points to the output. Only a crop clips them. */
#ifndef DATASET_ANNOTATIONS_MOVING_H
#define DATASET_ANNOTATIONS_MOVING_H

#include "dataset/annotations/rewriter.h"

/* In pixels of the output. Labels are rounded, so a shape on the crop's edge can pass it by this. */
#define SLACK 0.005

/* The rewriter holds one polygon, line or set of points. */
static inline struct vertex *vertices_of(const struct rewriter *rewriter) {
    return (struct vertex *)rewriter->polygon.data;
}

static inline size_t vertex_count(const struct rewriter *rewriter) {
    return rewriter->polygon.size / sizeof(struct vertex);
}

static inline void add_vertex(struct rewriter *rewriter, struct vertex point) {
    put_into(rewriter, &rewriter->polygon, &point, sizeof point);
}

double polygon_area(const struct rewriter *rewriter);
/* Whether the output shows all of this part of the input. */
bool shows_whole(const struct map *map, struct bounds box);
/* By how much the map multiplies areas. */
double area_scale(const struct rewriter *rewriter);

enum cut move_point(struct rewriter *rewriter, struct vertex *point);
/* If the map turns it, the result is the box around what shows of it. */
enum cut move_box(struct rewriter *rewriter, struct bounds *box);
/* The share of a box's area that shows. */
double share_shown(const struct rewriter *rewriter, struct bounds box);
/* Pieces that the crop parts stay joined by lines along its edge. */
enum cut move_polygon(struct rewriter *rewriter);
/* Takes out the points that do not show. */
enum cut move_points(struct rewriter *rewriter);
/* Fails if the crop parts it. */
bool move_line(struct rewriter *rewriter, enum cut *cut, samepix_error *error);
/* As move_polygon(), but what is left has four corners too: the four that keep the most. */
enum cut move_quadrilateral(struct rewriter *rewriter);

struct turned_box {
    struct vertex centre, size;
    double degrees; /* clockwise */
};

/* Gives the least box, along one of the moved sides, around what shows. That is left in the polygon. */
enum cut move_turned_box(struct rewriter *rewriter, struct turned_box *box);
/* The same, as CVAT has it: the box as it was before it was turned about its centre. It is marked too. */
enum cut move_box_turned_by(struct rewriter *rewriter, struct bounds *box, double *degrees);

#endif
