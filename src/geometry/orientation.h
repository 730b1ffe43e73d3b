/* EXIF orientations, 1 to 8, as moves. 0 stands for 1, and is what these functions give for it. */
#ifndef GEOMETRY_ORIENTATION_H
#define GEOMETRY_ORIENTATION_H

#include "engine/dialects/dialect.h"

/* Each orientation is a transpose or none, and then mirrors. */
enum { TRANSPOSED = 1, MIRRORED_X = 2, MIRRORED_Y = 4 };
enum { MIRRORS_ACROSS = 2, MIRRORS_DOWN = 4, TRANSPOSES = 5 };

static inline int orientation_moves(int orientation) {
    return (orientation >= 5 ? TRANSPOSED : 0) | (orientation & 2 ? MIRRORED_X : 0) |
           (orientation && (orientation - 1) & 2 ? MIRRORED_Y : 0);
}

static inline int orientation_then(int first, int second) {
    int moves = orientation_moves(first), both = 0;
    if (second >= 5)
        moves = (moves & TRANSPOSED) | (moves & MIRRORED_X ? MIRRORED_Y : 0) |
                (moves & MIRRORED_Y ? MIRRORED_X : 0);
    while (orientation_moves(both) != (moves ^ orientation_moves(second)))
        both++;
    return both;
}

/* The two quarter turns undo each other, and every other orientation undoes itself. */
static inline int orientation_undoing(int orientation) {
    return orientation == 6 || orientation == 8 ? 14 - orientation : orientation;
}

static inline struct extent oriented_extent(struct extent size, int orientation) {
    return orientation >= 5 ? (struct extent){size.height, size.width} : size;
}

#endif
