#include "recipe/draws.h"

#include "base/random.h"

/* Each kind of draw has a stream of its own, so that asking for one does not change another. */
enum stream { STREAM_REGION = 1, STREAM_FLIP };
enum { REGION_ATTEMPTS = 10 };

static uint64_t start_stream(const struct draws *draws, uint64_t seed, enum stream stream) {
    uint64_t state = draws->has_seed ? draws->seed : seed;
    state = splitmix64(&state) ^ draws->sample;
    state = splitmix64(&state) ^ stream;
    return splitmix64(&state);
}

static double uniform(uint64_t *state, double low, double high) {
    return low + (high - low) * ((double)(splitmix64(state) >> 11) * 0x1p-53);
}

/* Uniform in the logarithm. Square roots are exact in every C library, where exp() and log() are not. */
static double log_uniform(uint64_t *state, double low, double high) {
    double step = high / low;
    uint64_t bits = splitmix64(state);
    for (int digit = 0; digit < 24; digit++, bits >>= 1) {
        step = sqrt(step);
        low *= bits & 1 ? step : 1;
    }
    return low;
}

/* RandomResizedCrop.get_params(). */
static samepix_window random_window(const struct random_region *random, uint64_t state, struct extent image) {
    for (int attempt = 0; attempt < REGION_ATTEMPTS; attempt++) {
        const double area =
            (double)image.width * image.height * uniform(&state, random->least_share, random->most_share);
        const double ratio = log_uniform(&state, random->least_ratio, random->most_ratio);
        const double width = rint(sqrt(area * ratio)), height = rint(sqrt(area / ratio));
        if (width < 1 || width > image.width || height < 1 || height > image.height)
            continue;
        const int32_t y = (int32_t)uniform(&state, 0, image.height - height + 1);
        const int32_t x = (int32_t)uniform(&state, 0, image.width - width + 1);
        return (samepix_window){x, y, (int32_t)width, (int32_t)height};
    }
    struct extent size = image;
    if ((double)image.width / image.height < random->least_ratio)
        size.height = (int32_t)fmax(rint(image.width / random->least_ratio), 1);
    else if ((double)image.width / image.height > random->most_ratio)
        size.width = (int32_t)fmax(rint(image.height * random->most_ratio), 1);
    return (samepix_window){(image.width - size.width) / 2, (image.height - size.height) / 2, size.width,
                            size.height};
}

samepix_window draw_region(const struct region_step *step, const struct draws *draws, uint64_t seed,
                           struct extent image) {
    return draws->region.width ? draws->region
           : step->random.most_share > 0
               ? random_window(&step->random, start_stream(draws, seed, STREAM_REGION), image)
               : step->window;
}

samepix_flip draw_flip(const struct flip_step *step, const struct draws *draws, uint64_t seed) {
    uint64_t state = start_stream(draws, seed, STREAM_FLIP);
    const samepix_flip flip = draws->flip                            ? draws->flip
                              : uniform(&state, 0, 1) < step->chance ? SAMEPIX_FLIP_HORIZONTAL
                                                                     : step->flip;
    return flip == SAMEPIX_FLIP_NONE ? SAMEPIX_FLIP_DEFAULT : flip;
}
