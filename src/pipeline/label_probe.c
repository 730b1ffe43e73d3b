#include "pipeline/label_probe.h"

enum { PROBED_ROWS = 64, LEAST_MEAN_RUN = 8 };

void label_probe_start(struct label_probe *probe, const struct picture *picture, enum format format) {
    const samepix_shape shape = picture->shape;
    /* Files also hold classes as colours. */
    const bool may_be =
        type_is_integer(shape.type) && !codec_of(format)->is_lossy &&
        (picture->model == MODEL_GRAY ||
         (picture->model == MODEL_RGB && shape.type == SAMEPIX_U8 && format_is_picture(format)));
    probe->pixel_bytes = may_be ? pixel_bytes(shape) : 0;
    probe->row_step = DIVIDE_UP(shape.height, PROBED_ROWS);
    probe->pixels = probe->changes = probe->next_row = probe->count = 0;
}

static void add_label(struct label_probe *probe, const uint8_t *pixel) {
    uint64_t label = 0;
    memcpy(&label, pixel, probe->pixel_bytes);
    for (int index = 0; index < probe->count; index++)
        if (probe->labels[index] == label)
            return;
    if (probe->count < MOST_LABELS)
        probe->labels[probe->count++] = label;
    else
        probe->pixel_bytes = 0;
}

void label_probe_row(struct label_probe *probe, int32_t y, const uint8_t *row, int32_t width) {
    const size_t size = probe->pixel_bytes, end = size * (size_t)width;
    if (!size || y < probe->next_row)
        return;
    probe->next_row = y + probe->row_step;
    probe->pixels += width;
    add_label(probe, row);
    for (size_t at = size; at < end && probe->pixel_bytes; at++) {
        if (row[at] == row[at - size])
            continue;
        at -= at % size;
        add_label(probe, row + at);
        probe->changes++;
        at += size - 1;
    }
}

void label_probe_image(struct label_probe *probe, const struct image *image) {
    const samepix_shape shape = image->picture.shape;
    for (int32_t y = 0; y < shape.height && probe->pixel_bytes; y += probe->row_step)
        label_probe_row(probe, y, image->pixels + (size_t)y * row_bytes(shape), shape.width);
}

bool label_probe_found(const struct label_probe *probe) {
    return probe->pixel_bytes && probe->count > 1 && probe->changes * LEAST_MEAN_RUN <= probe->pixels;
}
