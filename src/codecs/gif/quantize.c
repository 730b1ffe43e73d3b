#include "codecs/gif/quantize.h"

#include <stdlib.h>

#include "codecs/expand.h"

enum { LEAST_OPAQUE = 128, CELL_BITS = 6, CELLS = 1 << 3 * CELL_BITS, SLOTS = 1024 };

/* The pixels whose channels agree in their highest bits. */
struct cell {
    uint64_t sums[3], count;
    uint32_t key;
};

struct box {
    struct cell *cells;
    size_t size;
    int axis;      /* along which it varies most */
    double spread; /* the squared error there */
    double means[3];
};

static uint32_t key_of(const uint8_t *rgb) {
    return (uint32_t)(rgb[0] >> (8 - CELL_BITS) << 2 * CELL_BITS | rgb[1] >> (8 - CELL_BITS) << CELL_BITS |
                      rgb[2] >> (8 - CELL_BITS));
}

static void keep_indices(const struct image *image, struct gif_colors *colors, uint8_t *indices) {
    const struct picture *picture = &image->picture;
    const bool has_palette = picture->model == MODEL_PALETTE;
    uint8_t places[256];
    *colors = (struct gif_colors){has_palette ? palette_entries_needed(image) : 256,
                                  picture->has_key ? picture->key[0] : -1};
    for (int index = 0; index < colors->count; index++) {
        const bool is_clear = has_palette && picture->palette[index][3] < LEAST_OPAQUE;
        for (int channel = 0; channel < 3; channel++)
            colors->rgb[index][channel] = has_palette ? picture->palette[index][channel] : (uint8_t)index;
        colors->transparent = is_clear && colors->transparent < 0 ? index : colors->transparent;
        places[index] = (uint8_t)(is_clear ? colors->transparent : index);
    }
    for (size_t at = 0, count = image_bytes(picture->shape); at < count; at++)
        indices[at] = places[image->pixels[at]];
}

/* False once there are too many. */
static bool list_colors(const uint8_t *rgba, size_t count, struct gif_colors *colors, uint8_t *indices) {
    uint32_t listed[SLOTS] = {0};
    uint8_t places[SLOTS];
    for (size_t at = 0; at < count; at++, rgba += 4) {
        const uint32_t color = READ_AS(uint32_t, rgba) | 0xff000000;
        size_t slot = color * 2654435761U / (UINT32_MAX / SLOTS + 1);
        while (listed[slot] && listed[slot] != color)
            slot = (slot + 1) % SLOTS;
        if (!listed[slot] && rgba[3] >= LEAST_OPAQUE) {
            if (colors->count == 256)
                return false;
            listed[slot] = color;
            places[slot] = (uint8_t)colors->count;
            memcpy(colors->rgb[colors->count++], rgba, 3);
        }
        indices[at] = rgba[3] >= LEAST_OPAQUE ? places[slot] : 0;
    }
    return true;
}

static double mean_of(const struct cell *cell, int axis) {
    return (double)cell->sums[axis] / (double)cell->count;
}

static struct box box_of(struct cell *cells, size_t size) {
    struct box box = {cells, size};
    for (int axis = 0; axis < 3; axis++) {
        double count = 0, sum = 0, squares = 0;
        for (const struct cell *cell = cells; cell < cells + size; cell++) {
            count += (double)cell->count;
            sum += (double)cell->sums[axis];
            squares += (double)cell->sums[axis] * mean_of(cell, axis);
        }
        box.means[axis] = sum / count;
        if (size > 1 && squares - sum * box.means[axis] > box.spread) {
            box.spread = squares - sum * box.means[axis];
            box.axis = axis;
        }
    }
    return box;
}

/* Moves the cells below the mean to the front, and counts them. */
static size_t part(const struct box *box) {
    size_t below = 0;
    for (size_t index = 0; index < box->size; index++) {
        const struct cell cell = box->cells[index];
        if (mean_of(&cell, box->axis) < box->means[box->axis]) {
            box->cells[index] = box->cells[below];
            box->cells[below++] = cell;
        }
    }
    return CLAMP(below, 1, box->size - 1);
}

static int cut_boxes(struct box *boxes, int most) {
    int count = 1;
    for (; count < most; count++) {
        struct box *worst = boxes;
        for (struct box *box = boxes; box < boxes + count; box++)
            worst = box->spread > worst->spread ? box : worst;
        if (worst->spread <= 0)
            break;
        const size_t below = part(worst);
        boxes[count] = box_of(worst->cells + below, worst->size - below);
        *worst = box_of(worst->cells, below);
    }
    return count;
}

static bool reduce_colors(const uint8_t *rgba, size_t count, struct gif_colors *colors, uint8_t *indices,
                          samepix_error *error) {
    uint32_t *places = calloc(CELLS, sizeof *places); /* in `cells`, from 1; later in the palette */
    struct cell *cells = malloc(MIN(count, CELLS) * sizeof *cells);
    struct box boxes[256];
    uint32_t size = 0;
    const bool has_memory = places && cells;
    for (const uint8_t *pixel = rgba; has_memory && pixel < rgba + 4 * count; pixel += 4) {
        if (pixel[3] < LEAST_OPAQUE)
            continue;
        const uint32_t key = key_of(pixel);
        if (!places[key])
            cells[(places[key] = ++size) - 1] = (struct cell){.key = key};
        struct cell *cell = &cells[places[key] - 1];
        cell->count++;
        for (int axis = 0; axis < 3; axis++)
            cell->sums[axis] += pixel[axis];
    }
    if (has_memory) {
        const int first = colors->transparent + 1;
        boxes[first] = box_of(cells, size);
        colors->count = first + cut_boxes(boxes + first, 256 - first);
        for (int index = first; index < colors->count; index++) {
            for (int axis = 0; axis < 3; axis++)
                colors->rgb[index][axis] = (uint8_t)(boxes[index].means[axis] + 0.5);
            for (size_t cell = 0; cell < boxes[index].size; cell++)
                places[boxes[index].cells[cell].key] = (uint32_t)index;
        }
        for (size_t at = 0; at < count; at++)
            indices[at] = rgba[4 * at + 3] < LEAST_OPAQUE ? 0 : (uint8_t)places[key_of(rgba + 4 * at)];
    }
    free(places);
    free(cells);
    return has_memory || fail_memory(error);
}

bool quantize(const struct image *image, bool needs_clear, struct gif_colors *colors, uint8_t *indices,
              samepix_error *error) {
    const samepix_shape shape = image->picture.shape;
    if (shape.channels == 1) {
        keep_indices(image, colors, indices);
        return true;
    }
    const size_t width = (size_t)shape.width, count = width * (size_t)shape.height;
    uint8_t *rgba = calloc(count, 4);
    if (!rgba)
        return fail_memory(error);
    for (size_t y = 0; y < (size_t)shape.height; y++)
        expand_row_to_rgba(&image->picture, image->pixels + y * row_bytes(shape), rgba + 4 * y * width);
    for (size_t at = 0; at < count; at++)
        needs_clear |= rgba[4 * at + 3] < LEAST_OPAQUE;
    *colors = (struct gif_colors){needs_clear, needs_clear ? 0 : -1};
    const bool done =
        list_colors(rgba, count, colors, indices) || reduce_colors(rgba, count, colors, indices, error);
    free(rgba);
    return done;
}
