#include "geometry/shapes.h"

#include <math.h>
#include <string.h>

double signed_area(const struct vertex *points, size_t count) {
    double twice = 0;
    for (size_t index = 0, before = count - 1; index < count; before = index++)
        twice += (points[before].x + points[index].x) * (points[index].y - points[before].y);
    return twice / 2;
}

/* One step of Sutherland and Hodgman's method. Cuts at a level or upright line lie exactly on it. */
size_t clip_at_line(const struct vertex *points, size_t count, struct vertex from, struct vertex to,
                    struct vertex *kept) {
    const double length = MAX(fabs(to.x - from.x), fabs(to.y - from.y));
    const struct vertex inward =
        length > 0 ? (struct vertex){(from.y - to.y) / length, (to.x - from.x) / length} : (struct vertex){0};
    size_t kept_count = 0;
    for (size_t index = 0, before = count - 1; index < count; before = index++) {
        const struct vertex a = points[before], b = points[index];
        const double a_depth = (a.x - from.x) * inward.x + (a.y - from.y) * inward.y,
                     b_depth = (b.x - from.x) * inward.x + (b.y - from.y) * inward.y;
        if ((a_depth < 0) != (b_depth < 0)) {
            const double share = a_depth / (a_depth - b_depth);
            kept[kept_count++] = (struct vertex){from.x == to.x ? from.x : a.x + share * (b.x - a.x),
                                                 from.y == to.y ? from.y : a.y + share * (b.y - a.y)};
        }
        if (b_depth >= 0)
            kept[kept_count++] = b;
    }
    return kept_count;
}

void outline_of_bounds(struct outline *outline, struct bounds box) {
    const struct vertex corners[] = {
        {box.left, box.top}, {box.right, box.top}, {box.right, box.bottom}, {box.left, box.bottom}};
    outline->count = box.left < box.right && box.top < box.bottom ? COUNT_OF(corners) : 0;
    memcpy(outline->at, corners, sizeof corners);
}

bool outline_is_box(const struct outline *outline) {
    for (int index = 0, before = outline->count - 1; index < outline->count; before = index++)
        if (outline->at[before].x != outline->at[index].x && outline->at[before].y != outline->at[index].y)
            return false;
    return true;
}

/* The outline so only shrinks, and by as little as it can. */
static void drop_flattest_vertex(struct vertex *points, size_t count) {
    size_t flattest = 0;
    double least = INFINITY;
    for (size_t index = 0; index < count; index++) {
        const struct vertex corner[] = {points[(index + count - 1) % count], points[index],
                                        points[(index + 1) % count]};
        const double area = signed_area(corner, COUNT_OF(corner));
        flattest = area < least ? index : flattest;
        least = MIN(least, area);
    }
    for (size_t index = flattest + 1; index < count; index++)
        points[index - 1] = points[index];
}

void outline_intersect(struct outline *outline, const struct outline *window) {
    if (outline_is_box(outline) && outline_is_box(window)) {
        outline_of_bounds(outline, bounds_clamp(bounds_around(outline->at, (size_t)outline->count),
                                                bounds_around(window->at, (size_t)window->count)));
        return;
    }
    outline->count = window->count ? outline->count : 0;
    for (int index = 0, before = window->count - 1; index < window->count; before = index++) {
        struct vertex kept[2 * MAX_OUTLINE];
        size_t count =
            clip_at_line(outline->at, (size_t)outline->count, window->at[before], window->at[index], kept);
        for (; count > MAX_OUTLINE; count--)
            drop_flattest_vertex(kept, count);
        outline->count = signed_area(kept, count) > 0 ? (int)count : 0;
        memcpy(outline->at, kept, count * sizeof *kept);
    }
}
