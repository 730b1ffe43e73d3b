#include "base/number.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool scan_integer(const char **cursor, int64_t *value) {
    if (!strspn(*cursor + (**cursor == '-'), "0123456789"))
        return false;
    char *end;
    errno = 0;
    *value = strtoll(*cursor, &end, 10);
    if (errno)
        return false;
    *cursor = end;
    return true;
}

bool scan_real(const char **cursor, double *value) {
    /* A copy of the decimal part keeps strtod from reading "0x2" as hexadecimal. */
    char digits[64];
    size_t length = strspn(*cursor, "0123456789+-.eE");
    if (length >= sizeof digits)
        return false;
    memcpy(digits, *cursor, length);
    digits[length] = '\0';
    char *end;
    *value = strtod(digits, &end);
    if (end == digits || !isfinite(*value))
        return false;
    *cursor += end - digits;
    return true;
}

bool parse_integer(const char *text, int64_t low, int64_t high, int64_t *value, samepix_error *error) {
    const char *cursor = text;
    if (scan_integer(&cursor, value) && !*cursor && *value >= low && *value <= high)
        return true;
    return fail(error, SAMEPIX_BAD_REQUEST, "'%.80s' is not a whole number from %" PRId64 " to %" PRId64,
                text, low, high);
}

bool parse_real(const char *text, double *value, samepix_error *error) {
    const char *cursor = text;
    if (scan_real(&cursor, value) && !*cursor)
        return true;
    return fail(error, SAMEPIX_BAD_REQUEST, "'%.80s' is not a number such as 2 or 0.5", text);
}

bool parse_real_list(const char *text, double *values, int capacity, int *count, samepix_error *error) {
    const char *closing = *text == '[' ? "]" : *text == '(' ? ")" : "";
    const char *cursor = text + strlen(closing);
    for (*count = 0; *count < capacity; cursor++) {
        cursor += strspn(cursor, " ");
        if (!scan_real(&cursor, &values[(*count)++]))
            break;
        cursor += strspn(cursor, " ");
        if (!strcmp(cursor, closing))
            return true;
        if (*cursor != ',')
            break;
    }
    return fail(error, SAMEPIX_BAD_REQUEST, "'%.80s' is not a list of up to %d numbers between commas", text,
                capacity);
}

const char *format_real(double value, bool single, char text[REAL_TEXT_SIZE]) {
    for (int digits = single ? 6 : 15; digits <= 17; digits++) {
        snprintf(text, REAL_TEXT_SIZE, "%.*g", digits, value);
        if (single ? strtof(text, NULL) == (float)value : strtod(text, NULL) == value)
            break;
    }
    return text;
}
