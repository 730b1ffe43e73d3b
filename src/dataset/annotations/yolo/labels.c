/* YOLO label files: a line for each object, with its class and then a box, a polygon, or a box and keypoints,
 * in fractions of the image's sides. */
#include <inttypes.h>
#include <math.h>

#include "dataset/annotations/format.h"
#include "dataset/annotations/moving.h"
#include "dataset/annotations/yolo/rows.h"

enum { PLACES = 6 };
/* With no visibility column, Ultralytics takes a keypoint below 0, but within its tolerance, as absent. */
static const char ABSENT_PAIR[] = " -0.001 -0.001";

static bool check_fractions(const struct yolo_row *row, size_t first, size_t end, samepix_error *error) {
    for (size_t column = first; column < end; column++)
        if (row->numbers[column] < -YOLO_TOLERANCE || row->numbers[column] > 1 + YOLO_TOLERANCE)
            return fail(error, SAMEPIX_BAD_INPUT,
                        "%g is not from 0 to 1; coordinates are fractions of the image's sides",
                        row->numbers[column]);
    return true;
}

/* A number that has not changed keeps its digits. */
static void put_column(struct rewriter *rewriter, const struct yolo_row *row, size_t column, double value) {
    const bool is_same = column < row->count && fabs(value - row->numbers[column]) < 1e-12 &&
                         !memchr(row->words[column].data, ',', row->words[column].size);
    put_text(rewriter, column ? " " : "");
    if (is_same)
        put_bytes(rewriter, row->words[column]);
    else
        put_number(rewriter, value, PLACES);
}

static void copy_columns(struct rewriter *rewriter, const struct yolo_row *row, size_t first, size_t end) {
    for (size_t column = first; column < end; column++)
        put_column(rewriter, row, column, row->numbers[column]);
}

static struct vertex get_pair(const struct rewriter *rewriter, const struct yolo_row *row, size_t column) {
    const struct extent size = rewriter->map.from;
    return (struct vertex){row->numbers[column] * size.width, row->numbers[column + 1] * size.height};
}

static void put_pair(struct rewriter *rewriter, const struct yolo_row *row, size_t column,
                     struct vertex pair) {
    put_column(rewriter, row, column, pair.x / rewriter->map.to.width);
    put_column(rewriter, row, column + 1, pair.y / rewriter->map.to.height);
}

static bool put_keypoint(struct rewriter *rewriter, const struct yolo_row *row, size_t column, int32_t values,
                         enum cut *cut, samepix_error *error) {
    const double *given = row->numbers + column;
    /* Predictions put a point that is too unsure at 0 0, and keep its confidence. */
    const bool is_absent = values == 3 ? given[2] == 0 || (given[0] == 0 && given[1] == 0 && given[2] < 1)
                                       : given[0] < 0 || given[1] < 0;
    const bool has_place = !is_absent || (given[0] > 0 && given[1] > 0);
    struct vertex point = get_pair(rewriter, row, column);
    if (!is_absent && !check_fractions(row, column, column + 2, error))
        return false;
    if (has_place && move_point(rewriter, &point) == CUT_ALL) {
        put_text(rewriter, values == 3 ? " 0 0 0" : ABSENT_PAIR);
        *cut = is_absent ? *cut : CUT_PART;
        return true;
    }
    if (has_place)
        put_pair(rewriter, row, column, point);
    copy_columns(rewriter, row, column + (has_place ? 2 : 0), column + (size_t)values);
    if (!is_absent)
        add_mark(rewriter, MARK_DOT, point, point);
    return true;
}

static bool put_keypoints(struct rewriter *rewriter, const struct yolo_row *row, struct keypoint_shape shape,
                          enum cut *cut, samepix_error *error) {
    const struct keypoint_order *mirrored = &rewriter->options->keypoints.mirrored;
    const bool reorders = rewriter->mirrors && shape.count > 1;
    if (reorders && !check_keypoint_order(mirrored, (size_t)shape.count, error))
        return false;
    for (int32_t index = 0; index < shape.count; index++)
        if (!put_keypoint(rewriter, row,
                          BOX_COLUMNS + (size_t)((reorders ? mirrored->at[index] : index) * shape.values),
                          shape.values, cut, error))
            return false;
    return true;
}

/* Columns after the box and its keypoints, such as a confidence, are copied. */
static bool put_box(struct rewriter *rewriter, const struct yolo_row *row, struct keypoint_shape shape,
                    enum cut *cut, samepix_error *error) {
    if (!check_fractions(row, 1, BOX_COLUMNS, error))
        return false;
    const struct vertex centre = get_pair(rewriter, row, 1), size = get_pair(rewriter, row, 3);
    if (size.x < 0 || size.y < 0)
        return fail(error, SAMEPIX_BAD_INPUT, "the box has a negative width or height");
    struct bounds box = {centre.x - size.x / 2, centre.y - size.y / 2, centre.x + size.x / 2,
                         centre.y + size.y / 2};
    if ((*cut = move_box(rewriter, &box)) == CUT_ALL)
        return true;
    put_pair(rewriter, row, 1, (struct vertex){(box.left + box.right) / 2, (box.top + box.bottom) / 2});
    put_pair(rewriter, row, 3, (struct vertex){box.right - box.left, box.bottom - box.top});
    mark_box(rewriter, box);
    if (!put_keypoints(rewriter, row, shape, cut, error))
        return false;
    copy_columns(rewriter, row, BOX_COLUMNS + (size_t)(shape.count * shape.values), row->count);
    return true;
}

/* A last number without a partner is a confidence. */
static bool put_polygon(struct rewriter *rewriter, const struct yolo_row *row, struct row_layout layout,
                        enum cut *cut, samepix_error *error) {
    const size_t end = row->count - (row->count % 2 == 0);
    rewriter->polygon.size = 0;
    for (size_t column = 1; column < end; column += 2)
        add_vertex(rewriter, get_pair(rewriter, row, column));
    if (!check_fractions(row, 1, row->count, error))
        return false;
    if ((*cut = layout.kind == ROWS_ORIENTED ? move_quadrilateral(rewriter) : move_polygon(rewriter)) ==
        CUT_ALL)
        return true;
    if ((layout.kind == ROWS_ORIENTED || layout.kind == ROWS_FOUR_CORNERS) && vertex_count(rewriter) != 4)
        return fail(
            error, SAMEPIX_BAD_REQUEST,
            "the crop leaves %zu corners of a shape that may be an oriented box; if these are polygons, "
            "give --keypoints none",
            vertex_count(rewriter));
    for (size_t index = 0; index < vertex_count(rewriter); index++)
        put_pair(rewriter, row, 1 + 2 * index, vertices_of(rewriter)[index]);
    copy_columns(rewriter, row, end, row->count);
    mark_outline(rewriter, true, true);
    return true;
}

static bool put_shape(struct rewriter *rewriter, const struct yolo_row *row, struct row_layout layout,
                      enum cut *cut, samepix_error *error) {
    const struct keypoint_shape shape = {layout.keypoints, layout.values};
    const size_t count = row->count;
    if (count < BOX_COLUMNS)
        return fail(error, SAMEPIX_BAD_INPUT, "a box needs 5 numbers (class, x, y, width, height), not %zu",
                    count);
    if (count <= BOX_COLUMNS + 1)
        return put_box(rewriter, row, (struct keypoint_shape){0}, cut, error);
    if (layout.kind == ROWS_UNCLEAR && !rewriter->stretches)
        return fail(
            error, SAMEPIX_BAD_REQUEST,
            "this could be a polygon, or a box with keypoints; give --keypoints none or --keypoints %dx%d",
            shape.count, shape.values);
    if (layout.kind != ROWS_KEYPOINTS)
        return put_polygon(rewriter, row, layout, cut, error);
    const size_t needed = BOX_COLUMNS + (size_t)(shape.count * shape.values);
    return count == needed || count == needed + 1
               ? put_box(rewriter, row, shape, cut, error)
               : fail(error, SAMEPIX_BAD_INPUT, "a box with %dx%d keypoints needs %zu numbers, not %zu",
                      shape.count, shape.values, needed, count);
}

static bool put_row(struct rewriter *rewriter, const struct yolo_row *row, struct row_layout layout,
                    samepix_error *error) {
    const size_t start = rewriter->text.size;
    enum cut cut;
    if (*row->numbers < 0 || *row->numbers != floor(*row->numbers))
        return fail(error, SAMEPIX_BAD_INPUT, "the class %g is not a whole number from 0", *row->numbers);
    name_object(rewriter, (int64_t)*row->numbers, *row->words);
    rewriter->object.label = (int64_t)*row->numbers;
    copy_columns(rewriter, row, 0, 1);
    if (!put_shape(rewriter, row, layout, &cut, error))
        return false;
    put_text(rewriter, "\n");
    count_object(rewriter, cut);
    if (cut == CUT_ALL)
        rewriter->text.size = start;
    return true;
}

static bool rewrite(struct rewriter *rewriter, struct bytes file, samepix_error *error) {
    const struct row_layout layout = yolo_find_layout(rewriter, file);
    struct yolo_row row = {file};
    do {
        if (!yolo_next_row(rewriter, &row, error) || (row.count && !put_row(rewriter, &row, layout, error))) {
            error_prefix(error, "line %" PRId64, row.line);
            return false;
        }
    } while (row.count);
    return true;
}

/* Ultralytics turns an image upright before it applies the labels. */
const struct annotation_type yolo_type = {
    "YOLO labels",
    SCOPE_IMAGE,
    "yolo.txt",
    .may_be_absent = true,
    .format = &(const struct annotation_format){" txt yolo * ", yolo_probe, DRAWN_ON_UPRIGHT, true, rewrite,
                                                .survey = yolo_survey},
};
