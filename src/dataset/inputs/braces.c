#include "dataset/inputs/braces.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/io/path.h"

enum { MAX_NAMES = 1000000, MAX_DIGITS = 18, MAX_GROUPS = 32 };
static const char LETTERS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

struct expander {
    struct buffer name, *names;
    int count, depth;
    samepix_error *error;
};

struct range {
    int64_t first, last, step;
    int digits; /* 0 unless an end has a leading zero */
    bool has_letters;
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

static bool is_letter(char letter) {
    return letter && strchr(LETTERS, letter);
}

static bool skip_dots(const char **cursor) {
    const bool has_dots = !strncmp(*cursor, "..", 2);
    *cursor += has_dots ? 2 : 0;
    return has_dots;
}

/* FIRST..LAST or FIRST..LAST..STEP, of numbers or of letters, up to the closing brace. */
static bool parse_range(const char *cursor, struct range *range) {
    bool is_padded = false;
    *range = (struct range){.step = 1};
    if (is_letter(*cursor) && !strncmp(cursor + 1, "..", 2) && is_letter(cursor[3])) {
        *range = (struct range){strchr(LETTERS, *cursor) - LETTERS, strchr(LETTERS, cursor[3]) - LETTERS, 1,
                                0, true};
        cursor += 4;
    } else if (!scan_end(&cursor, &range->first, range, &is_padded) || !skip_dots(&cursor) ||
               !scan_end(&cursor, &range->last, range, &is_padded)) {
        return false;
    }
    range->digits = is_padded ? range->digits : 0;
    return (!skip_dots(&cursor) || scan_end(&cursor, &range->step, &(struct range){0}, &is_padded)) &&
           range->step && *cursor == '}';
}

/* The comma or closing brace that ends an item, or `end`. */
static const char *end_of_item(const char *item, const char *end) {
    for (int depth = 0; item < end && (depth || !strchr(",}", *item)); item++)
        depth += (*item == '{') - (*item == '}');
    return item;
}

/* A part of the pattern, and what is to follow it. */
struct piece {
    const char *start, *end;
    const struct piece *next;
};

/* The first braces that hold a range or a list; NULL if there are none. */
static const char *find_group(struct piece piece, const char **close) {
    struct range range;
    for (const char *open = piece.start; (open = memchr(open, '{', (size_t)(piece.end - open))); open++) {
        const char *first_end = *close = end_of_item(open + 1, piece.end);
        while (*close < piece.end && **close == ',')
            *close = end_of_item(*close + 1, piece.end);
        if (*close < piece.end && (first_end < *close || parse_range(open + 1, &range)))
            return open;
    }
    return NULL;
}

static bool expand(struct expander *expander, struct piece piece);

static bool expand_group(struct expander *expander, const char *open, const struct piece *rest) {
    struct buffer *name = &expander->name;
    const size_t length = name->size;
    struct range range;
    bool done = true;
    if (!parse_range(open + 1, &range)) {
        for (const char *item = open + 1, *end; done && item < rest->start;
             item = end + 1, name->size = length)
            done = expand(expander, (struct piece){item, end = end_of_item(item, rest->start), rest});
        return done;
    }
    const int64_t step = range.first <= range.last ? range.step : -range.step;
    for (int64_t turn = 0; done && turn <= (range.last - range.first) / step; turn++, name->size = length)
        done =
            (range.has_letters ? buffer_append(name, LETTERS + range.first + turn * step, 1, expander->error)
                               : buffer_printf(name, expander->error, "%0*" PRId64, range.digits,
                                               range.first + turn * step)) &&
            expand(expander, *rest);
    return done;
}

/* `name` holds what comes before the piece. */
static bool expand(struct expander *expander, struct piece piece) {
    const char *close, *open = find_group(piece, &close);
    if (!buffer_printf(&expander->name, expander->error, "%.*s",
                       (int)((open ? open : piece.end) - piece.start), piece.start))
        return false;
    if (!open && piece.next)
        return expand(expander, *piece.next);
    if (++expander->depth > MAX_GROUPS || (!open && ++expander->count > MAX_NAMES))
        return fail(expander->error, SAMEPIX_BAD_REQUEST,
                    "the pattern is past the limit of %d names or %d braces", MAX_NAMES, MAX_GROUPS);
    const bool done =
        open ? expand_group(expander, open, &(struct piece){close + 1, piece.end, piece.next})
             : buffer_append(expander->names, expander->name.data, expander->name.size + 1, expander->error);
    expander->depth--;
    return done;
}

bool braces_expand(const char *pattern, struct buffer *names, samepix_error *error) {
    struct stat status;
    if (!strchr(pattern, '{') || !lstat(pattern, &status))
        return buffer_append(names, pattern, strlen(pattern) + 1, error);
    struct expander expander = {.names = names, .error = error};
    const bool done = expand(&expander, (struct piece){pattern, pattern + strlen(pattern)});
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
