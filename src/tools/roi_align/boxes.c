#include "tools/roi_align/boxes.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <csv.h>

#include "base/bytes.h"
#include "base/number.h"
#include "codecs/codec.h"
#include "codecs/tensor/npy.h"
#include "tools/roi_align/cell_names.h"

enum { MAX_CELLS = 64, ABSENT = -1 };

struct reader {
    struct boxes *boxes;
    samepix_error *error;
    bool failed;
    uint8_t delimiter, line_end;
    int64_t line, header_line;
    char cells[MAX_CELLS][CELL_SIZE];
    int count, filled;      /* the cells of this row, and those up to the last that is not empty */
    int named[ROLES];       /* the cell of each role in the header */
    int sources[6];         /* the cell of each of the table's columns */
    bool starts_with_label; /* the header's first column is no part of a box */
    int row_length;         /* if the cells go by position, the number in every row */
    int image_cell;         /* of a column that names each box's image */
    char image[CELL_SIZE], first_image[CELL_SIZE]; /* the ends of such names, as long paths differ there */
    double sums[6];
    int64_t summary_line; /* if the latest row has a label such as "Total" */
    int64_t
        short_line; /* of the first row, while each could be a batch index and a box that lacks a number */
};

static void take_cell(void *bytes, size_t size, void *context) {
    struct reader *reader = context;
    if ((!size && reader->delimiter == ' ') || reader->count == MAX_CELLS)
        return;
    if (reader->count == reader->image_cell)
        snprintf(reader->image, CELL_SIZE, "%s", size ? (char *)bytes + size - MIN(size, CELL_SIZE - 1) : "");
    snprintf(reader->cells[reader->count++], CELL_SIZE, "%.*s", (int)MIN(size, CELL_SIZE - 1),
             size ? (char *)bytes : "");
    reader->filled = size ? reader->count : reader->filled;
}

/* A decimal comma is read unless it could as well be a thousands separator. */
static bool read_number(const char *cell, double *value, samepix_error *error) {
    char text[CELL_SIZE];
    char *comma = strchr(memcpy(text, cell, CELL_SIZE), ',');
    const char *digits = text + (*text == '-');
    if (comma && strlen(comma) == 4 && comma - digits <= 3 && *digits != '0' &&
        !digits[strspn(digits, "0123456789,")])
        return fail(error, SAMEPIX_BAD_INPUT,
                    "the comma in '%s' could mark decimals or thousands; use a point or nothing", cell);
    if (comma)
        *comma = '.';
    return (strlen(text) < CELL_SIZE - 1 && parse_real(text, value, error)) ||
           fail(error, SAMEPIX_BAD_INPUT, "'%s' is not a finite number", cell);
}

static bool is_number(const char *cell) {
    char *end;
    (void)strtod(cell, &end);
    return end > cell && !*end;
}

static int count_numbers(const struct reader *reader) {
    int numbers = 0;
    for (int cell = 0; cell < reader->filled; cell++)
        numbers += *reader->cells[cell] && strchr("0123456789+-.", *reader->cells[cell]);
    return numbers;
}

/* A label may start with # too. */
static bool is_comment(const struct reader *reader) {
    return *reader->cells[0] == '#' && !(reader->starts_with_label && count_numbers(reader) >= 4);
}

/* Titles and headers have hardly any numbers, while a box with mistakes in it has several, or starts with
 * one. */
static bool is_heading(const struct reader *reader) {
    return count_numbers(reader) < MIN(reader->filled, 2) &&
           !(reader->filled >= 4 && is_number(reader->cells[0]));
}

static void read_header(struct reader *reader) {
    int named[ROLES], found = 0, image_cell = ABSENT;
    /* NumPy puts "# " before a header. */
    const int skipped = reader->delimiter == ' ' && !strcmp(reader->cells[0], "#");
    for (int role = 0; role < ROLES; role++)
        named[role] = ABSENT;
    for (int cell = skipped; cell < reader->filled; cell++) {
        int role;
        if (names_role(reader->cells[cell], &role) && named[role] == ABSENT) {
            named[role] = cell - skipped;
            found++;
        }
        if (image_cell == ABSENT && names_image(reader->cells[cell]))
            image_cell = cell - skipped;
    }
    if (found < 4)
        return;
    memcpy(reader->named, named, sizeof named);
    reader->image_cell = image_cell;
    reader->header_line = reader->line;
    reader->starts_with_label = true;
    for (int role = 0; role < ROLES; role++)
        reader->starts_with_label &= named[role] != 0;
}

static bool use_columns(struct reader *reader, int columns, const int *sources) {
    for (int column = 1; column < columns; column++)
        if (sources[column] == ABSENT)
            return false;
    memcpy(reader->sources, sources, (size_t)columns * sizeof *sources);
    reader->boxes->table.dims[1] = columns;
    reader->boxes->lacks_batch = sources[0] == ABSENT;
    return true;
}

static bool choose_columns(struct reader *reader) {
    const int *at = reader->named, angle = MAX(at[RADIANS], at[DEGREES]);
    reader->boxes->in_degrees = angle != ABSENT && angle == at[DEGREES];
    const int x = at[at[CENTRE_X] == ABSENT ? BARE_X : CENTRE_X],
              y = at[at[CENTRE_Y] == ABSENT ? BARE_Y : CENTRE_Y];
    if (use_columns(reader, 6, (const int[]){at[BATCH], x, y, at[WIDTH], at[HEIGHT], angle}) ||
        (angle == ABSENT && at[X3] == ABSENT &&
         use_columns(reader, 5, (const int[]){at[BATCH], at[X1], at[Y1], at[X2], at[Y2]})))
        return true;
    if (reader->header_line) {
        reader->line = reader->header_line;
        return fail(reader->error, SAMEPIX_BAD_INPUT,
                    "the header must name two corners (x1, y1, x2, y2) or cx, cy, w, h, angle");
    }
    reader->row_length = reader->filled;
    reader->short_line = reader->filled == 4 && reader->count > 4 ? reader->line : 0;
    if (reader->filled == 4)
        return use_columns(reader, 5, (const int[]){ABSENT, 0, 1, 2, 3});
    if (reader->filled == 5 || reader->filled == 6)
        return use_columns(reader, reader->filled, (const int[]){0, 1, 2, 3, 4, 5});
    return fail(reader->error, SAMEPIX_BAD_INPUT,
                "a box needs 5 columns (batch, x1, y1, x2, y2) or 6 (batch, cx, cy, w, h, angle), or a "
                "header with those names; this row has %d",
                reader->filled);
}

/* The annotations of a whole dataset must not all be cut from one picture. */
static bool check_one_image(struct reader *reader) {
    if (!reader->boxes->lacks_batch || !*reader->image)
        return true;
    if (!*reader->first_image)
        memcpy(reader->first_image, reader->image, CELL_SIZE);
    return !strcmp(reader->first_image, reader->image) ||
           fail(reader->error, SAMEPIX_BAD_INPUT,
                "this box is in '%s' and the first is in '%s'; keep the rows of one image, or add a batch "
                "column",
                reader->image, reader->first_image);
}

static bool fail_summary(const struct reader *reader) {
    return fail(reader->error, SAMEPIX_BAD_INPUT,
                "this looks like a total or an average, not a box; remove the row, or give it another label");
}

/* A box can have such a label too, as a word on a receipt has, so it takes the figures or the last place. */
static bool check_summary(struct reader *reader, const double *row) {
    const struct tensor *table = &reader->boxes->table;
    bool is_labelled = false, is_sum = true, is_mean = true;
    for (int cell = 0; cell < reader->filled && table->dims[0]; cell++)
        is_labelled |= names_summary(reader->cells[cell]);
    for (int column = 1; column < table->dims[1]; column++) {
        is_sum &= fabs(row[column] - reader->sums[column]) <= 0.5;
        is_mean &= is_labelled && fabs(row[column] - reader->sums[column] / (double)table->dims[0]) <= 0.5;
        reader->sums[column] += row[column];
    }
    reader->summary_line = is_labelled ? reader->line : 0;
    return !is_labelled || !(is_sum || is_mean) || fail_summary(reader);
}

/* What only the whole table shows. */
static bool check_table(const struct reader *reader) {
    if (reader->summary_line)
        fail_summary(reader);
    else if (reader->short_line)
        error_set(
            reader->error, SAMEPIX_BAD_INPUT,
            "column 5 is empty; fill it in if the 0 is a batch index, or else remove the last separator");
    else
        return reader->boxes->table.dims[0] ||
               fail(reader->error, SAMEPIX_BAD_INPUT, "the file holds no boxes");
    error_prefix(reader->error, "line %" PRId64, MAX(reader->summary_line, reader->short_line));
    return false;
}

static bool read_row(struct reader *reader) {
    struct tensor *table = &reader->boxes->table;
    if (!table->dims[0] && (is_comment(reader) || is_heading(reader))) {
        read_header(reader);
        return true;
    }
    if (is_comment(reader))
        return true;
    if (!table->dims[0] && !choose_columns(reader))
        return false;
    if (reader->row_length && reader->filled != reader->row_length)
        return fail(reader->error, SAMEPIX_BAD_INPUT, "the first box has %d columns, and this row has %d",
                    reader->row_length, reader->filled);
    if (!check_one_image(reader))
        return false;
    double row[6] = {0};
    for (int column = 0; column < table->dims[1]; column++) {
        const int cell = reader->sources[column];
        if (cell >= reader->filled)
            return fail(reader->error, SAMEPIX_BAD_INPUT, "column %d is empty or missing", cell + 1);
        if (cell != ABSENT && !read_number(reader->cells[cell], &row[column], reader->error))
            return false;
    }
    if (!check_summary(reader, row))
        return false;
    reader->short_line = row[1] == 0 ? reader->short_line : 0;
    table->dims[0]++;
    return buffer_append(&reader->boxes->storage, row, (size_t)table->dims[1] * sizeof *row, reader->error);
}

static void end_row(int ending, void *context) {
    struct reader *reader = context;
    if (reader->filled && !reader->failed && !read_row(reader)) {
        reader->failed = true;
        error_prefix(reader->error, "line %" PRId64, reader->line);
    }
    reader->count = reader->filled = 0;
    *reader->image = '\0';
    reader->line += ending == reader->line_end;
}

/* Comments aside, the last line with a digit is a box, where the first may be a title. */
static uint8_t find_delimiter(const uint8_t *bytes, size_t size) {
    size_t start = size, end;
    do {
        for (end = start; end && !isdigit(bytes[end - 1]);)
            end--;
        for (start = end; start && bytes[start - 1] != '\n' && bytes[start - 1] != '\r';)
            start--;
    } while (start && bytes[start] == '#');
    for (const char *delimiter = ";\t|, "; *delimiter; delimiter++) {
        int count = 0;
        for (size_t index = start; index < end; index++)
            count += bytes[index] == (uint8_t)*delimiter;
        if (count >= 3)
            return (uint8_t)*delimiter;
    }
    return ',';
}

static bool parse_csv(const uint8_t *bytes, size_t size, struct boxes *boxes, samepix_error *error) {
    if (memchr(bytes, 0, size))
        return fail(error, SAMEPIX_BAD_INPUT,
                    "not a .npy file or UTF-8 text; save the boxes as CSV in UTF-8");
    const size_t mark = size - without_byte_order_mark((struct bytes){bytes, size}).size;
    struct reader reader = {boxes,
                            error,
                            .delimiter = find_delimiter(bytes, size),
                            .line_end = memchr(bytes, '\n', size) ? '\n' : '\r',
                            .line = 1,
                            .image_cell = ABSENT};
    for (int role = 0; role < ROLES; role++)
        reader.named[role] = ABSENT;
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL | CSV_APPEND_NULL);
    csv_set_delim(&parser, reader.delimiter);
    csv_set_blk_size(&parser, MAX(size / 16, CELL_SIZE));
    boxes->table = (struct tensor){SAMEPIX_F64, 2, {0, 5}};
    const bool parsed =
        csv_parse(&parser, bytes + mark, size - mark, take_cell, end_row, &reader) == size - mark &&
        !csv_fini(&parser, take_cell, end_row, &reader);
    const int cause = csv_error(&parser);
    csv_free(&parser);
    if (reader.failed)
        return false;
    if (!parsed)
        return cause == CSV_EPARSE
                   ? fail(error, SAMEPIX_BAD_INPUT, "line %" PRId64 ": a quote is misplaced or never closed",
                          reader.line)
                   : fail_memory(error);
    return check_table(&reader);
}

static bool parse_npy(const uint8_t *bytes, size_t size, struct boxes *boxes, samepix_error *error) {
    struct source source = {0};
    struct buffer ordered = {0};
    struct npy_header header;
    struct tensor stored;
    source_open_memory(&source, bytes, size);
    const bool done = npy_read_header(&source, &header, error) &&
                      npy_read_data(&source, &header, &ordered, &stored, error) &&
                      buffer_reserve(&boxes->storage, tensor_count(&stored) * sizeof(double), error);
    if (done) {
        boxes->table = stored.rank == 1 ? (struct tensor){.rank = 2, .dims = {1, stored.dims[0]}} : stored;
        boxes->table.type = SAMEPIX_F64;
        tensor_convert(&stored, SAMEPIX_F64, boxes->storage.data);
    }
    buffer_free(&ordered);
    source_free(&source);
    return done;
}

bool boxes_parse(const uint8_t *bytes, size_t size, struct boxes *boxes, samepix_error *error) {
    if (!size)
        return fail(error, SAMEPIX_BAD_INPUT, "the file is empty");
    if (size > MAX_BOXES_BYTES)
        return fail(error, SAMEPIX_TOO_LARGE, "the file is larger than the limit of %d bytes",
                    MAX_BOXES_BYTES);
    const bool parsed =
        (format_of_content(bytes, size) == FORMAT_NPY ? parse_npy : parse_csv)(bytes, size, boxes, error);
    boxes->table.data = boxes->storage.data;
    return parsed;
}
