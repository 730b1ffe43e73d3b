/* One COCO annotation: its box, segmentation, area and keypoints, CVAT's rotation, and WholeBody's parts. */
#include "dataset/annotations/coco/coco.h"
#include "dataset/annotations/decimal.h"
#include "dataset/annotations/json/classes.h"
#include "dataset/annotations/json/shapes.h"
#include "dataset/annotations/moving.h"

/* In the order in which new values are made, as each may depend on those before it. */
enum member {
    SEGMENTATION,
    BOX,
    ATTRIBUTES,
    KEYPOINTS,
    AREA,
    KEYPOINT_COUNT,
    FIRST_PART,
    ID = FIRST_PART + 12,
    CATEGORY,
    SEGMENTS,
    OTHER
};
enum part { FACE, FEET, LEFT_HAND, RIGHT_HAND, PARTS };
enum { PART_BOX, PART_KEYPOINTS, PART_IS_VALID, PART_MEMBERS };

/* clang-format off */
static const char *const member_names[] = {
    "segmentation", "bbox", "attributes", "keypoints", "area", "num_keypoints",
    "face_box", "face_kpts", "face_valid",
    "foot_box", "foot_kpts", "foot_valid",
    "lefthand_box", "lefthand_kpts", "lefthand_valid",
    "righthand_box", "righthand_kpts", "righthand_valid",
    "id", "category_id", "segments_info"};

/* The 68 points of a face run along the jaw, brows, nose, eyes, outer lips and inner lips. */
static const struct keypoint_order part_orders[] = {
    [FACE] = {68, {16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0,
                   26, 25, 24, 23, 22, 21, 20, 19, 18, 17,
                   27, 28, 29, 30, 35, 34, 33, 32, 31,
                   45, 44, 43, 42, 47, 46, 39, 38, 37, 36, 41, 40,
                   54, 53, 52, 51, 50, 49, 48, 59, 58, 57, 56, 55,
                   64, 63, 62, 61, 60, 67, 66, 65}},
    [FEET] = {6, {3, 4, 5, 0, 1, 2}},
    [LEFT_HAND] = {21, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20}}};
/* clang-format on */

struct object {
    struct rewriter *rewriter;
    struct bytes given[OTHER + 1];
    /* The new text of a member is a range of the rewriter's. An empty one leaves the member as it was. */
    size_t starts[ID + 1];
    enum cut cut;
    struct segmentation shape;
    bool has_box, is_turned;
    double degrees;
    samepix_error *error;
};

static enum member member_of(struct bytes key) {
    enum member member = 0;
    while (member < OTHER && !scanned_is(key, member_names[member]))
        member++;
    return member;
}

static bool finish_member(struct object *object, size_t member) {
    object->starts[member + 1] = object->rewriter->text.size;
    return true;
}

static bool put_own_box(struct object *object) {
    struct rewriter *rewriter = object->rewriter;
    struct segmentation *shape = &object->shape;
    struct bounds given;
    if (!read_box(rewriter, object->given[BOX], &given, object->error))
        return false;
    struct bounds box = given;
    object->has_box = true;
    object->is_turned =
        read_number(scanned_member(object->given[ATTRIBUTES], "rotation"), &object->degrees) &&
        object->degrees != 0;
    const enum cut cut =
        object->is_turned ? move_box_turned_by(rewriter, &box, &object->degrees) : move_box(rewriter, &box);
    if (!shape->has_shape && cut && bounds_area(given) > 0)
        shape->share_left = object->is_turned
                                ? polygon_area(rewriter) / (bounds_area(given) * area_scale(rewriter))
                                : share_shown(rewriter, given);
    if (!shape->has_shape || !object->cut)
        object->cut = shape->has_shape && cut ? CUT_PART : cut;
    box = shape->has_new_box && !object->is_turned ? shape->box : box;
    put_box(rewriter, box);
    if (!object->is_turned)
        mark_box(rewriter, box);
    return true;
}

static bool edit_attribute(struct rewriter *rewriter, void *context, struct bytes key, struct bytes value,
                           samepix_error *error) {
    const struct object *object = context;
    if (object->is_turned && scanned_is(key, "rotation"))
        put_number(rewriter, object->degrees, PIXEL_PLACES);
    return check_not_stale(rewriter, key, value, error);
}

/* The area is scaled and not measured anew, as datasets differ in what it is the area of. */
static bool put_area(struct object *object) {
    double area;
    if (!read_number(object->given[AREA], &area))
        return fail(object->error, SAMEPIX_BAD_INPUT, "its area is not a number");
    area *= area_scale(object->rewriter) * object->shape.share_left;
    put_number(object->rewriter, object->shape.pixel_count >= 0 ? object->shape.pixel_count : area,
               PIXEL_PLACES);
    return true;
}

/* A part that is not there has a box of zeros. In a mirror, the hands change places. */
static bool put_part(struct object *object, enum part part) {
    struct rewriter *rewriter = object->rewriter;
    const enum part source = rewriter->mirrors && part >= LEFT_HAND ? LEFT_HAND + RIGHT_HAND - part : part;
    const struct bytes *given = object->given + FIRST_PART + (size_t)source * PART_MEMBERS;
    const size_t first = FIRST_PART + (size_t)part * PART_MEMBERS;
    struct keypoint_counts counts = {0};
    struct bounds box;
    bool is_lost = false;
    for (size_t member = 0; member < PART_MEMBERS; member++)
        if (has_content(given[member]) != has_content(object->given[first + member]))
            return fail(object->error, SAMEPIX_BAD_INPUT,
                        "it has one hand's members alone, so cannot be mirrored");
    if (has_content(given[PART_BOX])) {
        if (!read_box(rewriter, given[PART_BOX], &box, object->error))
            return false;
        is_lost = bounds_area(box) > 0 && move_box(rewriter, &box) == CUT_ALL;
        put_box(rewriter, is_lost ? (struct bounds){0} : box);
    }
    finish_member(object, first + PART_BOX);
    if (has_content(given[PART_KEYPOINTS]) &&
        !put_keypoints(rewriter, given[PART_KEYPOINTS], &part_orders[MIN(part, LEFT_HAND)], &counts,
                       object->error))
        return false;
    finish_member(object, first + PART_KEYPOINTS);
    is_lost |= counts.lost && !counts.labelled;
    put_bytes(rewriter, is_lost ? bytes_of_text("false") : given[PART_IS_VALID]);
    return finish_member(object, first + PART_IS_VALID);
}

static bool put_values(struct object *object, const struct keypoint_order *mirrored) {
    struct rewriter *rewriter = object->rewriter;
    const struct bytes *given = object->given;
    const bool has_keypoints = has_content(given[KEYPOINTS]);
    struct keypoint_counts counts = {0};
    object->starts[0] = rewriter->text.size;
    bool done = put_segmentation(rewriter, given[SEGMENTATION], &object->shape, object->error) &&
                finish_member(object, SEGMENTATION);
    object->cut = object->shape.cut;
    done =
        done && (!has_content(given[BOX]) || put_own_box(object)) && finish_member(object, BOX) &&
        (!opens_with(given[ATTRIBUTES], '{') ||
         put_edited(rewriter, given[ATTRIBUTES], (struct editor){object, edit_attribute}, object->error)) &&
        finish_member(object, ATTRIBUTES) &&
        (!has_keypoints || put_keypoints(rewriter, given[KEYPOINTS], mirrored, &counts, object->error)) &&
        finish_member(object, KEYPOINTS) && (!has_content(given[AREA]) || put_area(object)) &&
        finish_member(object, AREA);
    if (!has_content(given[BOX]) && object->shape.has_shape)
        mark_box(rewriter, object->shape.box);
    if (has_keypoints)
        put_number(rewriter, counts.labelled, 0);
    finish_member(object, KEYPOINT_COUNT);
    if (counts.lost && !object->cut)
        object->cut = counts.labelled || object->shape.has_shape || object->has_box ? CUT_PART : CUT_ALL;
    for (enum part part = 0; done && part < PARTS; part++)
        done = put_part(object, part);
    return done;
}

/* Moves the new values aside, and puts the whole annotation in their place. */
static void put_members(struct object *object, struct bytes annotation) {
    struct rewriter *rewriter = object->rewriter;
    struct scanner scanner = scanner_of(annotation);
    struct bytes key;
    const size_t start = object->starts[0];
    rewriter->new_values.size = 0;
    if (rewriter->text.size > start)
        put_into(rewriter, &rewriter->new_values, rewriter->text.data + start, rewriter->text.size - start);
    rewriter->text.size = start;
    put_text(rewriter, "{");
    scan_enter(&scanner, '{');
    for (const char *before = ""; !rewriter->lacks_memory && scan_member(&scanner, &key); before = ",") {
        const enum member member = member_of(key);
        const size_t size = member < ID ? object->starts[member + 1] - object->starts[member] : 0;
        /* Most of the text is values whose end is known already. */
        const bool is_known = scan_peek(&scanner) && scanner.at == object->given[member].data;
        const struct bytes value = is_known ? object->given[member] : scan_value(&scanner);
        scanner.at = end_of(value);
        put_key(rewriter, before, key);
        put_bytes(rewriter,
                  size ? (struct bytes){rewriter->new_values.data + object->starts[member] - start, size}
                       : value);
    }
    put_text(rewriter, "}");
}

static bool read_members(struct object *object, struct bytes annotation) {
    struct scanner scanner = scanner_of(annotation);
    struct bytes key;
    bool done = true;
    for (scan_enter(&scanner, '{'); scan_member(&scanner, &key);) {
        const enum member member = member_of(key);
        object->given[member] = scan_value(&scanner);
        done = done && (member != OTHER ||
                        check_not_stale(object->rewriter, key, object->given[OTHER], object->error));
    }
    return done;
}

static bool put_object(struct object *object, const struct coco *coco, struct bytes annotation) {
    struct rewriter *rewriter = object->rewriter;
    const struct coco_category *category = coco_category(coco, object->given[CATEGORY]);
    const struct keypoint_order *mirrored = &rewriter->options->keypoints.mirrored;
    const size_t marks = rewriter->marks.size;
    if (!mirrored->count && category && category->order >= 0)
        mirrored = (const struct keypoint_order *)coco->orders.data + category->order;
    double id;
    const bool has_number = rewriter->draws && decimal_parse(object->given[CATEGORY], &id);
    if (has_number)
        number_object(rewriter, id, category ? category->name : object->given[CATEGORY]);
    else
        name_object_by(rewriter, object->given[CATEGORY]);
    if (!put_values(object, mirrored))
        return false;
    count_object(rewriter, object->cut);
    if (object->cut == CUT_ALL) {
        rewriter->text.size = object->starts[0];
        rewriter->marks.size = marks;
    } else {
        put_members(object, annotation);
    }
    return true;
}

bool coco_put_annotation(struct rewriter *rewriter, const struct coco *coco, struct bytes annotation,
                         samepix_error *error) {
    struct object object = {rewriter, .error = error};
    if (read_members(&object, annotation) &&
        (object.given[SEGMENTS].size ? coco_put_segments(rewriter, annotation, error)
                                     : put_object(&object, coco, annotation)))
        return true;
    const struct bytes id = object.given[ID].size ? object.given[ID] : bytes_of_text("with no id");
    error_prefix(error, "annotation %.*s", (int)MIN(id.size, 40), id.data);
    return false;
}
