#include "recipe/option_values.h"

#include <stdlib.h>

#include "base/limits.h"
#include "base/number.h"
#include "recipe/options.h"

bool parse_size(void *field, const char *text, samepix_error *error) {
    struct geometry *geometry = field;
    geometry->sizing = SIZING_FRAME;
    return parse_extent(text, true, &geometry->frame, error);
}

static bool parse_side(struct geometry *geometry, enum sizing sizing, const char *text,
                       samepix_error *error) {
    int64_t side;
    if (!parse_integer(text, 1, MAX_SIDE, &side, error))
        return false;
    geometry->sizing = sizing;
    geometry->side = (int32_t)side;
    return true;
}

bool parse_short_side(void *field, const char *text, samepix_error *error) {
    return parse_side(field, SIZING_SHORT, text, error);
}

bool parse_long_side(void *field, const char *text, samepix_error *error) {
    return parse_side(field, SIZING_LONG, text, error);
}

bool parse_scale(void *field, const char *text, samepix_error *error) {
    struct geometry *geometry = field;
    const char *cursor = text;
    geometry->sizing = SIZING_SCALE;
    bool read = scan_real(&cursor, &geometry->scale_x);
    geometry->scale_y = geometry->scale_x;
    if (read && (*cursor == 'x' || *cursor == 'X')) {
        cursor++;
        read = scan_real(&cursor, &geometry->scale_y);
    }
    return (read && !*cursor && geometry->scale_x > 0 && geometry->scale_y > 0) ||
           fail(error, SAMEPIX_BAD_REQUEST, "'%.80s' is not a factor above 0, such as 0.5 or 2x1.5", text);
}

bool parse_crop_fraction(void *field, const char *text, samepix_error *error) {
    struct geometry *geometry = field;
    geometry->sizing = SIZING_CROP_FRACTION;
    return (parse_real(text, &geometry->crop_fraction, error) && geometry->crop_fraction > 0 &&
            geometry->crop_fraction <= 2) ||
           fail(error, SAMEPIX_BAD_REQUEST, "'%.80s' is not a fraction such as 0.875", text);
}

bool parse_crop(void *field, const char *text, samepix_error *error) {
    if (strcasecmp(text, "none") != 0)
        return parse_extent(text, false, field, error);
    *(struct extent *)field = (struct extent){0, 0};
    return true;
}

bool parse_box(void *field, const char *text, samepix_error *error) {
    samepix_spec *spec = field;
    int count;
    return (parse_real_list(text, spec->box, 4, &count, error) && count == 4 && spec_has_box(spec)) ||
           fail(error, SAMEPIX_BAD_REQUEST, "'%.80s' is not a box; write X0,Y0,X1,Y1", text);
}

bool parse_cubic_coefficient(void *field, const char *text, samepix_error *error) {
    samepix_spec *spec = field;
    spec->has_cubic_coefficient = SAMEPIX_ON;
    return parse_real(text, &spec->cubic_coefficient, error);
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
    int index;
    return name_parse(preset_names, text, &index, error) &&
           options_apply(field, presets[index].arguments, error);
}
