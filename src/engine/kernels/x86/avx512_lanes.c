#include "engine/kernels/x86/avx512_lanes.h"

/* The bytes that one sample reads in one step. */
static int32_t sample_span(int32_t split, int32_t channels) {
    return (LANE_TAPS * split - 1) * channels + 1;
}

double lanes_choose_split(struct lane_layout *layout, const struct stage *stage) {
    const struct axis *axis = &stage->x.axis;
    const int32_t channels = stage->in.channels, taps = axis->count[axis->outputs / 2];
    const double pixel_gap = (double)axis->inputs / axis->outputs * channels;
    double least = 0;
    for (int32_t split = 1, halvings = 0; split <= layout->lanes; split *= 2, halvings++) {
        const int32_t spare = layout->window - sample_span(split, channels);
        if (spare < 0)
            break;
        const double fitting =
            spare < channels ? spare + 1 : channels * (1 + floor((spare - channels + 1) / pixel_gap));
        const int32_t steps = DIVIDE_UP(taps, LANE_TAPS * split), lanes = layout->lanes / split;
        /* Finishing a block costs about one step, and each halving of the lanes a third of one. */
        const double work = (steps + 1 + halvings / 3.0) / fmin(fitting, lanes);
        if (least == 0 || work < least) {
            least = work;
            layout->split = split;
        }
    }
    return least;
}

bool lanes_next_block(const struct lane_layout *layout, const struct stage *stage, struct lane_block *block) {
    const struct axis *axis = &stage->x.axis;
    const int32_t channels = stage->in.channels,
                  spare = layout->window - sample_span(layout->split, channels);
    block->first_sample += block->samples;
    const int32_t room = MIN(layout->lanes / layout->split, axis->outputs * channels - block->first_sample);
    int32_t pixel = block->first_sample / channels, channel = block->first_sample % channels;
    int32_t low = INT32_MAX, high = 0, taps = 0, samples = 0;
    for (; samples < room; samples++) {
        const int32_t offset = axis->first[pixel] * channels + channel;
        if (MAX(high, offset) - MIN(low, offset) > spare && samples)
            break;
        low = MIN(low, offset);
        high = MAX(high, offset);
        taps = MAX(taps, axis->count[pixel]);
        block->pixels[samples] = pixel;
        block->offsets[samples] = offset;
        if (++channel == channels) {
            channel = 0;
            pixel++;
        }
    }
    for (int32_t sample = 0; sample < samples; sample++)
        block->offsets[sample] -= low;
    block->samples = samples;
    block->source = low;
    block->steps = DIVIDE_UP(taps, LANE_TAPS * layout->split);
    return samples > 0;
}
