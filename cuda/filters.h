/* Passes as the fast kernels run them. */
#ifndef CUDA_FILTERS_H
#define CUDA_FILTERS_H

#include "tables.h"

/* The fastest for a pass of `stage`. It is never METHOD_COPY. */
enum method method_for(const struct stage *stage, const struct pass *pass);

/* Fills in a filter of the step, whose method is set, and moves the tables of the step's `pass` to `tables`.
 * `windows`, if not NULL, say where each output's first tap lies and when; this completes them and adds a
 * copy. Without them, groups of digits start at the first tap. */
bool filter_add(struct buffer *tables, struct route_step *step, struct filter *filter, struct pass *pass,
                struct window *windows, samepix_error *error);
/* Moves the tables of an axis of the step, for the plain rules. */
bool axis_move(struct buffer *tables, struct route_step *step, struct axis *axis, samepix_error *error);

#endif
