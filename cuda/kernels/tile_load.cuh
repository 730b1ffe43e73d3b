/* A tile's first phase: a chunk of input rows goes to shared memory, eight threads to a row. */
#ifndef CUDA_KERNELS_TILE_LOAD_CUH
#define CUDA_KERNELS_TILE_LOAD_CUH

#include "tile.cuh"

enum { THREADS_PER_ROW = BLOCK_THREADS / CHUNK_ROWS, LOADS_AT_ONCE = 3 };

/* With several `channels`, sorts each four pixels by channel, so that a word holds four taps. */
DEVICE_INLINE void store_sorted(uint8_t *out, const struct wide *loaded, int32_t channels) {
    UNROLLED
    for (int32_t word = 0; word < load_unit(channels) / 4; word += channels) {
        uint32_t pixels[4], sorted[4];
        UNROLLED
        for (int32_t index = 0; index < channels; index++)
            pixels[index] = loaded[(word + index) / 4].words[(word + index) % 4];
        sort_by_channel(sorted, pixels, channels);
        UNROLLED
        for (int32_t index = 0; index < channels; index++)
            ((uint32_t *)out)[word + index] = sorted[index];
    }
}

/* `left` bytes of the row remain from this thread's first unit on. */
DEVICE_INLINE void load_row(const uint8_t *in, uint8_t *out, int32_t left, int32_t channels) {
    const int32_t unit = load_unit(channels), loads = unit / WIDE_BYTES, spacing = THREADS_PER_ROW * unit;
    const auto move_units = [&](int32_t units) {
        struct wide loaded[LOADS_AT_ONCE];
        UNROLLED
        for (int32_t load = 0; load < units * loads; load++)
            loaded[load] = load_wide((const struct wide *)(in + load / loads * spacing) + load % loads);
        UNROLLED
        for (int32_t index = 0; index < units; index++, in += spacing, out += spacing, left -= spacing)
            store_sorted(out, &loaded[index * loads], channels);
    };
#pragma unroll 1
    while (left > (LOADS_AT_ONCE / loads - 1) * spacing)
        move_units(LOADS_AT_ONCE / loads);
#pragma unroll 1
    while (loads < LOADS_AT_ONCE && left > 0)
        move_units(1);
}

DEVICE_INLINE void load_chunk(const struct tile *tile, int32_t first_row, int32_t end_row) {
    const struct gpu_step *step = tile->step;
    const uint32_t row = tile->thread / THREADS_PER_ROW, thread = tile->thread % THREADS_PER_ROW;
    if (first_row + (int32_t)row >= end_row)
        return;
    const struct strip strip = strip_of(tile);
    const uint32_t in = __ldg(&step->tiling.rows[first_row + row]) * step->in_pitch + strip.start;
    const auto load = [&](int32_t channels) {
        const uint32_t at = thread * load_unit(channels);
        load_row(step->in + (in + at), tile->shared + (row * step->tiling.chunk_pitch + at), strip.bytes - at,
                 channels);
    };
    const int32_t channels = tile->kind == TILE_REALS ? 1 : channels_of(tile);
    if (channels == 3)
        load(3);
    else
        channels == 1 ? load(1) : channels == 2 ? load(2) : load(4);
}

#endif
