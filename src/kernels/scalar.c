/* Plain loops over the definitions. */
#include "kernels/kernel.h"
#include "kernels/pixel_rules.h"
#include "kernels/rules.h"

static void run_horizontal(const struct stage *stage, const void *packed, const struct kernel_call *call) {
    uint8_t *result = call->out[0];
    for (int32_t x = 0; x < stage->out.width; x++) {
        struct taps taps = strided_taps(&stage->x.axis, x, call->in[0], pixel_bytes(stage->in));
        for (int32_t channel = 0; channel < stage->out.channels; channel++) {
            filter_sample(stage, &stage->x, x, &taps, result);
            taps.offset += type_size(stage->in.type);
            result += type_size(stage->out.type);
        }
    }
}

static void run_window(const struct stage *stage, const void *packed, const struct kernel_call *call) {
    const struct taps rows = {.rows = call->in};
    uint8_t *result = call->out[0];
    for (int32_t x = 0; x < stage->out.width; x++)
        for (int32_t channel = 0; channel < stage->out.channels;
             channel++, result += type_size(stage->out.type))
            window_sample(stage, x, call->y, channel, rows, result);
}

static void run_pointwise(const struct stage *stage, const void *packed, const struct kernel_call *call) {
    uint8_t *result = call->out[0];
    for (int32_t x = 0; x < stage->out.width; x++)
        for (int32_t channel = 0; channel < stage->out.channels;
             channel++, result += type_size(stage->out.type))
            pointwise_sample(stage, call->in[0] + (size_t)x * pixel_bytes(stage->in), channel, result);
}

void scalar_choose(struct kernel *kernel, const struct stage *stage) {
    kernel->name = "scalar";
    kernel->run = stage_has_y(stage) ? run_window : stage_has_x(stage) ? run_horizontal : run_pointwise;
}
