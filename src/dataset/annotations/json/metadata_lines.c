/* The metadata.jsonl of a Hugging Face image folder: a line of JSON for each image. */
#include <stdlib.h>

#include "dataset/annotations/json/row.h"
#include "dataset/annotations/lines.h"
#include "dataset/annotations/set.h"

/* samepix's own manifests are lines of JSON too, but have no file_name. */
static bool probe(const char *name, struct bytes start) {
    return opens_with(peek_member(start, "file_name"), '"');
}

static bool add_line(struct annotation_set *set, struct bytes line, struct buffer *name,
                     samepix_error *error) {
    struct row_style *style = set->index;
    struct scanner scanner = scanner_of(line);
    const struct bytes row = scan_value(&scanner);
    if (!row.size || scan_peek(&scanner) || scanner.at != scanner.end)
        return fail_at_line(set->content, scanner.at, "this line is not one JSON object", error);
    name->size = 0;
    if (!scanned_string(scanned_member(row, "file_name"), name, error))
        return error->status != SAMEPIX_NO_MEMORY &&
               fail_at_line(set->content, row.data, "this row has no file_name that can be read", error);
    note_boxes(row, &style->signs);
    return set_add_entry(set, (struct set_entry){line}, (const char *)name->data, (struct vertex){0}, error);
}

static bool make_index(struct annotation_set *set, samepix_error *error) {
    struct row_style *style = set->index = calloc(1, sizeof *style);
    struct buffer name = {0};
    bool done = style || fail_memory(error);
    for (struct bytes rest = set->content; done && rest.size;) {
        const struct bytes line = take_line(&rest);
        done = !trim_spaces(line).size || add_line(set, bytes_between(line.data, rest.data), &name, error);
    }
    if (done) {
        style->is_listed = true;
        set->shared_hash = box_signs_hash(style->signs);
    }
    buffer_free(&name);
    return done;
}

static bool put_entry(struct rewriter *rewriter, const struct annotation_set *set,
                      const struct set_entry *entry, samepix_error *error) {
    const struct bytes row = trim_spaces(entry->text);
    bool is_gone;
    const bool done = put_row(rewriter, row, set->index, &is_gone, error);
    put_range(rewriter, end_of(row), end_of(entry->text));
    return done;
}

/* The datasets library turns an image upright as it decodes it. */
const struct annotation_type metadata_lines_type = {
    "rows of metadata",
    SCOPE_IMAGES,
    "metadata.jsonl",
    .may_be_absent = true,
    .format = &(const struct annotation_format){" jsonl ", probe, DRAWN_ON_UPRIGHT, .index = make_index,
                                                .put_entry = put_entry},
};
