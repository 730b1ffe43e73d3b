#include "dataset/annotations/clip.h"

#include <math.h>

/* In pixels of the output. Labels are rounded, so a shape on the crop's edge can pass it by this. */
static const double SLACK = 0.005;

static bool fits_in(struct bounds box, struct bounds window) {
    return box.left >= window.left - SLACK && box.top >= window.top - SLACK &&
           box.right <= window.right + SLACK && box.bottom <= window.bottom + SLACK;
}

static bool is_flat(struct bounds box) {
    return box.right - box.left <= SLACK || box.bottom - box.top <= SLACK;
}

static bool loses_to_crop(const struct projection *projection, struct bounds box) {
    return !fits_in(project_bounds(projection, bounds_clamp(box, bounds_of_size(projection->input))),
                    projection->visible);
}

enum cut clip_box(const struct projection *projection, struct bounds *box) {
    const bool is_cut = loses_to_crop(projection, *box);
    const struct bounds moved = project_bounds(projection, *box);
    *box = bounds_clamp(moved, projection->visible);
    if (is_flat(*box) && !fits_in(moved, projection->visible))
        return CUT_ALL;
    return is_cut ? CUT_PART : CUT_NONE;
}

enum cut clip_point(const struct projection *projection, struct vertex *point) {
    const bool is_cut = loses_to_crop(projection, bounds_around(point, 1));
    *point = vertex_clamp(project(projection, *point), projection->visible);
    return is_cut ? CUT_ALL : CUT_NONE;
}

double polygon_area(const struct polygon *polygon) {
    const struct vertex *at = polygon_vertices(polygon);
    const size_t count = polygon_count(polygon);
    double twice = 0;
    for (size_t index = 0, before = count - 1; index < count; before = index++)
        twice += (at[before].x + at[index].x) * (at[index].y - at[before].y);
    return fabs(twice) / 2;
}

struct edge {
    bool is_level;        /* a line of constant y */
    double place, inward; /* `inward` is 1 or -1 */
};

static double depth_inside(struct edge edge, struct vertex point) {
    return ((edge.is_level ? point.y : point.x) - edge.place) * edge.inward;
}

/* One step of Sutherland and Hodgman's method. */
static bool clip_at_edge(struct polygon *polygon, struct edge edge, samepix_error *error) {
    const struct vertex *at = polygon_vertices(polygon);
    const size_t count = polygon_count(polygon);
    if (!buffer_reserve(&polygon->spare, 2 * polygon->vertices.size, error))
        return false;
    struct vertex *kept = (struct vertex *)polygon->spare.data;
    size_t kept_count = 0;
    for (size_t index = 0, before = count - 1; index < count; before = index++) {
        const struct vertex from = at[before], to = at[index];
        const double from_depth = depth_inside(edge, from), to_depth = depth_inside(edge, to);
        if ((from_depth < 0) != (to_depth < 0)) {
            const double share = from_depth / (from_depth - to_depth);
            kept[kept_count++] = edge.is_level
                                     ? (struct vertex){from.x + share * (to.x - from.x), edge.place}
                                     : (struct vertex){edge.place, from.y + share * (to.y - from.y)};
        }
        if (to_depth >= 0)
            kept[kept_count++] = to;
    }
    polygon->spare.size = kept_count * sizeof *kept;
    *polygon = (struct polygon){polygon->spare, polygon->vertices};
    return true;
}

static bool is_needless(struct vertex before, struct vertex point, struct vertex after,
                        struct bounds window) {
    const bool is_on_side = point.x == window.left || point.x == window.right;
    const bool is_on_end = point.y == window.top || point.y == window.bottom;
    return (point.x == after.x && point.y == after.y) ||
           (is_on_side && before.x == point.x && after.x == point.x) ||
           (is_on_end && before.y == point.y && after.y == point.y);
}

/* What lay outside now lies on the window's edges, in spikes that would widen the polygon's box. */
static void remove_spikes(struct polygon *polygon, struct bounds window) {
    struct vertex *at = polygon_vertices(polygon);
    size_t first = 0, end = 0;
    for (size_t index = 0; index < polygon_count(polygon); index++) {
        while (end >= 2 && is_needless(at[end - 2], at[end - 1], at[index], window))
            end--;
        at[end++] = at[index];
    }
    while (end - first >= 3) {
        if (is_needless(at[end - 2], at[end - 1], at[first], window))
            end--;
        else if (is_needless(at[end - 1], at[first], at[first + 1], window))
            first++;
        else
            break;
    }
    for (size_t index = first; index < end; index++)
        at[index - first] = at[index];
    polygon->vertices.size = (end - first) * sizeof *at;
}

bool clip_polygon(const struct projection *projection, struct polygon *polygon, enum cut *cut,
                  samepix_error *error) {
    const struct bounds window = projection->visible;
    struct vertex *at = polygon_vertices(polygon);
    const struct bounds box = bounds_around(at, polygon_count(polygon));
    const bool fits = fits_in(project_bounds(projection, box), window);
    for (size_t index = 0; index < polygon_count(polygon); index++) {
        at[index] = project(projection, at[index]);
        at[index] = fits ? vertex_clamp(at[index], window) : at[index];
    }
    *cut = loses_to_crop(projection, box) ? CUT_PART : CUT_NONE;
    if (fits)
        return true;
    const struct edge edges[] = {
        {false, window.left, 1}, {false, window.right, -1}, {true, window.top, 1}, {true, window.bottom, -1}};
    for (size_t index = 0; index < COUNT_OF(edges); index++)
        if (!clip_at_edge(polygon, edges[index], error))
            return false;
    remove_spikes(polygon, window);
    if (polygon_count(polygon) < 3 || polygon_area(polygon) <= SLACK * SLACK ||
        is_flat(bounds_around(polygon_vertices(polygon), polygon_count(polygon))))
        *cut = CUT_ALL;
    return true;
}
