#include "emulator.h"

#include <stdarg.h>
#include <stdio.h>

void emulator_abort(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("emulator: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    abort();
}

void emulator_log(const char *format, ...) {
    const char *path = getenv("EMULATOR_LOG");
    FILE *file = path ? fopen(path, "a") : NULL;
    if (!file)
        return;
    va_list arguments;
    va_start(arguments, format);
    vfprintf(file, format, arguments);
    fputc('\n', file);
    va_end(arguments);
    fclose(file);
}

long emulator_setting(const char *name, long otherwise) {
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : otherwise;
}

void *emulator_allocate(size_t count, size_t size) {
    void *memory = calloc(MAX(count, 1), size);
    REQUIRE(memory);
    return memory;
}
