#include "dataset/samples/tables/table.h"

#include <inttypes.h>

#include <csv.h>

#include "base/io/path.h"
#include "dataset/annotations/lines.h"
#include "dataset/containers/kinds.h"

struct reader {
    struct table *table;
    struct table_row row;
    int last_ending;
    bool has_failed;
    samepix_error *error;
};

static bool is_space(uint8_t letter) {
    return letter == ' ' || letter == '\t';
}

static struct bytes trimmed(struct bytes text) {
    while (text.size && is_space(text.data[text.size - 1]))
        text.size--;
    while (text.size && is_space(*text.data))
        text = (struct bytes){text.data + 1, text.size - 1};
    return text;
}

static size_t count_cells(const struct table *table) {
    return table->cell_starts.size / sizeof(size_t);
}

static void take_cell(void *bytes, size_t size, void *context) {
    struct reader *reader = context;
    struct table *table = reader->table;
    const struct bytes cell = trimmed((struct bytes){bytes, size});
    reader->has_failed =
        reader->has_failed ||
        !buffer_append(&table->cell_starts, &table->text.size, sizeof(size_t), reader->error) ||
        !buffer_append(&table->text, cell.data, cell.size, reader->error) ||
        !buffer_append(&table->text, "", 1, reader->error);
    if (cell.size)
        reader->row.cell_count = count_cells(table) - reader->row.first_cell;
    reader->last_ending = 0;
}

static void end_row(int ending, void *context) {
    struct reader *reader = context;
    struct table *table = reader->table;
    if (reader->row.cell_count && !reader->has_failed)
        reader->has_failed = !buffer_append(&table->rows, &reader->row, sizeof reader->row, reader->error);
    reader->row = (struct table_row){reader->row.line + (ending != '\n' || reader->last_ending != '\r'),
                                     count_cells(table)};
    reader->last_ending = ending;
}

static bool parse_csv(struct bytes file, uint8_t delimiter, struct reader *reader) {
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT_FINI | CSV_REPALL_NL);
    csv_set_delim(&parser, delimiter);
    csv_set_quote(&parser, reader->table->ignores_quotes ? '\0' : CSV_QUOTE);
    csv_set_blk_size(&parser, MAX(file.size / 16, 256));
    bool is_parsed = true;
    for (struct bytes rest = file; is_parsed && rest.size;) {
        reader->row.last_line = (size_t)(rest.data - file.data);
        const uint8_t *start = take_line(&rest).data;
        const size_t size = (size_t)(rest.data - start);
        is_parsed = csv_parse(&parser, start, size, take_cell, end_row, reader) == size;
    }
    is_parsed = is_parsed && !csv_fini(&parser, take_cell, end_row, reader);
    const int cause = csv_error(&parser);
    csv_free(&parser);
    if (!is_parsed && cause == CSV_EPARSE)
        return fail(reader->error, SAMEPIX_BAD_INPUT, "line %" PRId64 ": a quote is never closed",
                    reader->row.line);
    return is_parsed || fail_memory(reader->error);
}

static void take_unquoted(struct bytes cell, struct reader *reader) {
    cell = trimmed(cell);
    const size_t quotes = cell.size >= 2 && *cell.data == '"' && cell.data[cell.size - 1] == '"';
    take_cell((void *)(cell.data + quotes), cell.size - 2 * quotes, reader);
}

static bool ends_name(struct bytes line, size_t length) {
    const size_t tail = MIN(length, 8);
    return length &&
           (line.data[length - 1] == '"' ||
            is_image_extension(extension_of(path_of("%.*s", (int)tail, line.data + length - tail).text)));
}

/* The cut comes after a file's extension or a closing quote or, failing that, at the first space. */
static size_t first_cell_length(struct bytes line) {
    size_t first_space = line.size;
    for (size_t at = 0; at < line.size; at++) {
        if (is_space(line.data[at]) && ends_name(line, at))
            return at;
        first_space = is_space(line.data[at]) ? MIN(first_space, at) : first_space;
    }
    return first_space;
}

static void parse_words(struct bytes file, struct reader *reader) {
    for (size_t start = 0, end; start < file.size; start = end + 1) {
        for (end = start; end < file.size && file.data[end] != '\n' && file.data[end] != '\r';)
            end++;
        const struct bytes line = trimmed((struct bytes){file.data + start, end - start});
        const size_t length = first_cell_length(line);
        if (line.size) {
            take_unquoted((struct bytes){line.data, length}, reader);
            take_unquoted((struct bytes){line.data + length, line.size - length}, reader);
        }
        end_row(end < file.size ? file.data[end] : 0, reader);
    }
}

bool table_parse(struct bytes file, uint8_t delimiter, struct table *table, samepix_error *error) {
    struct reader reader = {table, {.line = 1}, .error = error};
    table->rows.size = table->cell_starts.size = table->text.size = 0;
    if (delimiter == ' ')
        parse_words(file, &reader);
    return (delimiter == ' ' || parse_csv(file, delimiter, &reader)) && !reader.has_failed;
}

void table_free(struct table *table) {
    buffer_free(&table->rows);
    buffer_free(&table->cell_starts);
    buffer_free(&table->text);
}

const char *table_cell(const struct table *table, size_t row, size_t column) {
    const struct table_row *cells = table_row(table, row);
    return column < cells->cell_count
               ? (const char *)table->text.data +
                     ((const size_t *)table->cell_starts.data)[cells->first_cell + column]
               : "";
}
