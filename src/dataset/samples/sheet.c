#include "dataset/samples/sheet.h"

#include <math.h>

#include "base/io/path.h"

enum { COLUMNS = 4, SIDE = 384, GAP = 12, CAPTION_LINES = 2, CAPTION_LETTERS = 38, LABEL_HEIGHT = 15 };
enum { CELL_WIDTH = SIDE + GAP, CELL_HEIGHT = SIDE + CAPTION_LINES * LINE_HEIGHT + 2 * GAP };
enum { SHEET_WIDTH = GAP + COLUMNS * CELL_WIDTH, SHEET_HEIGHT = GAP + SHEET_TILES / COLUMNS * CELL_HEIGHT };
enum { PAPER = 0xffffff, INK = 0x202020, FRAME = 0xb0b0b0 };
static const double TINT = 0.45;

/* Hues a golden angle apart, so that neighbouring classes differ most. */
static uint32_t class_color(int64_t class) {
    const double hue = (double)(uint32_t)((uint64_t) class * 0x9e3779b9U) / 0x1p32;
    uint32_t color = 0;
    for (int channel = 0; channel < 3; channel++) {
        const double level = fabs(fmod(hue * 6 + 4 * channel, 6) - 3) - 1;
        color = color << 8 | (uint32_t)(50 + 205 * CLAMP(level, 0, 1));
    }
    return color;
}

static double sample_at(const struct image *image, int64_t x, int64_t y, int channel) {
    const samepix_shape shape = image->picture.shape;
    const size_t pixel = (size_t)(y * shape.width + x), plane = (size_t)shape.width * (size_t)shape.height;
    return image_sample(image, image->planar ? (size_t)channel * plane + pixel
                                             : pixel * (size_t)shape.channels + (size_t)channel);
}

struct levels {
    int channel;
    double low, gain;
};

/* Values that are not 8-bit levels, such as normalised ones, are stretched to fill that range. */
static struct levels levels_of(const struct image *image, int color) {
    const struct picture *picture = &image->picture;
    const int channel = picture->shape.channels < 3 ? 0 : picture->model == MODEL_BGR ? 2 - color : color;
    double low = INFINITY, high = -INFINITY;
    if (picture->shape.type == SAMEPIX_U8)
        return (struct levels){channel, 0, 1};
    for (int32_t y = 0; y < picture->shape.height; y++) {
        for (int32_t x = 0; x < picture->shape.width; x++) {
            low = fmin(low, sample_at(image, x, y, channel));
            high = fmax(high, sample_at(image, x, y, channel));
        }
    }
    return (struct levels){channel, low, high > low ? 255 / (high - low) : 0};
}

static int64_t source_of(double place, double scale, int32_t size) {
    return (int64_t)fmin(place / scale, size - 1);
}

/* The mean of a few points within a pixel of the tile. */
static uint32_t level_at(const struct preview_sheet *sheet, const struct image *image, struct levels levels,
                         int x, int y, int color) {
    enum { POINTS = 3 };
    const struct picture *picture = &image->picture;
    double sum = 0;
    for (int row = 0; row < POINTS; row++) {
        for (int column = 0; column < POINTS; column++) {
            const double value = sample_at(
                image, source_of(x + (column + 0.5) / POINTS, sheet->scale.x, picture->shape.width),
                source_of(y + (row + 0.5) / POINTS, sheet->scale.y, picture->shape.height), levels.channel);
            sum += picture->model == MODEL_PALETTE ? picture->palette[(uint8_t)value][color]
                                                   : (value - levels.low) * levels.gain;
        }
    }
    return (uint32_t)lrint(fmin(fmax(sum / (POINTS * POINTS), 0), 255));
}

static samepix_window cell_of(int tile) {
    return (samepix_window){GAP + tile % COLUMNS * CELL_WIDTH, GAP + tile / COLUMNS * CELL_HEIGHT, SIDE,
                            SIDE};
}

bool sheet_add_image(struct preview_sheet *sheet, const struct image *image, samepix_error *error) {
    if (!buffer_reserve(&sheet->pixels, (size_t)SHEET_WIDTH * SHEET_HEIGHT * 3, error))
        return false;
    sheet->canvas = (struct canvas){SHEET_WIDTH, SHEET_HEIGHT, sheet->pixels.data};
    if (!sheet->count)
        memset(sheet->pixels.data, (uint8_t)PAPER, (size_t)SHEET_WIDTH * SHEET_HEIGHT * 3);
    const samepix_shape shape = image->picture.shape;
    const samepix_window cell = cell_of(sheet->count++);
    const double scale = (double)SIDE / MAX(shape.width, shape.height);
    const int width = (int)MAX(lrint(shape.width * scale), 1),
              height = (int)MAX(lrint(shape.height * scale), 1);
    const samepix_window area = sheet->area =
        (samepix_window){cell.x + (SIDE - width) / 2, cell.y + (SIDE - height) / 2, width, height};
    sheet->scale = (struct vertex){(double)width / shape.width, (double)height / shape.height};
    canvas_fill(&sheet->canvas, (samepix_window){area.x - 1, area.y - 1, width + 2, height + 2}, FRAME);
    const struct levels levels[] = {levels_of(image, 0), levels_of(image, 1), levels_of(image, 2)};
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            uint32_t rgb = 0;
            for (int color = 0; color < 3; color++)
                rgb = rgb << 8 | level_at(sheet, image, levels[color], x, y, color);
            canvas_blend(&sheet->canvas, area.x + x, area.y + y, rgb, 1);
        }
    }
    return true;
}

static void paint(const struct preview_sheet *sheet, int x, int y, uint32_t color, double opacity) {
    if (x >= 0 && y >= 0 && x < sheet->area.width && y < sheet->area.height)
        canvas_blend(&sheet->canvas, sheet->area.x + x, sheet->area.y + y, color, opacity);
}

/* A colour, or any other set of channels but alpha, stands for one class. 0 is the background. */
static int64_t class_at(const struct preview_sheet *sheet, const struct image *mask, int x, int y) {
    const samepix_shape shape = mask->picture.shape;
    uint64_t class = 0;
    for (int channel = 0; channel < shape.channels - model_has_alpha(mask->picture.model); channel++) {
        const double value = sample_at(mask, source_of(x + 0.5, sheet->scale.x, shape.width),
                                       source_of(y + 0.5, sheet->scale.y, shape.height), channel);
        class = class * 257 + (uint64_t)llrint(fmin(fabs(value), 0x1p40));
    }
    return (int64_t) class;
}

void sheet_add_mask(const struct preview_sheet *sheet, const struct image *mask) {
    for (int y = 0; y < sheet->area.height; y++) {
        for (int x = 0; x < sheet->area.width; x++) {
            const int64_t class = class_at(sheet, mask, x, y);
            if (class)
                paint(sheet, x, y, class_color(class), TINT);
        }
    }
}

static void paint_disc(const struct preview_sheet *sheet, struct vertex centre, double radius,
                       uint32_t color) {
    for (int y = (int)floor(centre.y - radius); y <= centre.y + radius; y++)
        for (int x = (int)floor(centre.x - radius); x <= centre.x + radius; x++)
            paint(sheet, x, y, color,
                  CLAMP(radius + 0.5 - hypot(x + 0.5 - centre.x, y + 0.5 - centre.y), 0, 1));
}

static void paint_line(const struct preview_sheet *sheet, struct vertex from, struct vertex to,
                       uint32_t color) {
    const int steps = 1 + (int)hypot(to.x - from.x, to.y - from.y);
    for (int step = 0; step <= steps; step++)
        paint_disc(
            sheet,
            (struct vertex){from.x + (to.x - from.x) * step / steps, from.y + (to.y - from.y) * step / steps},
            0.9, color);
}

static void paint_class(const struct preview_sheet *sheet, struct vertex corner, int64_t class,
                        const char *title) {
    const struct pen pen = {INK, 0.8, 1.1};
    int width = 4;
    while (width < SIDE &&
           canvas_write(&(struct canvas){0}, (samepix_window){0, 0, width}, pen, title) > LINE_HEIGHT)
        width += 2;
    width = *title && !title[1] ? 9 : width + 3;
    const samepix_window area = {sheet->area.x + MAX(MIN((int)corner.x, sheet->area.width - width - 2), 0),
                                 sheet->area.y + MAX((int)corner.y - LABEL_HEIGHT, 0), width + 2,
                                 LABEL_HEIGHT};
    canvas_fill(&sheet->canvas, area, class_color(class));
    canvas_write(&sheet->canvas, (samepix_window){area.x + 2, area.y + 1, SIDE}, pen, title);
}

static void paint_mark(const struct preview_sheet *sheet, const struct mark *mark) {
    const struct vertex from = {mark->from.x * sheet->scale.x, mark->from.y * sheet->scale.y},
                        to = {mark->to.x * sheet->scale.x, mark->to.y * sheet->scale.y};
    const uint32_t color = class_color(mark->class);
    switch (mark->kind) {
    case MARK_AREA:
        for (int y = (int)lrint(from.y); y < lrint(to.y); y++)
            for (int x = (int)lrint(from.x); x < lrint(to.x); x++)
                paint(sheet, x, y, color, TINT);
        break;
    case MARK_LINE: paint_line(sheet, from, to, color); break;
    case MARK_CLASS: paint_class(sheet, from, mark->class, mark->title); break;
    case MARK_DOT:
        paint_disc(sheet, from, 3.5, PAPER);
        paint_disc(sheet, from, 2.2, color);
        break;
    }
}

void sheet_add_marks(const struct preview_sheet *sheet, const struct buffer *marks) {
    const struct mark *all = (const struct mark *)marks->data;
    for (enum mark_kind kind = MARK_AREA; kind <= MARK_DOT; kind++)
        for (size_t index = 0; index < marks->size / sizeof *all; index++)
            if (all[index].kind == kind)
                paint_mark(sheet, &all[index]);
}

void sheet_add_caption(const struct preview_sheet *sheet, const char *name, const char *facts) {
    const samepix_window cell = cell_of(sheet->count - 1);
    const size_t excess = strlen(name) - MIN(strlen(name), CAPTION_LETTERS);
    const struct path lines[CAPTION_LINES] = {path_of("%s%s", excess ? "..." : "", name + excess),
                                              path_of("%s", facts)};
    for (int line = 0; line < CAPTION_LINES; line++)
        canvas_write(&sheet->canvas,
                     (samepix_window){cell.x, cell.y + SIDE + GAP / 2 + line * LINE_HEIGHT, 2 * SIDE},
                     (struct pen){INK, 0.9, 1.1}, lines[line].text);
}

void sheet_remove_last(struct preview_sheet *sheet) {
    const samepix_window cell = cell_of(--sheet->count);
    canvas_fill(&sheet->canvas, (samepix_window){cell.x - 1, cell.y - 1, CELL_WIDTH, CELL_HEIGHT}, PAPER);
}

struct image sheet_finish(struct preview_sheet *sheet) {
    const samepix_shape shape = {GAP + MIN(sheet->count, COLUMNS) * CELL_WIDTH,
                                 GAP + DIVIDE_UP(sheet->count, COLUMNS) * CELL_HEIGHT, 3, SAMEPIX_U8};
    for (size_t y = 0; y < (size_t)shape.height; y++)
        memmove(sheet->pixels.data + y * row_bytes(shape), sheet->pixels.data + y * SHEET_WIDTH * 3,
                row_bytes(shape));
    return (struct image){{shape, MODEL_RGB}, 1, 3, false, sheet->pixels.data};
}
