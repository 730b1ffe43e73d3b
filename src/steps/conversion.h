/* Stages that change the colour model. Each keeps `picture` describing the chain's output. */
#ifndef STEPS_CONVERSION_H
#define STEPS_CONVERSION_H

#include "steps/step.h"

extern const struct name color_names[];

/* To 8 bits and `target`, as Pillow's convert() or `library`'s own. Alpha that is dropped is blended onto
 * `background`, if any.
 */
bool add_color_conversion(struct chain *chain, struct picture *picture, enum color target,
                          const struct values *background, samepix_library library, samepix_error *error);
void add_eight_bits(struct chain *chain, struct picture *picture);

/* The chain's output pixel for a colour; all zeros for none. `pixel` holds one pixel. */
bool pixel_for_color(const struct values *color, struct picture *picture, samepix_shape shape, bool is_16_bit,
                     uint8_t *pixel, samepix_error *error);

#endif
