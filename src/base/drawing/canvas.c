#include "base/drawing/canvas.h"

#include <math.h>
#include <string.h>

#include "base/drawing/font.h"

enum { LETTER_GAP = 3, ROOM_ABOVE = 2 };

void canvas_blend(const struct canvas *canvas, int x, int y, uint32_t color, double opacity) {
    if (!canvas->pixels || x < 0 || y < 0 || x >= canvas->width || y >= canvas->height)
        return;
    uint8_t *pixel = canvas->pixels + ((size_t)y * (size_t)canvas->width + (size_t)x) * 3;
    for (int channel = 0; channel < 3; channel++) {
        const int value = (int)(color >> (16 - 8 * channel) & 255);
        pixel[channel] = (uint8_t)lrint(pixel[channel] + (value - pixel[channel]) * opacity);
    }
}

void canvas_fill(const struct canvas *canvas, samepix_window area, uint32_t color) {
    for (int y = 0; canvas->pixels && y < area.height; y++)
        for (int x = 0; x < area.width; x++)
            canvas_blend(canvas, area.x + x, area.y + y, color, 1);
}

static double distance_to(const struct glyph *glyph, struct point point) {
    double least = INFINITY;
    for (int index = 0; index < glyph->count; index++) {
        const struct point a = glyph->segments[index][0], b = glyph->segments[index][1];
        const double dx = b.x - a.x, dy = b.y - a.y, px = point.x - a.x, py = point.y - a.y;
        const double along = (px * dx + py * dy) / fmax(dx * dx + dy * dy, 1e-9), t = CLAMP(along, 0, 1);
        least = fmin(least, (px - t * dx) * (px - t * dx) + (py - t * dy) * (py - t * dy));
    }
    return sqrt(least);
}

/* Returns the advance. */
static int draw_character(const struct canvas *canvas, int left, int top, struct pen pen, char character) {
    if ((character & 0xc0) == 0x80) /* the rest of a UTF-8 sequence */
        return 0;
    struct glyph glyph;
    glyph_outline((unsigned char)character, &glyph);
    for (int y = -1; canvas->pixels && y <= GLYPH_ROWS * pen.scale; y++)
        for (int x = -1; x <= glyph.width * pen.scale + 1; x++) {
            const double distance = distance_to(&glyph, (struct point){x / pen.scale, y / pen.scale});
            const double cover = pen.weight / 2 + 0.5 - distance * pen.scale;
            canvas_blend(canvas, left + x, top + ROOM_ABOVE + y, pen.color, CLAMP(cover, 0, 1));
        }
    return (int)lrint((glyph.width + LETTER_GAP) * pen.scale);
}

static int width_of(struct pen pen, const char *text, size_t length) {
    int width = 0;
    for (size_t index = 0; index < length; index++)
        width += draw_character(&(struct canvas){0}, 0, 0, pen, text[index]);
    return width;
}

int canvas_write(const struct canvas *canvas, samepix_window area, struct pen pen, const char *text) {
    const int line_height = (int)lrint(LINE_HEIGHT * pen.scale);
    int x = 0, y = 0;
    for (const char *next = text; *next; next++) {
        /* Only a word that is wider than the area gets broken. */
        const size_t unbroken = next > text && next[-1] == ' ' ? strcspn(next, " ") : *next != ' ';
        if (x && unbroken && x + width_of(pen, next, unbroken) > area.width + LETTER_GAP) {
            x = 0;
            y += line_height;
        }
        x += draw_character(canvas, area.x + x, area.y + y, pen, *next);
    }
    return *text ? y + line_height : 0;
}
