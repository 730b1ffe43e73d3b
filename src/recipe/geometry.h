/* From the geometry options and an image's size to the size it is resized to, and what is cropped or padded.
 */
#ifndef RECIPE_GEOMETRY_H
#define RECIPE_GEOMETRY_H

#include "engine/dialects/dialect.h"

enum sizing { SIZING_NONE, SIZING_FRAME, SIZING_SHORT, SIZING_LONG, SIZING_SCALE, SIZING_CROP_FRACTION };
enum fit { FIT_STRETCH, FIT_CONTAIN, FIT_COVER, FIT_PAD };

struct geometry {
    enum sizing sizing;
    struct extent frame; /* a side of 0 keeps the aspect */
    int32_t side, max_size;
    double scale_x, scale_y, crop_fraction;
    enum fit fit;
    bool no_upscale;
    struct extent crop; /* zeros for none */
};

struct placement {
    struct extent resized, output;
    int32_t left, top;         /* of the resized image in the output: below 0 for a crop, above for padding */
    double factor_x, factor_y; /* unless 0, the library resamples by these, not by the ratios of the sizes */
};

bool geometry_place(const struct geometry *geometry, const struct dialect *dialect, struct extent image,
                    struct placement *placement, samepix_error *error);

/* WxH, N, or h=H,w=W. With `open_side`, also Wx, xH, w=W and h=H. */
bool parse_extent(const char *text, bool open_side, struct extent *extent, samepix_error *error);

#endif
