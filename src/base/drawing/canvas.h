/* Drawing on an RGB image. Whatever falls outside it is dropped. */
#ifndef BASE_DRAWING_CANVAS_H
#define BASE_DRAWING_CANVAS_H

#include "base/common.h"

struct canvas {
    int width, height;
    uint8_t *pixels; /* NULL to measure without drawing */
};

struct pen {
    uint32_t color; /* 0xRRGGBB */
    double scale;   /* 1 makes capitals 11 pixels high */
    double weight;  /* of a stroke, in pixels */
};

enum { LINE_HEIGHT = 18 }; /* at scale 1 */

void canvas_blend(const struct canvas *canvas, int x, int y, uint32_t color, double opacity);
void canvas_fill(const struct canvas *canvas, samepix_window area, uint32_t color);
/* Writes from the top left of `area`, wrapped to its width, and returns the height used. Each character
 * outside ASCII is drawn as a question mark. */
int canvas_write(const struct canvas *canvas, samepix_window area, struct pen pen, const char *text);

#endif
