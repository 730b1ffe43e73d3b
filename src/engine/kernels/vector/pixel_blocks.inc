/* Block means of binary32 pixels with three or four channels, a pixel at a time. */

struct pixel_block {
    const uint8_t *const *rows;
    size_t offset, pixel;
};

#define REAL float
#define BLOCK_NAME pixel_block_mean
#define BLOCK_VALUE float_quad
#define BLOCK_SOURCE struct pixel_block
#define BLOCK_ZERO ((float_quad){0})
#define BLOCK_AT(row, column) load_quad(source.rows[row] + source.offset + (size_t)(column)*source.pixel)
#define BLOCK_TO_SINGLE(value) (value)
#include "engine/kernels/block_rules.inc"
#undef REAL

ALWAYS_INLINE void average_pixels(const struct stage *stage, const struct kernel_call *call, enum rule rule) {
    struct pass pass = stage->y;
    pass.rule = rule;
    const struct axis across = stage->x.axis;
    const size_t pixel = pixel_bytes(stage->in);
    const int32_t height = pass.axis.count[call->y];
    for (int32_t x = 0; x < across.outputs; x++) {
        const struct pixel_block block = {call->in, (size_t)across.first[x] * pixel, pixel};
        float_quad quads[QUADS] = {pixel_block_mean(stage, &pass, block, across.count[x], height)};
        split_quads(with_uniform_nans(join_quads(quads)), quads);
        memcpy(call->out[0] + (size_t)x * pixel, quads, sizeof *quads);
    }
}

__attribute__((flatten)) static void run_pixel_blocks(const struct stage *stage, const void *packed,
                                                      const struct kernel_call *call) {
    if (stage->y.rule == RULE_BLOCK_READING)
        average_pixels(stage, call, RULE_BLOCK_READING);
    else
        average_pixels(stage, call, stage->y.rule);
    if (stage_has_tail(stage))
        scalar_run_tail(stage, call);
}

static void choose_pixel_blocks(struct kernel *kernel, const struct stage *stage) {
    if (has_quad_pixels(stage) && stage->in.type == SAMEPIX_F32 && stage->out.type == SAMEPIX_F32 &&
        stage->y.accumulator == SAMEPIX_F32 && !stage->lower_first_channels)
        *kernel = (struct kernel){LEVEL " pixel blocks", run_pixel_blocks, .batch = 1, .spills = true};
}
