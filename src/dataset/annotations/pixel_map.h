/* Nearest-neighbour resizing, as the place in the input of each pixel of the output; -1 in padding. */
#ifndef DATASET_ANNOTATIONS_PIXEL_MAP_H
#define DATASET_ANNOTATIONS_PIXEL_MAP_H

#include "dataset/annotations/rewriter.h"

struct pixel_map {
    /* If the map keeps boxes. Where it transposes, a column's place is a row of the input. */
    const int32_t *columns, *rows;
    /* Otherwise, down one column after another: the source's row times the input's width, plus its column. */
    const int32_t *sources;
};

/* Valid until the next call. It uses the rewriter's `pixels`. */
bool find_pixel_map(struct rewriter *rewriter, struct pixel_map *map, samepix_error *error);

#endif
