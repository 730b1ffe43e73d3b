#include "dataset/annotations/json/classes.h"

#include "dataset/annotations/json/editing.h"
#include "dataset/annotations/lines.h"

/* 0 for any other key. Numbers come before names, and a plain "name" may be a file's. */
static int rank_of(struct bytes key) {
    static const char *const keys[] = {
        " name names ",
        " category_name category_names class_name class_names classname label_name label_names ",
        " category categories class classes label labels cls ",
        " category_id category_ids categoryid class_id class_ids classid label_id label_ids ",
    };
    int rank = COUNT_OF(keys);
    while (rank && !is_word_among(trim_spaces(unquoted(key)), keys[rank - 1]))
        rank--;
    return rank;
}

bool names_class(struct bytes key) {
    return rank_of(key);
}

struct bytes find_class(struct bytes object) {
    struct scanner scanner = scanner_of(object);
    struct bytes key, found = {0};
    int best = 0;
    for (scan_enter(&scanner, '{'); scan_member(&scanner, &key);) {
        const struct bytes value = scan_value(&scanner);
        if (rank_of(key) <= best || !has_content(value) || is_image_name(unquoted(value)))
            continue;
        best = rank_of(key);
        found = value;
    }
    return found;
}

void name_object_by(struct rewriter *rewriter, struct bytes value) {
    struct buffer name = {0};
    samepix_error error = {0};
    double number;
    if (!rewriter->draws)
        return;
    if (!opens_with(value, '"') && read_number(value, &number))
        number_object(rewriter, number, value);
    else if (scanned_string(value, &name, &error))
        name_object(rewriter, -1, bytes_of_text((const char *)name.data));
    else
        name_object(rewriter, 0, (struct bytes){0});
    rewriter->lacks_memory |= error.status == SAMEPIX_NO_MEMORY;
    buffer_free(&name);
}
