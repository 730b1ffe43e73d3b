/* One table for each enum serves the parser, the help and the messages. */
#ifndef BASE_NAMES_H
#define BASE_NAMES_H

#include "base/error.h"

/* A table ends with a NULL text. The first name of a value is the usual one; later ones are synonyms. */
struct name {
    const char *text;
    int value;
};

extern const struct name type_names[], mode_names[], isa_names[], coordinates_names[], nearest_names[],
    threads_names[], memory_format_names[];

/* NULL if the table lacks the value. */
const char *name_of(const struct name *table, int value);
/* These two ignore letter case, and take '_' for '-'. */
bool name_is(const char *name, const char *text, size_t length);
bool name_find(const struct name *table, const char *text, int *value);
/* As name_find(), with a message that lists the choices. */
bool name_parse(const struct name *table, const char *text, int *value, samepix_error *error);
/* Writes the usual names with `separator` between them. */
void name_list(const struct name *table, const char *separator, char *list, size_t capacity);

#endif
