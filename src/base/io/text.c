#include "base/io/text.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/io/json.h"
#include "base/number.h"

void text_add_list(struct text *text, const char *format, va_list arguments) {
    samepix_error unread;
    char *piece;
    if (text->failed || vasprintf(&piece, format, arguments) < 0) {
        text->failed = true;
        return;
    }
    text->failed = !buffer_printf(&text->bytes, &unread, "%s", piece);
    free(piece);
}

void text_add(struct text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_add_list(text, format, arguments);
    va_end(arguments);
}

bool is_control_at(const char *text, size_t at) {
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[at] < ' ' || bytes[at] == 0x7f || (bytes[at] == 0xc2 && bytes[at + 1] >> 5 == 4))
        return true;
    return bytes[at] >> 5 == 4 && ((at && bytes[at - 1] == 0xc2) || !is_utf8(text, strlen(text)));
}

void text_add_name(struct text *text, const char *name) {
    for (size_t at = 0; name[at]; at++)
        text_add(text,
                 name[at] == '\n'          ? "\\n"
                 : is_control_at(name, at) ? "\\x%02x"
                                           : "%c",
                 (uint8_t)name[at]);
}

void text_add_shell_word(struct text *text, const char *word) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%";
    if (*word && !word[strspn(word, plain)]) {
        text_add(text, "%s", word);
        return;
    }
    /* Bytes that are not UTF-8 would not survive being copied from a terminal. */
    const bool is_readable = is_utf8(word, strlen(word));
    text_add(text, "'");
    for (const unsigned char *byte = (const unsigned char *)word; *byte; byte++) {
        const bool is_unprintable =
            is_control_at(word, (size_t)((const char *)byte - word)) || (*byte >= 0x80 && !is_readable);
        text_add(text, *byte == '\'' ? "'\\''" : is_unprintable ? "'$'\\x%02x''" : "%c", *byte);
    }
    text_add(text, "'");
}

void text_add_reals(struct text *text, const double *values, int count, const char *separator) {
    char number[REAL_TEXT_SIZE];
    for (int index = 0; index < count; index++)
        text_add(text, "%s%s", index ? separator : "", format_real(values[index], false, number));
}

static const char *value_of(const struct text_variable *variables, const char *name, size_t length) {
    for (; variables->name; variables++)
        if (strlen(variables->name) == length && !memcmp(variables->name, name, length))
            break;
    assert(variables->name);
    return variables->value ? variables->value : "";
}

/* Returns where it stopped: at the end, or at the brace that closes this piece. */
static const char *add_piece(struct text *text, const char *at, const struct text_variable *variables,
                             bool is_shown) {
    for (;;) {
        size_t length = strcspn(at, "{}");
        text_add(text, "%.*s", is_shown ? (int)length : 0, at);
        at += length;
        if (*at != '{')
            return at;
        length = strcspn(++at, "?!}");
        const char *value = value_of(variables, at, length);
        at += length;
        if (*at == '}')
            text_add(text, "%s", is_shown ? value : "");
        else
            at = add_piece(text, at + 1, variables, is_shown && (*at == '?') == (*value != '\0'));
        at++;
    }
}

void text_add_template(struct text *text, const char *pattern, const struct text_variable *variables) {
    add_piece(text, pattern, variables, true);
}

const char *text_string(const struct text *text) {
    return text->bytes.size && !text->failed ? (const char *)text->bytes.data : "";
}

bool text_check(const struct text *text, samepix_error *error) {
    return !text->failed || fail_memory(error);
}

void text_free(struct text *text) {
    buffer_free(&text->bytes);
    text->failed = false;
}
