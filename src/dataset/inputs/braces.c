#include "dataset/inputs/braces.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/io/path.h"

enum { MAX_NAMES = 1000000, MAX_DIGITS = 18, MAX_GROUPS = 32 };

struct expander {
    struct buffer name, *names;
    int count, depth;
    samepix_error *error;
};

struct range {
    int64_t first, last, step;
    int digits; /* 0 unless an end has a leading zero */
};

static bool scan_end(const char **cursor, int64_t *number, struct range *range, bool *is_padded) {
    const size_t digits = strspn(*cursor, "0123456789");
    if (!digits || digits > MAX_DIGITS)
        return false;
    *number = strtoll(*cursor, NULL, 10);
    *is_padded |= digits > 1 && **cursor == '0';
    range->digits = MAX(range->digits, (int)digits);
    *cursor += digits;
    return true;
}

static bool skip_dots(const char **cursor) {
    const bool has_dots = !strncmp(*cursor, "..", 2);
    *cursor += has_dots ? 2 : 0;
    return has_dots;
}

/* FIRST..LAST or FIRST..LAST..STEP, up to the closing brace. */
static bool parse_range(const char *cursor, struct range *range) {
    bool is_padded = false;
    *range = (struct range){.step = 1};
    if (!scan_end(&cursor, &range->first, range, &is_padded) || !skip_dots(&cursor) ||
        !scan_end(&cursor, &range->last, range, &is_padded))
        return false;
    range->digits = is_padded ? range->digits : 0;
    return (!skip_dots(&cursor) || scan_end(&cursor, &range->step, &(struct range){0}, &is_padded)) &&
           range->step && *cursor == '}';
}

/* `name` holds what comes before `rest`. */
static bool expand(struct expander *expander, const char *rest) {
    struct buffer *name = &expander->name;
    samepix_error *error = expander->error;
    struct range range;
    const char *open = rest, *close = NULL;
    for (; (open = strchr(open, '{')); open++) {
        close = open + 1 + strcspn(open + 1, "{}");
        if (*close == '}' && (parse_range(open + 1, &range) || memchr(open, ',', (size_t)(close - open))))
            break;
    }
    if (!buffer_printf(name, error, "%.*s", (int)(open ? (size_t)(open - rest) : strlen(rest)), rest))
        return false;
    if (++expander->depth > MAX_GROUPS || (!open && ++expander->count > MAX_NAMES))
        return fail(error, SAMEPIX_BAD_REQUEST, "the pattern is past the limit of %d names or %d braces",
                    MAX_NAMES, MAX_GROUPS);
    const size_t length = name->size;
    bool done = open || buffer_append(expander->names, name->data, length + 1, error);
    if (open && parse_range(open + 1, &range)) {
        const int64_t step = range.first <= range.last ? range.step : -range.step;
        for (int64_t turn = 0; done && turn <= (range.last - range.first) / step; turn++, name->size = length)
            done = buffer_printf(name, error, "%0*" PRId64, range.digits, range.first + turn * step) &&
                   expand(expander, close + 1);
    } else {
        for (const char *item = open; done && open && item < close;
             item += 1 + strcspn(item + 1, ",}"), name->size = length)
            done =
                buffer_append(name, item + 1, strcspn(item + 1, ",}"), error) && expand(expander, close + 1);
    }
    expander->depth--;
    return done;
}

bool braces_expand(const char *pattern, struct buffer *names, samepix_error *error) {
    struct stat status;
    if (!strchr(pattern, '{') || !lstat(pattern, &status))
        return buffer_append(names, pattern, strlen(pattern) + 1, error);
    struct expander expander = {.names = names, .error = error};
    const bool done = expand(&expander, pattern);
    buffer_free(&expander.name);
    if (!done)
        error_prefix(error, "%s", pattern);
    return done;
}

bool expansion_init(struct expansion *expansion, char *const *operands, int count, samepix_error *error) {
    *expansion = (struct expansion){0};
    for (int index = 0; index < count; index++)
        if (!braces_expand(operands[index], &expansion->names, error))
            return false;
    for (size_t at = 0; at < expansion->names.size; expansion->count++) {
        char *name = (char *)expansion->names.data + at;
        at += strlen(name) + 1;
        if (!buffer_append(&expansion->pointers, &name, sizeof name, error))
            return false;
    }
    expansion->at = (char *const *)expansion->pointers.data;
    return true;
}

void expansion_free(struct expansion *expansion) {
    buffer_free(&expansion->names);
    buffer_free(&expansion->pointers);
}
