/* One COCO annotation: its box, segmentation, area and keypoints. */
#include <math.h>

#include "dataset/annotations/coco.h"
#include "dataset/annotations/decimal.h"
#include "dataset/annotations/json_scan.h"
#include "dataset/annotations/run_lengths.h"

enum { PLACES = 3 };
static const double UNITS_IN_PIXEL = 1000;

enum member { SEGMENTATION, BOX, KEYPOINTS, AREA, KEYPOINT_COUNT, ID, CATEGORY, OTHER };
static const char *const member_names[] = {"segmentation",  "bbox", "keypoints",  "area",
                                           "num_keypoints", "id",   "category_id"};

struct object {
    struct rewriter *rewriter;
    struct bytes given[OTHER + 1];
    /* The new text of a member, as a range of the rewriter's. An empty one leaves the member as it was. */
    size_t starts[OTHER + 1], ends[OTHER + 1];
    int64_t class;
    enum cut cut;
    bool has_shape, has_box; /* as given */
    bool has_new_box;        /* the shape decides the box */
    struct bounds box;
    double share_left, pixel_count; /* of its area; the count is negative but for a run-length mask */
    samepix_error *error;
};

static enum member member_of(struct bytes key) {
    enum member member = 0;
    while (member < OTHER && !scanned_is(key, member_names[member]))
        member++;
    return member;
}

/* Not null, and no empty list. */
static bool has_content(struct bytes value) {
    struct scanner scanner = scanner_of(value);
    return value.size && *value.data != 'n' && !(scan_enter(&scanner, '[') && !scan_item(&scanner));
}

static bool read_numbers(struct rewriter *rewriter, struct scanner *scanner, const double **numbers,
                         size_t *count) {
    bool is_read = scan_enter(scanner, '[');
    rewriter->numbers.size = 0;
    for (double number; is_read && scan_item(scanner);)
        if ((is_read = decimal_parse(scan_value(scanner), &number)))
            put_into(rewriter, &rewriter->numbers, &number, sizeof number);
    *numbers = (const double *)rewriter->numbers.data;
    *count = rewriter->numbers.size / sizeof(double);
    return is_read && !rewriter->lacks_memory;
}

static bool fail_form(const struct object *object, const char *cause) {
    return rewriter_check(object->rewriter, object->error) &&
           fail(object->error, SAMEPIX_BAD_INPUT, "%s", cause);
}

struct polygon_sums {
    size_t given, kept;
    double area_before, area_after;
};

static bool put_polygon(struct object *object, struct scanner *scanner, struct polygon_sums *sums) {
    struct rewriter *rewriter = object->rewriter;
    struct polygon *polygon = &rewriter->polygon;
    const struct vertex scale = rewriter->projection.scale;
    const double *numbers;
    size_t count;
    enum cut cut;
    if (!read_numbers(rewriter, scanner, &numbers, &count) || count % 2)
        return fail_form(object, "a polygon is not a list of x and y pairs");
    if (!count)
        return true;
    polygon->vertices.size = 0;
    if (!buffer_append(&polygon->vertices, numbers, count * sizeof *numbers, object->error))
        return false;
    sums->given++;
    sums->area_before += polygon_area(polygon) * fabs(scale.x * scale.y);
    if (!clip_polygon(&rewriter->projection, polygon, &cut, object->error))
        return false;
    object->cut = cut ? CUT_PART : object->cut;
    if (cut == CUT_ALL)
        return true;
    const struct bounds own = bounds_around(polygon_vertices(polygon), polygon_count(polygon));
    const struct bounds box = sums->kept ? object->box : own;
    object->box = (struct bounds){MIN(box.left, own.left), MIN(box.top, own.top), MAX(box.right, own.right),
                                  MAX(box.bottom, own.bottom)};
    sums->area_after += polygon_area(polygon);
    put_text(rewriter, sums->kept++ ? "," : "");
    put_list(rewriter, (const double *)polygon->vertices.data, 2 * polygon_count(polygon), PLACES);
    mark_polygon(rewriter, object->class);
    return true;
}

/* Some tools write a lone polygon without the list around it. */
static bool put_polygons(struct object *object) {
    struct scanner scanner = scanner_of(object->given[SEGMENTATION]), lone = scanner;
    struct polygon_sums sums = {0};
    if (scan_enter(&scanner, '[') && scan_peek(&scanner) == '[') {
        put_text(object->rewriter, "[");
        while (scan_item(&scanner))
            if (!put_polygon(object, &scanner, &sums))
                return false;
        put_text(object->rewriter, "]");
    } else if (!put_polygon(object, &lone, &sums)) {
        return false;
    }
    object->has_shape = sums.given;
    object->cut = sums.given && !sums.kept ? CUT_ALL : object->cut;
    object->has_new_box = object->cut;
    if (object->cut && sums.area_before > 0)
        object->share_left = sums.area_after / sums.area_before;
    if (!sums.given)
        object->rewriter->text.size = object->starts[SEGMENTATION];
    return true;
}

static bool put_segmentation(struct object *object) {
    struct mask_measure measure;
    if (*object->given[SEGMENTATION].data != '{')
        return put_polygons(object);
    if (!run_lengths_rewrite(object->rewriter, object->given[SEGMENTATION], object->class, &measure,
                             &object->cut, object->error))
        return false;
    object->box = measure.box;
    object->has_shape = object->has_new_box = measure.area || object->cut;
    object->pixel_count = object->has_shape ? (double)measure.area : -1;
    return true;
}

static double rounded(double value) {
    return round(value * UNITS_IN_PIXEL) / UNITS_IN_PIXEL;
}

static bool put_box(struct object *object) {
    struct rewriter *rewriter = object->rewriter;
    struct scanner scanner = scanner_of(object->given[BOX]);
    const double *at;
    size_t count;
    if (!read_numbers(rewriter, &scanner, &at, &count) || count != 4 || at[2] < 0 || at[3] < 0)
        return fail_form(object, "its bbox is not [x, y, width, height] with no negative side");
    struct bounds box = {at[0], at[1], at[0] + at[2], at[1] + at[3]};
    const double whole_area = bounds_area(project_bounds(&rewriter->projection, box));
    const enum cut cut = clip_box(&rewriter->projection, &box);
    object->has_box = true;
    if (!object->has_shape && whole_area > 0 && cut)
        object->share_left = bounds_area(box) / whole_area;
    if (!object->has_shape || !object->cut)
        object->cut = object->has_shape && cut ? CUT_PART : cut;
    box = object->has_new_box ? object->box : box;
    /* Rounding the edges, not the sides, keeps the box inside the image. */
    box = (struct bounds){rounded(box.left), rounded(box.top), rounded(box.right), rounded(box.bottom)};
    put_list(rewriter, (const double[]){box.left, box.top, box.right - box.left, box.bottom - box.top}, 4,
             PLACES);
    if (object->cut != CUT_ALL)
        mark_box(rewriter, object->class, box);
    return true;
}

static void finish_member(struct object *object, enum member member) {
    object->ends[member] = object->starts[member + 1] = object->rewriter->text.size;
}

static bool put_keypoints(struct object *object, const struct keypoint_order *mirrored, int *labelled) {
    struct rewriter *rewriter = object->rewriter;
    struct scanner scanner = scanner_of(object->given[KEYPOINTS]);
    const bool mirrors = projection_mirrors(&rewriter->projection);
    const double *numbers;
    size_t count;
    bool loses_any = false;
    if (!read_numbers(rewriter, &scanner, &numbers, &count) || count % 3)
        return fail_form(object, "its keypoints are not a list of x, y and visibility");
    if (mirrors && mirrored && (size_t)mirrored->count != count / 3)
        return fail(object->error, SAMEPIX_BAD_INPUT,
                    "it has %zu keypoints, and the order for a mirror has %d", count / 3, mirrored->count);
    if (mirrors && !mirrored)
        notices_add(&rewriter->notices,
                    "mirrored keypoints keep their order, as their names show no left and "
                    "right; --keypoint-flip gives the new order");
    for (size_t index = 0; index < count / 3; index++) {
        const double *given = numbers + 3 * (mirrors && mirrored ? (size_t)mirrored->at[index] : index);
        struct vertex point = {given[0], given[1]};
        const bool has_place = given[2] != 0 || (point.x > 0 && point.y > 0);
        const bool is_cut = has_place && clip_point(&rewriter->projection, &point) == CUT_ALL;
        const double written[] = {point.x, point.y, given[2]};
        for (size_t axis = 0; axis < COUNT_OF(written); axis++) {
            put_text(rewriter, index || axis ? "," : "[");
            put_number(rewriter, is_cut ? 0 : written[axis], axis < 2 ? PLACES : 2 * PLACES);
        }
        loses_any |= is_cut && given[2] > 0;
        *labelled += !is_cut && given[2] > 0;
        if (!is_cut && given[2] > 0 && object->cut != CUT_ALL)
            mark(rewriter, MARK_DOT, object->class, point, point);
    }
    put_text(rewriter, "]");
    if (loses_any && !object->cut)
        object->cut = *labelled || object->has_shape || object->has_box ? CUT_PART : CUT_ALL;
    return true;
}

/* The area is scaled and not measured anew, as datasets differ in what it is the area of. */
static bool put_area(struct object *object) {
    const struct vertex scale = object->rewriter->projection.scale;
    double area;
    if (!decimal_parse(object->given[AREA], &area))
        return fail_form(object, "its area is not a number");
    area *= fabs(scale.x * scale.y) * object->share_left;
    put_number(object->rewriter, object->pixel_count >= 0 ? object->pixel_count : area, PLACES);
    return true;
}

/* Puts the new values one after another, as each may depend on those before it. */
static bool put_values(struct object *object, const struct keypoint_order *mirrored) {
    const bool has_keypoints = has_content(object->given[KEYPOINTS]);
    int labelled = 0;
    object->starts[SEGMENTATION] = object->rewriter->text.size;
    if (has_content(object->given[SEGMENTATION]) && !put_segmentation(object))
        return false;
    finish_member(object, SEGMENTATION);
    if (has_content(object->given[BOX]) && !put_box(object))
        return false;
    finish_member(object, BOX);
    if (has_keypoints && !put_keypoints(object, mirrored, &labelled))
        return false;
    finish_member(object, KEYPOINTS);
    if (has_content(object->given[AREA]) && !put_area(object))
        return false;
    finish_member(object, AREA);
    if (has_keypoints)
        put_number(object->rewriter, labelled, 0);
    finish_member(object, KEYPOINT_COUNT);
    return true;
}

/* Moves the new values aside, and puts the whole annotation in their place. */
static void put_members(struct object *object, struct bytes annotation, const char *before) {
    struct rewriter *rewriter = object->rewriter;
    struct scanner scanner = scanner_of(annotation);
    struct bytes key;
    const size_t start = object->starts[0];
    rewriter->shape_text.size = 0;
    if (rewriter->text.size > start)
        put_into(rewriter, &rewriter->shape_text, rewriter->text.data + start, rewriter->text.size - start);
    rewriter->text.size = start;
    put_text(rewriter, before);
    put_text(rewriter, "{");
    scan_enter(&scanner, '{');
    for (before = ""; !rewriter->lacks_memory && scan_member(&scanner, &key); before = ",") {
        const enum member member = member_of(key);
        const size_t size = member <= KEYPOINT_COUNT ? object->ends[member] - object->starts[member] : 0;
        const struct bytes value = scan_value(&scanner);
        put_key(rewriter, before, key);
        put_bytes(rewriter,
                  size ? (struct bytes){rewriter->shape_text.data + object->starts[member] - start, size}
                       : value);
    }
    put_text(rewriter, "}");
}

static bool may_be_geometry(struct bytes key, struct bytes value) {
    static const char *const words[] = {"box", "kpts", "point", "poly", "seg", "mask", "landmark"};
    for (size_t index = 0; index < COUNT_OF(words); index++)
        if (value.size > 2 && strchr("[{", *value.data) &&
            memmem(key.data, key.size, words[index], strlen(words[index])))
            return true;
    return false;
}

bool coco_rewrite_annotation(const struct coco *coco, struct bytes annotation, const char *before,
                             const struct keypoint_order *mirrored, struct rewriter *rewriter,
                             samepix_error *error) {
    struct object object = {rewriter, .share_left = 1, .pixel_count = -1, .error = error};
    struct scanner scanner = scanner_of(annotation);
    struct bytes key;
    scan_enter(&scanner, '{');
    while (scan_member(&scanner, &key)) {
        const enum member member = member_of(key);
        object.given[member] = scan_value(&scanner);
        if (member == OTHER && may_be_geometry(key, object.given[OTHER]))
            notices_add(&rewriter->notices,
                        "annotations have shapes under names other than bbox, segmentation and "
                        "keypoints; those are copied, and do not follow the image");
    }
    const struct coco_category *category = coco_category(coco, object.given[CATEGORY]);
    object.class = category ? category - (const struct coco_category *)coco->categories.data : COCO_NONE;
    if (!mirrored->count)
        mirrored = category && category->order != COCO_NONE
                       ? (const struct keypoint_order *)coco->orders.data + category->order
                       : NULL;
    if (!put_values(&object, mirrored)) {
        const struct bytes id = object.given[ID].size ? object.given[ID] : bytes_of_text("with no id");
        error_prefix(error, "annotation %.*s", (int)MIN(id.size, 40), id.data);
        return false;
    }
    count_object(rewriter, object.cut);
    if (object.cut == CUT_ALL)
        rewriter->text.size = object.starts[0];
    else
        put_members(&object, annotation, before);
    return rewriter_check(rewriter, error);
}
