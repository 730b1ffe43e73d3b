/* A tile's second phase: the horizontal pass, from the chunk to the ring. A warp takes a column. Its threads
 * are the rows, and their lines are the channels. */
#ifndef CUDA_KERNELS_TILE_ACROSS_CUH
#define CUDA_KERNELS_TILE_ACROSS_CUH

#include "tile.cuh"

/* Where a row's next samples go in the ring. A row that has no mirror is written twice to one place. */
struct slot {
    uint8_t *place, *mirror;
};

DEVICE_INLINE struct slot slot_of(const struct tile *tile, uint32_t row, uint32_t sample, bool holds_bytes) {
    const struct tiling *tiling = &tile->step->tiling;
    const uint32_t packing = holds_bytes ? 2 : 0, pitch = ring_pitch_of(tile);
    const uint32_t place =
        ring_start(tiling) + (row >> packing) * pitch + (holds_bytes ? row % 4 : 0) + 4 * sample;
    const uint32_t mirror =
        place + (row < tiling->mirrored_rows ? (tiling->ring_rows >> packing) * pitch : 0);
    return {tile->shared + place, tile->shared + mirror};
}

/* Also moves on to the warp's next samples. */
template <typename type>
DEVICE_INLINE void put_in_ring(struct slot *slot, const type *values, int32_t count) {
    UNROLLED
    for (int32_t line = 0; line < count; line++)
        *(type *)(slot->place + 4 * line) = *(type *)(slot->mirror + 4 * line) = values[line];
    slot->place += 4 * WARPS * count;
    slot->mirror += 4 * WARPS * count;
}

DEVICE_INLINE void across_digits(const struct tile *tile, uint32_t ring_row, int32_t channels,
                                 int digit_count, bool rounds) {
    const struct gpu_step *step = tile->step;
    const struct lines lines = {tile->shared + lane_of(tile) * step->tiling.chunk_pitch, channels, 4,
                                4 * channels};
    struct slot slot = slot_of(tile, ring_row, warp_of(tile) * channels, rounds);
    const struct window *windows = step->across.windows + (tile->x + warp_of(tile));
    const struct wide *weights = step->across.weights;
    const int32_t shift = step->stage.x.shift;
#pragma unroll 1
    for (uint32_t column = warp_of(tile); column < tile->width; column += WARPS, windows += WARPS) {
        uint32_t totals[MAX_LINES];
        uint8_t bytes[MAX_LINES];
        sum_digits(totals, lines, weights, load_wide(windows), digit_count, rounds ? half_of(shift) : 0);
        UNROLLED
        for (int32_t channel = 0; channel < channels; channel++)
            bytes[channel] = finish_fixed(totals[channel], shift);
        if (rounds)
            put_in_ring(&slot, bytes, channels);
        else
            put_in_ring(&slot, totals, channels);
    }
}

/* A thread takes `count` of the `channels` at once: all, or one. */
DEVICE_INLINE void across_reals(const struct tile *tile, uint32_t ring_row, samepix_type type,
                                int32_t channels, int32_t count) {
    const struct gpu_step *step = tile->step;
    const struct filter filter = step->across;
    const struct strip strip = strip_of(tile);
    struct slot slot = slot_of(tile, ring_row, warp_of(tile) * count, false);
    const int32_t size = (int32_t)type_size(type);
    const uint8_t *row = tile->shared + (lane_of(tile) * step->tiling.chunk_pitch + strip.lead);
#pragma unroll 1
    for (uint32_t sample = warp_of(tile) * count; sample < tile->width * channels; sample += WARPS * count) {
        const int32_t x = tile->x + sample / channels;
        const struct lines lines = {row + (count > 1 ? 0 : sample % channels * size), count, size,
                                    channels * size};
        const struct window window = load_wide(&filter.windows[x]);
        float sums[MAX_LINES];
        if (count == 1 && filter.method == METHOD_REAL_RULE) {
            const struct taps taps = {NULL, lines.origin, (size_t)lines.tap_step, window.first,
                                      strip.inputs - 1};
            sums[0] = filter_f32(&step->stage.x, x, &taps, type);
        } else {
            sum_reals(sums, lines, type, &filter, &step->stage.x, window, strip.inputs);
        }
        put_in_ring(&slot, sums, count);
    }
}

DEVICE_INLINE void run_across(const struct tile *tile, uint32_t ring_row) {
    const struct gpu_step *step = tile->step;
    const samepix_type in = step->stage.in.type;
    const int32_t channels = channels_of(tile);
    const bool has_digits = tile->kind != TILE_REALS;
    const auto digits = [&](int32_t count) {
        if (method_of(tile, &step->across) == METHOD_THREE_DIGITS)
            across_digits(tile, ring_row, count, 3, true);
        else if (is_rgb(tile) || step->tiling.ring_holds_bytes)
            across_digits(tile, ring_row, count, 2, true);
        else
            across_digits(tile, ring_row, count, 2, false);
    };
    const auto reals = [&](samepix_type type) {
        if (channels == 3 && step->across.method != METHOD_REAL_RULE)
            across_reals(tile, ring_row, type, 3, 3);
        else
            across_reals(tile, ring_row, type, channels, 1);
    };
    if (has_digits && channels == 3)
        digits(3);
    else if (has_digits)
        channels == 1 ? digits(1) : channels == 2 ? digits(2) : digits(4);
    else
        in == SAMEPIX_F32 ? reals(SAMEPIX_F32) : in == SAMEPIX_U8 ? reals(SAMEPIX_U8) : reals(SAMEPIX_U16);
}

#endif
