#include "dataset/samples/label_table.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "base/io/path.h"
#include "base/number.h"
#include "dataset/annotations/decimal.h"
#include "dataset/common/hash_map.h"
#include "dataset/containers/fields.h"
#include "dataset/containers/kinds.h"

static size_t entry_count(const struct label_table *labels) {
    return labels->rows.size / sizeof(size_t);
}

static size_t row_of(const struct label_table *labels, size_t entry) {
    return ((const size_t *)labels->rows.data)[entry];
}

static const char *name_of_entry(const void *context, size_t entry) {
    const struct label_table *labels = context;
    return table_cell(&labels->table, row_of(labels, entry), labels->columns.name);
}

static const char *title_of(const struct label_table *labels, size_t column) {
    return table_cell(&labels->table, labels->columns.first_row - 1, column);
}

/* The title of the column that holds the 1. Empty unless there is just one. */
static const char *find_one(const struct label_table *labels, size_t entry) {
    const size_t *columns = (const size_t *)labels->one_hot.data;
    const char *class = "";
    size_t ones = 0;
    for (size_t index = 0; index < labels->one_hot.size / sizeof *columns; index++)
        if (is_one(table_cell(&labels->table, row_of(labels, entry), columns[index])))
            class = ones++ ? "" : title_of(labels, columns[index]);
    return class;
}

static const char *class_of_entry(const struct label_table *labels, size_t entry) {
    return labels->columns.is_one_hot
               ? find_one(labels, entry)
               : table_cell(&labels->table, row_of(labels, entry), labels->columns.class);
}

static bool have_one_class(const void *context, size_t entry, size_t other) {
    return !strcmp(class_of_entry(context, entry), class_of_entry(context, other));
}

/* An unquoted comma in a class makes a row too long. */
static bool is_too_long(const struct label_table *labels, size_t entry) {
    return table_row(&labels->table, row_of(labels, entry))->cell_count > labels->columns.width;
}

/* pandas writes 3.0 in a column that has gaps, and NumPy 3.0e+00. But 3.000 could be three thousand. */
static bool read_whole_number(const char *text, int64_t *number) {
    const char *end = text + (*text == '+');
    double real;
    if (scan_integer(&end, number) && !*end)
        return *number != NO_LABEL;
    if (!decimal_parse(bytes_of_text(text), &real) || real != floor(real) ||
        (real != 0 && strlen(end) == strlen(".000") && !end[1 + strspn(end + 1, "0")]))
        return false;
    *number = (int64_t)real;
    return true;
}

static bool is_gap(const char *class) {
    static const char *const gaps[] = {"", "-", "?", "na", "n/a", "#n/a", "<na>", "nan", "null"};
    for (size_t index = 0; index < COUNT_OF(gaps); index++)
        if (!strcasecmp(class, gaps[index]))
            return true;
    return false;
}

static bool looks_numeric(const char *class) {
    double unread;
    if (decimal_parse(bytes_of_text(class), &unread))
        return true;
    class += *class == '-';
    return !class[strspn(class, "0123456789+., \t")];
}

/* Tables that were joined repeat their header. But a title such as pandas' 0 may be a name as well. */
static bool find_rows(struct label_table *labels, samepix_error *error) {
    const struct label_columns *columns = &labels->columns;
    const char *title = columns->first_row ? title_of(labels, columns->name) : "";
    for (size_t row = columns->first_row; row < table_row_count(&labels->table); row++) {
        const char *name = table_cell(&labels->table, row, columns->name);
        if (*name && (strcmp(name, title) != 0 || looks_numeric(title)) &&
            !buffer_append(&labels->rows, &row, sizeof row, error))
            return false;
    }
    return true;
}

/* Titles, totals and comments name no file. */
static bool gives_class(const struct label_table *labels, size_t entry, bool follows_data) {
    const char *name = name_of_entry(labels, entry);
    if (is_gap(class_of_entry(labels, entry)) || is_too_long(labels, entry))
        return false;
    return labels->matches.is_used[entry] ||
           (*name != '#' &&
            (labels->columns.names_have_extensions ? is_image_extension(extension_of(name)) : follows_data));
}

static int compare_texts(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Spaces cannot show where a class ends and further columns begin. */
static bool may_hold_more_columns(const struct label_table *labels, const char **classes, size_t count) {
    for (size_t index = 0; index < count; index++) {
        const char *rest = classes[index] + strlen(classes[index]);
        while (rest > classes[index] && !isblank((unsigned char)rest[-1]))
            rest--;
        if (rest == classes[index] || !looks_numeric(rest))
            return false;
    }
    return labels->columns.delimiter == ' ';
}

static size_t count_letters(const char *text) {
    size_t count = 0;
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        count += isalpha(*at) || *at >= 0xc0;
    return count;
}

/* A and a may well be two classes, and so may C and C++. */
static bool check_spellings(const struct label_table *labels, samepix_error *error) {
    const char **classes = (const char **)labels->classes.data;
    const size_t count = labels->classes.size / sizeof *classes;
    struct hash_map seen = {0};
    bool done = true;
    for (size_t index = 0; done && index < count; index++) {
        const uint64_t hash = letters_hash(classes[index]);
        const int64_t other = count_letters(classes[index]) > 2 ? hash_map_get(&seen, hash) : -1;
        done = other < 0 ? hash_map_set(&seen, hash, (int64_t)index, error)
                         : fail(error, SAMEPIX_BAD_INPUT,
                                "the classes '%.80s' and '%.80s' differ only in letter case or punctuation, "
                                "or in how their "
                                "letters are stored; spell them alike, or more apart",
                                classes[other], classes[index]);
    }
    hash_map_free(&seen);
    if (!done)
        return false;
    return !may_hold_more_columns(labels, classes, count) ||
           fail(error, SAMEPIX_BAD_INPUT,
                "'%.80s' could be a class, or several columns; put commas between the columns, and give them "
                "a header",
                *classes);
}

/* A class that is a number must not be given another. */
static bool sort_classes(struct label_table *labels, samepix_error *error) {
    const char **classes = (const char **)labels->classes.data;
    const size_t count = labels->classes.size / sizeof *classes;
    int64_t number;
    qsort(classes, count, sizeof *classes, compare_texts);
    for (size_t index = 0; index < count; index++)
        if (read_whole_number(classes[index], &number) && number != (int64_t)index)
            return fail(error, SAMEPIX_BAD_INPUT,
                        "some classes are numbers, such as %.40s, and some are words, such as '%.80s'; make "
                        "them all one "
                        "or the other",
                        classes[index], classes[count - 1]);
    return true;
}

static bool add_class(struct label_table *labels, struct hash_map *seen, const char *class,
                      samepix_error *error) {
    return hash_map_get(seen, hash_text(class, 0)) >= 0 ||
           (hash_map_set(seen, hash_text(class, 0), 0, error) &&
            buffer_append(&labels->classes, &class, sizeof class, error));
}

/* Words among mostly numbers are mistakes, which must not renumber the rest. */
static bool find_classes(struct label_table *labels, samepix_error *error) {
    const size_t *one_hot = (const size_t *)labels->one_hot.data;
    struct hash_map seen = {0};
    size_t numbers = 0, words = 0;
    bool done = true, follows_data = labels->columns.first_row;
    for (size_t index = 0; done && index < labels->one_hot.size / sizeof *one_hot; index++) {
        *(looks_numeric(title_of(labels, one_hot[index])) ? &numbers : &words) += 1;
        done = add_class(labels, &seen, title_of(labels, one_hot[index]), error);
    }
    for (size_t entry = 0; done && !one_hot && entry < entry_count(labels); entry++) {
        const char *class = class_of_entry(labels, entry);
        follows_data |= labels->matches.is_used[entry];
        if (!gives_class(labels, entry, follows_data))
            continue;
        *(looks_numeric(class) ? &numbers : &words) += 1;
        done = add_class(labels, &seen, class, error);
    }
    hash_map_free(&seen);
    labels->classes.size = numbers >= words ? 0 : labels->classes.size;
    return done && (!labels->classes.size || (check_spellings(labels, error) && sort_classes(labels, error)));
}

bool label_table_parse(struct bytes file, const struct sample_names *samples, const char *class_title,
                       struct label_table *labels, samepix_error *error) {
    if (!label_columns_find(file, samples, class_title, &labels->table, &labels->columns, error) ||
        !find_rows(labels, error))
        return false;
    for (size_t column = 0; labels->columns.is_one_hot && column < labels->columns.width; column++)
        if (is_one_hot_column(&labels->table, &labels->columns, column) &&
            !buffer_append(&labels->one_hot, &column, sizeof column, error))
            return false;
    const struct entry_names entries = {entry_count(labels), labels, name_of_entry, have_one_class,
                                        .may_differ_in_folders = true};
    return match_names(samples, &entries, &labels->matches, error) && find_classes(labels, error);
}

void label_table_free(struct label_table *labels) {
    table_free(&labels->table);
    buffer_free(&labels->rows);
    buffer_free(&labels->classes);
    buffer_free(&labels->one_hot);
    matches_free(&labels->matches);
}

bool label_table_get(const struct label_table *labels, size_t sample, int64_t *label, samepix_error *error) {
    const int64_t entry = labels->matches.entries[sample];
    if (entry < 0)
        return fail(error, SAMEPIX_BAD_INPUT, "%s",
                    entry == MATCH_NONE ? "no row has its name"
                    : entry == MATCH_SEVERAL
                        ? "several rows have its name, with different classes"
                        : "the row with its name fits other inputs too; add their folders");
    const char *class = class_of_entry(labels, (size_t)entry);
    const int64_t line = table_row(&labels->table, row_of(labels, (size_t)entry))->line;
    if (!*class)
        return fail(error, SAMEPIX_BAD_INPUT, "line %" PRId64 ": %s", line,
                    labels->columns.is_one_hot ? "not just one of its classes holds a 1" : "it has no class");
    if (is_gap(class) && !labels->columns.is_one_hot)
        return fail(error, SAMEPIX_BAD_INPUT,
                    "line %" PRId64
                    ": it has no class, as '%s' marks a missing value; if it is a class, rename it",
                    line, class);
    if (is_too_long(labels, (size_t)entry))
        return fail(error, SAMEPIX_BAD_INPUT, "line %" PRId64 ": the row has more cells than the first",
                    line);
    if (!labels->classes.size)
        return read_whole_number(class, label) ||
               fail(error, SAMEPIX_BAD_INPUT, "line %" PRId64 ": the class '%.80s' is not a whole number",
                    line, class);
    const char **classes = (const char **)labels->classes.data;
    *label = (const char **)bsearch(&class, classes, labels->classes.size / sizeof class, sizeof class,
                                    compare_texts) -
             classes;
    return true;
}

const char *label_table_class(const struct label_table *labels, int64_t label) {
    return label >= 0 && (size_t)label < labels->classes.size / sizeof(char *)
               ? ((const char **)labels->classes.data)[label]
               : NULL;
}
