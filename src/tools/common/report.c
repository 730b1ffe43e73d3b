#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/io/text.h"
#include "tools/common/command.h"

enum { MAX_LINE = 8192 };

static void report_list(const char *file, const char *format, va_list arguments) {
    char text[MAX_LINE], line[MAX_LINE + 8];
    int start = snprintf(text, sizeof text, "samepix: %.4096s%s", file ? file : "", file ? ": " : "");
    vsnprintf(text + start, sizeof text - (size_t)start, format, arguments);
    /* A name with a line break or an escape sequence must not forge messages or drive the terminal. */
    size_t length = 0;
    for (const unsigned char *byte = (const unsigned char *)text; *byte && length < MAX_LINE; byte++) {
        if (is_control_at(text, (size_t)((const char *)byte - text)))
            length += (size_t)snprintf(line + length, sizeof line - length, *byte == '\n' ? "\\n" : "\\x%02x",
                                       *byte);
        else
            line[length++] = (char)*byte;
    }
    line[length++] = '\n';
    fwrite(line, 1, length, stderr);
}

void report(const char *file, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report_list(file, format, arguments);
    va_end(arguments);
}

int report_error(const char *file, const samepix_error *error) {
    report(file, "%s", error->message);
    return error->status == SAMEPIX_BAD_REQUEST ? EXIT_USAGE : EXIT_FAILED;
}

int report_usage(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report_list(NULL, format, arguments);
    va_end(arguments);
    return EXIT_USAGE;
}

int finish_output(int status) {
    if (!fflush(stdout) && !ferror(stdout))
        return status;
    report("standard output", "cannot write: %s", strerror(errno));
    return EXIT_FAILED;
}
