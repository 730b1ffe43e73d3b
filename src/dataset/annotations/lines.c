#include "dataset/annotations/lines.h"

#include <stdio.h>
#include <strings.h>

#include "base/io/path.h"
#include "dataset/containers/kinds.h"

static struct bytes take(struct bytes *rest, size_t length, size_t taken) {
    const struct bytes front = {rest->data, length};
    *rest = taken ? (struct bytes){rest->data + taken, rest->size - taken} : *rest;
    return front;
}

struct bytes take_line(struct bytes *rest) {
    const uint8_t *text = rest->data;
    size_t length = 0;
    while (length < rest->size && text[length] != '\n' && text[length] != '\r')
        length++;
    const bool ends_in_pair = length + 1 < rest->size && text[length] == '\r' && text[length + 1] == '\n';
    return take(rest, length, MIN(length + 1 + ends_in_pair, rest->size));
}

static size_t span(struct bytes text, const char *gaps, bool of_gaps) {
    size_t length = 0;
    while (length < text.size && (text.data[length] && strchr(gaps, text.data[length])) == of_gaps)
        length++;
    return length;
}

struct bytes take_word(struct bytes *rest, const char *gaps) {
    take(rest, 0, span(*rest, gaps, true));
    const size_t length = span(*rest, gaps, false);
    return take(rest, length, length);
}

struct bytes trim_spaces(struct bytes text) {
    static const char spaces[] = " \t\r\n";
    take(&text, 0, span(text, spaces, true));
    while (text.size && memchr(spaces, text.data[text.size - 1], sizeof spaces - 1))
        text.size--;
    return text;
}

bool starts_with(struct bytes text, const char *start) {
    return text.size >= strlen(start) && !memcmp(text.data, start, strlen(start));
}

bool contains(struct bytes text, const char *part) {
    return text.size && memmem(text.data, text.size, part, strlen(part));
}

bool is_word_among(struct bytes word, const char *words) {
    for (const char *at = words, *end; word.size && (end = strchr(at + 1, ' ')); at = end)
        if ((size_t)(end - at - 1) == word.size && !strncasecmp(at + 1, (const char *)word.data, word.size))
            return true;
    return false;
}

bool is_image_name(struct bytes name) {
    char end[10];
    const size_t length = MIN(name.size, sizeof end - 1);
    snprintf(end, sizeof end, "%.*s", (int)length,
             length ? (const char *)name.data + name.size - length : "");
    return strlen(end) == length && is_image_extension(extension_of(end));
}
