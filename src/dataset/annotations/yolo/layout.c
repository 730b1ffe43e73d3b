/* A long row is a polygon, or a box and keypoints of two or three numbers, and may end in a confidence. Each
 * reading gets a score: the logarithm of how likely it makes the row's numbers. A score alone never rules out
 * keypoints that lie in their boxes, since landmarks can look just like an outline. */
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

static bool has_sound_box(const struct yolo_row *row) {
    const double *box = row->numbers + 1;
    return is_fraction(box[0] - box[2] / 2) && is_fraction(box[0] + box[2] / 2) &&
           is_fraction(box[1] - box[3] / 2) && is_fraction(box[1] + box[3] / 2);
}

/* Keypoints lie anywhere in their box, which lies in the image. `fits` says whether nearly all do. */
static double score_keypoints(const struct yolo_row *row, size_t values, bool *fits) {
    static const double LOOSE = 0.55, OUTSIDE = -3, PREDICTED = -2;
    const double *box = row->numbers + 1, *end = row->numbers + row->count, *point = box + 4;
    const double inside = -log(fmax(box[2] * box[3], 1e-4));
    const size_t count = (row->count - BOX_COLUMNS) / values;
    double score = has_sound_box(row) ? log(4) : -5;
    size_t strays = 0;
    *fits = false;
    if (!count || count > MAX_KEYPOINTS)
        return IMPOSSIBLE;
    for (; point + values <= end; point += values) {
        const double sureness = values == 3 ? point[2] : 1;
        const bool is_flag = values == 3 && (sureness == 0 || sureness == 1 || sureness == 2);
        if (point[0] <= 0 && point[1] <= 0) {
            score += values == 3 && sureness < 0.5 ? 2 : 0;
        } else if (fabs(point[0] - box[0]) <= LOOSE * box[2] && fabs(point[1] - box[1]) <= LOOSE * box[3]) {
            score += inside;
        } else {
            score += sureness < 0.5 ? -1 : OUTSIDE;
            strays++;
        }
        score += values == 2 ? 0 : is_flag ? 2 : score_confidence(sureness);
    }
    *fits = point == end && has_sound_box(row) && 5 * strays <= count;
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

/* Of the long rows. All but the first four fields are about those of the usual length. */
struct findings {
    size_t rows, columns;
    bool has_four_corners, is_oriented;
    size_t usual_rows, sound_boxes, fitting_pairs;
    double polygons, pairs, triples;
};

static bool next_long_row(struct rewriter *rewriter, struct yolo_row *row) {
    samepix_error unread;
    while (row->rest.size)
        if (yolo_next_row(rewriter, row, &unread) && row->count > BOX_COLUMNS + 1)
            return true;
    return false;
}

static struct findings examine(struct rewriter *rewriter, struct bytes file) {
    struct findings found = {.has_four_corners = true, .is_oriented = true};
    size_t votes = 0;
    for (struct yolo_row row = {file}; next_long_row(rewriter, &row); found.rows++) {
        found.has_four_corners &= row.count == CORNER_COLUMNS || row.count == CORNER_COLUMNS + 1;
        found.is_oriented = found.is_oriented && found.has_four_corners && is_parallelogram(&row);
        found.columns = votes ? found.columns : row.count;
        votes = row.count == found.columns ? votes + 1 : votes - 1;
    }
    for (struct yolo_row row = {file}; found.rows && next_long_row(rewriter, &row);) {
        bool pairs_fit, triples_fit;
        if (row.count != found.columns)
            continue;
        const double pairs = score_keypoints(&row, 2, &pairs_fit),
                     triples = score_keypoints(&row, 3, &triples_fit);
        found.usual_rows++;
        found.sound_boxes += has_sound_box(&row);
        found.fitting_pairs += pairs_fit;
        found.polygons += score_polygon(&row, MAX(pairs, triples) > 0);
        found.pairs += pairs;
        found.triples += triples;
    }
    return found;
}

static bool is_nearly_all(size_t part, size_t whole) {
    return 5 * part >= 4 * whole;
}

static struct row_layout judge(const struct findings *found, bool is_described) {
    const bool may_be_polygons = found->polygons > IMPOSSIBLE / 2;
    const struct row_layout polygons = {found->is_oriented        ? ROWS_ORIENTED
                                        : found->has_four_corners ? ROWS_FOUR_CORNERS
                                                                  : ROWS_POLYGONS};
    if (!found->rows)
        return (struct row_layout){ROWS_UNKNOWN};
    /* Keypoints are as many in every row, but for a slip. */
    if (may_be_polygons &&
        (found->is_oriented || is_described || !is_nearly_all(found->usual_rows, found->rows)))
        return polygons;
    /* Datasets of pairs are rare, and so are predicted polygons of a few vertices. */
    const double pairs = !may_be_polygons && found->pairs < 0 ? IMPOSSIBLE : found->pairs - 2,
                 triples = found->triples + (found->columns % 2 ? 0 : 2);
    const bool has_triples = triples >= pairs;
    const double lead = MAX(triples, pairs) - found->polygons;
    const uint8_t values = has_triples ? 3 : 2;
    struct row_layout keypoints = {ROWS_KEYPOINTS, values,
                                   (uint16_t)((found->columns - BOX_COLUMNS) / values)};
    if (MAX(triples, pairs) < IMPOSSIBLE / 2)
        return polygons;
    if (lead > (has_triples ? 1.5 : 8))
        return keypoints;
    if (is_nearly_all(found->fitting_pairs, found->usual_rows))
        return (struct row_layout){ROWS_UNCLEAR, 2, (uint16_t)((found->columns - BOX_COLUMNS) / 2)};
    keypoints.kind = ROWS_UNCLEAR;
    return lead > (has_triples                               ? 0
                   : found->sound_boxes == found->usual_rows ? -8
                                                             : -2)
               ? keypoints
               : polygons;
}

struct row_layout yolo_survey(struct rewriter *rewriter, struct bytes files) {
    const struct findings found = examine(rewriter, files);
    return judge(&found, rewriter->options->is_described);
}

struct row_layout yolo_find_layout(struct rewriter *rewriter, struct bytes file) {
    const struct keypoint_shape given = rewriter->options->keypoints.shape;
    const struct row_layout peers = rewriter->image->peers;
    if (given.count)
        return given.count == NO_KEYPOINTS
                   ? (struct row_layout){ROWS_POLYGONS}
                   : (struct row_layout){ROWS_KEYPOINTS, (uint8_t)given.values, (uint16_t)given.count};
    if (peers.kind == ROWS_KEYPOINTS)
        return peers;
    const struct findings found = examine(rewriter, file);
    const struct row_layout own = judge(&found, rewriter->options->is_described);
    /* What cannot be a polygon stays what it is, and a file may have more corners than those that were seen.
     */
    if (!peers.kind || found.polygons < IMPOSSIBLE / 2)
        return own;
    return peers.kind == ROWS_UNCLEAR                          ? peers
           : !found.has_four_corners                           ? (struct row_layout){ROWS_POLYGONS}
           : peers.kind == ROWS_ORIENTED && !found.is_oriented ? (struct row_layout){ROWS_FOUR_CORNERS}
                                                               : peers;
}
