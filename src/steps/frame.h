/* What other steps and the options share with regions and frames. */
#ifndef STEPS_FRAME_H
#define STEPS_FRAME_H

#include "steps/arguments.h"

/* samepix_window; struct random_region */
value_parser parse_region, parse_random_region;
value_writer show_region, show_random_region;
bool is_like_random_region(const char *word);

/* What lies outside the image is zeros. */
bool resolve_crop(struct resolver *resolver, samepix_window window);

#endif
