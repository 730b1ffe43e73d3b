/* A horizontal pass and the vertical one after it, with the image between them in shared memory. A block
 * makes a tile of the output: a strip of columns by a band of rows. It walks down the input that the tile
 * needs, a chunk of 32 rows at a time, and keeps the last rows of the horizontal pass in a ring.
 *
 *     input --load--> chunk --across--> ring --down--> output
 */
#include "kernel.h"

#include "tile_across.cuh"
#include "tile_down.cuh"
#include "tile_load.cuh"

DEVICE_INLINE void run_tile(const struct gpu_step *step, uint32_t block, uint32_t thread, uint8_t *shared,
                            enum tile_kind kind) {
    const struct tiling *tiling = &step->tiling;
    const uint32_t strip = block % tiling->strip_count;
    const struct band band = load_wide(&tiling->bands[block / tiling->strip_count]);
    const int32_t x = strip * tiling->strip_width, width = MIN(tiling->strip_width, step->output.width - x);
    const struct tile tile = {kind, step, strip, shared, thread, x, width};
    struct rows_left rows = {band.first_output + (int32_t)warp_of(&tile), band.end_output};
    uint32_t ring_row = lane_of(&tile);
    for (int32_t row = band.first_row; row < band.first_row + band.rows; row += CHUNK_ROWS, rows.chunk++) {
        load_chunk(&tile, row, band.first_row + band.rows);
        __syncthreads();
        /* Past the band's last row, threads make rubbish in rows of the ring that nothing needs. */
        run_across(&tile, ring_row);
        ring_row += CHUNK_ROWS;
        ring_row -= ring_row >= tiling->ring_rows ? tiling->ring_rows : 0;
        __syncthreads();
        run_down(&tile, &rows);
    }
}

#define TILE_KERNEL(name, blocks, statement)                                                                 \
    DEVICE_INLINE void name##_body(const struct launch *launch, uint32_t block, uint32_t thread) {           \
        __shared__ WIDE_ALIGNED uint8_t shared[TILE_BYTES];                                                  \
        const struct gpu_step *step = step_of(launch, &block);                                               \
        const auto run = [&](enum tile_kind kind) { run_tile(step, block, thread, shared, kind); };          \
        statement;                                                                                           \
    }                                                                                                        \
    BLOCK_KERNEL(name, blocks, struct launch, name##_body)

/* The usual case has a kernel of its own, which needs fewer registers. */
TILE_KERNEL(tile_rgb, 4,
            step->across.method == METHOD_TWO_DIGITS ? run(TILE_RGB_TWO_DIGITS) : run(TILE_RGB_THREE_DIGITS))
TILE_KERNEL(tile_digits, 3, run(TILE_DIGITS))
TILE_KERNEL(tile_reals, 3, run(TILE_REALS))
