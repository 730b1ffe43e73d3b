#include "base/limits.h"

#include <inttypes.h>

bool check_shape(samepix_shape shape, const char *what, samepix_error *error) {
    if (shape.width > MAX_SIDE || shape.height > MAX_SIDE)
        return fail(error, SAMEPIX_TOO_LARGE, "%s has a side longer than the limit of %d pixels", what,
                    MAX_SIDE);
    if (shape.width < 1 || shape.height < 1 || shape.channels < 1)
        return fail(error, SAMEPIX_BAD_INPUT, "%s is empty: %dx%d pixels of %d channels", what, shape.width,
                    shape.height, shape.channels);
    if (shape.channels > MAX_CHANNELS)
        return fail(error, SAMEPIX_TOO_LARGE, "%s has %d channels; the limit is %d", what, shape.channels,
                    MAX_CHANNELS);
    if ((int64_t)shape.width * shape.channels > MAX_ROW_SAMPLES)
        return fail(error, SAMEPIX_TOO_LARGE, "%s has more than the limit of %d samples in a row", what,
                    MAX_ROW_SAMPLES);
    return true;
}

bool check_pixel_count(int64_t width, int64_t height, int64_t max_pixels, const char *what,
                       samepix_error *error) {
    int64_t pixels;
    if (!__builtin_mul_overflow(width, height, &pixels) && pixels <= max_pixels)
        return true;
    return fail(error, SAMEPIX_TOO_LARGE,
                "%s is %" PRId64 "x%" PRId64 ", past the limit of %" PRId64
                " pixels; raise --max-pixels to allow it",
                what, width, height, max_pixels);
}

int32_t side_from_real(double side) {
    return side > MAX_SIDE ? MAX_SIDE + 1 : side >= 1 ? (int32_t)side : 0;
}
