/* Plain loops over the definitions. */
#include "engine/kernels/choosers.h"
#include "engine/kernels/pixel_rules.h"
#include "engine/kernels/rules.h"

void scalar_run_horizontal_from(const struct stage *stage, const struct kernel_call *call, int32_t first_x) {
    uint8_t *result = call->out[0] + (size_t)first_x * pixel_bytes(stage->out);
    for (int32_t x = first_x; x < stage->out.width; x++) {
        struct taps taps = strided_taps(&stage->x.axis, x, call->in[0], pixel_bytes(stage->in));
        for (int32_t channel = 0; channel < stage->out.channels; channel++) {
            filter_sample(stage, &stage->x, x, &taps, result);
            taps.offset += type_size(stage->in.type);
            result += type_size(stage->out.type);
        }
    }
}

static void run_horizontal(const struct stage *stage, const void *packed, const struct kernel_call *call) {
    scalar_run_horizontal_from(stage, call, 0);
}

static void run_window_from(const struct stage *stage, const struct kernel_call *call, int32_t first_sample) {
    const struct taps rows = {.rows = call->in};
    const int32_t channels = stage->out.channels;
    for (int32_t sample = first_sample; sample < stage->out.width * channels; sample++)
        window_sample(stage, sample / channels, call->y, sample % channels, rows,
                      call->out[0] + (size_t)sample * type_size(stage->out.type));
}

static void run_window(const struct stage *stage, const void *packed, const struct kernel_call *call) {
    run_window_from(stage, call, 0);
}

void scalar_run_tail(const struct stage *stage, const struct kernel_call *call) {
    run_window_from(stage, call, (int32_t)samples_before_tail(stage));
}

static void run_pointwise(const struct stage *stage, const void *packed, const struct kernel_call *call) {
    uint8_t *result = call->out[0];
    for (int32_t x = 0; x < stage->out.width; x++)
        for (int32_t channel = 0; channel < stage->out.channels;
             channel++, result += type_size(stage->out.type))
            pointwise_sample(stage, call->in[0] + (size_t)x * pixel_bytes(stage->in), channel, result);
}

static void run_sample(const struct stage *stage, const uint8_t *const *in, int32_t x, int32_t y,
                       int32_t channel, uint8_t *result) {
    const size_t step = pixel_bytes(stage->in);
    if (stage_has_y(stage)) {
        window_sample(stage, x, y, channel, (struct taps){.rows = in}, result);
    } else if (stage_has_x(stage)) {
        const struct taps taps =
            strided_taps(&stage->x.axis, x, in[0] + (size_t)channel * type_size(stage->in.type), step);
        filter_sample(stage, &stage->x, x, &taps, result);
    } else {
        pointwise_sample(stage, in[0] + (size_t)x * step, channel, result);
    }
}

void scalar_run_patches(const struct stage *stage, const uint8_t *const *in, uint8_t *out, int32_t y) {
    const struct stage patched = patched_stage(stage);
    for (const struct patch *patch = stage->patches; patch < stage->patches + stage->patch_count; patch++) {
        const samepix_window window = patch->outputs;
        for (int32_t x = window.x;
             y >= window.y && y < window.y + window.height && x < window.x + window.width; x++)
            for (int32_t channel = patch->first_channel; channel < patch->end_channel; channel++)
                run_sample(&patched, in, x, y, channel,
                           out + (size_t)x * pixel_bytes(stage->out) +
                               (size_t)channel * type_size(stage->out.type));
    }
}

bool scalar_choose(struct kernel *kernel, const struct stage *stage) {
    kernel->name = "scalar";
    kernel->run = stage_has_y(stage) ? run_window : stage_has_x(stage) ? run_horizontal : run_pointwise;
    kernel->batch = 1;
    return true;
}
