#include "dataset/annotations/json/shapes.h"

#include <math.h>

#include "dataset/annotations/json/run_lengths.h"
#include "dataset/annotations/moving.h"

struct polygon_sums {
    size_t given, kept;
    double area_before, area_after;
};

static bool put_polygon(struct rewriter *rewriter, struct scanner *scanner, struct segmentation *whole,
                        struct polygon_sums *sums, samepix_error *error) {
    const double *numbers;
    size_t count;
    if (!read_numbers(rewriter, scanner, &numbers, &count) || count % 2)
        return fail(error, SAMEPIX_BAD_INPUT, "a polygon is not a list of x and y pairs");
    if (!count)
        return true;
    rewriter->polygon.size = 0;
    if (!buffer_append(&rewriter->polygon, numbers, count * sizeof *numbers, error))
        return false;
    sums->given++;
    sums->area_before += polygon_area(rewriter) * area_scale(rewriter);
    const enum cut cut = move_polygon(rewriter);
    whole->cut = cut ? CUT_PART : whole->cut;
    if (cut == CUT_ALL)
        return true;
    const struct bounds own = bounds_around(vertices_of(rewriter), vertex_count(rewriter));
    const struct bounds box = sums->kept ? whole->box : own;
    whole->box = (struct bounds){MIN(box.left, own.left), MIN(box.top, own.top), MAX(box.right, own.right),
                                 MAX(box.bottom, own.bottom)};
    sums->area_after += polygon_area(rewriter);
    put_text(rewriter, sums->kept++ ? "," : "");
    put_list(rewriter, (const double *)rewriter->polygon.data, 2 * vertex_count(rewriter), PIXEL_PLACES);
    mark_outline(rewriter, true, false);
    return true;
}

/* Some tools write a lone polygon without the list around it. */
static bool put_polygons(struct rewriter *rewriter, struct bytes value, struct segmentation *whole,
                         samepix_error *error) {
    struct scanner scanner = scanner_of(value), lone = scanner;
    struct polygon_sums sums = {0};
    const size_t start = rewriter->text.size;
    if (scan_enter(&scanner, '[') && scan_peek(&scanner) == '[') {
        put_text(rewriter, "[");
        while (scan_item(&scanner))
            if (!put_polygon(rewriter, &scanner, whole, &sums, error))
                return false;
        put_text(rewriter, "]");
    } else if (!put_polygon(rewriter, &lone, whole, &sums, error)) {
        return false;
    }
    whole->has_shape = sums.given;
    whole->cut = sums.given && !sums.kept ? CUT_ALL : whole->cut;
    whole->has_new_box = whole->cut || (sums.given && !rewriter->keeps_boxes);
    if (whole->cut && sums.area_before > 0)
        whole->share_left = sums.area_after / sums.area_before;
    if (!sums.given)
        rewriter->text.size = start;
    return true;
}

bool put_segmentation(struct rewriter *rewriter, struct bytes value, struct segmentation *segmentation,
                      samepix_error *error) {
    struct mask_measure measure;
    *segmentation = NO_SEGMENTATION;
    if (!has_content(value))
        return true;
    if (*value.data != '{')
        return put_polygons(rewriter, value, segmentation, error);
    if (!run_lengths_rewrite(rewriter, value, &measure, &segmentation->cut, error))
        return false;
    segmentation->box = measure.box;
    segmentation->has_shape = segmentation->has_new_box = measure.area || segmentation->cut;
    segmentation->pixel_count = segmentation->has_shape ? (double)measure.area : -1;
    return true;
}

bool read_box(struct rewriter *rewriter, struct bytes value, struct bounds *box, samepix_error *error) {
    struct scanner scanner = scanner_of(value);
    const double *at;
    size_t count;
    if (!read_numbers(rewriter, &scanner, &at, &count) || count != 4 || at[2] < 0 || at[3] < 0)
        return fail(error, SAMEPIX_BAD_INPUT, "its bbox is not [x, y, width, height] with no negative side");
    *box = (struct bounds){at[0], at[1], at[0] + at[2], at[1] + at[3]};
    return true;
}

static double rounded(double value) {
    static const double UNITS_IN_PIXEL = 1000;
    return round(value * UNITS_IN_PIXEL) / UNITS_IN_PIXEL;
}

/* Rounding the edges, not the sides, keeps the box inside the image. */
void put_box(struct rewriter *rewriter, struct bounds box) {
    box = (struct bounds){rounded(box.left), rounded(box.top), rounded(box.right), rounded(box.bottom)};
    put_list(rewriter, (const double[]){box.left, box.top, box.right - box.left, box.bottom - box.top}, 4,
             PIXEL_PLACES);
}

static bool has_places(const double *numbers, size_t count) {
    for (size_t index = 0; index < count; index++)
        if (numbers[index] != 0)
            return true;
    return false;
}

bool put_keypoints(struct rewriter *rewriter, struct bytes value, const struct keypoint_order *mirrored,
                   struct keypoint_counts *counts, samepix_error *error) {
    struct scanner scanner = scanner_of(value);
    const double *numbers;
    size_t count;
    if (!read_numbers(rewriter, &scanner, &numbers, &count) || count % 3)
        return fail(error, SAMEPIX_BAD_INPUT, "its keypoints are not a list of x, y and visibility");
    const bool reorders = rewriter->mirrors && count > 3 && has_places(numbers, count);
    if (reorders && !check_keypoint_order(mirrored, count / 3, error))
        return false;
    put_text(rewriter, "[");
    for (size_t index = 0; index < count / 3; index++) {
        const double *given = numbers + 3 * (reorders ? (size_t)mirrored->at[index] : index);
        struct vertex point = {given[0], given[1]};
        const bool has_place = given[2] != 0 || (point.x > 0 && point.y > 0);
        const bool is_cut = has_place && move_point(rewriter, &point) == CUT_ALL;
        const double written[] = {point.x, point.y, given[2]};
        for (size_t axis = 0; axis < COUNT_OF(written); axis++) {
            put_text(rewriter, index || axis ? "," : "");
            put_number(rewriter, is_cut ? 0 : written[axis], axis < 2 ? PIXEL_PLACES : 2 * PIXEL_PLACES);
        }
        counts->lost += is_cut && given[2] > 0;
        counts->labelled += !is_cut && given[2] > 0;
        if (!is_cut && given[2] > 0)
            add_mark(rewriter, MARK_DOT, point, point);
    }
    put_text(rewriter, "]");
    return true;
}
