#include "base/io/json_scan.h"

#include <ctype.h>
#include <stdlib.h>

#include <utf8proc.h>

enum { MAX_DEPTH = 200 };

struct scanner scanner_of(struct bytes text) {
    return (struct scanner){text.data, text.size ? text.data + text.size : text.data};
}

static uint8_t current(const struct scanner *scanner) {
    return scanner->at != scanner->end && !scanner->has_failed ? *scanner->at : 0;
}

uint8_t scan_peek(struct scanner *scanner) {
    uint8_t letter;
    while ((letter = current(scanner)) == ' ' || letter == '\n' || letter == '\r' || letter == '\t')
        scanner->at++;
    return letter;
}

static bool take(struct scanner *scanner, uint8_t letter) {
    if (current(scanner) != letter)
        return false;
    scanner->at++;
    return true;
}

static bool require(struct scanner *scanner, bool condition) {
    scanner->has_failed |= !condition;
    return !scanner->has_failed;
}

static bool take_word(struct scanner *scanner, const char *word) {
    const size_t length = strlen(word);
    if ((size_t)(scanner->end - scanner->at) < length || memcmp(scanner->at, word, length) != 0)
        return false;
    scanner->at += length;
    return true;
}

static bool take_digits(struct scanner *scanner) {
    const uint8_t *start = scanner->at, *at = start;
    while (at != scanner->end && *at - (unsigned)'0' <= 9)
        at++;
    scanner->at = at;
    return at != start;
}

static bool take_number(struct scanner *scanner) {
    take(scanner, '-');
    if (!take(scanner, '0') && !take_digits(scanner))
        return take_word(scanner, "Infinity");
    if (take(scanner, '.') && !take_digits(scanner))
        return false;
    if (!take(scanner, 'e') && !take(scanner, 'E'))
        return true;
    if (!take(scanner, '-'))
        take(scanner, '+');
    return take_digits(scanner);
}

static bool take_escape(struct scanner *scanner) {
    if (!take(scanner, 'u'))
        return current(scanner) && strchr("\"\\/bfnrt", *scanner->at++);
    for (int digit = 0; digit < 4; digit++, scanner->at++)
        if (!isxdigit(current(scanner)))
            return false;
    return true;
}

static bool take_string(struct scanner *scanner) {
    if (!take(scanner, '"'))
        return false;
    for (uint8_t letter; (letter = current(scanner)) >= ' ';) {
        scanner->at++;
        if (letter == '"')
            return true;
        if (letter == '\\' && !take_escape(scanner))
            break;
    }
    return false;
}

bool scan_enter(struct scanner *scanner, uint8_t bracket) {
    scan_peek(scanner);
    return scanner->is_first = take(scanner, bracket);
}

static bool step(struct scanner *scanner, uint8_t closing) {
    const bool is_first = scanner->is_first;
    scanner->is_first = false;
    scan_peek(scanner);
    return !take(scanner, closing) && require(scanner, is_first || take(scanner, ','));
}

bool scan_item(struct scanner *scanner) {
    return step(scanner, ']');
}

bool scan_member(struct scanner *scanner, struct bytes *key) {
    if (!step(scanner, '}'))
        return false;
    scan_peek(scanner);
    key->data = scanner->at;
    if (!require(scanner, take_string(scanner)))
        return false;
    key->size = (size_t)(scanner->at - key->data);
    scan_peek(scanner);
    return require(scanner, take(scanner, ':'));
}

static void skip_value(struct scanner *scanner, int depth) {
    const uint8_t letter = scan_peek(scanner);
    struct bytes key;
    switch (letter) {
    case '{':
    case '[':
        if (require(scanner, depth < MAX_DEPTH) && scan_enter(scanner, letter))
            while (letter == '{' ? scan_member(scanner, &key) : scan_item(scanner))
                skip_value(scanner, depth + 1);
        break;
    case '"': require(scanner, take_string(scanner)); break;
    case 't': require(scanner, take_word(scanner, "true")); break;
    case 'f': require(scanner, take_word(scanner, "false")); break;
    case 'n': require(scanner, take_word(scanner, "null")); break;
    case 'N': require(scanner, take_word(scanner, "NaN")); break;
    default: require(scanner, letter && take_number(scanner));
    }
}

struct bytes scan_value(struct scanner *scanner) {
    scan_peek(scanner);
    const uint8_t *start = scanner->at;
    skip_value(scanner, 0);
    return scanner->has_failed ? (struct bytes){0} : (struct bytes){start, (size_t)(scanner->at - start)};
}

/* Steps past \uXXXX. */
static int32_t take_unit(const uint8_t **at) {
    const char digits[] = {(char)(*at)[2], (char)(*at)[3], (char)(*at)[4], (char)(*at)[5], '\0'};
    *at += 6;
    return (int32_t)strtol(digits, NULL, 16);
}

/* Steps past an escape. Gives 0 for half of a surrogate pair. */
static int32_t take_letter(const uint8_t **at) {
    static const char names[] = "bfnrt\"\\/", letters[] = "\b\f\n\r\t\"\\/";
    enum { HIGH = 0xd800, LOW = 0xdc00, HALF = 0x400 };
    if ((*at)[1] != 'u') {
        *at += 2;
        return letters[strchr(names, (*at)[-1]) - names];
    }
    const int32_t first = take_unit(at);
    if (first < HIGH || first >= LOW + HALF)
        return first;
    const int32_t second = first < LOW && (*at)[0] == '\\' && (*at)[1] == 'u' ? take_unit(at) - LOW : -1;
    return second >= 0 && second < HALF ? 0x10000 + (first - HIGH) * HALF + second : 0;
}

/* Jansson would call a failed allocation bad syntax. */
bool scanned_string(struct bytes string, struct buffer *output, samepix_error *error) {
    if (string.size < 2 || *string.data != '"')
        return fail(error, SAMEPIX_BAD_INPUT, "it is not a string");
    if (!buffer_reserve(output, output->size + string.size, error))
        return false;
    for (const uint8_t *at = string.data + 1; at < string.data + string.size - 1;) {
        const int32_t letter = *at == '\\' ? take_letter(&at) : -1;
        if (!letter)
            return fail(error, SAMEPIX_BAD_INPUT, "it is not Unicode text");
        if (letter < 0)
            output->data[output->size++] = *at++;
        else
            output->size += (size_t)utf8proc_encode_char(letter, output->data + output->size);
    }
    output->data[output->size++] = '\0';
    return true;
}

struct bytes scanned_member(struct bytes object, const char *name) {
    struct scanner scanner = scanner_of(object);
    struct bytes key, found = {0};
    for (const bool is_object = scan_enter(&scanner, '{'); is_object && scan_member(&scanner, &key);) {
        const struct bytes value = scan_value(&scanner);
        found = scanned_is(key, name) ? value : found;
    }
    return found;
}
