/* A sheet of a few results, with their masks and annotations drawn on them. */
#ifndef DATASET_SAMPLES_SHEET_H
#define DATASET_SAMPLES_SHEET_H

#include "base/drawing/canvas.h"
#include "codecs/picture.h"
#include "dataset/annotations/annotations.h"

enum { SHEET_TILES = 12 };

/* Starts as zeros. */
struct preview_sheet {
    struct buffer pixels;
    int count;
    /* Of the tile in hand. */
    struct canvas canvas;
    samepix_window area;
    struct vertex scale;
};

/* Starts a tile. The three calls after this draw on it. */
bool sheet_add_image(struct preview_sheet *sheet, const struct image *image, samepix_error *error);
void sheet_add_mask(const struct preview_sheet *sheet, const struct image *mask);
void sheet_add_marks(const struct preview_sheet *sheet, const struct buffer *marks);
void sheet_add_caption(const struct preview_sheet *sheet, const char *name, const char *facts);
void sheet_remove_last(struct preview_sheet *sheet);

/* Leaves out the rows and columns that have no tile. No tile can be added after it. */
struct image sheet_finish(struct preview_sheet *sheet);

#endif
