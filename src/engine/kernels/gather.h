/* Rearranges the pixels of a row with byte permutes: for nearest, and to line up the taps of short filters.
 */
#ifndef ENGINE_KERNELS_GATHER_H
#define ENGINE_KERNELS_GATHER_H

#include "engine/chain/stage.h"

/* The result has `planes` runs of one pixel for each output. Plane k holds tap k, or the last tap of an
 * output with fewer. */
struct gather_shape {
    int32_t planes;
    int32_t vector, window; /* the bytes that one permute writes and can reach */
};

/* `vector` indices into the window follow each of these. */
struct gather_step {
    uint32_t source, target;
};

/* Writes the steps to `map`, unless that is NULL, and returns their number. `map` needs 8 spare bytes. */
size_t gather_plan(const struct stage *stage, struct gather_shape shape, uint8_t *map);

#endif
