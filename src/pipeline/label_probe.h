/* Tells label maps from pictures: they have few values, in large flat areas. */
#ifndef PIPELINE_LABEL_PROBE_H
#define PIPELINE_LABEL_PROBE_H

#include "codecs/codec.h"

enum { MOST_LABELS = 64 };

struct label_probe {
    size_t pixel_bytes; /* 0 once the image is known to be no label map */
    int32_t row_step, next_row;
    int count;
    struct probed_label {
        uint64_t value;
        int64_t pixels, runs;
    } labels[MOST_LABELS];
};

/* `format` is unknown for an array in memory. */
void label_probe_start(struct label_probe *probe, const struct picture *picture, enum format format);
/* Takes rows in ascending order, and looks at some. A photo is ruled out within its first. */
void label_probe_row(struct label_probe *probe, int32_t y, const uint8_t *row, int32_t width);
/* All the rows of the first image. */
void label_probe_image(struct label_probe *probe, const struct image *image);
bool label_probe_found(const struct label_probe *probe);

/* All of that, for a decoded image that is grey, of a palette, or 8-bit RGB from a lossless file. */
bool looks_like_labels(const struct image *image, enum format format);

#endif
