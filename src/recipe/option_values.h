/* Parsers for the recipe options whose values have a syntax of their own. Each is an option_spec's `parse`.
 */
#ifndef RECIPE_OPTION_VALUES_H
#define RECIPE_OPTION_VALUES_H

#include "base/error.h"

typedef bool value_parser(void *field, const char *text, samepix_error *error);

value_parser parse_size, parse_short_side, parse_long_side, parse_scale,
    parse_crop_fraction;                              /* struct geometry */
value_parser parse_crop;                              /* struct extent */
value_parser parse_box, parse_cubic_coefficient;      /* samepix_spec */
value_parser parse_values, parse_color, parse_bounds; /* struct values */
value_parser parse_preset;                            /* struct options */

#endif
