/* A shortcut to the integer tables of Pillow's kind. An integer weight keeps at most 22 fractional bits, so a
 * quick estimate of the real weight rounds to the same integer unless it lies very close to a tie. Callers
 * fall back on the library's own arithmetic when it does. */
#ifndef ENGINE_DIALECTS_ESTIMATED_TABLE_H
#define ENGINE_DIALECTS_ESTIMATED_TABLE_H

#include "engine/chain/axis.h"

/* A raw weight is within 4e-15 of the library's. A window's sizes add up to at most 3 times its total, which
 * is at least 0.45, and it has at most 7 taps for each unit of that total: well under this after normalising.
 */
#define ESTIMATE_ERROR 2e-13

/* A filter whose output i is centred at start + (i + 0.5) * scale. */
struct filter_walk {
    samepix_mode mode;
    double start, scale;
    samepix_isa isa;
};

/* Fills an allocated binary64 table. False at the scalar level, or if there is no estimate for this filter or
 * these windows; the table then holds rubbish. */
bool estimate_weights(struct axis *axis, const struct filter_walk *walk);
/* As axis_quantise(), after estimate_weights(). False, leaving rubbish, if a true weight might round
 * otherwise. */
bool quantise_estimates(struct axis *axis, int shift);

#endif
