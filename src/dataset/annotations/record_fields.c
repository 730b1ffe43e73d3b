/* Geometry in the fields of a tf.Example, as TensorFlow's Object Detection API and TFDS write it. Boxes and
 * points are fractions of the sides, and each object has an item in every list of its family. */
#include <math.h>

#include "base/sample.h"
#include "dataset/annotations/format.h"
#include "dataset/annotations/json/editing.h"
#include "dataset/annotations/lines.h"
#include "dataset/annotations/moving.h"
#include "dataset/containers/protobuf.h"

enum role {
    TOP,
    LEFT,
    BOTTOM,
    RIGHT,
    BOXES,
    POINT_X,
    POINT_Y,
    VISIBILITY,
    AREA,
    WIDTH,
    HEIGHT,
    LABEL,
    NAME,
    OTHER
};

static const char *const role_names[OTHER] = {
    " image/object/bbox/ymin ",
    " image/object/bbox/xmin ",
    " image/object/bbox/ymax ",
    " image/object/bbox/xmax ",
    " objects/bbox bbox ",
    " image/object/keypoint/x ",
    " image/object/keypoint/y ",
    " image/object/keypoint/visibility ",
    " image/object/area objects/area ",
    " image/width width ",
    " image/height height ",
    " image/object/class/label objects/label image/object/bbox/label ",
    " image/object/class/text objects/name ",
};

struct record {
    struct rewriter *rewriter;
    struct field *fields;
    size_t count;
    const struct field *given[OTHER + 1];
    struct buffer objects, points; /* a struct object, and a struct point, for each */
    struct buffer ends;            /* of each field's new values */
    samepix_error *error;
};

struct object {
    double sides[BOXES];
    enum cut cut;
    double share;
};

struct point {
    struct vertex at;
    bool is_lost;
};

static enum role role_of_field(const struct field *field) {
    enum role role = 0;
    while (role < OTHER && !is_word_among(field->name, role_names[role]))
        role++;
    return (field->kind == FIELD_BYTES) == (role == NAME) ? role : OTHER;
}

/* Steps through a field's strings or numbers. */
struct items {
    enum field_kind kind;
    struct field rest;
    struct bytes piece, item;
    double number;
};

/* `field` may be NULL. */
static struct items items_of(const struct field *field) {
    return field ? (struct items){field->kind, *field} : (struct items){FIELD_EMPTY};
}

static bool next_item(struct items *items) {
    const enum field_kind kind = items->kind;
    uint64_t integer;
    if (kind == FIELD_BYTES)
        return field_next(&items->rest, &items->item);
    while (items->piece.size < (kind == FIELD_FLOATS ? sizeof(float) : 1))
        if (!field_next(&items->rest, &items->piece))
            return false;
    items->item = items->piece;
    if (kind == FIELD_FLOATS) {
        items->number = READ_AS(float, items->piece.data);
        items->piece = bytes_between(items->piece.data + sizeof(float), end_of(items->piece));
    } else if (wire_read_varint(&items->piece, &integer)) {
        items->number = (double)(int64_t)integer;
    } else {
        return false;
    }
    items->item.size -= items->piece.size;
    return true;
}

static size_t count_field(const struct field *field) {
    size_t count = 0;
    for (struct items items = items_of(field); next_item(&items);)
        count++;
    return count;
}

static size_t object_count(const struct record *record) {
    return record->objects.size / sizeof(struct object);
}

static bool move_object(struct record *record, const double sides[BOXES]) {
    struct rewriter *rewriter = record->rewriter;
    const struct extent from = rewriter->map.from, to = rewriter->map.to;
    for (int side = 0; side < BOXES; side++)
        if (!(fabs(sides[side] - 0.5) <= 1) || sides[side % 2] > sides[2 + side % 2])
            return fail(record->error, SAMEPIX_BAD_INPUT,
                        "its boxes are not corners in fractions of the image's sides");
    const struct bounds given = {sides[LEFT] * from.width, sides[TOP] * from.height,
                                 sides[RIGHT] * from.width, sides[BOTTOM] * from.height};
    struct bounds box = given;
    const enum cut cut = move_box(rewriter, &box);
    const struct object object = {
        {box.top / to.height, box.left / to.width, box.bottom / to.height, box.right / to.width},
        cut,
        cut ? share_shown(rewriter, given) : 1};
    count_object(rewriter, cut);
    if (cut != CUT_ALL)
        mark_box(rewriter, box);
    return buffer_append(&record->objects, &object, sizeof object, record->error);
}

/* TFDS has the four sides of one box after another in a single list. */
static bool move_objects(struct record *record) {
    const bool is_packed = record->given[BOXES];
    const size_t count =
        is_packed ? count_field(record->given[BOXES]) / BOXES : count_field(record->given[TOP]);
    const struct field *const *given = record->given;
    struct items lists[BOXES + 1], classes = items_of(count_field(given[LABEL]) == count  ? given[LABEL]
                                                      : count_field(given[NAME]) == count ? given[NAME]
                                                                                          : NULL);
    bool done = true;
    for (int role = 0; role <= BOXES; role++) {
        lists[role] = items_of(record->given[role]);
        if (count_field(record->given[role]) != (is_packed != (role == BOXES) ? 0
                                                 : is_packed                  ? BOXES * count
                                                                              : count))
            return fail(record->error, SAMEPIX_BAD_INPUT, "its lists of the boxes' sides differ in length");
    }
    for (size_t index = 0; done && index < count; index++) {
        double sides[BOXES];
        for (int side = 0; side < BOXES; side++) {
            struct items *list = &lists[is_packed ? BOXES : side];
            sides[side] = next_item(list) ? list->number : 0;
        }
        if (next_item(&classes) && classes.kind != FIELD_BYTES)
            number_object(record->rewriter, classes.number, (struct bytes){0});
        else if (classes.kind)
            name_object(record->rewriter, -1, classes.item);
        done = move_object(record, sides);
    }
    return done;
}

/* A point at 0, 0 or NaN is absent. */
static bool move_keypoints(struct record *record) {
    struct rewriter *rewriter = record->rewriter;
    const size_t count = count_field(record->given[POINT_X]);
    if (count_field(record->given[POINT_Y]) != count)
        return fail(record->error, SAMEPIX_BAD_INPUT, "its lists of the keypoints' x and y differ in length");
    if (count && rewriter->mirrors)
        return fail(record->error, SAMEPIX_BAD_INPUT,
                    "a mirror would exchange left and right among its keypoints");
    struct items xs = items_of(record->given[POINT_X]), ys = items_of(record->given[POINT_Y]);
    while (next_item(&xs) && next_item(&ys)) {
        const struct vertex given = {xs.number, ys.number};
        struct point point = {{given.x * rewriter->map.from.width, given.y * rewriter->map.from.height}};
        const bool is_absent = !isfinite(given.x + given.y) || (given.x == 0 && given.y == 0);
        point.is_lost = !is_absent && move_point(rewriter, &point.at);
        point.at = is_absent       ? given
                   : point.is_lost ? (struct vertex){0}
                                   : (struct vertex){point.at.x / rewriter->map.to.width,
                                                     point.at.y / rewriter->map.to.height};
        put_into(rewriter, &record->points, &point, sizeof point);
    }
    return rewriter_check(rewriter, record->error);
}

static void put_item(struct rewriter *rewriter, enum field_kind kind, double number) {
    const float real = (float)number;
    uint8_t digits[MAX_VARINT_BYTES];
    if (kind == FIELD_FLOATS)
        put_into(rewriter, &rewriter->field_values, &real, sizeof real);
    else
        put_into(rewriter, &rewriter->field_values, digits,
                 wire_encode_varint((uint64_t)llround(fmin(fmax(number, -1e18), 1e18)), digits));
}

/* NaN if it stays as it is. */
static double new_number(const struct record *record, enum role role, size_t index,
                         const struct object *object, double old) {
    const struct point *point = index < record->points.size / sizeof *point
                                    ? (const struct point *)record->points.data + index
                                    : NULL;
    if (role == AREA && object)
        return old > 1 ? old * area_scale(record->rewriter) * object->share : NAN;
    if (record->rewriter->stretches)
        return NAN;
    if (role <= BOXES && object)
        return object->sides[role == BOXES ? index % BOXES : role];
    if (point && (role == POINT_X || role == POINT_Y))
        return role == POINT_X ? point->at.x : point->at.y;
    return point && role == VISIBILITY && point->is_lost ? 0 : NAN;
}

static bool is_of_objects(const struct field *field) {
    return starts_with(field->name, "image/object/") || starts_with(field->name, "objects/") ||
           role_of_field(field) == BOXES;
}

/* Appends the field's new values to the rewriter's. */
static bool put_field(struct record *record, const struct field *field) {
    struct rewriter *rewriter = record->rewriter;
    const enum role role = role_of_field(field);
    const size_t count = count_field(field), objects = is_of_objects(field) ? object_count(record) : 0;
    const bool is_even = objects && count && count % objects == 0;
    if (objects && count && !is_even && rewriter->counts.dropped)
        return fail(record->error, SAMEPIX_BAD_INPUT, "the crop removes a box, and %.*s has no item for each",
                    (int)MIN(field->name.size, 80), field->name.data);
    struct items items = items_of(field);
    for (size_t index = 0; next_item(&items); index++) {
        const struct object *object =
            is_even ? (const struct object *)record->objects.data + index * objects / count : NULL;
        const double number = new_number(record, role, index, object, items.number);
        if (object && object->cut == CUT_ALL)
            continue;
        if (!isnan(number))
            put_item(rewriter, field->kind, number);
        else if (field->kind != FIELD_BYTES)
            put_into(rewriter, &rewriter->field_values, items.item.data, items.item.size);
        else if (!wire_append(&rewriter->field_values, 1, items.item, record->error))
            return false;
    }
    return true;
}

static bool is_stale(const struct record *record, const struct field *field) {
    const bool is_mask = is_of_objects(field) && contains(field->name, "mask");
    const bool is_shape = field->kind != FIELD_BYTES && names_shapes(field->name) &&
                          !starts_with(field->name, "image/object/bbox/label") &&
                          !starts_with(field->name, "image/object/keypoint/");
    size_t count = 0;
    double largest = 0;
    for (struct items items = items_of(field); (is_mask || is_shape) && next_item(&items); count++)
        largest = fmax(largest, is_mask ? INFINITY : fabs(items.number));
    return count >= (is_mask                        ? 1U
                     : contains(field->name, "box") ? 4U
                                                    : 2U) &&
           !moves_nothing(record->rewriter) && !(record->rewriter->stretches && largest <= 1.1);
}

/* A field's new values are known by their place until the buffer has stopped growing. */
static bool replace_fields(struct record *record) {
    struct buffer *values = &record->rewriter->field_values, *ends = &record->ends;
    values->size = ends->size = 0;
    for (size_t index = 0; index < record->count; index++) {
        const struct field *field = &record->fields[index];
        const enum role role = role_of_field(field);
        if (role == OTHER && field->role == FIELD_LOOSE && is_stale(record, field))
            return fail(record->error, SAMEPIX_BAD_REQUEST,
                        "its field %.*s holds shapes that samepix cannot move; give --no-companions for the "
                        "images alone",
                        (int)MIN(field->name.size, 80), field->name.data);
        const bool is_new =
            field->kind && (role < WIDTH || (is_of_objects(field) && record->rewriter->counts.dropped));
        if (is_new && !put_field(record, field))
            return false;
        put_into(record->rewriter, ends, &(size_t){is_new ? values->size : SIZE_MAX}, sizeof(size_t));
    }
    if (!rewriter_check(record->rewriter, record->error) || !buffer_reserve(values, 1, record->error))
        return false;
    for (size_t index = 0, start = 0; index < record->count; index++) {
        const size_t end = ((const size_t *)ends->data)[index];
        struct field *field = &record->fields[index];
        if (end == SIZE_MAX)
            continue;
        field->values = (struct bytes){values->data + start, end - start};
        field->is_bare = field->kind != FIELD_BYTES && end > start;
        start = end;
    }
    return true;
}

static double only_number(const struct field *field) {
    struct items items = items_of(field);
    return next_item(&items) ? items.number : 0;
}

/* TensorFlow's decoders take no notice of EXIF rotations, so the boxes fit the image as it is stored. */
bool annotation_move_fields(struct annotator *annotator, struct fields *fields,
                            const struct annotated_image *image, samepix_error *error) {
    struct record record = {rewriter_begin(annotator, error), .error = error};
    bool has_numbers = false;
    if (!record.rewriter)
        return false;
    record.fields = fields_others(fields, &record.count);
    for (size_t index = 0; index < record.count; index++) {
        record.given[role_of_field(&record.fields[index])] = &record.fields[index];
        has_numbers |= record.fields[index].kind != FIELD_BYTES || !record.fields[index].is_bare;
    }
    if (!has_numbers)
        return rewriter_end(annotator, true, error);
    const struct vertex size = {only_number(record.given[WIDTH]), only_number(record.given[HEIGHT])};
    const enum drawn_on drawn_on = image->options ? image->options->drawn_on : DRAWN_ON_USUAL;
    const bool states_upright = image->tag >= 5 && size.x != size.y && size.x == image->map.from.height &&
                                size.y == image->map.from.width;
    rewriter_aim(record.rewriter, image, drawn_on ? drawn_on == DRAWN_ON_UPRIGHT : states_upright);
    name_object(record.rewriter, 0, (struct bytes){0});
    const bool done = move_objects(&record) && move_keypoints(&record) && replace_fields(&record);
    buffer_free(&record.objects);
    buffer_free(&record.points);
    buffer_free(&record.ends);
    return rewriter_end(annotator, done, error);
}
