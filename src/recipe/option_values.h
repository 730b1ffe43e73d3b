/* Reading and writing the values that have a syntax of their own: the `parse` and `show` of an option_spec.
 */
#ifndef RECIPE_OPTION_VALUES_H
#define RECIPE_OPTION_VALUES_H

#include "base/io/text.h"

typedef bool value_parser(void *field, const char *text, samepix_error *error);
typedef void value_writer(const void *field, struct text *text);

/* struct geometry */
value_parser parse_size, parse_short_side, parse_long_side, parse_scale, parse_crop_fraction, parse_area;
value_writer show_size, show_short_side, show_long_side, show_scale, show_crop_fraction, show_area;
/* struct extent; struct buckets */
value_parser parse_crop, parse_buckets;
value_writer show_crop, show_buckets;
/* samepix_window; struct random_region */
value_parser parse_region, parse_random_region;
value_writer show_region, show_random_region;
bool is_like_random_region(const char *word);
/* samepix_spec */
value_parser parse_like, parse_box, parse_cubic_coefficient;
value_writer show_like, show_box, show_cubic_coefficient;
/* struct values */
value_parser parse_values, parse_color, parse_bounds;
value_writer show_values;
/* double */
value_parser parse_chance, parse_label;
value_writer show_real;
/* struct releases; struct options */
value_parser parse_releases, parse_preset;

/* With 17 digits, as resume state has always had them. */
void show_reals(const double *values, int count, struct text *text);

#endif
