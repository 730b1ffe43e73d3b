/* A step while the host prepares it. Its tables gather in one block, whose place on the GPU comes later. */
#ifndef CUDA_TABLES_H
#define CUDA_TABLES_H

#include "base/buffer.h"
#include "step.h"

enum { MAX_STEP_TABLES = 24 };

struct route_step {
    struct gpu_step step;
    enum step_kernel kernel;
    uint32_t blocks;
    /* The pointers of `step` to tables, which tables_place() sets. */
    int table_count;
    struct {
        size_t field, offset;
    } tables[MAX_STEP_TABLES];
};

/* Zeroed room for the table that `field` of the step will point at, valid until the next call. */
void *tables_add(struct buffer *tables, struct route_step *step, const void *field, size_t bytes,
                 samepix_error *error);
/* The same, with a copy of `table`. If that is empty, the field stays NULL. */
bool tables_add_copy(struct buffer *tables, struct route_step *step, void *field, const void *table,
                     size_t bytes, samepix_error *error);
/* Makes `field` point at the table that was added last, too. */
void tables_share_last(struct route_step *step, const void *field);
/* The step as the GPU needs it, given where the tables are there. */
void tables_place(const struct route_step *from, const uint8_t *tables, struct gpu_step *step);

#endif
