#include "pipeline/label_probe.h"

enum { PROBED_ROWS = 64, LEAST_MEAN_RUN = 8, LEAST_MEAN_RUN_OF_NUMBERS = 4, VOID_LABEL = 255 };

void label_probe_start(struct label_probe *probe, const struct picture *picture, enum format format) {
    const samepix_shape shape = picture->shape;
    /* Files also hold classes as colours. */
    const bool may_be =
        type_is_integer(shape.type) && !codec_of(format)->is_lossy &&
        (picture->model == MODEL_GRAY || picture->model == MODEL_PALETTE ||
         (picture->model == MODEL_RGB && shape.type == SAMEPIX_U8 && format_is_picture(format)));
    probe->pixel_bytes = may_be ? pixel_bytes(shape) : 0;
    probe->row_step = DIVIDE_UP(shape.height, PROBED_ROWS);
    probe->next_row = probe->count = 0;
}

static void add_run(struct label_probe *probe, const uint8_t *pixel, size_t pixels) {
    uint64_t value = 0;
    struct probed_label *label = probe->labels, *end = label + probe->count;
    memcpy(&value, pixel, probe->pixel_bytes);
    while (label < end && label->value != value)
        label++;
    if (label == probe->labels + MOST_LABELS) {
        probe->pixel_bytes = 0;
        return;
    }
    if (label == end)
        probe->labels[probe->count++] = (struct probed_label){value};
    label->pixels += (int64_t)pixels;
    label->runs++;
}

void label_probe_row(struct label_probe *probe, int32_t y, const uint8_t *row, int32_t width) {
    const size_t size = probe->pixel_bytes, end = size * (size_t)width;
    if (!size || y < probe->next_row)
        return;
    probe->next_row = y + probe->row_step;
    for (size_t start = 0, at; start < end && probe->pixel_bytes; start = at) {
        for (at = start + size; at < end && row[at] == row[at - size];)
            at++;
        at -= at % size;
        add_run(probe, row + start, (at - start) / size);
    }
}

void label_probe_image(struct label_probe *probe, const struct image *image) {
    const samepix_shape shape = image->picture.shape;
    for (int32_t y = 0; y < shape.height && probe->pixel_bytes; y += probe->row_step)
        label_probe_row(probe, y, image->pixels + (size_t)y * row_bytes(shape), shape.width);
}

/* Ink on paper has few values too, but thin strokes. Values too dark to see are class numbers, of any shape.
 */
bool label_probe_found(const struct label_probe *probe) {
    if (!probe->pixel_bytes || probe->count < 2)
        return false;
    struct probed_label all = {0}, ground = {0};
    bool are_numbers = true, has_number = false;
    for (const struct probed_label *label = probe->labels; label < probe->labels + probe->count; label++) {
        all.pixels += label->pixels;
        all.runs += label->runs;
        ground = label->pixels > ground.pixels ? *label : ground;
        are_numbers &= label->value < MOST_LABELS || label->value == VOID_LABEL;
        has_number |= label->value && label->value < MOST_LABELS;
    }
    return are_numbers && has_number
               ? all.runs * LEAST_MEAN_RUN_OF_NUMBERS <= all.pixels
               : (all.runs - ground.runs) * LEAST_MEAN_RUN <= all.pixels - ground.pixels;
}

bool looks_like_labels(const struct image *image, enum format format) {
    struct label_probe probe;
    label_probe_start(&probe, &image->picture, format);
    label_probe_image(&probe, image);
    return label_probe_found(&probe);
}
