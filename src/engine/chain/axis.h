/* Making and reshaping weight tables. */
#ifndef ENGINE_CHAIN_AXIS_H
#define ENGINE_CHAIN_AXIS_H

#include "base/error.h"
#include "engine/chain/stage.h"

/* Room for `max_taps` weights an output, all zero. `inputs` and `outputs` must be set already. */
bool axis_allocate(struct axis *axis, int64_t max_taps, samepix_type weight_type, samepix_error *error);
bool axis_copy(struct axis *copy, const struct axis *axis, samepix_error *error);
void axis_free(struct axis *axis);
size_t axis_weight_bytes(const struct axis *axis);

/* Sets the taps of one output. Weights are converted to the table's type. */
void axis_set(struct axis *axis, int32_t output, int32_t first, int32_t count, const double *weights);
void axis_set_weight(struct axis *axis, int32_t output, int32_t tap, double weight);
double axis_weight(const struct axis *axis, int32_t output, int32_t tap);
/* One tap for an output, limited to the image. */
void axis_pick(struct axis *axis, int32_t output, int64_t input);
/* Blocks of `size` inputs from `start` to `end`. Weights, if the table has them, are 1. */
void axis_set_blocks(struct axis *axis, int32_t start, int32_t end, int32_t size);

/* Adds the weights of taps outside the image to the edge tap, in ascending order. */
void axis_merge_edges(struct axis *axis);
/* Real weights to integers with `shift` fractional bits, ties away from zero, less the zeros at either end.
 */
void axis_quantise(struct axis *axis, int shift);
void axis_trim_zeros(struct axis *axis);

/* The inputs [*low, *high) that outputs [start, end) read. */
void axis_reach(const struct axis *axis, int32_t start, int32_t end, int32_t *low, int32_t *high);
/* Keeps `*length` outputs from `*start` and only the inputs that they read, and returns the range of those.
 */
void axis_narrow(struct axis *axis, int32_t *start, int32_t *length);
int32_t axis_most_taps(const struct axis *axis);

#endif
