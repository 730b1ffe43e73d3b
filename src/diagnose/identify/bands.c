#include "diagnose/identify/bands.h"

enum { PLAIN_BAND_HEIGHT = 2, BLOCK_BANDS = 2, SMALL_TARGET_PIXELS = 32 * 32 };

static double row_detail(const struct image *image, int32_t y) {
    const samepix_shape shape = image->picture.shape;
    const size_t start = (size_t)y * row_samples(shape), step = (size_t)shape.channels;
    double total = 0;
    for (size_t index = start + step; index < start + row_samples(shape); index += step) {
        const double change = fabs(image_sample(image, index) - image_sample(image, index - step));
        total += isfinite(change) ? change : 0;
    }
    return total;
}

/* Flat rows cannot tell filters apart, so each part of the image gives its busiest band. */
struct bands bands_choose(const struct image *target, int32_t unit_height) {
    struct bands bands = {0};
    const samepix_shape shape = target->picture.shape;
    bands.count = unit_height ? BLOCK_BANDS : MAX_BANDS;
    bands.height = unit_height ? unit_height : PLAIN_BAND_HEIGHT;
    const int32_t places = shape.height / bands.height;
    if (places <= bands.count || (int64_t)shape.width * shape.height <= SMALL_TARGET_PIXELS) {
        bands.count = 1;
        bands.height = shape.height;
        return bands;
    }
    for (int band = 0; band < bands.count; band++) {
        double most = -1;
        for (int32_t place = places * band / bands.count; place < places * (band + 1) / bands.count;
             place++) {
            const double detail = row_detail(target, place * bands.height + bands.height / 2);
            if (detail > most) {
                most = detail;
                bands.tops[band] = place * bands.height;
            }
        }
    }
    return bands;
}

void bands_stack(const struct bands *bands, samepix_shape shape, uint8_t *pixels) {
    const size_t row = row_bytes(shape), band = row * (size_t)bands->height;
    for (int index = 0; index < bands->count; index++)
        memmove(pixels + (size_t)index * band, pixels + (size_t)bands->tops[index] * row, band);
}

static double brightness(samepix_shape shape, const uint8_t *pixels, size_t pixel) {
    double total = 0;
    for (size_t channel = 0; channel < (shape.channels < 3 ? 1U : 3U); channel++)
        total +=
            load_sample(shape.type, pixels + pixel * pixel_bytes(shape) + channel * type_size(shape.type));
    return total;
}

double bands_unlikeness(const struct bands *bands, const struct placement *placement, samepix_shape shape,
                        const uint8_t *pixels, samepix_shape target_shape, const uint8_t *target) {
    double count = 0, sum_a = 0, sum_b = 0, sum_aa = 0, sum_bb = 0, sum_ab = 0;
    /* Libraries put padding a pixel apart, so a pixel beside it is left out too. */
    const int32_t side = placement->left > 0, above = placement->top > 0;
    const int32_t left = MAX(placement->left + side, 0);
    const int32_t right = MIN(placement->left + placement->resized.width - side, shape.width);
    for (int32_t row = 0; row < bands->count * bands->height; row++) {
        const int32_t y = bands->tops[row / bands->height] + row % bands->height - placement->top;
        for (int32_t x = left; x < right && y >= above && y < placement->resized.height - above; x++) {
            const size_t pixel = (size_t)row * (size_t)shape.width + (size_t)x;
            const double a = brightness(shape, pixels, pixel);
            const double b = brightness(target_shape, target, pixel);
            count++;
            sum_a += a;
            sum_b += b;
            sum_aa += a * a;
            sum_bb += b * b;
            sum_ab += a * b;
        }
    }
    const double spread = sqrt((count * sum_aa - sum_a * sum_a) * (count * sum_bb - sum_b * sum_b));
    return spread > 0 && isfinite(spread) ? fmax(1 - (count * sum_ab - sum_a * sum_b) / spread, 0) : 1;
}
