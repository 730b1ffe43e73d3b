#include "tools/common/print.h"

#include <stdio.h>
#include <string.h>

int print_text(struct text *text, int status) {
    samepix_error error;
    const bool made = text_check(text, &error);
    fputs(text_string(text), stdout);
    text_free(text);
    return made ? finish_output(status) : report_error(NULL, &error);
}

int print_json_line(json_t *value, int status) {
    struct text text = {0};
    samepix_error unread;
    text.failed = !json_append_line(&text.bytes, value, &unread);
    return print_text(&text, status);
}
