/* Tables of places in images that samepix cannot move, as competitions hand them out. */
#include <csv.h>
#include <ctype.h>
#include <math.h>

#include "dataset/annotations/decimal.h"
#include "dataset/annotations/format.h"
#include "dataset/annotations/json/roles.h"
#include "dataset/annotations/lines.h"

enum { COLUMNS = 256, ROWS = 64 };

extern const struct annotation_type metadata_table_type;

struct table {
    size_t row, column;
    unsigned roles;
    bool has_x[2], has_y[2]; /* under titles that have no role, and that have one */
    struct column {
        bool is_read; /* by the tables that samepix moves */
        bool is_named, has_shape, has_classes;
    } at[COLUMNS];
};

/* The numbers in a cell, whatever lies between them. */
struct numbers {
    size_t count, run, longest_run, words;
    double largest; /* NaN once one is negative */
    bool are_run_lengths;
};

static struct numbers numbers_in(struct bytes cell) {
    struct numbers found = {.are_run_lengths = true};
    double number, end = 0;
    for (struct bytes word; (word = take_word(&cell, " ,;:()[]{}'\"")).size;) {
        const bool is_number = decimal_parse(word, &number);
        found.words += !is_number;
        found.run = is_number ? found.run + 1 : 0;
        found.longest_run = MAX(found.longest_run, found.run);
        if (!is_number)
            continue;
        found.are_run_lengths &= number == floor(number) && (found.count % 2 ? number > 0 : number >= end);
        end = found.count++ % 2 ? end + number : number;
        found.largest = number < -2 ? NAN : isnan(found.largest) ? NAN : fmax(found.largest, number);
    }
    return found;
}

/* Classes come in any number, features have signs, and captions have more words than numbers. */
static bool is_shape(const struct column *column, struct bytes cell, struct numbers found) {
    const bool has_keys =
        (contains(cell, "'x") && contains(cell, "'y")) || (contains(cell, "\"x") && contains(cell, "\"y"));
    if (!(found.largest > 2) || found.count < 2)
        return false;
    if (column->is_named || has_keys)
        return true;
    if (found.words)
        return found.longest_run >= 4 && found.count >= 2 * found.words;
    return found.count >= 4 && found.count % 2 == 0 &&
           (found.are_run_lengths || found.count == 4 || contains(cell, "],") || contains(cell, "),"));
}

static void note_cell(struct column *column, struct bytes cell) {
    const struct numbers found = numbers_in(cell);
    column->has_shape |= is_shape(column, cell, found);
    column->has_classes |= !column->is_named && !found.words && found.count % 2 && found.largest > 1;
    column->is_read &= !cell.size || !isalpha(*cell.data) || found.count < 2;
}

static void take_cell(void *text, size_t size, void *context) {
    struct table *table = context;
    const struct bytes cell = {text, size};
    if (table->column == COLUMNS || table->row > ROWS)
        return;
    struct column *column = &table->at[table->column++];
    if (table->row) {
        note_cell(column, cell);
        return;
    }
    const enum role role = role_of(cell);
    table->roles |= 1U << role;
    column->is_read = role != ROLE_OTHER;
    column->is_named = names_shapes(cell);
    if (has_word(cell, " spacing resolution dpi "))
        return;
    table->has_x[role != ROLE_OTHER] |= has_word(cell, " x cx xc xmin xcenter xcentre ");
    table->has_y[role != ROLE_OTHER] |= has_word(cell, " y cy yc ymin ycenter ycentre ");
}

static void end_row(int ending, void *context) {
    struct table *table = context;
    table->row += table->column > 1;
    if (!table->row)
        *table = (struct table){0};
    table->column = 0;
}

static bool has_places(struct bytes start, unsigned char delimiter, bool is_read) {
    struct table table = {0};
    struct csv_parser parser;
    csv_init(&parser, 0);
    csv_set_delim(&parser, delimiter);
    const bool lacks_memory =
        csv_parse(&parser, start.data, start.size, take_cell, end_row, &table) < start.size;
    if (start.size < ANNOTATION_PROBE_BYTES)
        csv_fini(&parser, take_cell, end_row, &table);
    csv_free(&parser);
    const bool has_pair =
        (table.has_x[true] || table.has_x[false]) && (table.has_y[true] || table.has_y[false]);
    bool found = is_read && roles_give_box(table.roles) ? table.has_x[false] && table.has_y[false]
                                                        : has_pair || roles_give_box(table.roles);
    for (const struct column *column = table.at; column < table.at + COLUMNS; column++)
        found |= column->has_shape && !column->has_classes && !(is_read && column->is_read);
    return lacks_memory || (found && table.row > 1);
}

/* It comes before the tables that samepix moves, as one of those may hold more than it knows. */
static bool probe(const char *name, struct bytes start) {
    const bool is_read = metadata_table_type.format->probe(name, start);
    return has_places(start, ',', is_read) || has_places(start, ';', is_read) ||
           has_places(start, '\t', is_read);
}

const struct annotation_type foreign_table_type = {
    "a table of coordinates or run lengths",
    SCOPE_IMAGES,
    "csv",
    .way_ahead = CONVERT_ANNOTATIONS,
    .format = &(const struct annotation_format){" csv tsv ", probe, DRAWN_ON_STORED, true},
};
