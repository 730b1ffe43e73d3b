#include "dataset/samples/tables/label_columns.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "base/bytes.h"
#include "base/io/path.h"
#include "dataset/annotations/decimal.h"
#include "dataset/containers/kinds.h"
#include "dataset/samples/class_names.h"

enum { MAX_COLUMNS = 32, MAX_HEADING_ROWS = 20, MAX_ONE_HOT_COLUMNS = 4096 };
#define NOWHERE SIZE_MAX

bool is_name_title(struct bytes title) {
    return is_title_among(title, " file filename filepath fname path name id key image imageid imagename "
                                 "imagepath img imgid imgname imgpath imagefile ");
}

static bool is_class_title(const char *cell, const char *class_title) {
    return class_title ? !strcasecmp(cell, class_title) : class_rank_of(bytes_of_text(cell)) >= USUAL_CLASS;
}

size_t name_length(const char *cell) {
    const char *mark = strrchr(cell, '#');
    return mark && mark[1] && !mark[1 + strspn(mark + 1, "0123456789")] &&
                   is_image_extension(extension_of(path_of("%.*s", (int)(mark - cell), cell).text))
               ? (size_t)(mark - cell)
               : strlen(cell);
}

static uint64_t hash_name(const char *cell) {
    const size_t length = name_length(cell);
    return loosest_hash(cell[length] ? path_of("%.*s", (int)length, cell).text : cell);
}

bool name_index_fill(struct name_index *index, const struct sample_names *samples, samepix_error *error) {
    struct path path;
    for (size_t sample = 0; sample < samples->count; sample++) {
        samples->get(samples->context, sample, &path);
        if (!hash_map_set(&index->samples, loosest_hash(path.text), 0, error))
            return false;
    }
    return true;
}

bool name_index_has(const struct name_index *index, const char *cell) {
    return hash_map_get(&index->samples, hash_name(cell)) >= 0;
}

struct choice {
    uint8_t delimiter;
    size_t column, first_hit;
    int64_t score;
};

struct chooser {
    struct name_index *index;
    struct choice best;
    struct choice rival; /* another column that does as well */
    bool has_lone_name;  /* a row names a sample, and has nothing else */
    samepix_error first_fault;
};

/* pandas writes its row numbers under no title, and calls them "Unnamed: 0" when it reads them back. */
static bool is_index_title(const char *cell) {
    return !*cell || !strncmp(cell, "Unnamed: ", strlen("Unnamed: "));
}

static bool has_index(const struct table *table) {
    return table_row_count(table) > 1 && table_row(table, 0)->cell_count > 1 &&
           is_index_title(table_cell(table, 0, 0)) && *table_cell(table, 1, 0);
}

/* It numbers the columns that have no name. */
static bool has_numbered_header(const struct table *table, uint8_t delimiter) {
    const size_t first = has_index(table),
                 width = table_row_count(table) > 1 ? table_row(table, 0)->cell_count : 0;
    for (size_t column = first; column < width; column++) {
        char number[24];
        snprintf(number, sizeof number, "%zu", column - first);
        if (strcmp(number, table_cell(table, 0, column)) != 0)
            return false;
    }
    return width > 1 && delimiter != ' ';
}

static size_t count_pandas_headers(const struct table *table, uint8_t delimiter) {
    return has_index(table) || has_numbered_header(table, delimiter);
}

/* Row numbers and classes name files such as 1.jpg too, so extensions and a fitting title count for more. */
static bool try_column(struct chooser *chooser, const struct table *table, struct choice choice,
                       samepix_error *error) {
    enum { CLASS_WEIGHT = 1, INDEX_WEIGHT = 2, USUAL_WEIGHT = 5, NAME_WEIGHT = 10 };
    const size_t first_row = count_pandas_headers(table, choice.delimiter);
    const bool is_index = first_row && is_index_title(table_cell(table, 0, choice.column));
    int64_t weight = is_index && table_row(table, 0)->cell_count > 2 ? INDEX_WEIGHT
                     : is_index                                      ? NAME_WEIGHT
                                                                     : USUAL_WEIGHT;
    chooser->index->columns_tried++;
    for (size_t row = 0; row < table_row_count(table); row++) {
        const char *cell = table_cell(table, row, choice.column);
        if (!*cell)
            continue;
        const uint64_t hash = hash_name(cell);
        const int64_t last_column = row < first_row ? -1 : hash_map_get(&chooser->index->samples, hash);
        if (table_row(table, row)->cell_count < 2) {
            chooser->has_lone_name |= last_column >= 0;
            continue;
        }
        if (!choice.score && row < MAX_HEADING_ROWS)
            weight = is_name_title(bytes_of_text(cell))   ? NAME_WEIGHT
                     : !row && is_class_title(cell, NULL) ? CLASS_WEIGHT
                                                          : weight;
        if (last_column < 0 || last_column == chooser->index->columns_tried)
            continue;
        if (!hash_map_set(&chooser->index->samples, hash, chooser->index->columns_tried, error))
            return false;
        choice.first_hit = choice.score ? choice.first_hit : row;
        choice.score += is_image_extension(extension_of(cell)) ? 4 : 1;
    }
    choice.score *= weight;
    if (choice.score == chooser->best.score && choice.delimiter == chooser->best.delimiter)
        chooser->rival = choice;
    chooser->best = choice.score > chooser->best.score ? choice : chooser->best;
    return true;
}

/* Of two columns and no more, the names come first. */
static bool check_no_rival(const struct chooser *chooser, const struct table *table, samepix_error *error) {
    const struct choice best = chooser->best, rival = chooser->rival;
    if (rival.score != best.score ||
        table_row(table, best.first_hit)->cell_count <= 2 + (size_t)has_index(table))
        return true;
    for (size_t row = best.first_hit; row < table_row_count(table); row++)
        if (loosest_hash(table_cell(table, row, best.column)) !=
            loosest_hash(table_cell(table, row, rival.column)))
            return fail(
                error, SAMEPIX_BAD_INPUT,
                "columns %zu and %zu both name the inputs; give only the right one a title such as file",
                best.column + 1, rival.column + 1);
    return true;
}

static bool try_delimiter(struct chooser *chooser, const struct table *table, uint8_t delimiter,
                          samepix_error *error) {
    size_t width = 0;
    for (size_t row = 0; row < table_row_count(table); row++)
        width = MAX(width, table_row(table, row)->cell_count);
    for (size_t column = 0; column < MIN(width, MAX_COLUMNS); column++)
        if (!try_column(chooser, table, (struct choice){delimiter, column}, error))
            return false;
    return true;
}

/* A table with an open quote is judged by the rows before that, and fails if it is chosen. */
static bool try_delimiters(struct chooser *chooser, struct bytes file, struct table *table,
                           samepix_error *error) {
    for (const uint8_t *delimiter = (const uint8_t *)",;\t| "; *delimiter; delimiter++) {
        if (!file.size || !memchr(file.data, *delimiter, file.size))
            continue;
        if (!table_parse(file, *delimiter, table, error)) {
            if (error->status == SAMEPIX_NO_MEMORY)
                return false;
            chooser->first_fault = chooser->first_fault.status ? chooser->first_fault : *error;
        }
        if (!try_delimiter(chooser, table, *delimiter, error))
            return false;
    }
    return true;
}

static bool choose(struct chooser *chooser, struct bytes file, const struct sample_names *samples,
                   struct table *table, samepix_error *error) {
    struct path path = {""};
    if (!name_index_fill(chooser->index, samples, error) || !try_delimiters(chooser, file, table, error))
        return false;
    if (chooser->best.score)
        return table_parse(file, chooser->best.delimiter, table, error) &&
               check_no_rival(chooser, table, error);
    if (chooser->has_lone_name)
        return fail(error, SAMEPIX_BAD_INPUT, "the rows that name inputs have no class");
    if (samples->count)
        samples->get(samples->context, 0, &path);
    *error = chooser->first_fault;
    return !error->status &&
           fail(error, SAMEPIX_BAD_INPUT, "no row has the name of an input, such as '%.150s', and a class",
                base_name(path.text));
}

static size_t find_header(const struct table *table, struct choice choice, const char *class_title) {
    if (count_pandas_headers(table, choice.delimiter))
        return 0;
    for (size_t row = MIN(choice.first_hit, MAX_HEADING_ROWS); row--;) {
        const char *name = table_cell(table, row, choice.column);
        const size_t width = table_row(table, row)->cell_count;
        for (size_t column = 0; width >= 2 && !is_image_extension(extension_of(name)) && column < width;
             column++)
            if (column == choice.column ? is_name_title(bytes_of_text(name))
                                        : is_class_title(table_cell(table, row, column), class_title))
                return row;
    }
    return NOWHERE;
}

/* Counts the other cells of a row that have something in them or, if `by_title`, a class's title. */
static size_t find_class(const struct table *table, size_t row, bool by_title, const char *class_title,
                         struct label_columns *columns) {
    size_t count = 0;
    for (size_t column = 0; column < table_row(table, row)->cell_count; column++) {
        const char *cell = table_cell(table, row, column);
        if (column != columns->name &&
            (by_title ? is_class_title(cell, class_title)
                      : *cell && (row || !has_index(table) || !is_index_title(cell))) &&
            !count++)
            columns->class = column;
    }
    return count;
}

static bool is_one(const char *cell) {
    double number;
    return !strcasecmp(cell, "true") || (decimal_parse(bytes_of_text(cell), &number) && number == 1);
}

static bool is_zero(const char *cell) {
    double number;
    return !*cell || !strcasecmp(cell, "false") ||
           (decimal_parse(bytes_of_text(cell), &number) && number == 0);
}

/* Words are mistakes in their rows, or a header that was repeated. The last row may hold totals. */
static bool is_one_hot_column(const struct table *table, const struct label_columns *columns, size_t column) {
    size_t flags = 0, words = 0;
    double unread;
    for (size_t row = columns->first_row; row < table_row_count(table); row++) {
        const char *cell = table_cell(table, row, column);
        if (is_one(cell) || is_zero(cell))
            flags += *cell != 0;
        else if (!decimal_parse(bytes_of_text(cell), &unread))
            words++;
        else if (row + 1 < table_row_count(table))
            return false;
    }
    return flags > words && column != columns->name &&
           !is_index_title(table_cell(table, columns->first_row - 1, column));
}

/* Most rows must have a single 1, or else the columns are attributes. */
static bool find_one_hot(const struct table *table, struct choice choice, struct label_columns *columns,
                         samepix_error *error) {
    for (size_t row = 0; !columns->first_row && row < choice.first_hit; row++)
        columns->first_row = table_row(table, row)->cell_count >= columns->width ? row + 1 : 0;
    if (!columns->first_row)
        return true;
    columns->width = table_row(table, columns->first_row - 1)->cell_count;
    size_t *ones = calloc(table_row_count(table), sizeof *ones), singles = 0;
    bool done = true;
    if (!ones)
        return fail_memory(error);
    for (size_t column = 0; done && column < MIN(columns->width, MAX_ONE_HOT_COLUMNS); column++) {
        const bool is_class = is_one_hot_column(table, columns, column);
        done = !is_class || buffer_append(&columns->one_hot, &column, sizeof column, error);
        for (size_t row = columns->first_row; is_class && row < table_row_count(table); row++)
            ones[row] += is_one(table_cell(table, row, column));
    }
    for (size_t row = columns->first_row; row < table_row_count(table); row++)
        singles += ones[row] == 1;
    free(ones);
    if (columns->one_hot.size <= sizeof(size_t) || columns->width > MAX_ONE_HOT_COLUMNS ||
        2 * singles <= table_row_count(table) - columns->first_row)
        columns->one_hot.size = 0;
    return done;
}

const char *one_hot_class(const struct table *table, const struct label_columns *columns, size_t row) {
    const size_t *flags = (const size_t *)columns->one_hot.data;
    const char *class = "";
    size_t ones = 0;
    for (size_t index = 0; index < columns->one_hot.size / sizeof *flags; index++)
        if (is_one(table_cell(table, row, flags[index])))
            class = ones++ ? "" : table_cell(table, columns->first_row - 1, flags[index]);
    return class;
}

static void take_choice(const struct table *table, struct choice choice, size_t header,
                        struct label_columns *columns) {
    buffer_free(&columns->one_hot);
    *columns = (struct label_columns){
        choice.column, .first_row = header == NOWHERE ? 0 : header + 1,
        is_image_extension(extension_of(table_cell(table, choice.first_hit, choice.column))),
        table_row(table, header == NOWHERE ? choice.first_hit : header)->cell_count, choice.delimiter};
}

static bool choose_class(const struct table *table, struct choice choice, const char *class_title,
                         struct label_columns *columns, samepix_error *error) {
    const size_t header = find_header(table, choice, class_title);
    const bool has_header = header != NOWHERE;
    const size_t row = has_header ? header : choice.first_hit;
    take_choice(table, choice, header, columns);
    if ((has_header && find_class(table, row, true, class_title, columns) == 1) ||
        (!class_title && find_class(table, row, false, NULL, columns) == 1))
        return true;
    if (!class_title && !find_one_hot(table, choice, columns, error))
        return false;
    if (columns->one_hot.size)
        return true;
    if (class_title)
        return fail(error, SAMEPIX_BAD_INPUT,
                    "no header has one column called '%.80s', which --label-key names", class_title);
    return fail(error, SAMEPIX_BAD_INPUT, "line %" PRId64 ": several columns could hold the class; %s",
                table_row(table, row)->line,
                has_header ? "name one with --label-key" : "add a header that calls one of them label");
}

bool label_columns_find(struct bytes file, const struct sample_names *samples, const char *class_title,
                        struct table *table, struct label_columns *columns, samepix_error *error) {
    struct name_index index = {.columns_tried = 0};
    struct chooser chooser = {&index};
    if (file.size && memchr(file.data, '\0', file.size))
        return fail(error, SAMEPIX_BAD_INPUT,
                    "not a .npy array or UTF-8 text; save the table as CSV in UTF-8");
    const bool done = choose(&chooser, without_byte_order_mark(file), samples, table, error) &&
                      choose_class(table, chooser.best, class_title, columns, error);
    hash_map_free(&index.samples);
    return done;
}

/* Rows for images that are absent may come first, so a header must differ in its form. */
static size_t guess_header(const struct table *table, struct choice choice) {
    const size_t known = find_header(table, choice, NULL);
    const char *example = table_cell(table, choice.first_hit, choice.column);
    for (size_t row = MIN(choice.first_hit, MAX_HEADING_ROWS); known == NOWHERE && row--;) {
        const char *name = table_cell(table, row, choice.column);
        if ((*name != '#' || choice.delimiter != ' ') &&
            table_row(table, row)->cell_count >= table_row(table, choice.first_hit)->cell_count &&
            (strchr(example, '.') ? !strchr(name, '.')
                                  : strpbrk(example, "0123456789") && !strpbrk(name, "0123456789")))
            return row;
    }
    return known;
}

/* Flags beside a class are attributes, and those of splits are no classes. */
static bool may_be_one_hot(const struct table *table, const struct label_columns *columns) {
    for (size_t column = 0; columns->first_row && column < columns->width; column++) {
        const struct bytes title = bytes_of_text(table_cell(table, columns->first_row - 1, column));
        if (class_rank_of(title) || names_a_split(title))
            return false;
    }
    return columns->first_row;
}

bool label_columns_guess(struct bytes file, struct name_index *index, struct table *table,
                         struct label_columns *columns, samepix_error *error) {
    struct chooser chooser = {index};
    columns->width = 0;
    if (!try_delimiters(&chooser, file, table, error))
        return false;
    if (!chooser.best.score)
        return true;
    const bool is_parsed = table_parse(file, chooser.best.delimiter, table, error);
    if (!is_parsed && error->status == SAMEPIX_NO_MEMORY)
        return false;
    take_choice(table, chooser.best, guess_header(table, chooser.best), columns);
    const bool done =
        is_parsed && (!may_be_one_hot(table, columns) || find_one_hot(table, chooser.best, columns, error));
    if (columns->one_hot.size / sizeof(size_t) + 1 + has_index(table) < columns->width)
        columns->one_hot.size = 0;
    return done;
}
