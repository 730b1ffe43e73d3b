/* The texts in rows of metadata, such as captions. */
#include "dataset/annotations/json/editing.h"
#include "dataset/annotations/set.h"

static bool append_line(struct bytes value, struct buffer *text, samepix_error *error) {
    if (!opens_with(value, '"'))
        return true;
    if (!buffer_append(text, "\n", text->size > 0, error) || !scanned_string(value, text, error))
        return false;
    text->size--;
    return true;
}

static bool find_in_json(struct bytes object, const char *key, struct buffer *text, samepix_error *error) {
    const struct bytes value = scanned_member(without_byte_order_mark(object), key);
    struct scanner scanner = scanner_of(value);
    bool done = append_line(value, text, error);
    for (const bool is_list = scan_enter(&scanner, '['); done && is_list && scan_item(&scanner);)
        done = append_line(scan_value(&scanner), text, error);
    return done;
}

bool annotation_set_find_text(const struct annotation_set *set, size_t image, const char *key,
                              struct buffer *text, samepix_error *error) {
    const struct set_entry *entry = set_entry(set, set_image(set, image)->first_entry);
    return !entry || (set->format->find_text ? set->format->find_text(set, entry, key, text, error)
                                             : find_in_json(entry->text, key, text, error));
}

bool annotation_find_text(const struct annotation_type *type, struct bytes content, const char *key,
                          struct buffer *text, samepix_error *error) {
    if (!type || !type->format->find_text)
        return find_in_json(content, key, text, error);
    struct annotation_set *set = annotation_set_open(type, content, NULL, error);
    const bool done =
        set && (!annotation_set_count(set) || annotation_set_find_text(set, 0, key, text, error));
    annotation_set_close(set);
    return done;
}
