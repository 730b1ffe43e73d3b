/* A run of stages on 8-bit samples in which each output depends on one input: nearest, padding, a change of
 * channels, normalising and casts. The host has put every byte through them, so what is left is a look-up.
 * A thread makes whole pixels of one column. */
#include "kernel.h"

#include "instructions.cuh"

template <typename type> DEVICE_INLINE void pick_column(const struct gpu_step *step, int32_t x, int32_t y) {
    const struct stage *stage = &step->stage;
    const bool moves = stage_has_x(stage), is_in_x = !moves || __ldg(&stage->x.axis.count[x]);
    const uint8_t *in = step->in + (moves ? __ldg(&stage->x.axis.first[x]) : x) * stage->in.channels;
    uint8_t *out = step->out + x * step->out_pixel_step;
    const type *values = (const type *)step->values;
    const int32_t *firsts = stage->y.axis.first, *counts = stage->y.axis.count;
    const uint32_t channels = step->output.channels, channel_step = step->out_channel_step;
    const uint32_t in_pitch = step->in_pitch, out_pitch = step->out_pitch;
    const uchar4 sources = *(const uchar4 *)step->sources;
#pragma unroll 1
    for (const int32_t end = MIN(y + PICK_BLOCK_ROWS, step->output.height); y < end; y += WARPS) {
        const bool is_in = is_in_x && (!moves || __ldg(&counts[y]));
        const uint8_t *pixel = in + (moves ? __ldg(&firsts[y]) : y) * in_pitch;
        UNROLLED
        for (uint32_t channel = 0; channel < MAX_LINES && channel < channels; channel++) {
            const uint32_t value = is_in ? __ldg(pixel + (&sources.x)[channel]) : PICK_FILL;
            *(type *)(out + (y * out_pitch + channel * channel_step)) =
                __ldg(&values[channel * PICK_VALUES + value]);
        }
    }
}

DEVICE_INLINE void pick(const struct launch *launch, uint32_t block, uint32_t thread) {
    const struct gpu_step *step = step_of(launch, &block);
    const uint32_t across = DIVIDE_UP((uint32_t)step->output.width, WARP_THREADS);
    const int32_t x = block % across * WARP_THREADS + thread % WARP_THREADS;
    const int32_t y = block / across * PICK_BLOCK_ROWS + thread / WARP_THREADS;
    if (x >= step->output.width)
        return;
    switch (type_size(step->output.type)) {
    case 1: pick_column<uint8_t>(step, x, y); break;
    case 2: pick_column<uint16_t>(step, x, y); break;
    default: pick_column<uint32_t>(step, x, y);
    }
}

BLOCK_KERNEL(pick_bytes, 4, struct launch, pick)
