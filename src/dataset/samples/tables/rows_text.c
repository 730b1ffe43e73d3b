/* The rows of a CSV file, of a text with a name at the start of each line, or of a list of names. */
#include <ctype.h>
#include <inttypes.h>
#include <strings.h>

#include "base/io/json.h"
#include "base/io/json_scan.h"
#include "dataset/annotations/lines.h"
#include "dataset/samples/tables/rows.h"

struct reader {
    struct rows *rows;
    struct name_index *index;
    samepix_error *error;
    struct bytes file;
    struct table table;
    struct label_columns columns;
    struct buffer key, value, cell, tabbed;
};

static bool quote(struct reader *reader, const char *text, size_t row, struct buffer *json) {
    if (!reader->rows->fault.status && !is_utf8(text, strlen(text)))
        error_set(&reader->rows->fault, SAMEPIX_BAD_INPUT,
                  "line %" PRId64 " is not in UTF-8; save it as that", table_row(&reader->table, row)->line);
    json->size = 0;
    if (!json_append_line(json, json_text(text), reader->error))
        return false;
    json->size--;
    return true;
}

/* Not 007, nor an id that a double would round. */
static bool is_plain_number(const char *text) {
    enum { EXACT_DIGITS = 15 };
    const char *digits = text + (*text == '-');
    struct scanner scanner = scanner_of(bytes_of_text(text));
    return isdigit((unsigned char)*digits) && strspn(digits, "0123456789") <= EXACT_DIGITS &&
           scan_value(&scanner).size == strlen(text);
}

static bool put(struct reader *reader, const char *title, const char *cell, size_t row) {
    const bool is_number = is_plain_number(cell);
    return quote(reader, title, 0, &reader->key) && (is_number || quote(reader, cell, row, &reader->value)) &&
           rows_put(reader->rows, bytes_of_buffer(&reader->key),
                    is_number ? bytes_of_text(cell) : bytes_of_buffer(&reader->value), reader->error);
}

static const char *title_of(const struct reader *reader, size_t column) {
    return reader->columns.first_row ? table_cell(&reader->table, reader->columns.first_row - 1, column) : "";
}

static void blame_length(struct reader *reader, size_t row) {
    if (!reader->rows->fault.status)
        error_set(&reader->rows->fault, SAMEPIX_BAD_INPUT,
                  "line %" PRId64 ": the row has more cells than the first",
                  table_row(&reader->table, row)->line);
}

/* A caption's own commas often lack their quotes. It is then all that its line has after the other cells. */
static bool take_rest(struct reader *reader, size_t row) {
    const struct table_row *place = table_row(&reader->table, row);
    struct bytes rest = {reader->file.data + place->last_line, reader->file.size - place->last_line};
    rest = take_line(&rest);
    for (size_t column = 0; rest.size && column + 1 < reader->columns.width; column++) {
        const uint8_t *end = memchr(rest.data, reader->columns.delimiter, rest.size);
        const struct bytes cell = {rest.data, end ? (size_t)(end - rest.data) : 0};
        const bool is_plain =
            end && bytes_equal(trim_spaces(cell), bytes_of_text(table_cell(&reader->table, row, column)));
        rest = (struct bytes){rest.data + cell.size + is_plain, is_plain ? rest.size - cell.size - 1 : 0};
    }
    rest = trim_spaces(rest);
    if (!rest.size || (*rest.data == '"' && !reader->table.ignores_quotes))
        blame_length(reader, row);
    reader->cell.size = 0;
    return buffer_append(&reader->cell, rest.data, rest.size, reader->error) &&
           buffer_append(&reader->cell, "", 1, reader->error);
}

static bool put_column(struct reader *reader, size_t row, size_t column) {
    const size_t width = reader->columns.width;
    const bool has_more = column + 1 == width && table_row(&reader->table, row)->cell_count > width;
    const char *title = title_of(reader, column);
    return (!has_more || take_rest(reader, row)) &&
           put(reader,
               *title       ? title
               : width == 2 ? UNTITLED
                            : path_of("column %zu", column + 1).text,
               has_more ? (const char *)reader->cell.data : table_cell(&reader->table, row, column), row);
}

/* Tables that were joined repeat their header. */
static bool add_row(struct reader *reader, size_t row) {
    const struct label_columns *columns = &reader->columns;
    const char *name = table_cell(&reader->table, row, columns->name);
    if (!*name || ((*name == '#' || !strcmp(name, title_of(reader, columns->name))) &&
                   !name_index_has(reader->index, name)))
        return true;
    if (columns->name && table_row(&reader->table, row)->cell_count > columns->width &&
        !name_index_has(reader->index, name) && !is_image_name(bytes_of_text(name)))
        blame_length(reader, row);
    bool done = rows_begin(reader->rows, name, reader->error);
    if (done && columns->one_hot.size) {
        const char *class = one_hot_class(&reader->table, columns, row);
        done =
            *class ? put(reader, "label", class, row)
                   : rows_put(reader->rows, bytes_of_text("\"label\""), bytes_of_text("[]"), reader->error);
    }
    for (size_t column = 0; done && column < MAX(columns->width, table_row(&reader->table, row)->cell_count);
         column++)
        done = column == columns->name || (column >= columns->width && columns->name + 1 < columns->width) ||
               put_column(reader, row, column);
    return done && rows_end(reader->rows, reader->error);
}

static bool holds_rows(const struct reader *reader, const char *cell) {
    const char gaps[] = {(char)reader->columns.delimiter, '\r', '\n', '\0'};
    while ((cell = strchr(cell, '\n'))) {
        const size_t length = strcspn(++cell, gaps);
        if (cell[length] == *gaps &&
            name_index_has(reader->index, path_of("%.*s", (int)MIN(length, PATH_MAX), cell).text))
            return true;
    }
    return false;
}

/* A text that starts with a quote takes in the rows that follow, up to another. */
static void find_stray_quote(const struct reader *reader, samepix_error *fault) {
    for (size_t row = 0; !fault->status && row < table_row_count(&reader->table); row++)
        for (size_t column = 0; column < table_row(&reader->table, row)->cell_count; column++)
            if (holds_rows(reader, table_cell(&reader->table, row, column)))
                error_set(fault, SAMEPIX_BAD_INPUT, "line %" PRId64 ": a quote is not closed in its row",
                          table_row(&reader->table, row)->line);
}

/* Between tabs and bars, quotes are often only text. */
static bool find_columns(struct reader *reader, struct bytes file) {
    samepix_error *fault = &reader->rows->fault;
    if (label_columns_guess(file, reader->index, &reader->table, &reader->columns, fault)) {
        fault->status = SAMEPIX_OK;
        find_stray_quote(reader, fault);
    }
    if (fault->status == SAMEPIX_NO_MEMORY)
        return fail_memory(reader->error);
    if (reader->table.ignores_quotes ||
        (reader->columns.width ? !fault->status || strchr(",;", reader->columns.delimiter)
                               : !contains(file, "\"")))
        return true;
    reader->table.ignores_quotes = true;
    return find_columns(reader, file);
}

static bool read_list(struct reader *reader, struct bytes file) {
    for (struct bytes rest = file; rest.size;) {
        const struct bytes line = trim_spaces(take_line(&rest));
        const struct path name = path_of("%.*s", (int)MIN(line.size, PATH_MAX), line.data);
        reader->rows->has_name_title |= !rows_count(reader->rows) && is_name_title(line);
        if (name_index_has(reader->index, name.text) &&
            !(rows_begin(reader->rows, name.text, reader->error) && rows_end(reader->rows, reader->error)))
            return false;
    }
    return true;
}

bool rows_read_text(struct rows *rows, struct bytes file, struct name_index *index, samepix_error *error) {
    struct reader reader = {rows, index, error};
    const struct label_columns *columns = &reader.columns;
    bool done = tabs_for_spaces(file, &reader.tabbed, error);
    reader.file = reader.tabbed.size ? bytes_of_buffer(&reader.tabbed) : file;
    done = done && find_columns(&reader, reader.file) && (columns->width || read_list(&reader, file));
    if (columns->width) {
        rows->has_titles = columns->first_row;
        const char *title = title_of(&reader, columns->name);
        rows->has_name_title = is_name_title(bytes_of_text(title)) ||
                               (strlen(title) > 2 && !strcasecmp(title + strlen(title) - 2, "id"));
    }
    for (size_t row = columns->first_row; done && columns->width && row < table_row_count(&reader.table);
         row++)
        done = add_row(&reader, row);
    for (size_t at = 0; done && at < columns->one_hot.size / sizeof at; at++)
        done = buffer_printf(&rows->classes, error, "%s%c",
                             title_of(&reader, ((const size_t *)columns->one_hot.data)[at]), 0);
    table_free(&reader.table);
    struct buffer *buffers[] = {&reader.columns.one_hot, &reader.key, &reader.value, &reader.cell,
                                &reader.tabbed};
    for (size_t at = 0; at < COUNT_OF(buffers); at++)
        buffer_free(buffers[at]);
    return done;
}
