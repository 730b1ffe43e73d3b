/* A plan is a chain with kernels for its stages and a schedule for streaming rows through them. */
#ifndef ENGINE_PLAN_PLAN_H
#define ENGINE_PLAN_PLAN_H

#include "engine/chain/chain.h"
#include "engine/kernels/kernel.h"
#include "engine/plan/store.h"

/* The rows that a kernel, or the source, hands on. Only rows that are read get made. */
struct ring {
    int32_t *rows;     /* those rows, ascending */
    int32_t *position; /* where each row stands in `rows`; for any other row, where the next one does */
    int32_t count;
    int32_t capacity; /* rows held at once */
    size_t stride;
    /* Offsets into scratch memory. */
    size_t storage, slots, window, kernel_scratch;
};

struct samepix_plan {
    struct chain chain;
    samepix_isa isa;
    int kernel_count;
    struct kernel kernels[MAX_STAGES];
    struct ring rings[MAX_STAGES + 1]; /* ring 0 is the source; ring i + 1 is the output of kernel i */
    struct store store;
    size_t scratch_bytes;
};

/* A plan with an empty chain. Add stages, then call plan_finish(). NULL for lack of memory. */
samepix_plan *plan_start(samepix_shape source, samepix_error *error);
bool plan_finish(samepix_plan *plan, samepix_isa isa, samepix_error *error);
/* For the checks, which hold each level of a public name against scalar. */
bool plan_finish_at(samepix_plan *plan, const struct cpu_level *level, samepix_error *error);

/* The rows of a plan's source: in memory, or from a function. */
struct row_source {
    const uint8_t *pixels; /* row 0, column 0 */
    size_t stride;

    /* Used if `pixels` is NULL. Rows are asked for in ascending order. `room` holds a whole source row and
     * ROW_SLACK bytes. Returns the address of the first column of the chain's window, in that or in like
     * memory of its own; or NULL. */
    const uint8_t *(*read)(void *context, int32_t y, uint8_t *room, samepix_error *error);
    void *context;
};

/* Computes output rows [start, end). A planar output has `stride` bytes from one row of a plane to the next.
 * Only a source's function can fail. */
bool plan_run(const samepix_plan *plan, const struct row_source *source, uint8_t *output, size_t stride,
              int32_t start, int32_t end, void *scratch, samepix_error *error);

/* For any other layout. `write` gets each row while it is in cache, and hands it to store_span() with the
 * plan's store, as many times as the row has pieces. In a planar chain, that also normalises 8-bit samples.
 */
struct row_sink {
    void (*write)(void *context, int32_t y, const uint8_t *row);
    void *context;
};
bool plan_run_rows(const samepix_plan *plan, const struct row_source *source, const struct row_sink *sink,
                   int32_t start, int32_t end, void *scratch, samepix_error *error);

/* Positions in the `rows` of ring 0. */
struct row_span {
    int32_t first, end;
};
/* The source rows that output rows [start, end) read. */
struct row_span plan_source_rows(const samepix_plan *plan, int32_t start, int32_t end);

/* The stride of an output with no gaps. */
size_t plan_output_stride(const samepix_plan *plan);

#endif
