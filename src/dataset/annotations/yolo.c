#include "dataset/annotations/yolo.h"

#include <inttypes.h>
#include <math.h>

#include "dataset/annotations/yolo_rows.h"

enum { PLACES = 6, ORIENTED_BOX_COLUMNS = 9 };
/* How far Ultralytics lets a coordinate stray outside the image. */
static const double TOLERANCE = 0.01;
/* With no visibility column, Ultralytics takes a keypoint below 0, but within its tolerance, as absent. */
static const char ABSENT_PAIR[] = " -0.001 -0.001";

static bool check_fractions(const struct yolo_row *row, size_t first, size_t end, samepix_error *error) {
    for (size_t column = first; column < end; column++)
        if (row->numbers[column] < -TOLERANCE || row->numbers[column] > 1 + TOLERANCE)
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

static void copy_column(struct rewriter *rewriter, const struct yolo_row *row, size_t column) {
    put_column(rewriter, row, column, row->numbers[column]);
}

static struct vertex get_pair(const struct rewriter *rewriter, const struct yolo_row *row, size_t column) {
    const struct vertex size = rewriter->projection.input;
    return (struct vertex){row->numbers[column] * size.x, row->numbers[column + 1] * size.y};
}

static void put_pair(struct rewriter *rewriter, const struct yolo_row *row, size_t column,
                     struct vertex pair) {
    put_column(rewriter, row, column, pair.x / rewriter->projection.output.x);
    put_column(rewriter, row, column + 1, pair.y / rewriter->projection.output.y);
}

static bool put_keypoint(struct rewriter *rewriter, const struct yolo_row *row, size_t column, int32_t values,
                         enum cut *cut, samepix_error *error) {
    const double *given = row->numbers + column;
    const bool is_absent = values == 3 ? given[2] == 0 : given[0] < 0 || given[1] < 0;
    const bool has_place = !is_absent || (given[0] > 0 && given[1] > 0);
    struct vertex point = get_pair(rewriter, row, column);
    if (!is_absent && !check_fractions(row, column, column + 2, error))
        return false;
    if (has_place && clip_point(&rewriter->projection, &point) == CUT_ALL) {
        put_text(rewriter, values == 3 ? " 0 0 0" : ABSENT_PAIR);
        *cut = is_absent ? *cut : CUT_PART;
        return true;
    }
    if (has_place)
        put_pair(rewriter, row, column, point);
    for (size_t copied = has_place ? 2 : 0; copied < (size_t)values; copied++)
        copy_column(rewriter, row, column + copied);
    if (!is_absent)
        mark(rewriter, MARK_DOT, (int64_t)*row->numbers, point, point);
    return true;
}

static bool put_keypoints(struct rewriter *rewriter, const struct yolo_row *row, struct keypoint_shape shape,
                          const struct keypoint_order *mirrored, enum cut *cut, samepix_error *error) {
    const bool mirrors = projection_mirrors(&rewriter->projection);
    if (mirrored->count && mirrored->count != shape.count)
        return fail(error, SAMEPIX_BAD_INPUT, "it has %d keypoints, and --keypoint-flip lists %d",
                    shape.count, mirrored->count);
    if (mirrors && !mirrored->count)
        notices_add(&rewriter->notices, "mirrored keypoints keep their order, so left and right are not "
                                        "exchanged; --keypoint-flip takes the dataset's flip_idx");
    for (int32_t index = 0; index < shape.count; index++) {
        const int32_t source = mirrors && mirrored->count ? mirrored->at[index] : index;
        if (!put_keypoint(rewriter, row, BOX_COLUMNS + (size_t)(source * shape.values), shape.values, cut,
                          error))
            return false;
    }
    return true;
}

/* Columns after the box and its keypoints, such as a confidence, are copied. */
static bool put_box(struct rewriter *rewriter, const struct yolo_row *row, struct keypoint_shape shape,
                    const struct keypoint_order *mirrored, enum cut *cut, samepix_error *error) {
    if (!check_fractions(row, 1, BOX_COLUMNS, error))
        return false;
    const struct vertex centre = get_pair(rewriter, row, 1), size = get_pair(rewriter, row, 3);
    if (size.x < 0 || size.y < 0)
        return fail(error, SAMEPIX_BAD_INPUT, "the box has a negative width or height");
    struct bounds box = {centre.x - size.x / 2, centre.y - size.y / 2, centre.x + size.x / 2,
                         centre.y + size.y / 2};
    if ((*cut = clip_box(&rewriter->projection, &box)) == CUT_ALL)
        return true;
    put_pair(rewriter, row, 1, (struct vertex){(box.left + box.right) / 2, (box.top + box.bottom) / 2});
    put_pair(rewriter, row, 3, (struct vertex){box.right - box.left, box.bottom - box.top});
    mark_box(rewriter, (int64_t)*row->numbers, box);
    if (shape.count && !put_keypoints(rewriter, row, shape, mirrored, cut, error))
        return false;
    for (size_t column = BOX_COLUMNS + (size_t)(shape.count * shape.values); column < row->count; column++)
        copy_column(rewriter, row, column);
    return true;
}

static bool put_polygon(struct rewriter *rewriter, const struct yolo_row *row, enum cut *cut,
                        samepix_error *error) {
    struct polygon *polygon = &rewriter->polygon;
    polygon->vertices.size = 0;
    for (size_t column = 1; column < row->count; column += 2) {
        const struct vertex point = get_pair(rewriter, row, column);
        put_into(rewriter, &polygon->vertices, &point, sizeof point);
    }
    if (!check_fractions(row, 1, row->count, error) || !rewriter_check(rewriter, error) ||
        !clip_polygon(&rewriter->projection, polygon, cut, error))
        return false;
    if (*cut == CUT_ALL)
        return true;
    if (*cut == CUT_PART && row->count == ORIENTED_BOX_COLUMNS)
        notices_add(&rewriter->notices, "a shape of four corners was clipped as a polygon; if it is an "
                                        "oriented box it is one no longer, and may have more corners");
    for (size_t index = 0; index < polygon_count(polygon); index++)
        put_pair(rewriter, row, 1 + 2 * index, polygon_vertices(polygon)[index]);
    mark_polygon(rewriter, (int64_t)*row->numbers);
    const struct vertex top = *polygon_vertices(polygon);
    mark(rewriter, MARK_CLASS, (int64_t)*row->numbers, top, top);
    return true;
}

static bool put_shape(struct rewriter *rewriter, const struct yolo_row *row, struct keypoint_shape shape,
                      const struct keypoint_order *mirrored, enum cut *cut, samepix_error *error) {
    const size_t count = row->count;
    if (count < BOX_COLUMNS)
        return fail(error, SAMEPIX_BAD_INPUT, "a box needs 5 numbers (class, x, y, width, height), not %zu",
                    count);
    if (count <= BOX_COLUMNS + 1)
        return put_box(rewriter, row, (struct keypoint_shape){0}, mirrored, cut, error);
    if (shape.count == NO_KEYPOINTS)
        return count % 2
                   ? put_polygon(rewriter, row, cut, error)
                   : fail(error, SAMEPIX_BAD_INPUT,
                          "%zu numbers after the class are not a polygon's pairs; if they are a box and "
                          "keypoints, give --keypoints",
                          count - 1);
    const size_t needed = BOX_COLUMNS + (size_t)(shape.count * shape.values);
    return count == needed || count == needed + 1
               ? put_box(rewriter, row, shape, mirrored, cut, error)
               : fail(error, SAMEPIX_BAD_INPUT, "a box with %dx%d keypoints needs %zu numbers, not %zu",
                      shape.count, shape.values, needed, count);
}

static bool put_row(struct rewriter *rewriter, const struct yolo_row *row, struct keypoint_shape shape,
                    const struct keypoint_order *mirrored, samepix_error *error) {
    const size_t start = rewriter->text.size;
    enum cut cut;
    if (*row->numbers < 0 || *row->numbers != floor(*row->numbers))
        return fail(error, SAMEPIX_BAD_INPUT, "the class %g is not a whole number from 0", *row->numbers);
    copy_column(rewriter, row, 0);
    if (!put_shape(rewriter, row, shape, mirrored, &cut, error))
        return false;
    put_text(rewriter, "\n");
    count_object(rewriter, cut);
    if (cut == CUT_ALL)
        rewriter->text.size = start;
    return true;
}

bool yolo_rewrite(struct rewriter *rewriter, struct bytes file, const struct keypoint_options *keypoints,
                  samepix_error *error) {
    const struct keypoint_shape shape =
        keypoints->shape.count ? keypoints->shape : yolo_guess_shape(rewriter, file);
    struct yolo_row row = {without_byte_order_mark(file)};
    do {
        if (!yolo_next_row(rewriter, &row, error) ||
            (row.count && !put_row(rewriter, &row, shape, &keypoints->mirrored, error))) {
            error_prefix(error, "line %" PRId64, row.line);
            return false;
        }
    } while (row.count);
    return rewriter_check(rewriter, error);
}
