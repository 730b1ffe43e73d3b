/* A kernel runs one stage on the CPU. Scalar has one for every stage; each CPU level replaces those it can
 * do faster, after repacking the tables to suit itself. */
#ifndef ENGINE_KERNELS_KERNEL_H
#define ENGINE_KERNELS_KERNEL_H

#include "engine/chain/stage.h"
#include "engine/kernels/levels.h"

enum {
    /* Kernels may read this far past the end of an input row. With `spills` they may write as far past an
     * output row. */
    ROW_SLACK = 512,
    MAX_BATCH = 32,
    /* A window of rows repeats its last one up to a multiple of this. */
    WINDOW_PADDING = 4,
    KERNEL_ALIGNMENT = 64,
};

struct kernel_call {
    /* A stage with a vertical axis gets the rows of one output row's taps, and makes the `rows` outputs from
     * `y` on that have those taps, at most `batch`. Any other gets `batch` rows in and out, of which the last
     * may be repeated. */
    const uint8_t *const *in;
    uint8_t *const *out;
    int32_t y;
    void *scratch;
    /* NULL, or input rows that the next call will get, and that are worth fetching into the cache. Their
     * number is `batch`, unless the stage has a vertical axis. */
    const uint8_t *const *upcoming;
    int32_t upcoming_count;
    int32_t rows;
    bool slid; /* the second output's taps are one row further on, and `in` has that row too */
};

/* Fetches the upcoming rows from byte *fetched to byte `end`. Spread over a kernel's work, this hides the
 * wait. */
ALWAYS_INLINE void fetch_upcoming(const struct kernel_call *call, int rows, size_t *fetched, size_t end) {
    for (; call->upcoming && *fetched < end; *fetched += KERNEL_ALIGNMENT)
        for (int row = 0; row < rows; row++)
            __builtin_prefetch(call->upcoming[row] + *fetched, 0, 2);
}

struct kernel {
    const char *name;
    void (*run)(const struct stage *stage, const void *packed, const struct kernel_call *call);
    void *packed; /* released with free() */
    size_t scratch_bytes;
    int32_t batch;
    bool spills;
    bool picks_apart; /* each of a call's outputs may have its one tap in a row of its own, at the same place
                         in `in` */
    bool slides;      /* it can take calls that are `slid` */
    /* The stages that it runs: one, or a horizontal and a vertical one together. `run` gets the first. */
    const struct stage *first, *last;
};

/* The rows that each output row reads, or NULL if rows are worked on one by one. */
static inline const struct axis *kernel_rows(const struct kernel *kernel) {
    return stage_has_y(kernel->first)  ? &kernel->first->y.axis
           : stage_has_y(kernel->last) ? &kernel->last->y.axis
                                       : NULL;
}

/* The best kernel for `stage` that needs no more than these cpu_feature bits. It may take in `next` too,
 * unless that is NULL. Fails only for lack of memory. */
bool kernel_choose(struct kernel *kernel, const struct stage *stage, const struct stage *next,
                   unsigned features);
void kernel_free(struct kernel *kernel);

/* A function of one 8-bit sample is a table of 256 results for each channel. NULL for lack of memory. */
bool can_look_up(const struct stage *stage);
void *make_lookup_table(const struct stage *stage);

static inline bool filters_bytes(const struct stage *stage) {
    return stage->in.type == SAMEPIX_U8 &&
           (stage->kind == STAGE_HORIZONTAL ? stage->x : stage->y).axis.weight_type == SAMEPIX_I32;
}

/* Faster kernels leave the few odd samples at the end of a row to these. */
static inline size_t samples_before_tail(const struct stage *stage) {
    return stage_has_tail(stage) ? (size_t)stage->tail_start : row_samples(stage->out);
}
/* Computes again those samples of output row `y` that lie in a patch. `in` is that row's window, or its one
 * row. */
void scalar_run_patches(const struct stage *stage, const uint8_t *const *in, uint8_t *out, int32_t y);
void scalar_run_tail(const struct stage *stage, const struct kernel_call *call);
void scalar_run_horizontal_from(const struct stage *stage, const struct kernel_call *call, int32_t first_x);

/* The taps of output `x` of a horizontal stage as a window of rows, so that a vertical kernel can run along
 * the channels. The list is in the call's scratch, which needs pixels_as_rows_bytes(). */
const uint8_t *const *pixels_as_rows(const struct stage *stage, const struct kernel_call *call, int32_t x);
size_t pixels_as_rows_bytes(const struct stage *stage);

/* Aligned, uninitialised memory for `packed`. */
void *kernel_allocate(size_t bytes);

#endif
