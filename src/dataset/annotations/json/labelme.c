/* labelme's JSON, and that of the tools that are made from it. */
#include <math.h>

#include "dataset/annotations/format.h"
#include "dataset/annotations/json/classes.h"
#include "dataset/annotations/json/editing.h"
#include "dataset/annotations/lines.h"
#include "dataset/annotations/moving.h"

static bool probe(const char *name, struct bytes start) {
    const struct bytes shapes = peek_member(start, "shapes");
    return opens_with(shapes, '[') &&
           (peek_member(start, "imagePath").size || peek_member(peek_item(shapes), "points").size);
}

struct shape {
    const char *new_type;
    bool is_turned;
};

static bool edit_member(struct rewriter *rewriter, void *context, struct bytes key, struct bytes value,
                        samepix_error *error) {
    const struct shape *shape = context;
    const struct vertex *at = vertices_of(rewriter);
    if (scanned_is(key, "points"))
        put_pairs(rewriter);
    else if (scanned_is(key, "shape_type") && shape->new_type)
        put_text(rewriter, shape->new_type);
    else if (scanned_is(key, "direction") && shape->is_turned && !moves_nothing(rewriter))
        put_number(rewriter, fmod(atan2(at[1].y - at[0].y, at[1].x - at[0].x) + 2 * M_PI, 2 * M_PI),
                   2 * PIXEL_PLACES);
    else
        return check_not_stale(rewriter, key, value, error);
    return true;
}

/* It has two corners or, in some tools, all four. Each stays on its side of the box. */
static enum cut move_rectangle(struct rewriter *rewriter) {
    struct vertex *at = vertices_of(rewriter);
    const struct bounds given = bounds_around(at, vertex_count(rewriter));
    struct bounds box = given;
    const enum cut cut = move_box(rewriter, &box);
    for (size_t index = 0; index < vertex_count(rewriter); index++)
        at[index] = (struct vertex){2 * at[index].x > given.left + given.right ? box.right : box.left,
                                    2 * at[index].y > given.top + given.bottom ? box.bottom : box.top};
    if (cut != CUT_ALL)
        mark_box(rewriter, box);
    return cut;
}

/* It has its centre and a point of its rim. One that is no circle afterwards becomes a polygon. */
static enum cut move_circle(struct rewriter *rewriter, struct shape *shape) {
    enum { VERTICES = 64 };
    const struct vertex centre = vertices_of(rewriter)[0], rim = vertices_of(rewriter)[1],
                        new_centre = map_point(&rewriter->map, centre);
    const double radius = hypot(rim.x - centre.x, rim.y - centre.y);
    double least = INFINITY, most = 0;
    rewriter->polygon.size = 0;
    for (int index = 0; index < VERTICES; index++) {
        const double angle = 2 * M_PI * index / VERTICES;
        const struct vertex point = {centre.x + radius * cos(angle), centre.y + radius * sin(angle)},
                            moved = map_point(&rewriter->map, point);
        least = fmin(least, hypot(moved.x - new_centre.x, moved.y - new_centre.y));
        most = fmax(most, hypot(moved.x - new_centre.x, moved.y - new_centre.y));
        add_vertex(rewriter, point);
    }
    const enum cut cut = move_polygon(rewriter);
    if (cut != CUT_ALL)
        mark_outline(rewriter, true, true);
    if (cut || most - least > 0.5) {
        shape->new_type = "\"polygon\"";
        return cut;
    }
    rewriter->polygon.size = 0;
    add_vertex(rewriter, new_centre);
    add_vertex(rewriter, map_point(&rewriter->map, rim));
    return cut;
}

static bool move_shape(struct rewriter *rewriter, struct bytes type, struct shape *shape, enum cut *cut,
                       samepix_error *error) {
    const size_t count = vertex_count(rewriter);
    if (is_word_among(type, " rectangle ") && count >= 2) {
        *cut = move_rectangle(rewriter);
    } else if (is_word_among(type, " circle ") && count == 2) {
        *cut = move_circle(rewriter, shape);
    } else if (is_word_among(type, " point points ")) {
        /* Each of several points has a label in a list beside them. */
        if ((*cut = move_points(rewriter)) == CUT_PART)
            return fail(error, SAMEPIX_BAD_INPUT, "the crop cuts off some of a shape's points");
        for (size_t index = 0; index < vertex_count(rewriter); index++)
            add_mark(rewriter, MARK_DOT, vertices_of(rewriter)[index], vertices_of(rewriter)[index]);
    } else if (is_word_among(type, " line linestrip ")) {
        if (!move_line(rewriter, cut, error))
            return false;
        mark_outline(rewriter, false, true);
    } else if (!has_content(type) ||
               is_word_among(type, " polygon rotation oriented_rectangle quadrilateral ")) {
        shape->is_turned = count == 4 && has_content(type) && !is_word_among(type, " polygon ");
        if ((*cut = shape->is_turned ? move_quadrilateral(rewriter) : move_polygon(rewriter)) != CUT_ALL)
            mark_outline(rewriter, true, true);
    } else if (!moves_nothing(rewriter)) {
        return fail(error, SAMEPIX_BAD_INPUT,
                    "samepix cannot move a shape of the type '%.*s' with %zu points; make it a polygon",
                    (int)MIN(type.size, 40), type.data, count);
    }
    return rewriter_check(rewriter, error);
}

static bool edit_shape(struct rewriter *rewriter, void *context, struct bytes key, struct bytes object,
                       samepix_error *error) {
    struct shape shape = {0};
    enum cut cut = CUT_NONE;
    if (!read_pairs(rewriter, scanned_member(object, "points")))
        return fail(error, SAMEPIX_BAD_INPUT, "a shape's points are not a list of [x, y]");
    name_object_by(rewriter, scanned_member(object, "label"));
    if (vertex_count(rewriter) &&
        !move_shape(rewriter, unquoted(scanned_member(object, "shape_type")), &shape, &cut, error))
        return false;
    count_object(rewriter, cut);
    return cut == CUT_ALL || put_edited(rewriter, object, (struct editor){&shape, edit_member}, error);
}

/* The path starts from the JSON file's folder, and keeps its folders. */
/* imageData is a copy of the old image, with its metadata. Without it, labelme opens imagePath. */
static bool edit_file(struct rewriter *rewriter, void *context, struct bytes key, struct bytes value,
                      samepix_error *error) {
    if (scanned_is(key, "shapes"))
        return opens_with(value, '[') ? put_edited(rewriter, value, (struct editor){NULL, edit_shape}, error)
                                      : fail(error, SAMEPIX_BAD_INPUT, "its shapes are not a list");
    if (scanned_is(key, "imagePath"))
        return !rewriter->image->name || !opens_with(value, '"') ||
               put_name(rewriter, rewriter->image->name, value, error);
    if (scanned_is(key, "imageData"))
        put_text(rewriter, "null");
    else if (scanned_is(key, "imageWidth"))
        put_number(rewriter, rewriter->map.to.width, 0);
    else if (scanned_is(key, "imageHeight"))
        put_number(rewriter, rewriter->map.to.height, 0);
    return check_not_stale(rewriter, key, value, error);
}

static bool rewrite(struct rewriter *rewriter, struct bytes content, samepix_error *error) {
    struct bytes file;
    if (!read_json(content, &file, error))
        return false;
    if (!scanned_member(file, "shapes").size)
        return fail(error, SAMEPIX_BAD_INPUT,
                    "this is no labelme file: it is not a JSON object with \"shapes\"");
    const bool done =
        check_image_size(rewriter,
                         read_size(scanned_member(file, "imageWidth"), scanned_member(file, "imageHeight")),
                         error) &&
        put_edited(rewriter, file, (struct editor){NULL, edit_file}, error);
    put_range(rewriter, end_of(file), end_of(content));
    return done;
}

/* labelme shows a photo upright. */
const struct annotation_type labelme_type = {
    "labelme annotations",
    SCOPE_IMAGE,
    "labelme.json",
    .leads_to_image = true,
    .format = &(const struct annotation_format){" json * ", probe, DRAWN_ON_UPRIGHT, .rewrite = rewrite},
};
