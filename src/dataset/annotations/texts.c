/* The texts in rows of metadata, such as captions. */
#include "dataset/annotations/json/editing.h"
#include "dataset/annotations/set.h"

static bool append_line(struct bytes value, struct buffer *text, samepix_error *error) {
    /* As in Karpathy's splits. */
    value = opens_with(value, '{') ? scanned_member(value, "raw") : value;
    if (!opens_with(value, '"') || value.size == 2)
        return true;
    if (!buffer_append(text, "\n", text->size > 0, error) || !scanned_string(value, text, error))
        return false;
    text->size--;
    return true;
}

static bool find_in_object(struct bytes object, const char *key, struct buffer *text, samepix_error *error) {
    const struct bytes value = scanned_member(object, key);
    struct scanner scanner = scanner_of(value);
    bool done = append_line(value, text, error);
    for (const bool is_list = scan_enter(&scanner, '['); done && is_list && scan_item(&scanner);)
        done = append_line(scan_value(&scanner), text, error);
    return done;
}

static bool find_in_json(struct bytes json, const char *key, struct buffer *text, samepix_error *error) {
    struct scanner rows = scanner_of(without_byte_order_mark(json));
    if (!scan_enter(&rows, '['))
        return find_in_object(without_byte_order_mark(json), key, text, error);
    while (scan_item(&rows))
        if (!find_in_object(scan_value(&rows), key, text, error))
            return false;
    return true;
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
