/* Text that is built piece by piece. A failure sticks, so one check at the end is enough. */
#ifndef BASE_IO_TEXT_H
#define BASE_IO_TEXT_H

#include <stdarg.h>

#include "base/buffer.h"

/* All zeros is an empty one. */
struct text {
    struct buffer bytes;
    bool failed;
};

void text_add(struct text *text, const char *format, ...) PRINTF_LIKE(2);
void text_add_list(struct text *text, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));
/* Whether that byte could drive a terminal: ASCII's controls, U+0080 to U+009F, and those 32 bytes where they
 * are no part of a character. */
bool is_control_at(const char *text, size_t at);
/* A user's text with its control characters escaped, so that it stays on its line. */
void text_add_name(struct text *text, const char *name);
/* One word of a shell command, quoted if it needs to be. */
void text_add_shell_word(struct text *text, const char *word);
/* Numbers in their shortest form, with `separator` between them. */
void text_add_reals(struct text *text, const double *values, int count, const char *separator);

/* A table ends with a NULL name. A NULL value is an empty one. */
struct text_variable {
    const char *name, *value;
};

/* In a template, {name} is that variable's value. {name?text} is the text if the value is not empty, and
 * {name!text} if it is; such a text is a template too. */
void text_add_template(struct text *text, const char *pattern, const struct text_variable *variables);

const char *text_string(const struct text *text);
bool text_check(const struct text *text, samepix_error *error);
void text_free(struct text *text);

#endif
