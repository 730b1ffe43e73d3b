/* A long row is a polygon, or a box and keypoints of two or three numbers, and may end in a confidence. Each
 * reading gets a score: the logarithm of how likely it makes the row's numbers. */
#include <math.h>

#include "dataset/annotations/yolo/rows.h"

static const double IMPOSSIBLE = -1e9;

static bool is_fraction(double value) {
    return value >= -YOLO_TOLERANCE && value <= 1 + YOLO_TOLERANCE;
}

/* Confidences crowd at the ends of their range. */
static double score_confidence(double value) {
    return !is_fraction(value) ? IMPOSSIBLE : value > 0.8 ? 1 : value < 0.1 ? 0 : -0.7;
}

static double side_of(struct vertex from, struct vertex to, struct vertex point) {
    return (to.x - from.x) * (point.y - from.y) - (to.y - from.y) * (point.x - from.x);
}

static int count_crossings(const struct vertex *at, size_t count) {
    enum { MOST_VERTICES = 256 };
    int crossings = 0;
    for (size_t first = 0; count <= MOST_VERTICES && first < count; first++) {
        for (size_t second = first + 2; second < count; second++) {
            const struct vertex a = at[first], b = at[first + 1], c = at[second],
                                d = at[(second + 1) % count];
            crossings += side_of(a, b, c) * side_of(a, b, d) < 0 && side_of(c, d, a) * side_of(c, d, b) < 0;
        }
    }
    return crossings;
}

/* That `count` values, drawn evenly from some part of 0 to 1, span this range. */
static double score_range(double range, double count) {
    return log(2 / ((count - 1) * (count - 2))) - (count - 2) * log(fmax(range, 1e-3));
}

/* A polygon's vertices lie close together, or at least each lies close to the one before. */
static double score_polygon(const struct yolo_row *row, bool counts_crossings) {
    const struct vertex *at = (const struct vertex *)(row->numbers + 1);
    const size_t count = (row->count - 1) / 2;
    const struct bounds box = bounds_around(at, count);
    if (!is_fraction(box.left) || !is_fraction(box.top) || !is_fraction(box.right) ||
        !is_fraction(box.bottom))
        return IMPOSSIBLE;
    const double steps = (double)count - 1;
    double length = 0;
    for (size_t index = 1; index < count; index++)
        length += hypot(at[index].x - at[index - 1].x, at[index].y - at[index - 1].y);
    const double score =
        fmax(score_range(box.right - box.left, steps + 1) + score_range(box.bottom - box.top, steps + 1),
             -steps * (log(M_PI / 2) + 2 * log(fmax(length / steps, 1e-3)) + 2) - 1);
    return score - (counts_crossings ? 3 * count_crossings(at, count) : 0) +
           (row->count % 2 ? 0 : score_confidence(row->numbers[row->count - 1]));
}

/* Keypoints lie anywhere in their box, which lies in the image. */
static double score_keypoints(const struct yolo_row *row, size_t values) {
    static const double LOOSE = 0.55, OUTSIDE = -3, PREDICTED = -2;
    const double *box = row->numbers + 1, *end = row->numbers + row->count, *point = box + 4;
    const double inside = -log(fmax(box[2] * box[3], 1e-4));
    const bool fits = is_fraction(box[0] - box[2] / 2) && is_fraction(box[0] + box[2] / 2) &&
                      is_fraction(box[1] - box[3] / 2) && is_fraction(box[1] + box[3] / 2);
    double score = fits ? log(4) : -5;
    if (row->count < BOX_COLUMNS + values || (row->count - BOX_COLUMNS) / values > MAX_KEYPOINTS)
        return IMPOSSIBLE;
    for (; point + values <= end; point += values) {
        const double sureness = values == 3 ? point[2] : 1;
        const bool is_flag = values == 3 && (sureness == 0 || sureness == 1 || sureness == 2);
        if (point[0] <= 0 && point[1] <= 0)
            score += values == 3 && sureness < 0.5 ? 2 : 0;
        else if (fabs(point[0] - box[0]) <= LOOSE * box[2] && fabs(point[1] - box[1]) <= LOOSE * box[3])
            score += inside;
        else
            score += sureness < 0.5 ? -1 : OUTSIDE;
        score += values == 2 ? 0 : is_flag ? 2 : score_confidence(sureness);
    }
    return point == end       ? score
           : point + 1 == end ? score + score_confidence(*point) + PREDICTED
                              : IMPOSSIBLE;
}

/* A resize may have stretched it. */
static bool is_parallelogram(const struct yolo_row *row) {
    const struct vertex *at = (const struct vertex *)(row->numbers + 1);
    const struct bounds box = bounds_around(at, 4);
    return fabs(at[0].x + at[2].x - at[1].x - at[3].x) <= 0.05 * (box.right - box.left) &&
           fabs(at[0].y + at[2].y - at[1].y - at[3].y) <= 0.05 * (box.bottom - box.top);
}

static void choose_keypoints(struct yolo_layout *layout, size_t columns, const double scores[3]) {
    /* Datasets of pairs are rare, and so are predicted polygons of a few vertices. */
    const double pairs = scores[1] - 2, triples = scores[2] + (columns % 2 ? 0 : 2);
    const bool has_triples = triples >= pairs;
    const double lead = MAX(triples, pairs) - scores[0];
    const struct keypoint_shape shape = {(int32_t)(columns - BOX_COLUMNS) / (2 + has_triples),
                                         2 + has_triples};
    if (lead > (has_triples ? 0 : -2) && MAX(triples, pairs) > IMPOSSIBLE / 2)
        *(lead > (has_triples ? 1.5 : 8) ? &layout->keypoints : &layout->rival) = shape;
}

struct yolo_layout yolo_find_layout(struct rewriter *rewriter, struct bytes file) {
    const struct keypoint_shape given = rewriter->options->keypoints.shape;
    if (given.count)
        return (struct yolo_layout){given};
    struct yolo_layout layout = {{NO_KEYPOINTS}, .has_four_corners = true, .has_rectangles = true};
    struct yolo_row row = {file};
    size_t columns = 0;
    double scores[3] = {0}; /* as polygons, pairs and triples */
    samepix_error unread;
    while (yolo_next_row(rewriter, &row, &unread) && row.count) {
        if (row.count <= BOX_COLUMNS + 1)
            continue;
        layout.has_four_corners &= row.count == CORNER_COLUMNS || row.count == CORNER_COLUMNS + 1;
        layout.has_rectangles = layout.has_rectangles && layout.has_four_corners && is_parallelogram(&row);
        /* Keypoints are as many in every row. If the rows so far cannot be polygons, this one is to blame. */
        if (columns && row.count != columns && scores[0] > IMPOSSIBLE / 2)
            scores[1] = scores[2] = IMPOSSIBLE;
        columns = columns ? columns : row.count;
        if (row.count != columns || MAX(scores[1], scores[2]) < IMPOSSIBLE / 2)
            continue;
        const double pairs = score_keypoints(&row, 2), triples = score_keypoints(&row, 3);
        scores[0] += score_polygon(&row, MAX(pairs, triples) > 0);
        scores[1] += pairs;
        scores[2] += triples;
    }
    const bool may_be_polygons = scores[0] > IMPOSSIBLE / 2;
    if (!may_be_polygons)
        scores[1] = scores[1] < 0 ? IMPOSSIBLE : scores[1];
    if (columns && !(may_be_polygons && (layout.has_rectangles || rewriter->options->is_described)))
        choose_keypoints(&layout, columns, scores);
    return layout;
}
