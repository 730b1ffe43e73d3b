/* A tile's third phase: the vertical pass, from the ring to the output. A warp takes each of its rows whose
 * taps have all arrived. Its threads and their lines are the samples. */
#ifndef CUDA_KERNELS_TILE_DOWN_CUH
#define CUDA_KERNELS_TILE_DOWN_CUH

#include "tile.cuh"

/* The rows of a band that a warp has yet to make. */
struct rows_left {
    int32_t y, end, chunk;
};

/* An array that is indexed at run time would leave the registers. */
template <typename type> DEVICE_INLINE type of_line(const type *values, int32_t line) {
    return line < 2 ? (line == 0 ? values[0] : values[1]) : line == 2 ? values[2] : values[3];
}

/* Calls make(window, row, offsets, samples) for each that is ready. `samples` remain from the thread's first.
 */
template <typename function>
DEVICE_INLINE void each_ready_row(const struct tile *tile, struct rows_left *rows, function make) {
    const struct gpu_step *step = tile->step;
    const struct wide offsets = load_wide(&step->tiling.offsets[lane_of(tile)]);
    const struct window *windows = step->down.windows + rows->y;
    const uint32_t pitch = step->out_pitch;
    const int32_t samples = tile->width * channels_of(tile) - lane_of(tile);
    uint8_t *row = step->out + (rows->y * pitch + tile->x * step->out_pixel_step);
    __builtin_assume(__isGlobal(row));
#pragma unroll 1
    for (; rows->y < rows->end; rows->y += WARPS, windows += WARPS, row += WARPS * pitch) {
        const struct window window = load_wide(windows);
        if (window.chunk > rows->chunk)
            return;
        make(window, row, offsets.words, samples);
    }
}

/* Calls `sum` with this thread's lines in the ring, whose number is then a constant. */
template <typename function> DEVICE_INLINE void with_ring_lines(const struct tile *tile, function sum) {
    const uint8_t *origin = tile->shared + (ring_start(&tile->step->tiling) + 4 * lane_of(tile));
    const auto lines = [&](int32_t count) { sum({origin, count, 4 * WARP_THREADS, ring_pitch(count)}); };
    const int32_t pitch = ring_pitch_of(tile);
    if (pitch > ring_pitch(2))
        pitch == ring_pitch(3) ? lines(3) : lines(4);
    else
        pitch == ring_pitch(1) ? lines(1) : lines(2);
}

/* Calls make(bytes, lines, window) for each ready row of 8-bit samples, and stores the bytes. */
template <typename function>
DEVICE_INLINE void make_bytes(const struct tile *tile, struct rows_left *rows, function make) {
    with_ring_lines(tile, [&](struct lines lines) {
        each_ready_row(tile, rows,
                       [&](struct window window, uint8_t *row, const uint32_t *offsets, int32_t samples) {
                           uint8_t bytes[MAX_LINES];
                           make(bytes, lines, window);
                           UNROLLED
                           for (int32_t line = 0; line < lines.count; line++)
                               if (line * WARP_THREADS < samples)
                                   row[offsets[line]] = bytes[line];
                       });
    });
}

DEVICE_INLINE void down_digits(const struct tile *tile, struct rows_left *rows, int digit_count) {
    const int32_t shift = tile->step->second.y.shift;
    const struct wide *weights = tile->step->down.weights;
    make_bytes(tile, rows, [&](uint8_t *bytes, struct lines lines, struct window window) {
        uint32_t totals[MAX_LINES];
        sum_digits(totals, lines, weights, window, digit_count, half_of(shift));
        UNROLLED
        for (int32_t line = 0; line < lines.count; line++)
            bytes[line] = finish_fixed(totals[line], shift);
    });
}

DEVICE_INLINE void down_truncated(const struct tile *tile, struct rows_left *rows) {
    const struct axis axis = tile->step->second.y.axis;
    make_bytes(tile, rows, [&](uint8_t *bytes, struct lines lines, struct window window) {
        const uint8_t *in = lines.origin + window.first * lines.tap_step;
        UNROLLED
        for (int32_t line = 0; line < lines.count; line++) {
            const struct taps taps = {NULL, in + line * lines.line_step, (size_t)lines.tap_step, 0, 1};
            bytes[line] = truncated_sum(&axis, rows->y, &taps);
        }
    });
}

DEVICE_INLINE void copy_bytes(const struct tile *tile, struct rows_left *rows) {
    make_bytes(tile, rows, [&](uint8_t *bytes, struct lines lines, struct window window) {
        const uint8_t *in = lines.origin + (window.first / 4U * lines.tap_step + window.first % 4U);
        UNROLLED
        for (int32_t line = 0; line < lines.count; line++)
            bytes[line] = in[line * lines.line_step];
    });
}

DEVICE_INLINE void down_reals(const struct tile *tile, struct rows_left *rows) {
    const struct stage *stage = &tile->step->second;
    const struct filter filter = tile->step->down;
    const samepix_type type = stage->out.type;
    each_ready_row(
        tile, rows, [&](struct window window, uint8_t *row, const uint32_t *offsets, int32_t samples) {
            float sums[MAX_LINES] = {};
            with_ring_lines(tile, [&](struct lines lines) {
                sum_reals(sums, lines, SAMEPIX_F32, &filter, &stage->y, window, INT32_MAX);
            });
            if (type == SAMEPIX_F32) {
                UNROLLED
                for (int32_t line = 0; line < MAX_LINES && line * WARP_THREADS < samples; line++)
                    store_sample(SAMEPIX_F32, row + offsets[line], sums[line], ROUND_HALF_EVEN);
                return;
            }
#pragma unroll 1
            for (int32_t line = 0; line * WARP_THREADS < samples; line++)
                store_sample(type, row + of_line(offsets, line), of_line(sums, line), stage->rounding);
        });
}

/* A sample at a time: from the rule itself, or as it is where there is no vertical pass. */
DEVICE_INLINE void down_samples(const struct tile *tile, struct rows_left *rows) {
    const bool has_digits = tile->kind != TILE_REALS;
    const struct gpu_step *step = tile->step;
    const int32_t pitch = step->tiling.ring_pitch,
                  first_sample = tile->x * step->output.channels + lane_of(tile);
    const uint8_t *origin = tile->shared + (ring_start(&step->tiling) + 4 * lane_of(tile));
    const bool copies = step->down.method == METHOD_COPY;
    each_ready_row(
        tile, rows, [&](struct window window, uint8_t *row, const uint32_t *offsets, int32_t samples) {
#pragma unroll 1
            for (int32_t line = 0; line * WARP_THREADS < samples; line++) {
                const uint8_t *in = origin + 4 * WARP_THREADS * line;
                uint8_t *out = row + of_line(offsets, line);
                if (!copies) {
                    const struct taps taps = {NULL, in, (size_t)pitch, window.first, INT32_MAX};
                    __builtin_assume(step->second.in.type == (has_digits ? SAMEPIX_I32 : SAMEPIX_F32));
                    filter_sample(&step->second, pass_at(&step->second, first_sample + line * WARP_THREADS),
                                  rows->y, &taps, out);
                } else if (!has_digits) {
                    store_real(step->output.type, out, *(const float *)(in + window.first * pitch),
                               step->stage.rounding);
                } else {
                    *(uint32_t *)out = *(const uint32_t *)(in + window.first * pitch);
                }
            }
        });
}

DEVICE_INLINE void run_down(const struct tile *tile, struct rows_left *rows) {
    const bool has_digits = tile->kind != TILE_REALS;
    const enum method method = method_of(tile, &tile->step->down);
    if (has_digits && method == METHOD_THREE_DIGITS)
        down_digits(tile, rows, 3);
    else if (has_digits && method == METHOD_TWO_DIGITS)
        down_digits(tile, rows, 2);
    else if (has_digits && tile->step->tiling.ring_holds_bytes)
        copy_bytes(tile, rows);
    else if (has_digits && method == METHOD_TRUNCATED)
        down_truncated(tile, rows);
    else if (!has_digits && method_is_real(method) && method != METHOD_REAL_RULE &&
             tile->x + tile->width <= tile->step->tiling.tail_column)
        down_reals(tile, rows);
    else
        down_samples(tile, rows);
}

#endif
