#include "base/spelling.h"

#include <stdio.h>
#include <string.h>

enum { MAX_WORD = 64, MAX_MESSAGE = 1024 };
#define LETTERS "abcdefghijklmnopqrstuvwxyz"
#define NAME_LETTERS LETTERS "0123456789-"

static size_t copy_word(char word[MAX_WORD], const char *text, const char *letters) {
    size_t length = MIN(strspn(text, letters), MAX_WORD - 1);
    while (length && strchr(".:", text[length - 1]))
        length--;
    snprintf(word, MAX_WORD, "%.*s", (int)length, text);
    return length;
}

/* Writes the option at `text`, with its value if one follows, and returns how much of the text that was. */
static size_t respell_one(const char *text, char setting[2 * MAX_WORD + 4], value_test *is_value) {
    char name[MAX_WORD], word[MAX_WORD] = "";
    const size_t length = 2 + copy_word(name, text + 2, NAME_LETTERS);
    const size_t more = text[length] == ' ' ? copy_word(word, text + length + 1, NAME_LETTERS ".:@") : 0;
    const bool has_value = more && is_value(name, word);
    const char *quote = word[strspn(word, "0123456789.")] ? "\"" : "";
    for (char *dash = name; (dash = strchr(dash, '-'));)
        *dash = '_';
    char *end = stpcpy(setting, name);
    if (has_value)
        stpcpy(stpcpy(stpcpy(stpcpy(end, "="), quote), word), quote);
    return has_value ? length + 1 + more : length;
}

void respell_options(char *message, size_t capacity, value_test *is_value) {
    char copy[MAX_MESSAGE], setting[2 * MAX_WORD + 4];
    snprintf(copy, sizeof copy, "%s", message);
    size_t written = 0;
    for (const char *at = copy; *at && written < capacity;) {
        const bool starts_word = at == copy || at[-1] == ' ' || at[-1] == '(';
        const bool is_option = starts_word && !strncmp(at, "--", 2) && strspn(at + 2, LETTERS);
        const char *closing = starts_word && *at == '\'' ? strchr(at + 1, '\'') : NULL;
        const size_t length = is_option ? respell_one(at, setting, is_value)
                              : closing ? (size_t)(closing - at)
                                        : 1;
        written += (size_t)snprintf(message + written, capacity - written, "%.*s",
                                    (int)(is_option ? strlen(setting) : length), is_option ? setting : at);
        at += length;
    }
}
