#include "dataset/annotations/moving.h"

#include <math.h>

double polygon_area(const struct rewriter *rewriter) {
    return fabs(signed_area(vertices_of(rewriter), vertex_count(rewriter)));
}

/* How far a point lies inside one edge of what is visible. */
static double depth_at(const struct outline *visible, int edge, struct vertex point) {
    const struct vertex from = visible->at[edge], to = visible->at[(edge + 1) % visible->count];
    const double across = to.x - from.x, down = to.y - from.y;
    return ((point.y - from.y) * across - (point.x - from.x) * down) /
           fmax(sqrt(across * across + down * down), 1e-9);
}

static bool shows(const struct outline *visible, struct vertex point) {
    for (int edge = 0; edge < visible->count; edge++)
        if (depth_at(visible, edge, point) < -SLACK)
            return false;
    return visible->count;
}

/* What lay outside the input is judged by the nearest point inside. */
static bool shows_source(const struct map *map, struct vertex point) {
    return shows(&map->visible, map_point(map, vertex_clamp(point, bounds_of_extent(map->from))));
}

bool shows_whole(const struct map *map, struct bounds box) {
    for (int corner = 0; corner < 4; corner++)
        if (!shows_source(
                map, (struct vertex){corner & 1 ? box.right : box.left, corner & 2 ? box.bottom : box.top}))
            return false;
    return true;
}

static double moved_area(const struct map *map, struct bounds box, struct outline *moved) {
    struct map placed = {.to = map->to};
    outline_of_bounds(&placed.visible, box);
    *moved = placed.visible;
    for (int corner = 0; corner < moved->count; corner++)
        moved->at[map_mirrors(map) ? 3 - corner : corner] = map_point(map, placed.visible.at[corner]);
    return signed_area(moved->at, (size_t)moved->count);
}

double area_scale(const struct rewriter *rewriter) {
    const struct map *map = &rewriter->map;
    const double(*at)[3] = map->matrix;
    struct outline unread;
    if (at[2][0] == 0 && at[2][1] == 0 && at[2][2] == 1)
        return fabs(at[0][0] * at[1][1] - at[0][1] * at[1][0]);
    return moved_area(map, bounds_of_extent(map->from), &unread) / bounds_area(bounds_of_extent(map->from));
}

double share_shown(const struct rewriter *rewriter, struct bounds box) {
    struct outline moved;
    const double whole = moved_area(&rewriter->map, box, &moved);
    outline_intersect(&moved, &rewriter->map.visible);
    return whole > 0 ? signed_area(moved.at, (size_t)moved.count) / whole : 1;
}

static void note_reach(struct rewriter *rewriter, struct vertex point) {
    struct evidence *evidence = rewriter->evidence;
    if (evidence)
        evidence->reach = (struct vertex){MAX(evidence->reach.x, point.x), MAX(evidence->reach.y, point.y)};
}

enum cut move_point(struct rewriter *rewriter, struct vertex *point) {
    const struct map *map = &rewriter->map;
    const bool is_cut = rewriter->crops && !shows_source(map, *point);
    note_reach(rewriter, *point);
    *point = map_point(map, *point);
    *point = rewriter->crops ? vertex_clamp(*point, map_visible_bounds(map)) : *point;
    return is_cut ? CUT_ALL : CUT_NONE;
}

static bool is_flat(struct bounds box) {
    return box.right - box.left <= SLACK || box.bottom - box.top <= SLACK;
}

enum cut move_box(struct rewriter *rewriter, struct bounds *box) {
    const struct map *map = &rewriter->map;
    const struct bounds given = *box;
    note_reach(rewriter, (struct vertex){given.right, given.bottom});
    *box = map_bounds(map, given);
    if (!rewriter->crops)
        return CUT_NONE;
    const bool is_whole = shows_whole(map, given);
    struct outline moved;
    if (!rewriter->keeps_boxes && moved_area(map, given, &moved) > 0) {
        outline_intersect(&moved, &map->visible);
        *box = bounds_around(moved.at, (size_t)moved.count);
    } else {
        *box = bounds_clamp(*box, map_visible_bounds(map));
    }
    if (is_flat(*box) && !(is_whole && is_flat(map_bounds(map, given))))
        return CUT_ALL;
    return is_whole ? CUT_NONE : CUT_PART;
}

static bool is_needless(struct vertex before, struct vertex point, struct vertex after,
                        const struct outline *visible) {
    static const double ON_EDGE = 1e-9;
    for (int edge = 0; edge < visible->count; edge++)
        if (fabs(depth_at(visible, edge, point)) < ON_EDGE &&
            fabs(depth_at(visible, edge, before)) < ON_EDGE && fabs(depth_at(visible, edge, after)) < ON_EDGE)
            return true;
    return point.x == after.x && point.y == after.y;
}

/* What lay outside now lies on the edges, in spikes that would widen the polygon's box. */
static void remove_spikes(struct rewriter *rewriter) {
    const struct outline *visible = &rewriter->map.visible;
    struct vertex *at = vertices_of(rewriter);
    size_t first = 0, end = 0;
    for (size_t index = 0; index < vertex_count(rewriter); index++) {
        while (end >= 2 && is_needless(at[end - 2], at[end - 1], at[index], visible))
            end--;
        at[end++] = at[index];
    }
    while (end - first >= 3) {
        if (is_needless(at[end - 2], at[end - 1], at[first], visible))
            end--;
        else if (is_needless(at[end - 1], at[first], at[first + 1], visible))
            first++;
        else
            break;
    }
    for (size_t index = first; index < end; index++)
        at[index - first] = at[index];
    rewriter->polygon.size = (end - first) * sizeof *at;
}

static void clip_polygon_at(struct rewriter *rewriter, struct vertex from, struct vertex to) {
    struct buffer kept = rewriter->spare_polygon;
    samepix_error unread;
    if (!buffer_reserve(&kept, 2 * rewriter->polygon.size, &unread)) {
        rewriter->lacks_memory = true;
        return;
    }
    kept.size = sizeof(struct vertex) * clip_at_line(vertices_of(rewriter), vertex_count(rewriter), from, to,
                                                     (struct vertex *)kept.data);
    rewriter->spare_polygon = rewriter->polygon;
    rewriter->polygon = kept;
}

/* Returns whether they all show, and so need no clipping. */
static bool move_vertices(struct rewriter *rewriter, enum cut *cut) {
    const struct map *map = &rewriter->map;
    struct vertex *at = vertices_of(rewriter);
    const size_t count = vertex_count(rewriter);
    const struct bounds given = bounds_around(at, count), moved = map_bounds(map, given);
    note_reach(rewriter, (struct vertex){given.right, given.bottom});
    /* Most lie well inside, which their box shows. */
    const bool is_inside =
        !rewriter->crops ||
        (rewriter->keeps_boxes && shows(&map->visible, (struct vertex){moved.left, moved.top}) &&
         shows(&map->visible, (struct vertex){moved.right, moved.bottom}));
    bool fits = true;
    *cut = CUT_NONE;
    for (size_t index = 0; index < count; index++) {
        *cut = is_inside || *cut || shows_source(map, at[index]) ? *cut : CUT_PART;
        at[index] = map_point(map, at[index]);
        fits = fits && (is_inside || shows(&map->visible, at[index]));
    }
    const struct bounds window = map_visible_bounds(map);
    for (size_t index = 0; rewriter->crops && fits && index < count; index++)
        at[index] = vertex_clamp(at[index], window);
    return fits;
}

enum cut move_polygon(struct rewriter *rewriter) {
    const struct outline *visible = &rewriter->map.visible;
    enum cut cut;
    if (move_vertices(rewriter, &cut))
        return cut;
    if (outline_is_box(visible) && visible->count) {
        /* In one order whichever way the picture was turned, so that the vertices come in one order too. */
        const struct bounds box = map_visible_bounds(&rewriter->map);
        clip_polygon_at(rewriter, (struct vertex){box.left, 1}, (struct vertex){box.left, 0});
        clip_polygon_at(rewriter, (struct vertex){box.right, 0}, (struct vertex){box.right, 1});
        clip_polygon_at(rewriter, (struct vertex){0, box.top}, (struct vertex){1, box.top});
        clip_polygon_at(rewriter, (struct vertex){1, box.bottom}, (struct vertex){0, box.bottom});
    } else {
        for (int edge = 0; edge < visible->count; edge++)
            clip_polygon_at(rewriter, visible->at[edge], visible->at[(edge + 1) % visible->count]);
    }
    remove_spikes(rewriter);
    return !visible->count || vertex_count(rewriter) < 3 || polygon_area(rewriter) <= SLACK * SLACK ||
                   is_flat(bounds_around(vertices_of(rewriter), vertex_count(rewriter)))
               ? CUT_ALL
               : cut;
}

enum cut move_points(struct rewriter *rewriter) {
    struct vertex *at = vertices_of(rewriter);
    const size_t count = vertex_count(rewriter);
    size_t kept = 0;
    for (size_t index = 0; index < count; index++)
        if (!move_point(rewriter, &at[index]))
            at[kept++] = at[index];
    rewriter->polygon.size = kept * sizeof *at;
    return kept == count ? CUT_NONE : kept ? CUT_PART : CUT_ALL;
}

static struct vertex along(struct vertex from, struct vertex to, double share) {
    return (struct vertex){from.x + share * (to.x - from.x), from.y + share * (to.y - from.y)};
}

bool move_line(struct rewriter *rewriter, enum cut *cut, samepix_error *error) {
    const struct outline *visible = &rewriter->map.visible;
    if (move_vertices(rewriter, cut))
        return true;
    struct vertex *at = vertices_of(rewriter), from = *at;
    size_t kept = 0;
    bool has_left = false;
    for (size_t index = 1; index < vertex_count(rewriter); index++) {
        const struct vertex to = at[index];
        double enters = 0, leaves = visible->count > 0;
        for (int edge = 0; edge < visible->count; edge++) {
            const double first = depth_at(visible, edge, from), second = depth_at(visible, edge, to);
            if (first < 0)
                enters = second < 0 ? 1 : MAX(enters, first / (first - second));
            else if (second < 0)
                leaves = MIN(leaves, first / (first - second));
        }
        if (enters < leaves && has_left)
            return fail(error, SAMEPIX_BAD_INPUT, "the crop cuts a line in two");
        if (enters < leaves && !kept)
            at[kept++] = along(from, to, enters);
        if (enters < leaves)
            at[kept++] = along(from, to, leaves);
        has_left |= kept && (leaves < 1 || enters >= leaves);
        from = to;
    }
    rewriter->polygon.size = kept * sizeof *at;
    *cut = kept ? *cut : CUT_ALL;
    return true;
}

static double distance(struct vertex a, struct vertex b) {
    return hypot(b.x - a.x, b.y - a.y);
}

static void split_longest_side(struct rewriter *rewriter) {
    const struct vertex *at = vertices_of(rewriter);
    size_t longest = 0;
    for (size_t side = 1; side < 3; side++)
        if (distance(at[side], at[(side + 1) % 3]) > distance(at[longest], at[(longest + 1) % 3]))
            longest = side;
    const struct vertex corners[] = {at[longest], along(at[longest], at[(longest + 1) % 3], 0.5),
                                     at[(longest + 1) % 3], at[(longest + 2) % 3]};
    rewriter->polygon.size = 0;
    put_into(rewriter, &rewriter->polygon, corners, sizeof corners);
}

static void drop_least_corner(struct rewriter *rewriter) {
    struct vertex *at = vertices_of(rewriter);
    const size_t count = vertex_count(rewriter);
    size_t least = 0;
    double least_area = INFINITY;
    for (size_t index = 0; index < count; index++) {
        const struct vertex ear[] = {at[(index + count - 1) % count], at[index], at[(index + 1) % count]};
        const double area = fabs(signed_area(ear, COUNT_OF(ear)));
        least = area < least_area ? index : least;
        least_area = MIN(least_area, area);
    }
    memmove(at + least, at + least + 1, (count - least - 1) * sizeof *at);
    rewriter->polygon.size -= sizeof *at;
}

enum cut move_quadrilateral(struct rewriter *rewriter) {
    const enum cut cut = move_polygon(rewriter);
    if (cut != CUT_ALL && vertex_count(rewriter) == 3)
        split_longest_side(rewriter);
    while (cut != CUT_ALL && vertex_count(rewriter) > 4)
        drop_least_corner(rewriter);
    return cut;
}

static struct vertex turn(struct vertex point, double radians) {
    return (struct vertex){point.x * cos(radians) - point.y * sin(radians),
                           point.x * sin(radians) + point.y * cos(radians)};
}

static struct turned_box box_along(const struct rewriter *rewriter, double radians) {
    struct bounds box = {INFINITY, INFINITY, -INFINITY, -INFINITY};
    for (size_t index = 0; index < vertex_count(rewriter); index++) {
        const struct vertex at = turn(vertices_of(rewriter)[index], -radians);
        box = (struct bounds){MIN(box.left, at.x), MIN(box.top, at.y), MAX(box.right, at.x),
                              MAX(box.bottom, at.y)};
    }
    return (struct turned_box){
        turn((struct vertex){(box.left + box.right) / 2, (box.top + box.bottom) / 2}, radians),
        {box.right - box.left, box.bottom - box.top},
        radians * 180 / M_PI};
}

static struct vertex place_in(const struct turned_box *box, double across, double down) {
    const struct vertex offset = turn((struct vertex){across, down}, box->degrees * M_PI / 180);
    return (struct vertex){box->centre.x + offset.x, box->centre.y + offset.y};
}

enum cut move_turned_box(struct rewriter *rewriter, struct turned_box *box) {
    const struct vertex centre = map_point(&rewriter->map, box->centre),
                        across = map_point(&rewriter->map, place_in(box, 1, 0)),
                        down = map_point(&rewriter->map, place_in(box, 0, 1));
    rewriter->polygon.size = 0;
    for (int corner = 0; corner < 4; corner++)
        add_vertex(rewriter, place_in(box, (corner % 3 ? 0.5 : -0.5) * box->size.x,
                                      (corner / 2 ? 0.5 : -0.5) * box->size.y));
    const enum cut cut = move_polygon(rewriter);
    if (cut == CUT_ALL || rewriter->lacks_memory)
        return CUT_ALL;
    const struct turned_box first = box_along(rewriter, atan2(across.y - centre.y, across.x - centre.x)),
                            second = box_along(rewriter, atan2(centre.x - down.x, down.y - centre.y));
    const double given = box->degrees;
    *box = second.size.x * second.size.y < first.size.x * first.size.y - SLACK ? second : first;
    /* Half a turn gives the same box, so the angle stays near the old one, and keeps its sign. */
    box->degrees = given + remainder(box->degrees - given, 180);
    box->degrees += given >= 0 && box->degrees < -1e-9 ? 360 : box->degrees >= 360 ? -360 : 0;
    return cut;
}

enum cut move_box_turned_by(struct rewriter *rewriter, struct bounds *box, double *degrees) {
    struct turned_box turned = {{(box->left + box->right) / 2, (box->top + box->bottom) / 2},
                                {box->right - box->left, box->bottom - box->top},
                                *degrees};
    const enum cut cut = move_turned_box(rewriter, &turned);
    *box = (struct bounds){turned.centre.x - turned.size.x / 2, turned.centre.y - turned.size.y / 2,
                           turned.centre.x + turned.size.x / 2, turned.centre.y + turned.size.y / 2};
    *degrees = turned.degrees;
    if (cut != CUT_ALL)
        mark_outline(rewriter, true, true);
    return cut;
}
