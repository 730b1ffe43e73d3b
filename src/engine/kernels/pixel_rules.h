/* The definition of the stages that take one pixel or sample at a time. Shared with CUDA, like rules.h. */
#ifndef ENGINE_KERNELS_PIXEL_RULES_H
#define ENGINE_KERNELS_PIXEL_RULES_H

#include "engine/chain/stage.h"

/* Rounded to nearest, for values up to 255 * 255. */
SHARED_INLINE uint8_t divide_by_255(uint32_t value) {
    value += 128;
    return (uint8_t)((value + (value >> 8)) >> 8);
}

SHARED_INLINE uint8_t unpremultiply(uint32_t value, uint32_t alpha) {
    return (uint8_t)(alpha ? MIN(255 * value / alpha, 255) : value);
}

/* The product passes through a signed 16-bit lane, where a large one turns negative. */
SHARED_INLINE uint8_t unpremultiply_by_factor(uint32_t value, uint32_t factor) {
    const uint32_t product = value * factor >> 8;
    return (uint8_t)(product > INT16_MAX ? 0 : MIN(product, 255));
}

/* Channel `channel` of the result, from a pixel of `channels` samples. */
SHARED_INLINE uint8_t pixel_op_sample(enum pixel_op op, const uint8_t *table, const uint8_t *pixel,
                                      int32_t channels, int32_t channel) {
    const int32_t last = channels - 1;
    switch (op) {
    case PIXEL_PREMULTIPLY:
        return channel == last ? pixel[last] : divide_by_255((uint32_t)pixel[channel] * pixel[last]);
    case PIXEL_UNPREMULTIPLY:
        return channel == last ? pixel[last] : unpremultiply(pixel[channel], pixel[last]);
    case PIXEL_UNPREMULTIPLY_BY_TABLE:
        return channel == last ? pixel[last]
                               : unpremultiply_by_factor(pixel[channel],
                                                         READ_AS(uint16_t, table + (size_t)pixel[last] * 2));
    case PIXEL_HIGH_BYTE: return (uint8_t)(READ_AS(uint16_t, pixel + (size_t)channel * 2) >> 8);
    case PIXEL_SWIZZLE: return table[channel] == SWIZZLE_OPAQUE ? 255 : pixel[table[channel]];
    case PIXEL_PALETTE: return table[4 * pixel[0] + channel];
    case PIXEL_LUMA: /* BT.601 in 16 fractional bits */
        return (uint8_t)((19595 * pixel[0] + 38470 * pixel[1] + 7471 * pixel[2] + 32768) >> 16);
    case PIXEL_LUMA_15_BITS:
        return (uint8_t)((9798 * pixel[0] + 19235 * pixel[1] + 3735 * pixel[2] + 16384) >> 15);
    case PIXEL_REPLACE:
        return pixel[0] == table[0] && pixel[1] == table[1] && pixel[2] == table[2] ? table[3 + channel]
                                                                                    : pixel[channel];
    case PIXEL_CMYK: return divide_by_255((255U - pixel[channel]) * (255U - pixel[3]));
    default:
        return divide_by_255((uint32_t)pixel[channel] * pixel[last] + table[channel] * (255U - pixel[last]));
    }
}

SHARED_INLINE float normalise_value(const struct stage *stage, int32_t channel, float value) {
    const struct normalise *steps = &stage->normalise;
    if (steps->clamps)
        value = value < steps->low ? steps->low : value > steps->high ? steps->high : value;
    if (steps->divisor != 0)
        value /= steps->divisor;
    if (steps->multiplier != 0)
        value *= steps->multiplier;
    if (steps->centres)
        value = 2 * (value - 0.5F);
    if (steps->standardises) {
        const float *mean_and_std = (const float *)stage->table + (size_t)channel * 2;
        value = (value - mean_and_std[0]) / mean_and_std[1];
    }
    return value;
}

/* One sample of a stage with no axes. */
SHARED_INLINE void pointwise_sample(const struct stage *stage, const uint8_t *pixel, int32_t channel,
                                    uint8_t *result) {
    if (stage->kind == STAGE_PIXEL) {
        *result = pixel_op_sample(stage->pixel_op, (const uint8_t *)stage->table, pixel, stage->in.channels,
                                  channel);
        return;
    }
    double value = load_sample(stage->in.type, pixel + (size_t)channel * type_size(stage->in.type));
    if (stage->clamps_bytewise && value > UINT16_MAX)
        value = 0xff00 | ((int32_t)value & 255);
    if (stage->wraps)
        value = (uint16_t)(int32_t)value;
    if (stage->kind == STAGE_NORMALISE)
        value = normalise_value(stage, channel, (float)value);
    store_sample(stage->out.type, result, value, stage->rounding);
}

#endif
