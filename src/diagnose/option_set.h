/* Recipe options in one string, such as "--like torch --mode bicubic". No value holds a space. */
#ifndef DIAGNOSE_OPTION_SET_H
#define DIAGNOSE_OPTION_SET_H

#include "base/io/json.h"
#include "recipe/options.h"

enum { OPTION_SET_BYTES = 1024 };

struct option_set {
    char text[OPTION_SET_BYTES];
};

/* Appends options, after a space if there are some already. */
void option_set_add(struct option_set *set, const char *format, ...) PRINTF_LIKE(2);

/* Takes the spellings of the command line. The first word may also be the bare name of a library or preset.
 */
bool option_set_apply(const char *options, struct options *recipe, samepix_error *error);

/* A set of options as a list of its words. */
json_t *json_words(const char *options);
/* An option's `parse`, for a struct extent. */
bool parse_both_sides(void *field, const char *text, samepix_error *error);

/* The "version" of each report's JSON. New fields do not change it. */
enum { REPORT_VERSION = 1 };

const char *subsampling_name(enum subsampling subsampling);
samepix_spec variant_spec(const struct dialect *dialect, const struct variant *variant);

#endif
