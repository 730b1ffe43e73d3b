#include "recipe/option_values.h"

#include <stdlib.h>

#include "base/number.h"
#include "recipe/options.h"

void show_real(const void *field, struct text *text) {
    show_reals(field, 1, text);
}

bool parse_label(void *field, const char *text, samepix_error *error) {
    return parse_real(text, field, error);
}

bool parse_like(void *field, const char *text, samepix_error *error) {
    return like_parse(field, text, error);
}

void show_like(const void *field, struct text *text) {
    const samepix_spec *spec = field;
    if (spec->library)
        text_add(text, "%s", like_of(spec).text);
}

/* Text with a line break is the list of packages itself. */
bool parse_releases(void *field, const char *text, samepix_error *error) {
    return strchr(text, '\n') ? releases_from_text(field, text, strlen(text), error)
                              : releases_parse(field, text, error);
}

void show_values(const void *field, struct text *text) {
    const struct values *values = field;
    show_reals(values->at, values->count, text);
}

bool parse_values(void *field, const char *text, samepix_error *error) {
    struct values *values = field;
    *values = (struct values){0};
    return parse_real_list(text, values->at, MAX_LIST_VALUES, &values->count, error);
}

static bool scan_hex_color(const char *text, struct values *color) {
    const size_t digits = strlen(text);
    if (strspn(text, "0123456789abcdefABCDEF") != digits || (digits != 3 && digits != 6 && digits != 8))
        return false;
    const unsigned long bits = strtoul(text, NULL, 16);
    *color = (struct values){.count = digits == 8 ? 4 : 3};
    for (int channel = 0, after = color->count - 1; after >= 0; channel++, after--)
        color->at[channel] = (double)(digits == 3 ? (bits >> 4 * after & 15) * 17 : bits >> 8 * after & 255);
    return true;
}

bool parse_color(void *field, const char *text, samepix_error *error) {
    static const char *const named[][2] = {
        {"black", "#000"}, {"white", "#fff"},    {"gray", "#808080"}, {"grey", "#808080"},
        {"red", "#f00"},   {"green", "#008000"}, {"blue", "#00f"},    {"transparent", "#00000000"}};
    const char *spelling = text;
    for (size_t i = 0; i < COUNT_OF(named); i++)
        if (!strcasecmp(text, named[i][0]))
            spelling = named[i][1];
    return (*spelling == '#' ? scan_hex_color(spelling + 1, field) : parse_values(field, spelling, error)) ||
           fail(error, SAMEPIX_BAD_REQUEST,
                "'%.80s' is not a colour; write N, R,G,B, R,G,B,A, #RRGGBB or a name such as white", text);
}

bool parse_bounds(void *field, const char *text, samepix_error *error) {
    struct values *bounds = field;
    const char *cursor = text;
    bounds->count = 2;
    return (scan_real(&cursor, &bounds->at[0]) && *cursor++ == ':' && scan_real(&cursor, &bounds->at[1]) &&
            !*cursor && bounds->at[0] <= bounds->at[1]) ||
           fail(error, SAMEPIX_BAD_REQUEST, "'%.80s' is not LOW:HIGH, such as 0:255", text);
}

bool parse_preset(void *field, const char *text, samepix_error *error) {
    struct options *options = field;
    const struct given_options before = options->given;
    int index;
    const bool done = name_parse(preset_names, text, &index, error) &&
                      options_apply(options, presets[index].options, presets[index].count, error);
    options->given = before;
    options->given.like = options->given.mode = true;
    return done;
}
