/* Points, boxes and convex outlines. Coordinates count the edges of pixels, and y grows downwards. */
#ifndef GEOMETRY_SHAPES_H
#define GEOMETRY_SHAPES_H

#include "engine/dialects/dialect.h"

struct vertex {
    double x, y;
};

struct bounds {
    double left, top, right, bottom;
};

enum { MAX_OUTLINE = 16 };

/* A convex polygon that runs clockwise. It is empty if it has no vertex. */
struct outline {
    int count;
    struct vertex at[MAX_OUTLINE];
};

static inline struct bounds bounds_of_extent(struct extent size) {
    return (struct bounds){0, 0, size.width, size.height};
}

static inline struct bounds bounds_of_window(samepix_window window) {
    return (struct bounds){window.x, window.y, window.x + window.width, window.y + window.height};
}

static inline double bounds_area(struct bounds box) {
    return (box.right - box.left) * (box.bottom - box.top);
}

static inline struct vertex vertex_clamp(struct vertex point, struct bounds window) {
    return (struct vertex){CLAMP(point.x, window.left, window.right),
                           CLAMP(point.y, window.top, window.bottom)};
}

/* A box outside the window is flattened against its edge. */
static inline struct bounds bounds_clamp(struct bounds box, struct bounds window) {
    const struct vertex low = vertex_clamp((struct vertex){box.left, box.top}, window),
                        high = vertex_clamp((struct vertex){box.right, box.bottom}, window);
    return (struct bounds){low.x, low.y, high.x, high.y};
}

/* All zeros for no points. */
static inline struct bounds bounds_around(const struct vertex *points, size_t count) {
    struct bounds box =
        count ? (struct bounds){points->x, points->y, points->x, points->y} : (struct bounds){0};
    for (size_t index = 1; index < count; index++)
        box = (struct bounds){MIN(box.left, points[index].x), MIN(box.top, points[index].y),
                              MAX(box.right, points[index].x), MAX(box.bottom, points[index].y)};
    return box;
}

/* Positive if the polygon runs clockwise. */
double signed_area(const struct vertex *points, size_t count);
/* Keeps the part of any polygon that is on the right of the line from `from` to `to`, which is the inside of
 * a clockwise outline. `kept` has room for twice `count`. Returns how many it holds. */
size_t clip_at_line(const struct vertex *points, size_t count, struct vertex from, struct vertex to,
                    struct vertex *kept);

void outline_of_bounds(struct outline *outline, struct bounds box);
/* Whether it is empty, or a box with level sides. */
bool outline_is_box(const struct outline *outline);
/* Leaves in `outline` what lies in both. */
void outline_intersect(struct outline *outline, const struct outline *window);

#endif
