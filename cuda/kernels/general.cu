/* Any stage, straight from its definition. Neighbouring threads take neighbouring samples. */
#include "kernel.h"

#include "engine/kernels/pixel_rules.h"
#include "engine/kernels/rules.h"
#include "instructions.cuh"

DEVICE_INLINE bool is_patched(const struct stage *stage, int32_t x, int32_t y, int32_t channel) {
#pragma unroll 1
    for (const struct patch *patch = stage->patches; patch < stage->patches + stage->patch_count; patch++)
        if ((uint32_t)(x - patch->outputs.x) < patch->outputs.width &&
            (uint32_t)(y - patch->outputs.y) < patch->outputs.height && channel >= patch->first_channel &&
            channel < patch->end_channel)
            return true;
    return false;
}

DEVICE_INLINE void one_sample(enum step_kernel kernel, const struct gpu_step *step, int32_t x, int32_t y,
                              int32_t channel, uint8_t *result) {
    const bool patched = kernel != KERNEL_copy_samples && is_patched(&step->stage, x, y, channel);
    const struct stage *stage = patched ? &step->second : &step->stage;
    if (kernel == KERNEL_any_window) {
        window_sample(stage, x, y, channel, strided_taps(&stage->y.axis, y, step->in, step->in_pitch),
                      result);
        return;
    }
    const uint8_t *row = step->in + (size_t)y * step->in_pitch;
    const size_t size = type_size(stage->in.type);
    if (kernel == KERNEL_any_across) {
        const struct taps taps =
            strided_taps(&stage->x.axis, x, row + (size_t)channel * size, pixel_bytes(stage->in));
        filter_sample(stage, &stage->x, x, &taps, result);
    } else if (kernel == KERNEL_any_pointwise) {
        pointwise_sample(stage, row + (size_t)x * pixel_bytes(stage->in), channel, result);
    } else {
        memcpy(result, row + (size_t)x * pixel_bytes(stage->in) + (size_t)channel * size, size);
    }
}

/* A batch is at most 2 GiB, so 32 bits count its samples. */
DEVICE_INLINE void some_samples(enum step_kernel kernel, const struct launch *launch, uint32_t block,
                                uint32_t thread) {
    const struct gpu_step *step = step_of(launch, &block);
    const samepix_shape shape = step->stage.out;
    const uint32_t channels = (uint32_t)shape.channels, per_row = (uint32_t)shape.width * channels;
    const uint32_t end = MIN((block + 1) * GENERAL_BLOCK_SAMPLES, per_row * (uint32_t)shape.height);
    for (uint32_t index = block * GENERAL_BLOCK_SAMPLES + thread; index < end; index += BLOCK_THREADS) {
        const uint32_t y = index / per_row, x = index % per_row / channels,
                       channel = index % per_row % channels;
        one_sample(kernel, step, (int32_t)x, (int32_t)y, (int32_t)channel,
                   step->out + y * step->out_pitch + x * step->out_pixel_step +
                       channel * step->out_channel_step);
    }
}

#define GENERAL_KERNEL(name)                                                                                 \
    DEVICE_INLINE void name##_body(const struct launch *launch, uint32_t block, uint32_t thread) {           \
        some_samples(KERNEL_##name, launch, block, thread);                                                  \
    }                                                                                                        \
    BLOCK_KERNEL(name, 3, struct launch, name##_body)

GENERAL_KERNEL(copy_samples)
GENERAL_KERNEL(any_pointwise)
GENERAL_KERNEL(any_across)
GENERAL_KERNEL(any_window)
