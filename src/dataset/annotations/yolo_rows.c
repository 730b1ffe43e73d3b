#include "dataset/annotations/yolo_rows.h"

#include <math.h>

#include "dataset/annotations/decimal.h"

static struct bytes take_line(struct bytes *rest) {
    const uint8_t *text = rest->data;
    size_t length = 0;
    while (length < rest->size && text[length] != '\n' && text[length] != '\r')
        length++;
    const bool ends_in_pair = length + 1 < rest->size && text[length] == '\r' && text[length + 1] == '\n';
    const size_t taken = MIN(length + 1 + ends_in_pair, rest->size);
    *rest = (struct bytes){text + taken, rest->size - taken};
    return (struct bytes){text, length};
}

static bool is_gap(uint8_t letter) {
    return letter == ' ' || letter == '\t' || letter == ';';
}

/* A comma within a word is a decimal one, unless `at_every_comma`. */
static size_t split(struct rewriter *rewriter, struct bytes line, bool at_every_comma) {
    rewriter->words.size = 0;
    for (size_t start = 0, at = 0; at <= line.size; at++) {
        const bool is_last = at + 1 >= line.size || is_gap(line.data[at + 1]);
        if (at < line.size && !is_gap(line.data[at]) &&
            (line.data[at] != ',' || !(at_every_comma || is_last)))
            continue;
        const struct bytes word = {line.data + start, at - start};
        if (word.size)
            put_into(rewriter, &rewriter->words, &word, sizeof word);
        start = at + 1;
    }
    return rewriter->words.size / sizeof(struct bytes);
}

static bool read_numbers(struct rewriter *rewriter, struct yolo_row *row, samepix_error *error) {
    if (!buffer_reserve(&rewriter->numbers, row->count * sizeof(double), error))
        return false;
    double *numbers = (double *)rewriter->numbers.data;
    row->numbers = numbers;
    for (size_t index = 0; index < row->count; index++) {
        const struct bytes word = row->words[index];
        if (memchr(word.data, '\0', word.size))
            return fail(error, SAMEPIX_BAD_INPUT, "it holds NUL bytes; save UTF-16 text as UTF-8");
        if (!decimal_parse(word, &numbers[index]))
            return fail(error, SAMEPIX_BAD_INPUT, "'%.*s' is not a number", (int)MIN(word.size, 40),
                        word.data);
    }
    return true;
}

bool yolo_next_row(struct rewriter *rewriter, struct yolo_row *row, samepix_error *error) {
    for (row->count = 0; !row->count && row->rest.size;) {
        const struct bytes line = take_line(&row->rest);
        row->line++;
        if ((row->count = split(rewriter, line, false)) < BOX_COLUMNS)
            row->count = split(rewriter, line, true);
        row->words = (const struct bytes *)rewriter->words.data;
        if (row->count && *row->words->data == '#') {
            notices_add(&rewriter->notices,
                        "comments in label files are left out, as YOLO readers refuse them");
            row->count = 0;
        }
    }
    return rewriter_check(rewriter, error) && read_numbers(rewriter, row, error);
}

/* Whether every third number after the box is a visibility: 0, 1 or 2. */
static bool has_flags(const struct yolo_row *row, bool *has_two) {
    if ((row->count - BOX_COLUMNS) % 3)
        return false;
    for (size_t at = BOX_COLUMNS + 2; at < row->count; at += 3) {
        if (row->numbers[at] != 0 && row->numbers[at] != 1 && row->numbers[at] != 2)
            return false;
        *has_two |= row->numbers[at] == 2;
    }
    return true;
}

/* How far the keypoints reach from the box's centre, as a share of the way to its edges: on the side where
 * they reach least, and on the side where they reach most. */
static void measure_reach(const struct yolo_row *row, size_t values, double *least, double *most) {
    const double *box = row->numbers + 1;
    double reach[4] = {0};
    for (const double *point = box + 4; point + values <= row->numbers + row->count; point += values) {
        const bool is_absent = point[0] <= 0 && point[1] <= 0 && (values == 2 || point[2] == 0);
        for (size_t axis = 0; !is_absent && axis < 2; axis++) {
            const double share = 2 * (point[axis] - box[axis]) / fmax(box[2 + axis], 1e-9);
            reach[axis] = fmax(reach[axis], share);
            reach[2 + axis] = fmax(reach[2 + axis], -share);
        }
    }
    *least = fmin(fmin(reach[0], reach[1]), fmin(reach[2], reach[3]));
    *most = fmax(fmax(reach[0], reach[1]), fmax(reach[2], reach[3]));
}

/* A polygon has an odd number of columns and no 2 among them. Where a row could be either, its first four
 * numbers show by whether they make a box around the rest. */
struct keypoint_shape yolo_guess_shape(struct rewriter *rewriter, struct bytes file) {
    static const double CLOSE = 0.5, LOOSE = 1.1;
    const struct keypoint_shape polygons = {NO_KEYPOINTS};
    struct yolo_row row = {without_byte_order_mark(file)};
    size_t columns = 0;
    bool all_have_flags = true, has_two = false, boxes_hold_triples = true, boxes_hug_pairs = true;
    samepix_error unread;
    while (yolo_next_row(rewriter, &row, &unread) && row.count) {
        if (row.count <= BOX_COLUMNS + 1)
            continue;
        if (columns && row.count != columns) {
            /* The row that differs is then the one to blame. */
            boxes_hold_triples = boxes_hug_pairs = false;
            break;
        }
        double least, most;
        columns = row.count;
        all_have_flags &= has_flags(&row, &has_two);
        measure_reach(&row, 3, &least, &most);
        boxes_hold_triples &= most <= LOOSE;
        measure_reach(&row, 2, &least, &most);
        boxes_hug_pairs &= most <= LOOSE && least >= CLOSE;
    }
    const bool is_certain = has_two || columns % 2 == 0;
    if (columns && columns <= BOX_COLUMNS + 3 * MAX_KEYPOINTS && all_have_flags &&
        (is_certain || boxes_hold_triples)) {
        notices_add(&rewriter->notices,
                    is_certain ? NULL
                               : "some label rows could be polygons, and were read as a box with keypoints; "
                                 "--keypoints Kx3 or --keypoints none settles it");
        return (struct keypoint_shape){(int32_t)(columns - BOX_COLUMNS) / 3, 3};
    }
    if (columns && boxes_hug_pairs)
        notices_add(&rewriter->notices,
                    "some label rows could be a box with keypoints, and were read as polygons; "
                    "--keypoints Kx2 or --keypoints none settles it");
    return polygons;
}
