#include "dataset/annotations/decimal.h"

#include <math.h>

#include "base/number.h"

/* Up to this many digits, they and the power of ten are exact, so their quotient is correctly rounded. */
enum { EXACT_DIGITS = 15 };
static const double POWERS[EXACT_DIGITS + 1] = {1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
static const double LIMIT = 1e12;

static bool parse_plain(struct bytes text, double *value) {
    const size_t start = text.size && *text.data == '-';
    size_t point = 0, digits = 0;
    uint64_t whole = 0;
    for (size_t at = start; at < text.size; at++) {
        const unsigned digit = text.data[at] - (unsigned)'0';
        if (digit <= 9 && digits++ < EXACT_DIGITS)
            whole = whole * 10 + digit;
        else if (text.data[at] == '.' && !point)
            point = at + 1;
        else
            return false;
    }
    *value = (start ? -(double)whole : (double)whole) / POWERS[point ? text.size - point : 0];
    return digits;
}

static bool parse_any(struct bytes text, double *value) {
    char copy[64];
    const char *cursor = copy;
    if (text.size >= sizeof copy)
        return false;
    for (size_t at = 0; at < text.size; at++)
        copy[at] = (char)(text.data[at] == ',' ? '.' : text.data[at]);
    copy[text.size] = '\0';
    return scan_real(&cursor, value) && cursor == copy + text.size;
}

bool decimal_parse(struct bytes text, double *value) {
    return (parse_plain(text, value) || parse_any(text, value)) && fabs(*value) < LIMIT;
}

size_t decimal_format(double value, int places, char text[DECIMAL_TEXT_SIZE]) {
    uint64_t units = (uint64_t)(fmin(fabs(value) * POWERS[places], 1e18) + 0.5);
    const bool is_negative = value < 0 && units;
    for (; places && units % 10 == 0; places--)
        units /= 10;
    char reversed[DECIMAL_TEXT_SIZE];
    size_t length = 0;
    for (int digit = 0; units || digit <= places; digit++, units /= 10) {
        if (digit && digit == places)
            reversed[length++] = '.';
        reversed[length++] = (char)('0' + units % 10);
    }
    if (is_negative)
        reversed[length++] = '-';
    for (size_t at = 0; at < length; at++)
        text[at] = reversed[length - 1 - at];
    return length;
}
