/* The last step of a plan: from a row of pixels to the caller's layout. */
#ifndef ENGINE_PLAN_STORE_H
#define ENGINE_PLAN_STORE_H

#include "engine/chain/chain.h"
#include "engine/kernels/planar_floats.h"

struct store {
    int32_t channels;
    size_t sample_bytes; /* of the result */
    /* If not NULL, the rows are 8-bit and the chain's last stage is done here: 256 results for each channel.
     */
    void *table;
    /* If not NULL, it gives the table's results from `formula`. */
    planar_float_writer *write_floats;
    struct float_formula formula;
};

/* With any CPU `features`, a planar chain's last stage may go into the table. Fails only for lack of memory.
 */
bool store_prepare(struct store *store, const struct chain *chain, unsigned features);
void store_free(struct store *store);

/* Stores pixels [x, x + count) of `row` at `target`: each channel `plane_stride` bytes after the one before,
 * or interleaved if that is 0. */
void store_span(const struct store *store, const uint8_t *row, int32_t x, int32_t count, uint8_t *target,
                size_t plane_stride);

#endif
