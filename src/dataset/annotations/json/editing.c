#include "dataset/annotations/json/editing.h"

#include <ctype.h>
#include <math.h>

#include "base/io/json.h"
#include "dataset/annotations/decimal.h"
#include "dataset/annotations/lines.h"
#include "dataset/annotations/moving.h"
#include "dataset/annotations/set.h"

bool fail_syntax(struct bytes content, const struct scanner *scanner, samepix_error *error) {
    const uint8_t *at = scanner->at;
    return fail_at_line(content, at,
                        at == scanner->end ? "the JSON ends too soon; the file is truncated"
                        : memchr(at, '\0', MIN((size_t)(scanner->end - at), 4))
                            ? "it holds NUL bytes; save UTF-16 text as UTF-8"
                            : "this is not valid JSON",
                        error);
}

bool read_json(struct bytes content, struct bytes *value, samepix_error *error) {
    struct scanner scanner = scanner_of(content);
    *value = scan_value(&scanner);
    scan_peek(&scanner);
    return (value->size && scanner.at == scanner.end) || fail_syntax(content, &scanner, error);
}

static struct bytes peek_rest(struct scanner *scanner) {
    return scan_peek(scanner) ? bytes_between(scanner->at, scanner->end) : (struct bytes){0};
}

struct bytes peek_member(struct bytes object, const char *name) {
    struct scanner scanner = scanner_of(object);
    struct bytes key;
    for (const bool is_object = scan_enter(&scanner, '{'); is_object && scan_member(&scanner, &key);
         scan_value(&scanner))
        if (scanned_is(key, name))
            return peek_rest(&scanner);
    return (struct bytes){0};
}

struct bytes peek_item(struct bytes list) {
    struct scanner scanner = scanner_of(list);
    return scan_enter(&scanner, '[') && scan_item(&scanner) ? peek_rest(&scanner) : (struct bytes){0};
}

bool has_content(struct bytes value) {
    return value.size && *value.data != 'n' && (*value.data != '[' || peek_item(value).size);
}

size_t count_items(struct bytes list) {
    struct scanner scanner = scanner_of(list);
    size_t count = 0;
    for (const bool is_list = scan_enter(&scanner, '['); is_list && scan_item(&scanner); count++)
        scan_value(&scanner);
    return count;
}

struct bytes unquoted(struct bytes value) {
    return value.size >= 2 && *value.data == '"' ? (struct bytes){value.data + 1, value.size - 2} : value;
}

bool read_number(struct bytes value, double *number) {
    return decimal_parse(unquoted(value), number);
}

struct vertex read_size(struct bytes width, struct bytes height) {
    struct vertex size;
    return read_number(width, &size.x) && read_number(height, &size.y) && size.x > 0 && size.y > 0
               ? size
               : (struct vertex){0};
}

bool read_numbers(struct rewriter *rewriter, struct scanner *scanner, const double **numbers, size_t *count) {
    bool is_read = scan_enter(scanner, '[');
    rewriter->numbers.size = 0;
    for (double number; is_read && scan_item(scanner);)
        if ((is_read = read_number(scan_value(scanner), &number)))
            put_into(rewriter, &rewriter->numbers, &number, sizeof number);
    *numbers = (const double *)rewriter->numbers.data;
    *count = rewriter->numbers.size / sizeof(double);
    return is_read && !rewriter->lacks_memory;
}

bool read_pairs(struct rewriter *rewriter, struct bytes list) {
    struct scanner scanner = scanner_of(list);
    const double *pair;
    size_t count;
    rewriter->polygon.size = 0;
    if (!scan_enter(&scanner, '['))
        return false;
    while (scan_item(&scanner)) {
        if (!read_numbers(rewriter, &scanner, &pair, &count) || count != 2)
            return false;
        add_vertex(rewriter, (struct vertex){pair[0], pair[1]});
    }
    return !rewriter->lacks_memory;
}

void put_list(struct rewriter *rewriter, const double *values, size_t count, int places) {
    put_text(rewriter, "[");
    for (size_t index = 0; index < count; index++) {
        char text[1 + DECIMAL_TEXT_SIZE] = ",";
        const size_t length = 1 + decimal_format(values[index], places, text + 1);
        put_into(rewriter, &rewriter->text, text + !index, length - !index);
    }
    put_text(rewriter, "]");
}

void put_pairs(struct rewriter *rewriter) {
    put_text(rewriter, "[");
    for (size_t index = 0; index < vertex_count(rewriter); index++) {
        const struct vertex point = vertices_of(rewriter)[index];
        put_text(rewriter, index ? "," : "");
        put_list(rewriter, (const double[]){point.x, point.y}, 2, PIXEL_PLACES);
    }
    put_text(rewriter, "]");
}

void put_key(struct rewriter *rewriter, const char *before, struct bytes key) {
    put_text(rewriter, before);
    put_bytes(rewriter, key);
    put_text(rewriter, ":");
}

bool put_name(struct rewriter *rewriter, const char *name, struct bytes old, samepix_error *error) {
    if (!name || bytes_equal(unquoted(old), bytes_of_text(name)))
        return true;
    if (!is_utf8(name, strlen(name)))
        return fail(error, SAMEPIX_BAD_INPUT,
                    "the image's new name is not UTF-8, so JSON cannot hold it; rename it");
    rewriter->words.size = 0;
    const bool is_read = scanned_string(old, &rewriter->words, error);
    if (is_read ? !strcmp((const char *)rewriter->words.data, name) : error->status == SAMEPIX_NO_MEMORY)
        return is_read;
    if (!json_append_line(&rewriter->text, json_text(name), error))
        return false;
    rewriter->text.size--;
    return true;
}

bool put_edited(struct rewriter *rewriter, struct bytes value, struct editor editor, samepix_error *error) {
    struct scanner scanner = scanner_of(value);
    const bool is_object = scan_enter(&scanner, '{');
    const uint8_t *copied = value.data + 1;
    struct bytes key = {0}, first_gap = {0};
    if (!is_object)
        scan_enter(&scanner, '[');
    put_range(rewriter, value.data, copied);
    for (size_t kept = 0; is_object ? scan_member(&scanner, &key) : scan_item(&scanner);) {
        const struct bytes old = scan_value(&scanner), gap = bytes_between(copied, old.data);
        const size_t before = rewriter->text.size;
        first_gap = first_gap.data ? first_gap : gap;
        put_bytes(rewriter, kept ? gap : first_gap);
        const size_t start = rewriter->text.size;
        if (!editor.edit(rewriter, editor.context, key, old, error))
            return false;
        if (rewriter->text.size == start && is_object)
            put_bytes(rewriter, old);
        else if (rewriter->text.size == start)
            rewriter->text.size = before;
        kept += rewriter->text.size > before;
        copied = end_of(old);
    }
    put_range(rewriter, copied, end_of(value));
    return true;
}

bool has_word(struct bytes key, const char *words) {
    for (size_t start = 0, at = 1; at <= key.size; at++) {
        if (at < key.size && isalpha(key.data[at - 1]) && isalpha(key.data[at]) &&
            !(islower(key.data[at - 1]) && isupper(key.data[at])))
            continue;
        if (is_word_among((struct bytes){key.data + start, at - start}, words))
            return true;
        start = at;
    }
    return false;
}

struct tally {
    size_t numbers;
    double largest;
    bool is_nested;
};

/* The text may end anywhere, and be nested as deep as it likes. */
static struct tally tally_numbers(struct bytes value) {
    struct scanner scanner = scanner_of(value);
    struct tally tally = {0};
    double number;
    for (int depth = 0, letter; (letter = scan_peek(&scanner)) && !scanner.has_failed;) {
        if (strchr("[]{},:", letter)) {
            depth += (letter == '[' || letter == '{') - (letter == ']' || letter == '}');
            tally.is_nested |= depth > 1;
            scanner.at++;
        } else if (read_number(scan_value(&scanner), &number)) {
            tally.numbers++;
            tally.largest = fmax(tally.largest, fabs(number));
        }
        if (depth <= 0)
            break;
    }
    return tally;
}

bool has_only_fractions(struct bytes value) {
    return tally_numbers(value).largest <= 1.1;
}

bool names_shapes(struct bytes key) {
    static const char shapes[] =
        " box boxes bbox bboxes bndbox rbox obb rect quad corners kpts keypoint keypoints "
        "landmark landmarks joints point points poly polygon polygons vertices "
        "segmentation rle lanes gtboxes fbox vbox hbox ";
    return has_word(key, shapes) && !contains(key, "3d") && !contains(key, "3D");
}

static bool is_shape(struct bytes key, struct bytes value) {
    if (names_shapes(key))
        return tally_numbers(value).numbers >= 2;
    return has_word(key, " mask masks ") && tally_numbers(value).is_nested;
}

static bool find_shapes(struct bytes key, struct scanner *scanner, int depth, bool spares_fractions) {
    enum { MAX_DEPTH = 8 };
    const uint8_t letter = scan_peek(scanner);
    const bool has_parts = letter == '[' || letter == '{';
    const struct bytes rest = bytes_between(scanner->at, scanner->end);
    const bool is_found = has_parts && is_shape(key, rest);
    if (!has_parts || is_found || depth == MAX_DEPTH) {
        scan_value(scanner);
        return is_found && !(spares_fractions && has_only_fractions(rest));
    }
    key = (struct bytes){0};
    for (scan_enter(scanner, letter); letter == '{' ? scan_member(scanner, &key) : scan_item(scanner);)
        if (find_shapes(key, scanner, depth + 1, spares_fractions))
            return true;
    return false;
}

bool holds_shapes(struct bytes key, struct bytes value) {
    struct scanner scanner = scanner_of(value);
    return find_shapes(key, &scanner, 0, false);
}

bool check_not_stale(const struct rewriter *rewriter, struct bytes key, struct bytes value,
                     samepix_error *error) {
    struct scanner scanner = scanner_of(value);
    return !(opens_with(value, '[') || opens_with(value, '{')) || moves_nothing(rewriter) ||
           !find_shapes(key, &scanner, 0, rewriter->stretches) ||
           fail(error, SAMEPIX_BAD_REQUEST,
                "%.*s holds shapes that samepix cannot move; take it out, or give --no-companions for the "
                "images alone",
                (int)MIN(key.size, 60), key.size ? (const char *)key.data : "");
}
