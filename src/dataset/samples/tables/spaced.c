/* Columns with spaces between them, as CelebA's lists have. Nothing marks them, and a class or a caption may
 * have spaces too. */
#include "dataset/annotations/lines.h"
#include "dataset/samples/class_names.h"
#include "dataset/samples/tables/rows.h"

struct line_words {
    size_t count, numbers;
    bool has_class_title, has_later_name;
};

static struct line_words words_of(struct bytes line) {
    struct line_words words = {0};
    for (struct bytes word; (word = take_word(&line, " ")).size; words.count++) {
        words.numbers +=
            words.count && looks_numeric(path_of("%.*s", (int)MIN(word.size, NAME_MAX), word.data).text);
        words.has_class_title |= class_rank_of(word) != NOT_A_CLASS;
        words.has_later_name |= words.count && is_image_name(word);
    }
    return words;
}

/* Comments, and a count of the rows, are no part of the table. */
static bool next_line(struct bytes *rest, struct bytes *line) {
    while (rest->size)
        if (contains(*line = trim_spaces(take_line(rest)), " ") && *line->data != '#')
            return true;
    return false;
}

static bool append_line(struct bytes line, const char *before, struct buffer *tabbed, samepix_error *error) {
    for (struct bytes word; (word = take_word(&line, " ")).size; before = "\t")
        if (!buffer_append(tabbed, before, strlen(before), error) ||
            !buffer_append(tabbed, word.data, word.size, error))
            return false;
    return buffer_append(tabbed, "\n", 1, error);
}

bool tabs_for_spaces(struct bytes file, struct buffer *tabbed, samepix_error *error) {
    struct bytes rest = file, line;
    if (contains(file, "\t") || !next_line(&rest, &line))
        return true;
    const struct line_words first = words_of(line), second = next_line(&rest, &line) ? words_of(line) : first;
    const bool lacks_name_title = first.count + 1 == second.count && !first.numbers;
    const bool is_plain = second.numbers + 1 == second.count || (second.has_later_name && second.numbers) ||
                          (first.has_class_title && !first.numbers && !lacks_name_title);
    if (second.count < 3 || !is_plain || (first.count != second.count && !lacks_name_title))
        return true;
    rest = file;
    for (bool is_first = true; next_line(&rest, &line); is_first = false) {
        const size_t start = tabbed->size;
        size_t count = 1;
        if (!append_line(line, is_first && lacks_name_title ? "name\t" : "", tabbed, error))
            return false;
        for (size_t at = start; at < tabbed->size; at++)
            count += tabbed->data[at] == '\t';
        if (count != second.count || contains(line, ",")) {
            tabbed->size = 0;
            break;
        }
    }
    return true;
}
