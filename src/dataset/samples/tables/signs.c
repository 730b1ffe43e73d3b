#include "dataset/samples/tables/signs.h"

#include <strings.h>

#include "dataset/annotations/lines.h"
#include "dataset/common/names.h"
#include "dataset/samples/class_names.h"

/* Lists of the classes, and what training leaves behind. */
static bool is_about_no_image(const char *file) {
    static const char *const words[] = {"classes", "categories", "synset",  "names", "map",
                                        "dict",    "idx",        "indices", "index", "log",
                                        "config",  "state",      "history", NULL};
    const char *name = base_name(file);
    return contains_any(name, words) &&
           !contains_any(name, (const char *const[]){"image", "catalog", NULL}) && *name != '_';
}

bool has_weak_names(const struct rows *rows, const struct name_index *index) {
    enum { SHORT_NUMBER = 7 };
    size_t entry = rows_name_count(rows) - 1;
    while (entry && !name_index_has(index, row_name(rows, first_row_of(rows, entry))))
        entry--;
    const char *name = row_name(rows, first_row_of(rows, entry));
    const size_t digits = strspn(name, "0123456789");
    return !strpbrk(name, "./") && (name[digits] ? !strpbrk(name, "0123456789")
                                                 : digits <= SHORT_NUMBER && (*name != '0' || digits == 1));
}

bool is_plainly_about_images(const char *file, const struct rows *rows, const struct meaning *meaning) {
    enum { MANY_NAMES = 100 };
    const bool is_named = is_named_as_truth(file), has_class = meaning->claim == TITLED_AS_CLASS;
    if (is_about_no_image(file))
        return false;
    if (!rows->has_titles)
        return is_named && rows_name_count(rows) > 1 && !meaning->may_list_classes;
    return *meaning->caption_key ||
           (has_class && class_rank_of(bytes_of_text(meaning->class_key)) != USUAL_CLASS) ||
           (rows->has_name_title ? is_named || rows_name_count(rows) >= MANY_NAMES : is_named && has_class);
}

static bool starts_as_labels(struct bytes content) {
    enum { LINES = 2 };
    for (int row = 0; row < LINES; row++) {
        struct bytes line = take_line(&content);
        const struct bytes first = take_word(&line, " \t,;|\"");
        if (line.size && (is_image_name(first) || (!row && is_name_title(first))))
            return true;
    }
    return false;
}

/* The names of classes never repeat, so the first comes again. */
static bool is_bare_column(struct bytes content, size_t samples) {
    const struct bytes first = trim_spaces(take_line(&(struct bytes){content.data, content.size}));
    size_t rows = 0, alike = 0;
    for (struct bytes line; (line = trim_spaces(take_line(&content))).size; rows++)
        alike += bytes_equal(line, first);
    return rows == samples && alike > 1;
}

bool may_hold_labels(const char *file, struct bytes content, size_t samples) {
    const char *name = base_name(file);
    const struct bytes start = trim_spaces(content = without_byte_order_mark(content));
    if (!is_named_as_truth(name) || is_about_no_image(name))
        return false;
    if (starts_with(start, "{") || starts_with(start, "[") || strcasestr(extension_of(name), "json"))
        return contains(start, "\"image_id\"") || contains(start, "\"imageId\"") ||
               contains(start, "\"file_name\"") ||
               (!contains_any(name, (const char *const[]){"meta", "dataset", "result", NULL}) &&
                (contains(start, ".jpg\"") || contains(start, ".png\"")));
    return strcasestr(name, "truth") || starts_as_labels(content) || is_bare_column(content, samples);
}
