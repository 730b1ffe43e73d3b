/* The largest things that samepix accepts. The manual lists them under LIMITS. */
#ifndef BASE_LIMITS_H
#define BASE_LIMITS_H

#include "base/error.h"

enum {
    MAX_SIDE = 1 << 22,
    MAX_CHANNELS = 1 << 16,
    MAX_ROW_SAMPLES = 1 << 27, /* keeps byte offsets within a row in 31 bits */
    DEFAULT_MAX_PIXELS = 1 << 28,
};

/* The highest value that --max-pixels takes. */
#define HIGHEST_MAX_PIXELS (INT64_C(1) << 44)

/* `what` names the image in the message, such as "the output". */
bool check_shape(samepix_shape shape, const char *what, samepix_error *error);
bool check_pixel_count(int64_t width, int64_t height, int64_t max_pixels, const char *what,
                       samepix_error *error);
/* Converts a computed side, which may be huge or NaN, so that check_shape() refuses it if it is out of range.
 */
int32_t side_from_real(double side);

#endif
