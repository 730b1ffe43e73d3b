#include "dataset/annotations/yolo/rows.h"

#include <math.h>

#include "dataset/annotations/decimal.h"
#include "dataset/annotations/lines.h"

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
        /* YOLO's readers refuse comments, so they are left out. */
        if (row->count && *row->words->data == '#')
            row->count = 0;
    }
    return rewriter_check(rewriter, error) && read_numbers(rewriter, row, error);
}

/* A list of flags, such as 0 1 0 0 1, has no fraction. */
static bool is_row(struct bytes line, const char *gaps, bool *has_fraction) {
    size_t count = 0;
    bool has_own = false;
    double number;
    for (struct bytes word; (word = take_word(&line, gaps)).size; count++) {
        word.size -= word.data[word.size - 1] == ',';
        if (!decimal_parse(word, &number) || (!count && (number < 0 || number != floor(number))) ||
            (count && count < BOX_COLUMNS && fabs(number - 0.5) > 0.75))
            return false;
        has_own |= number != floor(number);
    }
    *has_fraction |= has_own && count >= BOX_COLUMNS;
    return count >= BOX_COLUMNS;
}

bool yolo_probe(const char *name, struct bytes start) {
    enum { LINES = 16 };
    int rows = 0, others = 0;
    bool has_fraction = false;
    while (start.size && rows + others < LINES && others <= rows + 2) {
        const struct bytes line = trim_spaces(take_line(&start));
        if (line.size && *line.data != '#')
            *(is_row(line, " \t;", &has_fraction) || is_row(line, " \t,", &has_fraction) ? &rows : &others) +=
                1;
    }
    return has_fraction && rows >= others;
}
