/* What the three phases of a tile share. tiles.cu has the picture. */
#ifndef CUDA_KERNELS_TILE_CUH
#define CUDA_KERNELS_TILE_CUH

#include "sums.cuh"

/* What a kernel knows of its steps as it is compiled. The RGB kinds have digits in both passes and three
 * lines. */
enum tile_kind { TILE_REALS, TILE_DIGITS, TILE_RGB_TWO_DIGITS, TILE_RGB_THREE_DIGITS };

/* Little is kept here from one phase to the next, since the step is in the cache and registers are few. */
struct tile {
    enum tile_kind kind;
    const struct gpu_step *step;
    uint32_t strip;
    uint8_t *shared;
    uint32_t thread;
    int32_t x, width;
};

DEVICE_INLINE bool is_rgb(const struct tile *tile) {
    return tile->kind >= TILE_RGB_TWO_DIGITS;
}

DEVICE_INLINE int32_t channels_of(const struct tile *tile) {
    return is_rgb(tile) ? 3 : tile->step->output.channels;
}

DEVICE_INLINE int32_t ring_pitch_of(const struct tile *tile) {
    return is_rgb(tile) ? ring_pitch(3) : tile->step->tiling.ring_pitch;
}

DEVICE_INLINE enum method method_of(const struct tile *tile, const struct filter *filter) {
    return !is_rgb(tile)                       ? filter->method
           : tile->kind == TILE_RGB_TWO_DIGITS ? METHOD_TWO_DIGITS
                                               : METHOD_THREE_DIGITS;
}

DEVICE_INLINE uint32_t warp_of(const struct tile *tile) {
    return tile->thread / WARP_THREADS;
}

DEVICE_INLINE uint32_t lane_of(const struct tile *tile) {
    return tile->thread % WARP_THREADS;
}

DEVICE_INLINE struct strip strip_of(const struct tile *tile) {
    return load_wide(&tile->step->tiling.strips[tile->strip]);
}

DEVICE_INLINE uint32_t ring_start(const struct tiling *tiling) {
    return CHUNK_ROWS * tiling->chunk_pitch;
}

#endif
