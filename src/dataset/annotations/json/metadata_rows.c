/* An object of JSON for each image, on lines, in a list or under the image's name: the metadata.jsonl of a
 * Hugging Face image folder, or any other rows that state their images' sizes. */
#include <stdlib.h>

#include "dataset/annotations/json/row.h"
#include "dataset/annotations/lines.h"
#include "dataset/annotations/set.h"

#define OWN_KEY "\"file_name\""

/* Of the first member that names an image; else empty. */
static struct bytes find_name_key(struct bytes row) {
    struct scanner scanner = scanner_of(row);
    struct bytes key;
    if (opens_with(peek_member(row, "file_name"), '"'))
        return bytes_of_text(OWN_KEY);
    for (const bool is_object = scan_enter(&scanner, '{'); is_object && scan_member(&scanner, &key);) {
        const struct bytes value = scan_value(&scanner);
        if (opens_with(value, '"') && is_image_name(unquoted(value)) && !contains(value, "://"))
            return key;
    }
    return (struct bytes){0};
}

/* samepix's own manifests tell of the past. Of other rows, nothing says how to read their shapes. */
static bool states_size(struct bytes row) {
    return roles_give_size(roles_of_numbers(row)) && !peek_member(row, "input_width").size &&
           !holds_shapes((struct bytes){0}, row) && !roles_give_box(roles_of_numbers(row));
}

static bool probe_lines(const char *name, struct bytes start) {
    return opens_with(peek_member(start, "file_name"), '"') ||
           (find_name_key(start).size && states_size(start));
}

static bool probe_list(const char *name, struct bytes start) {
    struct scanner scanner = scanner_of(start);
    struct bytes key;
    if (!scan_enter(&scanner, '{'))
        return find_name_key(peek_item(start)).size && states_size(peek_item(start));
    return scan_member(&scanner, &key) && is_image_name(unquoted(key)) &&
           states_size(bytes_between(scanner.at, scanner.end));
}

/* The next item, or the next member with its key. Empty at the end. */
static struct bytes next_entry(struct scanner *scanner, bool is_keyed) {
    struct bytes key;
    if (!(is_keyed ? scan_member(scanner, &key) : scan_item(scanner)))
        return (struct bytes){0};
    const struct bytes value = scan_value(scanner);
    return is_keyed ? bytes_between(key.data, end_of(value)) : value;
}

/* Steps into the file's list or object, and tells whether it is the second. */
static bool enter(struct scanner *scanner, const struct annotation_set *set) {
    *scanner = scanner_of(set->content);
    return !scan_enter(scanner, '[') && scan_enter(scanner, '{');
}

/* Takes the key off such a member. */
static struct bytes take_key(struct bytes *member) {
    struct scanner scanner = scanner_of(*member);
    const struct bytes key = scan_value(&scanner);
    scan_peek(&scanner);
    *member = trim_spaces(bytes_between(scanner.at + 1, scanner.end));
    return key;
}

static bool lines_hold_shapes(struct bytes content) {
    while (content.size)
        if (annotation_row_has_shapes(take_line(&content)))
            return true;
    return false;
}

static bool list_holds_shapes(struct bytes content) {
    return holds_shapes((struct bytes){0}, content);
}

/* Without Hugging Face's key, a row may be about no image, and stays as it is. */
static bool add_row(struct annotation_set *set, struct bytes row, struct bytes text, struct buffer *name,
                    samepix_error *error) {
    struct row_style *style = set->index;
    style->name_key = style->name_key.size ? style->name_key : find_name_key(row);
    const struct bytes key = style->name_key.size ? style->name_key : bytes_of_text(OWN_KEY);
    const struct path word = path_of("%.*s", (int)MIN(key.size - 2, NAME_MAX), key.data + 1);
    name->size = 0;
    if (!scanned_string(scanned_member(row, word.text), name, error))
        return error->status != SAMEPIX_NO_MEMORY &&
               (!bytes_equal(key, bytes_of_text(OWN_KEY)) ||
                fail_at_line(set->content, row.data, "this row has no file_name that can be read", error));
    note_boxes(row, &style->signs);
    return set_add_entry(set, (struct set_entry){text}, (const char *)name->data, (struct vertex){0}, error);
}

static bool add_lines(struct annotation_set *set, struct buffer *name, samepix_error *error) {
    for (struct bytes rest = set->content; rest.size;) {
        const struct bytes line = take_line(&rest);
        struct scanner scanner = scanner_of(line);
        if (!trim_spaces(line).size)
            continue;
        const struct bytes row = scan_value(&scanner);
        if (!row.size || scan_peek(&scanner) || scanner.at != scanner.end)
            return fail_at_line(set->content, scanner.at, "this line is not one JSON object", error);
        if (!add_row(set, row, bytes_between(line.data, rest.data), name, error))
            return false;
    }
    return true;
}

static bool add_member(struct annotation_set *set, struct bytes member, struct buffer *name,
                       samepix_error *error) {
    struct bytes row = member;
    name->size = 0;
    return scanned_string(take_key(&row), name, error) &&
           (!opens_with(row, '{') || set_add_entry(set, (struct set_entry){member}, (const char *)name->data,
                                                   (struct vertex){0}, error));
}

static bool add_items(struct annotation_set *set, struct buffer *name, samepix_error *error) {
    struct scanner scanner;
    struct bytes row;
    const bool is_keyed = enter(&scanner, set);
    bool done = read_json(set->content, &row, error);
    while (done && (row = next_entry(&scanner, is_keyed)).size)
        done = is_keyed ? add_member(set, row, name, error) : add_row(set, row, row, name, error);
    return done;
}

static bool make_index(struct annotation_set *set, samepix_error *error) {
    struct row_style *style = set->index = calloc(1, sizeof *style);
    struct buffer name = {0};
    const bool done =
        (style || fail_memory(error)) && (set->format->write ? add_items : add_lines)(set, &name, error);
    if (done) {
        style->is_listed = true;
        set->shared_hash = box_signs_hash(style->signs);
    }
    buffer_free(&name);
    return done;
}

static bool put_entry(struct rewriter *rewriter, const struct annotation_set *set,
                      const struct set_entry *entry, samepix_error *error) {
    struct bytes row = trim_spaces(entry->text);
    bool is_gone;
    if (opens_with(row, '"')) {
        const struct bytes key = take_key(&row);
        const size_t start = rewriter->text.size;
        if (!put_name(rewriter, rewriter->image->name, key, error))
            return false;
        put_range(rewriter, rewriter->text.size > start ? end_of(key) : key.data, row.data);
    }
    const bool done = put_row(rewriter, row, set->index, &is_gone, error);
    put_range(rewriter, end_of(row), end_of(entry->text));
    return done;
}

static bool put_image(struct rewriter *rewriter, const struct annotation_set *set, size_t image,
                      samepix_error *error) {
    const bool is_keyed = enter(&(struct scanner){0}, set), is_lines = !set->format->write;
    put_text(rewriter, is_lines ? "" : is_keyed ? "{" : "[");
    FOR_EACH_ENTRY (entry, set, image) {
        if (!put_entry(rewriter, set, entry, error))
            return false;
        put_text(rewriter, is_lines ? "" : entry->next != NO_ENTRY ? "," : is_keyed ? "}" : "]");
    }
    return true;
}

/* The first item that stays takes the place of the first, and so has no comma before it. */
static bool write_list(struct set_writer *writer, samepix_error *error) {
    const struct annotation_set *set = writer->set;
    struct scanner scanner;
    const bool is_keyed = enter(&scanner, set);
    size_t next = 0, kept = 0;
    scan_peek(&scanner);
    const uint8_t *copied = scanner.at;
    put_range(writer->rewriter, set->content.data, copied);
    for (struct bytes item; (item = next_entry(&scanner, is_keyed)).size; copied = end_of(item)) {
        const struct set_entry *entry = next < set_entry_count(set) ? set_entry(set, (int64_t)next) : NULL;
        const bool is_entry = entry && entry->text.data == item.data;
        next += is_entry;
        if (is_entry && !set_writer_aim(writer, entry->image, error))
            return false;
        if (is_entry && !writer->is_kept)
            continue;
        put_range(writer->rewriter, kept++ ? copied : item.data, is_entry ? item.data : end_of(item));
        if (is_entry && !put_entry(writer->rewriter, set, entry, error))
            return false;
    }
    return set_writer_copy(writer, copied, end_of(set->content), error);
}

/* The datasets library turns an image upright as it decodes it. */
const struct annotation_type metadata_lines_type = {
    "rows of metadata",
    SCOPE_IMAGES,
    "metadata.jsonl",
    .may_be_absent = true,
    .has_rows = true,
    .format = &(const struct annotation_format){" jsonl ", probe_lines, DRAWN_ON_UPRIGHT, .index = make_index,
                                                .put_entry = put_entry, put_image,
                                                .holds_shapes = lines_hold_shapes},
};

const struct annotation_type metadata_list_type = {
    "a list of metadata",
    SCOPE_IMAGES,
    "metadata.json",
    .may_be_absent = true,
    .has_rows = true,
    .format = &(const struct annotation_format){" json ", probe_list, DRAWN_ON_UPRIGHT, .index = make_index,
                                                .put_image = put_image, write_list, list_holds_shapes},
};
