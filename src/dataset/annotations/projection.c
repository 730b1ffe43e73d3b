#include "dataset/annotations/projection.h"

static struct vertex swapped_if(bool swaps, struct vertex point) {
    return swaps ? (struct vertex){point.y, point.x} : point;
}

struct projection projection_upright(struct vertex stored, int orientation) {
    const bool transposes = orientation >= 5;
    const bool mirrors_x = orientation == 2 || orientation == 3 || orientation == 6 || orientation == 7;
    const bool mirrors_y = orientation == 3 || orientation == 4 || orientation == 7 || orientation == 8;
    const struct vertex upright = swapped_if(transposes, stored);
    return (struct projection){stored,
                               upright,
                               transposes,
                               {mirrors_x ? -1 : 1, mirrors_y ? -1 : 1},
                               {mirrors_x ? upright.x : 0, mirrors_y ? upright.y : 0},
                               bounds_of_size(upright)};
}

struct projection projection_stored(struct vertex stored, int orientation) {
    return projection_upright(swapped_if(orientation >= 5, stored), orientation_undoing(orientation));
}

struct projection projection_then(const struct projection *first, const struct projection *second) {
    const struct vertex scale = swapped_if(second->transposes, first->scale);
    return (struct projection){first->input,
                               second->output,
                               first->transposes != second->transposes,
                               {scale.x * second->scale.x, scale.y * second->scale.y},
                               project(second, first->offset),
                               bounds_clamp(project_bounds(second, first->visible), second->visible)};
}

struct vertex project(const struct projection *projection, struct vertex point) {
    point = swapped_if(projection->transposes, point);
    return (struct vertex){point.x * projection->scale.x + projection->offset.x,
                           point.y * projection->scale.y + projection->offset.y};
}

struct bounds project_bounds(const struct projection *projection, struct bounds box) {
    const struct vertex corners[] = {project(projection, (struct vertex){box.left, box.top}),
                                     project(projection, (struct vertex){box.right, box.bottom})};
    return bounds_around(corners, COUNT_OF(corners));
}
