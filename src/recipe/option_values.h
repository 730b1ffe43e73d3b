/* Reading and writing the values that have a syntax of their own: the `parse` and `show` of an option_spec.
 */
#ifndef RECIPE_OPTION_VALUES_H
#define RECIPE_OPTION_VALUES_H

#include "steps/arguments.h"

/* struct geometry */
value_parser parse_size, parse_short_side, parse_long_side, parse_scale, parse_crop_fraction, parse_area;
value_writer show_size, show_short_side, show_long_side, show_scale, show_crop_fraction, show_area;
/* struct extent; struct buckets */
value_parser parse_crop, parse_buckets;
value_writer show_crop, show_buckets;
/* samepix_spec */
value_parser parse_like;
value_writer show_like;
/* struct values */
value_parser parse_values, parse_color, parse_bounds;
value_writer show_values;
/* double */
value_parser parse_label;
value_writer show_real;
/* struct releases; struct options */
value_parser parse_releases, parse_preset;

#endif
