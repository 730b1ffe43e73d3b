/* Geometry for the annotation targets: an 8x6 image is turned, doubled, cropped on the left and padded below.
 */
#ifndef FUZZ_PROJECTIONS_H
#define FUZZ_PROJECTIONS_H

#include "dataset/annotations/rewriter.h"

static inline struct projection fuzz_projection(int orientation) {
    const struct projection turn = projection_upright((struct vertex){8, 6}, orientation);
    const struct projection resize = {turn.output, {8, 18}, false,
                                      {2, 2},      {-4, 0}, {0, 0, 8, 2 * turn.output.y}};
    return projection_then(&turn, &resize);
}

/* The context is the rewriter. */
static inline bool fuzz_find_map(void *context, struct pixel_map *map, samepix_error *error) {
    static int32_t columns[8], rows[18];
    const struct projection *projection = &((const struct rewriter *)context)->projection;
    for (int x = 0; x < 8; x++)
        columns[x] = (int32_t)((x + 0.5 - projection->offset.x) / projection->scale.x);
    for (int y = 0; y < 18; y++)
        rows[y] = y < projection->visible.bottom
                      ? (int32_t)((y + 0.5 - projection->offset.y) / projection->scale.y)
                      : -1;
    *map = (struct pixel_map){columns, rows};
    return true;
}

#endif
