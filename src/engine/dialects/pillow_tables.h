/* Pillow's weight tables, and the 16-bit form that Pillow-SIMD and torch give them. */
#ifndef ENGINE_DIALECTS_PILLOW_TABLES_H
#define ENGINE_DIALECTS_PILLOW_TABLES_H

#include "engine/dialects/estimated_table.h"

enum { PILLOW_SHIFT = 22 };
enum weight_form { WEIGHTS_REAL, WEIGHTS_FIXED, WEIGHTS_SHORT };

/* Fills the table of `pass`, and its shift. Real weights are binary64; fixed ones have PILLOW_SHIFT
 * fractional bits; short ones have as many as leave the largest within 16 bits. */
bool pillow_table(struct pass *pass, const struct filter_walk *walk, enum weight_form form,
                  samepix_error *error);

/* Turns a binary64 table into a short one. Taps outside the image are merged into the edge. */
void shorten_weights(struct pass *pass);
/* Fills an allocated binary64 table with short weights from estimates. False leaves it all zeros. */
bool estimate_short_weights(struct axis *axis, const struct filter_walk *walk, int32_t *shift);

#endif
