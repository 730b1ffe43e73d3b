#include "geometry/map.h"

#include <math.h>
#include <string.h>

static struct vertex moved(const double matrix[3][3], struct vertex point) {
    double row[3];
    for (int index = 0; index < 3; index++)
        row[index] = matrix[index][0] * point.x + matrix[index][1] * point.y + matrix[index][2];
    return row[2] == 1 ? (struct vertex){row[0], row[1]} : (struct vertex){row[0] / row[2], row[1] / row[2]};
}

static double cofactor(const double matrix[3][3], int row, int column) {
    const double *below = matrix[(row + 1) % 3], *lowest = matrix[(row + 2) % 3];
    return below[(column + 1) % 3] * lowest[(column + 2) % 3] -
           below[(column + 2) % 3] * lowest[(column + 1) % 3];
}

static double determinant(const double matrix[3][3]) {
    return matrix[0][0] * cofactor(matrix, 0, 0) + matrix[0][1] * cofactor(matrix, 0, 1) +
           matrix[0][2] * cofactor(matrix, 0, 2);
}

bool matrix_invert(const double matrix[3][3], double inverse[3][3]) {
    const double volume = determinant(matrix);
    for (int index = 0; index < 9; index++)
        inverse[index / 3][index % 3] = cofactor(matrix, index % 3, index / 3) / volume;
    return isnormal(volume);
}

void map_init(struct map *map, struct extent size) {
    static const double identity[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    memcpy(map->matrix, identity, sizeof identity);
    map->from = map->to = size;
    outline_of_bounds(&map->visible, bounds_of_extent(size));
}

void map_add_matrix(struct map *map, const double matrix[3][3], struct extent to) {
    for (int column = 0; column < 3; column++) {
        const double before[] = {map->matrix[0][column], map->matrix[1][column], map->matrix[2][column]};
        for (int row = 0; row < 3; row++)
            map->matrix[row][column] =
                matrix[row][0] * before[0] + matrix[row][1] * before[1] + matrix[row][2] * before[2];
    }
    struct outline *visible = &map->visible, frame;
    for (int index = 0; index < visible->count; index++)
        visible->at[index] = moved(matrix, visible->at[index]);
    const bool is_reversed = signed_area(visible->at, (size_t)visible->count) < 0;
    for (int low = 0, high = visible->count - 1; is_reversed && low < high; low++, high--) {
        const struct vertex held = visible->at[low];
        visible->at[low] = visible->at[high];
        visible->at[high] = held;
    }
    outline_of_bounds(&frame, bounds_of_extent(map->to = to));
    outline_intersect(visible, &frame);
}

void map_add_scale(struct map *map, struct vertex scale, struct vertex offset, struct extent to) {
    map_add_matrix(map, (const double[3][3]){{scale.x, 0, offset.x}, {0, scale.y, offset.y}, {0, 0, 1}}, to);
}

void map_add_orientation(struct map *map, int orientation) {
    const int moves = orientation_moves(orientation), turns = moves & TRANSPOSED;
    const struct extent to = oriented_extent(map->to, orientation);
    const double across = moves & MIRRORED_X ? -1 : 1, down = moves & MIRRORED_Y ? -1 : 1;
    const double matrix[3][3] = {{turns ? 0 : across, turns ? across : 0, across < 0 ? to.width : 0},
                                 {turns ? down : 0, turns ? 0 : down, down < 0 ? to.height : 0},
                                 {0, 0, 1}};
    if (moves)
        map_add_matrix(map, matrix, to);
}

void map_add(struct map *map, const struct map *next) {
    map_add_matrix(map, next->matrix, next->to);
    outline_intersect(&map->visible, &next->visible);
}

struct map map_upright(struct extent stored, int orientation) {
    struct map map = {0};
    map_init(&map, stored);
    map_add_orientation(&map, orientation);
    return map;
}

struct map map_stored(struct extent stored, int orientation) {
    return map_upright(oriented_extent(stored, orientation), orientation_undoing(orientation));
}

struct map map_then(const struct map *first, const struct map *second) {
    struct map both = *first;
    map_add(&both, second);
    return both;
}

struct vertex map_point(const struct map *map, struct vertex point) {
    return moved(map->matrix, point);
}

struct bounds map_bounds(const struct map *map, struct bounds box) {
    struct outline corners;
    outline_of_bounds(&corners, box);
    for (int index = 0; index < 4; index++)
        corners.at[index] = map_point(map, corners.at[index]);
    return bounds_around(corners.at, 4);
}

bool map_mirrors(const struct map *map) {
    const double *last = map->matrix[2];
    const double depth = last[0] * map->from.width / 2 + last[1] * map->from.height / 2 + last[2];
    return determinant(map->matrix) * depth < 0;
}

bool map_keeps_boxes(const struct map *map) {
    const double(*at)[3] = map->matrix;
    return at[2][0] == 0 && at[2][1] == 0 &&
           ((at[0][1] == 0 && at[1][0] == 0) || (at[0][0] == 0 && at[1][1] == 0));
}
