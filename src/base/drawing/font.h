/* A small stroke font for ASCII. */
#ifndef BASE_DRAWING_FONT_H
#define BASE_DRAWING_FONT_H

enum { MAX_GLYPH_SEGMENTS = 96, GLYPH_ROWS = 14 };

/* x runs right from 0. y runs down: capitals span 0 to 10, small letters 3 to 10, and descenders reach 13. */
struct point {
    double x, y;
};

struct glyph {
    int width, count;
    struct point segments[MAX_GLYPH_SEGMENTS][2];
};

void glyph_outline(unsigned char character, struct glyph *glyph);

#endif
