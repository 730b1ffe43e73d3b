/* Walks over JSON text without building its values. Jansson would hold a COCO file in twenty times its size,
 * and would respell the numbers that only pass through. Python's NaN and Infinity are accepted. */
#ifndef BASE_IO_JSON_SCAN_H
#define BASE_IO_JSON_SCAN_H

#include "base/bytes.h"

struct scanner {
    const uint8_t *at, *end;
    bool is_first;   /* just inside a bracket */
    bool has_failed; /* and `at` is where. Every call then returns false or nothing */
};

struct scanner scanner_of(struct bytes text);
/* The next character that is no white space; 0 at the end. */
uint8_t scan_peek(struct scanner *scanner);
/* Steps into an object or array, if that is what comes next. */
bool scan_enter(struct scanner *scanner, uint8_t bracket);
/* These two step to the next value, or out of the container and return false. A key has its quotes. */
bool scan_member(struct scanner *scanner, struct bytes *key);
bool scan_item(struct scanner *scanner);
/* Checks the syntax of a value and returns its text. */
struct bytes scan_value(struct scanner *scanner);

/* Whether the text of a string, with its quotes, is this word. */
static inline bool scanned_is(struct bytes string, const char *word) {
    return string.size > 2 && string.data[1] == (uint8_t)*word && string.size == strlen(word) + 2 &&
           !memcmp(string.data + 1, word, string.size - 2);
}

/* Appends what a string that has been scanned means, and a NUL. */
bool scanned_string(struct bytes string, struct buffer *output, samepix_error *error);
/* The text of a member's value; empty if there is none. As in Python, the last of that name counts. */
struct bytes scanned_member(struct bytes object, const char *name);

#endif
