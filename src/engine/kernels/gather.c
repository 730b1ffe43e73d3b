#include "engine/kernels/gather.h"

/* Indices are written eight at a time, so a pixel of more bytes is moved sample by sample. */
enum { MAX_UNIT = 8, MAX_VECTOR = 64 };

struct gatherer {
    struct gather_shape shape;
    uint32_t unit, target, low, high;
    uint32_t sources[MAX_VECTOR];
    uint32_t count;
    uint8_t *map;
    size_t steps;
};

static void end_step(struct gatherer *gatherer) {
    if (gatherer->map) {
        const struct gather_step step = {gatherer->low, gatherer->target};
        uint8_t *indices = gatherer->map + sizeof step;
        memcpy(gatherer->map, &step, sizeof step);
        memset(indices, 0, (size_t)gatherer->shape.vector);
        for (size_t i = 0; i < gatherer->count; i++)
            WRITE_AS(uint64_t, indices + i * gatherer->unit,
                     0x0706050403020100U +
                         (gatherer->sources[i] - step.source) * UINT64_C(0x0101010101010101));
        gatherer->map = indices + gatherer->shape.vector;
    }
    gatherer->target += gatherer->count * gatherer->unit;
    gatherer->count = 0;
    gatherer->steps++;
}

static void add_unit(struct gatherer *gatherer, uint32_t source) {
    const uint32_t span = MAX(gatherer->high, source) - MIN(gatherer->low, source) + gatherer->unit;
    if (gatherer->count && (span > (uint32_t)gatherer->shape.window ||
                            (gatherer->count + 1) * gatherer->unit > (uint32_t)gatherer->shape.vector))
        end_step(gatherer);
    gatherer->low = gatherer->count ? MIN(gatherer->low, source) : source;
    gatherer->high = gatherer->count ? MAX(gatherer->high, source) : source;
    gatherer->sources[gatherer->count++] = source;
}

size_t gather_plan(const struct stage *stage, struct gather_shape shape, uint8_t *map) {
    const struct axis *axis = &stage->x.axis;
    const uint32_t pixel = (uint32_t)pixel_bytes(stage->in);
    struct gatherer gatherer = {shape, pixel <= MAX_UNIT ? pixel : (uint32_t)type_size(stage->in.type),
                                .map = map};
    for (int32_t plane = 0; plane < shape.planes; plane++) {
        for (int32_t output = 0; output < axis->outputs; output++) {
            const uint32_t source =
                (uint32_t)axis_tap(axis, output, MIN(plane, axis->count[output] - 1)) * pixel;
            for (uint32_t offset = 0; offset < pixel; offset += gatherer.unit)
                add_unit(&gatherer, source + offset);
        }
    }
    end_step(&gatherer);
    return gatherer.steps;
}
