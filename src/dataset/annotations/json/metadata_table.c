/* A CSV file that names images: Hugging Face's metadata.csv, or a table with their sizes or a row for each
 * box. A row is rewritten as the JSON object of its numbers and lists. libcsv cannot tell where a cell lies,
 * which keeping the others' spelling needs. */
#include <stdlib.h>
#include <strings.h>

#include "dataset/annotations/json/classes.h"
#include "dataset/annotations/json/row.h"
#include "dataset/annotations/lines.h"
#include "dataset/annotations/set.h"

enum { MAX_COLUMNS = 4096 };

struct header {
    struct bytes titles;
    uint8_t delimiter;
    size_t name_column;
    bool has_name, lists_each_image; /* and so keeps a row whose box is gone */
    bool has_shapes, has_size;
};

struct table_index {
    struct header header;
    struct row_style style;
};

/* Takes a cell, with its quotes, off a row. The row has no data after its last one. */
static struct bytes take_cell(struct bytes *row, uint8_t delimiter) {
    const struct bytes rest = *row;
    size_t length = 0;
    for (bool is_quoted = false; length < rest.size; length++) {
        const uint8_t letter = rest.data[length];
        if (!is_quoted && (letter == delimiter || letter == '\r' || letter == '\n'))
            break;
        is_quoted ^= letter == '"' && *rest.data == '"';
    }
    const bool has_more = length < rest.size && rest.data[length] == delimiter;
    *row = has_more ? (struct bytes){rest.data + length + 1, rest.size - length - 1} : (struct bytes){0};
    return (struct bytes){rest.data, length};
}

/* With its line break. */
static struct bytes take_row(struct bytes *rest, uint8_t delimiter) {
    const uint8_t *start = rest->data, *end = start;
    for (struct bytes cells = *rest; cells.data;)
        end = end_of(take_cell(&cells, delimiter));
    *rest = bytes_between(end, end_of(*rest));
    take_line(rest);
    return bytes_between(start, rest->data);
}

static struct header read_titles(struct bytes titles, uint8_t delimiter) {
    static const char names[] =
        " file_name filename file fname path filepath file_path image img image_id imageid "
        "image_name image_path img_name img_path ";
    struct header header = {titles, delimiter};
    unsigned roles = 0;
    for (size_t column = 0; titles.data && column < MAX_COLUMNS; column++) {
        const struct bytes title = trim_spaces(unquoted(trim_spaces(take_cell(&titles, delimiter))));
        const bool is_own = bytes_equal(title, bytes_of_text("file_name"));
        roles |= 1U << role_of(title);
        header.has_shapes |= names_shapes(title) || is_word_among(title, " EncodedPixels ");
        if (is_own || (!header.has_name && is_word_among(title, names)))
            header.name_column = column;
        header.has_name |= is_word_among(title, names);
        header.lists_each_image |= is_own;
    }
    header.has_name &= !titles.data;
    header.has_shapes |= roles_give_box(roles);
    header.has_size = roles_give_size(roles);
    return header;
}

/* Leaves `rest` after the header, which may follow a title or empty rows. */
static struct header find_header(struct bytes *rest) {
    enum { MAX_HEADING_ROWS = 8 };
    struct header lone = {0};
    for (int row = 0; rest->size && row < MAX_HEADING_ROWS; row++) {
        const struct bytes line = take_line(rest);
        for (const uint8_t *delimiter = (const uint8_t *)";\t,"; *delimiter; delimiter++) {
            const struct header header = read_titles(line, *delimiter);
            if (header.has_name && memchr(line.data, *delimiter, line.size))
                return header;
            lone = header;
        }
        if (lone.has_name)
            break;
    }
    return lone;
}

static bool probe(const char *name, struct bytes start) {
    const struct header header = find_header(&start);
    return header.has_name && (header.has_shapes || header.has_size ||
                               (header.lists_each_image && strcasestr(base_name(name), "metadata.")));
}

/* They may lie in a cell, under a title such as objects. */
static bool holds_shapes_in_rows(struct bytes content) {
    return find_header(&content).has_shapes || contains(content, "bbox");
}

static bool append_unquoted(struct buffer *output, struct bytes cell, samepix_error *error) {
    const bool is_quoted = opens_with(cell, '"');
    cell = is_quoted ? unquoted(cell) : trim_spaces(cell);
    for (size_t at = 0; at < cell.size; at += is_quoted && cell.data[at] == '"' ? 2 : 1)
        if (!buffer_append(output, cell.data + at, 1, error))
            return false;
    return true;
}

static void exchange(uint8_t *text, size_t size, uint8_t old, uint8_t new) {
    for (size_t at = 0; at < size; at++)
        text[at] = text[at] == old ? new : text[at];
}

/* Makes a string of what follows `start`. */
static bool quote(struct buffer *json, size_t start, samepix_error *error) {
    const size_t size = json->size - start;
    if (!buffer_reserve(json, start + 3 * size + 2, error))
        return false;
    const uint8_t *text = memmove(json->data + start + 2 * size + 2, json->data + start, size);
    uint8_t *end = json->data + start;
    *end++ = '"';
    for (size_t at = 0; at < size; at++) {
        if (text[at] == '"' || text[at] == '\\')
            *end++ = '\\';
        *end++ = MAX(text[at], ' ');
    }
    *end++ = '"';
    json->size = (size_t)(end - json->data);
    return true;
}

/* pandas writes lists and dictionaries as Python prints them, with single quotes. */
static bool append_value(struct buffer *json, struct bytes title, struct bytes cell, samepix_error *error) {
    const size_t start = json->size;
    struct bytes value;
    samepix_error unread;
    double number;
    const struct bytes inside = trim_spaces(unquoted(cell));
    if (read_number(inside, &number))
        return buffer_printf(json, error, "\"%.*s\"", (int)inside.size, inside.data);
    if (!append_unquoted(json, cell, error))
        return false;
    const struct bytes text =
        json->size > start ? bytes_between(json->data + start, json->data + json->size) : inside;
    const bool has_parts = opens_with(text, '[') || opens_with(text, '{');
    if (has_parts && !contains(text, "\""))
        exchange(json->data + start, text.size, '\'', '"');
    if (has_parts && read_json(text, &value, &unread))
        return true;
    if (text.size && names_class(title))
        return quote(json, start, error);
    /* Shapes in another spelling must not pass as words. */
    const bool hides_shapes =
        (names_shapes(title) || role_of(title) == ROLE_GROUP || contains(title, "EncodedPixels")) &&
        (has_parts || read_number(take_word(&(struct bytes){text.data, text.size}, " "), &number));
    json->size = start;
    return buffer_printf(json, error, hides_shapes ? "{\"points\":[2,2]}" : "null");
}

static bool make_json(const struct header *header, struct bytes row, struct buffer *json,
                      samepix_error *error) {
    struct bytes titles = header->titles;
    bool done = true;
    json->size = 0;
    for (const char *before = "{"; done && row.data && titles.data; before = ",") {
        const struct bytes title = unquoted(trim_spaces(take_cell(&titles, header->delimiter)));
        const size_t start = json->size + 2;
        done =
            buffer_printf(json, error, "%s\"", before) && buffer_append(json, title.data, title.size, error);
        for (size_t at = start; done && at < json->size; at++)
            json->data[at] = json->data[at] < ' ' || strchr("\"\\", json->data[at]) ? ' ' : json->data[at];
        done = done && buffer_printf(json, error, "\":") &&
               append_value(json, title, take_cell(&row, header->delimiter), error);
    }
    return done && buffer_printf(json, error, "}");
}

static bool add_row(struct annotation_set *set, struct bytes row, struct buffer *scratch,
                    samepix_error *error) {
    struct table_index *index = set->index;
    struct bytes rest = row, cell = {0};
    size_t column = 0;
    for (; rest.data && column <= index->header.name_column; column++)
        cell = take_cell(&rest, index->header.delimiter);
    if (column <= index->header.name_column || !trim_spaces(unquoted(cell)).size)
        return true;
    size_t quotes = 0;
    for (size_t at = 0; end_of(row) == end_of(set->content) && at < row.size; at++)
        quotes += row.data[at] == '"';
    if (quotes % 2 && contains(trim_spaces(row), "\n"))
        return fail_at_line(set->content, row.data, "a quote is never closed", error);
    if (!make_json(&index->header, row, scratch, error))
        return false;
    note_boxes(bytes_of_buffer(scratch), &index->style.signs);
    scratch->size = 0;
    return append_unquoted(scratch, cell, error) && buffer_append(scratch, "", 1, error) &&
           set_add_entry(set, (struct set_entry){row}, (const char *)scratch->data, (struct vertex){0},
                         error);
}

static bool make_index(struct annotation_set *set, samepix_error *error) {
    struct table_index *index = set->index = calloc(1, sizeof *index);
    struct bytes rest = set->content;
    struct buffer scratch = {0};
    if (!index)
        return fail_memory(error);
    *index = (struct table_index){find_header(&rest), {.is_listed = true}};
    bool done =
        index->header.has_name || fail(error, SAMEPIX_BAD_INPUT, "no header has a column called file_name");
    while (done && rest.size)
        done = add_row(set, take_row(&rest, index->header.delimiter), &scratch, error);
    set->shared_hash =
        hash_bytes(index->header.titles.data, index->header.titles.size, box_signs_hash(index->style.signs));
    buffer_free(&scratch);
    return done;
}

static void put_cell(struct rewriter *rewriter, struct bytes text, uint8_t delimiter,
                     bool has_single_quotes) {
    bool needs_quotes = false;
    for (size_t at = 0; at < text.size; at++)
        needs_quotes |= text.data[at] == delimiter || strchr("\"\r\n", text.data[at]);
    put_text(rewriter, needs_quotes ? "\"" : "");
    for (size_t at = 0; at < text.size; at++)
        put_bytes(rewriter, text.data[at] != '"' ? (struct bytes){text.data + at, 1}
                                                 : bytes_of_text(has_single_quotes ? "'" : "\"\""));
    put_text(rewriter, needs_quotes ? "\"" : "");
}

/* A name without an extension, such as an id, stays as it is. */
static void put_cells(struct rewriter *rewriter, const struct header *header, struct bytes row,
                      struct bytes old_json, struct bytes new_json) {
    struct scanner olds = scanner_of(old_json), news = scanner_of(new_json);
    const char *name = rewriter->image->name;
    const uint8_t *copied = row.data, *end = end_of(row);
    struct bytes key;
    scan_enter(&olds, '{');
    scan_enter(&news, '{');
    for (size_t column = 0; row.data && scan_member(&olds, &key) && scan_member(&news, &key); column++) {
        const struct bytes cell = take_cell(&row, header->delimiter), old = scan_value(&olds);
        struct bytes new = scan_value(&news);
        const bool is_renamed = column == header->name_column && name &&
                                is_image_name(trim_spaces(unquoted(cell))) &&
                                !bytes_equal(trim_spaces(unquoted(cell)), bytes_of_text(name));
        if (!is_renamed && bytes_equal(old, new))
            continue;
        new = is_renamed ? bytes_of_text(name) : opens_with(new, 'n') ? bytes_of_text("") : new;
        put_range(rewriter, copied, cell.data);
        put_cell(rewriter, new, header->delimiter, !is_renamed && !contains(unquoted(cell), "\""));
        copied = end_of(cell);
    }
    put_range(rewriter, copied, end);
}

static bool put_entry(struct rewriter *rewriter, const struct annotation_set *set,
                      const struct set_entry *entry, samepix_error *error) {
    const struct table_index *index = set->index;
    const size_t start = rewriter->text.size;
    struct buffer json = {0};
    bool is_gone = false;
    bool done = make_json(&index->header, entry->text, &json, error) &&
                put_row(rewriter, bytes_of_buffer(&json), &index->style, &is_gone, error) &&
                rewriter_check(rewriter, error);
    const size_t old_size = json.size;
    done = done && buffer_append(&json, rewriter->text.data + start, rewriter->text.size - start, error);
    rewriter->text.size = start;
    if (done && (!is_gone || index->header.lists_each_image))
        put_cells(rewriter, &index->header, entry->text, (struct bytes){json.data, old_size},
                  (struct bytes){json.data + old_size, json.size - old_size});
    buffer_free(&json);
    return done;
}

static bool find_text(const struct annotation_set *set, const struct set_entry *entry, const char *key,
                      struct buffer *text, samepix_error *error) {
    const struct header *header = &((const struct table_index *)set->index)->header;
    for (struct bytes titles = header->titles, row = entry->text; titles.data && row.data;) {
        const struct bytes cell = take_cell(&row, header->delimiter);
        if (is_same_field_name(unquoted(trim_spaces(take_cell(&titles, header->delimiter))),
                               bytes_of_text(key)))
            return append_unquoted(text, cell, error);
    }
    return true;
}

const struct annotation_type metadata_table_type = {
    "a table of metadata or boxes",
    SCOPE_IMAGES,
    "metadata.csv",
    .may_be_absent = true,
    .has_rows = true,
    .format = &(const struct annotation_format){" csv tsv ", probe, DRAWN_ON_UPRIGHT, .index = make_index,
                                                .put_entry = put_entry, .holds_shapes = holds_shapes_in_rows,
                                                find_text},
};
