/* Rows in JSON: objects on lines or in a list, pairs of a name and a value, or the members of an object whose
 * keys are names. They may lie a little way inside the file's own object. */
#include "base/io/json_scan.h"
#include "dataset/annotations/lines.h"
#include "dataset/samples/tables/rows.h"

enum { MOST_DEPTH = 2 };

struct reader {
    struct rows *rows;
    struct name_index *index;
    samepix_error *error;
    struct buffer name;
    bool has_failed;
};

/* The values of a list or an object, or those that follow each other in a file. */
struct walk {
    struct scanner scanner;
    uint8_t bracket;
    struct bytes key, value;
};

static struct walk walk_inside(struct bytes value) {
    struct walk walk = {scanner_of(value), value.size ? *value.data : 0};
    walk.scanner.has_failed |=
        (walk.bracket != '[' && walk.bracket != '{') || !scan_enter(&walk.scanner, walk.bracket);
    return walk;
}

static bool walk_on(struct walk *walk) {
    struct scanner *scanner = &walk->scanner;
    return !scanner->has_failed &&
           (walk->bracket == '{'   ? scan_member(scanner, &walk->key)
            : walk->bracket == '[' ? scan_item(scanner)
                                   : scan_peek(scanner)) &&
           (walk->value = scan_value(scanner)).size;
}

/* NULL unless it is a string. */
static const char *read_name(struct reader *reader, struct bytes value) {
    samepix_error cause = {0};
    reader->name.size = 0;
    const bool is_read = value.size && *value.data == '"' && scanned_string(value, &reader->name, &cause);
    reader->has_failed |= cause.status == SAMEPIX_NO_MEMORY && !fail_memory(reader->error);
    return is_read ? (const char *)reader->name.data : NULL;
}

static bool names_sample(struct reader *reader, struct bytes value) {
    const char *name = read_name(reader, value);
    return name && name_index_has(reader->index, name);
}

/* An id may fit by chance, so a name with its extension comes first. Any other needs a fitting key. */
static struct bytes find_name_key(struct reader *reader, struct bytes object) {
    struct bytes found = {0};
    for (struct walk walk = walk_inside(object); walk_on(&walk);) {
        if (!names_sample(reader, walk.value))
            continue;
        if (is_image_name(bytes_of_text((const char *)reader->name.data)))
            return walk.key;
        found = is_name_title(walk.key) ? walk.key : found;
    }
    return found;
}

static struct bytes first_inside(struct bytes value) {
    struct walk walk = walk_inside(value);
    return walk_on(&walk) ? walk.value : (struct bytes){0};
}

static struct bytes name_of_row(const struct walk *row, struct bytes name_key) {
    if (row->bracket == '{')
        return row->key;
    for (struct walk walk = walk_inside(row->value); *row->value.data == '{' && walk_on(&walk);)
        if (bytes_equal(walk.key, name_key))
            return walk.value;
    return *row->value.data == '[' ? first_inside(row->value) : row->value;
}

static bool put_members(struct reader *reader, const struct walk *row, struct bytes name_key) {
    const struct bytes untitled = bytes_of_text("\"" UNTITLED "\"");
    struct walk walk = walk_inside(row->value);
    bool done = true;
    if (row->bracket == '{' && walk.bracket != '{')
        return rows_put(reader->rows, untitled, row->value, reader->error);
    reader->rows->has_titles |= walk.bracket == '{';
    for (size_t place = 0; done && walk_on(&walk); place++)
        done = (walk.bracket == '{' ? bytes_equal(walk.key, name_key) : !place) ||
               rows_put(reader->rows,
                        walk.bracket == '{' ? walk.key
                        : place == 1        ? untitled
                                            : bytes_of_text(path_of("\"column %zu\"", place + 1).text),
                        walk.value, reader->error);
    return done;
}

/* Adds them all, if any is about a sample. */
static void read_rows(struct reader *reader, struct walk start) {
    struct bytes name_key = {0};
    bool is_found = false;
    for (struct walk walk = start; !is_found && walk_on(&walk);)
        is_found = walk.bracket != '{' && *walk.value.data == '{'
                       ? (name_key = find_name_key(reader, walk.value)).size
                       : names_sample(reader, name_of_row(&walk, name_key));
    reader->rows->has_name_title |= name_key.size > 0;
    for (struct walk walk = start; is_found && !reader->has_failed && walk_on(&walk);) {
        const char *name = read_name(reader, name_of_row(&walk, name_key));
        reader->has_failed |=
            name && !(rows_begin(reader->rows, name, reader->error) && put_members(reader, &walk, name_key) &&
                      rows_end(reader->rows, reader->error));
    }
}

/* A list of names under a key, as of a class or a split, has that key for its value. */
static void read_named_list(struct reader *reader, const struct walk *member) {
    const char *class = read_name(reader, member->key);
    reader->has_failed |=
        class && !buffer_append(&reader->rows->classes, class, strlen(class) + 1, reader->error);
    for (struct walk walk = walk_inside(member->value); !reader->has_failed && walk_on(&walk);)
        reader->has_failed |=
            names_sample(reader, walk.value) &&
            !(rows_begin(reader->rows, (const char *)reader->name.data, reader->error) &&
              rows_put(reader->rows, bytes_of_text("\"" UNTITLED "\""), member->key, reader->error) &&
              rows_end(reader->rows, reader->error));
}

static void search(struct reader *reader, struct bytes value, int depth) {
    const size_t before = rows_count(reader->rows);
    read_rows(reader, walk_inside(value));
    if (rows_count(reader->rows) > before || *value.data != '{' || depth == MOST_DEPTH)
        return;
    for (struct walk walk = walk_inside(value); !reader->has_failed && walk_on(&walk);) {
        const struct bytes first = first_inside(walk.value);
        if (*walk.value.data == '[' && first.size && *first.data == '"')
            read_named_list(reader, &walk);
        else
            search(reader, walk.value, depth + 1);
    }
}

bool rows_read_json(struct rows *rows, struct bytes file, struct name_index *index, samepix_error *error) {
    struct reader reader = {rows, index, error};
    const struct walk start = {scanner_of(file)};
    struct walk lines = start;
    size_t count = 0;
    while (walk_on(&lines))
        count++;
    if (count == 1 && !lines.scanner.has_failed)
        search(&reader, lines.value, 0);
    /* One line is a row only if its key says so. Of a broken list, the first items still show what it is. */
    if (!rows_count(rows) && (count != 1 || is_name_title(find_name_key(&reader, lines.value))))
        read_rows(&reader, count ? start : walk_inside(trim_spaces(file)));
    if (lines.scanner.has_failed)
        error_set(&rows->fault, SAMEPIX_BAD_INPUT, "byte %zu: this is not valid JSON; mend it",
                  (size_t)(lines.scanner.at - file.data) + 1);
    buffer_free(&reader.name);
    return !reader.has_failed;
}
