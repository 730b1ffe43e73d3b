#include "dataset/samples/tables/label_table.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/io/path.h"
#include "dataset/containers/kinds.h"

static size_t entry_count(const struct label_table *labels) {
    return labels->rows.size / sizeof(size_t);
}

static size_t row_of(const struct label_table *labels, size_t entry) {
    return ((const size_t *)labels->rows.data)[entry];
}

static const char *name_of_entry(const void *context, size_t entry) {
    const struct label_table *labels = context;
    return table_cell(&labels->table, row_of(labels, entry), labels->columns.name);
}

static const char *title_of(const struct label_table *labels, size_t column) {
    return table_cell(&labels->table, labels->columns.first_row - 1, column);
}

static const char *class_of_entry(const struct label_table *labels, size_t entry) {
    return labels->columns.one_hot.size
               ? one_hot_class(&labels->table, &labels->columns, row_of(labels, entry))
               : table_cell(&labels->table, row_of(labels, entry), labels->columns.class);
}

static bool have_one_class(const void *context, size_t entry, size_t other) {
    return !strcmp(class_of_entry(context, entry), class_of_entry(context, other));
}

/* An unquoted comma in a class makes a row too long. */
static bool is_too_long(const struct label_table *labels, size_t entry) {
    return table_row(&labels->table, row_of(labels, entry))->cell_count > labels->columns.width;
}

static bool is_gap(const char *class) {
    return class_kind_of(class) == CLASS_NONE;
}

/* Tables that were joined repeat their header. But a title such as pandas' 0 may be a name as well. */
static bool find_rows(struct label_table *labels, samepix_error *error) {
    const struct label_columns *columns = &labels->columns;
    const char *title = columns->first_row ? title_of(labels, columns->name) : "";
    for (size_t row = columns->first_row; row < table_row_count(&labels->table); row++) {
        const char *name = table_cell(&labels->table, row, columns->name);
        if (*name && (strcmp(name, title) != 0 || looks_numeric(title)) &&
            !buffer_append(&labels->rows, &row, sizeof row, error))
            return false;
    }
    return true;
}

/* Titles, totals and comments name no file. */
static bool gives_class(const struct label_table *labels, size_t entry, bool follows_data) {
    const char *name = name_of_entry(labels, entry);
    if (is_gap(class_of_entry(labels, entry)) || is_too_long(labels, entry))
        return false;
    return labels->matches.is_used[entry] ||
           (*name != '#' &&
            (labels->columns.names_have_extensions ? is_image_extension(extension_of(name)) : follows_data));
}

/* Spaces cannot show where a class ends and further columns begin. */
static bool check_no_more_columns(const struct label_table *labels, samepix_error *error) {
    const char *class;
    for (size_t label = 0; (class = class_name(&labels->classes, label)); label++) {
        const char *rest = class + strlen(class);
        while (rest > class && !isblank((unsigned char)rest[-1]))
            rest--;
        if (rest == class || !looks_numeric(rest))
            return true;
    }
    return labels->columns.delimiter != ' ' || !(class = class_name(&labels->classes, 0)) ||
           fail(error, SAMEPIX_BAD_INPUT,
                "'%.80s' could be a class, or several columns; put commas between the columns, and give them "
                "a header",
                class);
}

static bool find_classes(struct label_table *labels, samepix_error *error) {
    const size_t *one_hot = (const size_t *)labels->columns.one_hot.data;
    bool done = true, follows_data = labels->columns.first_row;
    for (size_t index = 0; done && index < labels->columns.one_hot.size / sizeof *one_hot; index++)
        done = class_names_add(&labels->classes, title_of(labels, one_hot[index]), error);
    for (size_t entry = 0; done && !labels->columns.one_hot.size && entry < entry_count(labels); entry++) {
        follows_data |= labels->matches.is_used[entry];
        done = !gives_class(labels, entry, follows_data) ||
               class_names_add(&labels->classes, class_of_entry(labels, entry), error);
    }
    return done && class_names_settle(&labels->classes, error) && check_no_more_columns(labels, error);
}

bool label_table_parse(struct bytes file, const struct sample_names *samples, const char *class_title,
                       struct label_table *labels, samepix_error *error) {
    if (!label_columns_find(file, samples, class_title, &labels->table, &labels->columns, error) ||
        !find_rows(labels, error))
        return false;
    const struct entry_names entries = {entry_count(labels), labels, name_of_entry, have_one_class,
                                        .may_differ_in_folders = true};
    return match_names(samples, &entries, &labels->matches, error) && find_classes(labels, error);
}

void label_table_free(struct label_table *labels) {
    table_free(&labels->table);
    buffer_free(&labels->rows);
    class_names_free(&labels->classes);
    buffer_free(&labels->columns.one_hot);
    matches_free(&labels->matches);
}

bool label_table_get(const struct label_table *labels, size_t sample, int64_t *label, samepix_error *error) {
    const int64_t entry = labels->matches.entries[sample];
    if (entry < 0)
        return fail(error, SAMEPIX_BAD_INPUT, "%s",
                    entry == MATCH_NONE ? "no row has its name"
                    : entry == MATCH_SEVERAL
                        ? "several rows have its name, with different classes"
                        : "the row with its name fits other inputs too; add their folders");
    const char *class = class_of_entry(labels, (size_t)entry);
    const int64_t line = table_row(&labels->table, row_of(labels, (size_t)entry))->line;
    if (!*class)
        return fail(error, SAMEPIX_BAD_INPUT, "line %" PRId64 ": %s", line,
                    labels->columns.one_hot.size ? "not just one of its classes holds a 1"
                                                 : "it has no class");
    if (is_gap(class) && !labels->columns.one_hot.size)
        return fail(error, SAMEPIX_BAD_INPUT,
                    "line %" PRId64
                    ": it has no class, as '%s' marks a missing value; if it is a class, rename it",
                    line, class);
    if (is_too_long(labels, (size_t)entry))
        return fail(error, SAMEPIX_BAD_INPUT, "line %" PRId64 ": the row has more cells than the first",
                    line);
    if (class_names_label(&labels->classes, class, label, error))
        return true;
    error_prefix(error, "line %" PRId64, line);
    return false;
}
