#include "diagnose/compare/sheet.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/drawing/canvas.h"

enum { TILE = 256, MARGIN = 20, GAP = 8, MOST_COLUMNS = 4, LEGEND_WIDTH = 160, CHECK_SIZE = 8 };
enum {
    PAPER = 0xffffff,
    INK = 0x1a1a1a,
    FAINT = 0x606468,
    FRAME = 0xc8ccd0,
    GREEN = 0x16753a,
    RED = 0xb02a1e
};

static const struct pen title_pen = {INK, 1, 1.5}, label_pen = {INK, 1, 1.8}, plain_pen = {INK, 1, 1.15},
                        faint_pen = {FAINT, 1, 1.15};

struct painter {
    const struct sheet *sheet;
    struct canvas canvas;
    double black, white; /* the values that results are shown between */
    double largest;      /* the error at the top of the colour scale */
};

/* Whole factors where possible, so that every pixel is a square. */
static struct extent shown_size(samepix_shape shape) {
    const int32_t longer = MAX(shape.width, shape.height), whole = TILE / longer;
    const double zoom = whole ? whole : (double)TILE / longer;
    return (struct extent){MAX((int)lrint(shape.width * zoom), 1), MAX((int)lrint(shape.height * zoom), 1)};
}

/* The image's pixels under one pixel of its tile. */
static samepix_window covered_by(samepix_shape shape, struct extent size, int x, int y) {
    const int64_t left = (int64_t)x * shape.width / size.width, top = (int64_t)y * shape.height / size.height;
    const int64_t right = (int64_t)(x + 1) * shape.width / size.width,
                  bottom = (int64_t)(y + 1) * shape.height / size.height;
    return (samepix_window){(int32_t)left, (int32_t)top, (int32_t)MAX(right - left, 1),
                            (int32_t)MAX(bottom - top, 1)};
}

static uint32_t pack_color(const double rgb[3]) {
    uint32_t color = 0;
    for (int channel = 0; channel < 3; channel++)
        color = color << 8 | (uint32_t)round_into(rgb[channel], ROUND_HALF_EVEN, 0, 255);
    return color;
}

/* Red, green, blue or alpha of the pixel whose first sample is `start`, from 0 to 255. */
static double shown_value(const struct image *image, size_t start, int channel, double black, double white) {
    const struct picture *picture = &image->picture;
    if (picture->model == MODEL_PALETTE)
        return picture->palette[round_into(image_sample(image, start), ROUND_HALF_EVEN, 0, 255)][channel];
    if (channel == 3 && !model_has_alpha(picture->model))
        return 255;
    const int channels = picture->shape.channels;
    const int stored = channel == 3 ? channels - 1 : channels < 3 ? 0 : channel;
    return (image_sample(image, start + (size_t)stored) - black) * 255 / (white - black);
}

static uint32_t mean_color(const struct image *image, samepix_window block, double black, double white,
                           double behind) {
    const samepix_shape shape = image->picture.shape;
    double rgb[3] = {0};
    for (int32_t y = block.y; y < block.y + block.height; y++)
        for (int32_t x = block.x; x < block.x + block.width; x++) {
            const size_t start = (size_t)y * row_samples(shape) + (size_t)x * (size_t)shape.channels;
            const double alpha = fmin(fmax(shown_value(image, start, 3, black, white) / 255, 0), 1);
            for (int channel = 0; channel < 3; channel++)
                rgb[channel] +=
                    (shown_value(image, start, channel, black, white) * alpha + behind * (1 - alpha)) /
                    ((double)block.width * block.height);
        }
    return pack_color(rgb);
}

static double largest_error(const struct image *a, const struct image *b, samepix_window block) {
    const samepix_shape shape = a->picture.shape;
    const size_t channels = (size_t)shape.channels;
    double largest = 0;
    for (int32_t y = block.y; y < block.y + block.height; y++) {
        const size_t start = (size_t)y * row_samples(shape) + (size_t)block.x * channels;
        for (size_t index = start; index < start + (size_t)block.width * channels; index++)
            largest = fmax(largest, sample_distance(image_sample(a, index), image_sample(b, index)));
    }
    return largest;
}

/* From black through purple and orange to pale yellow. The root, and a step up from zero, let the smallest
 * error show beside large ones. */
static uint32_t heat_color(double share) {
    static const double stops[][3] = {
        {0, 0, 0}, {80, 20, 120}, {200, 55, 80}, {250, 150, 20}, {255, 255, 190}};
    const int last = (int)COUNT_OF(stops) - 1;
    const double position = share > 0 ? 0.7 + sqrt(fmin(share, 1)) * (last - 0.7) : 0;
    const int below = MIN((int)position, last - 1);
    double rgb[3];
    for (int channel = 0; channel < 3; channel++)
        rgb[channel] =
            stops[below][channel] + (stops[below + 1][channel] - stops[below][channel]) * (position - below);
    return pack_color(rgb);
}

/* The image between `black` and `white`, or its difference from `against`. Returns the height used. */
static int draw_tile(const struct painter *painter, int left, int top, const struct image *image,
                     const struct image *against, double black, double white) {
    const samepix_shape shape = image->picture.shape;
    const struct extent size = shown_size(shape);
    canvas_fill(&painter->canvas, (samepix_window){left - 1, top - 1, size.width + 2, size.height + 2},
                FRAME);
    for (int y = 0; painter->canvas.pixels && y < size.height; y++)
        for (int x = 0; x < size.width; x++) {
            const samepix_window block = covered_by(shape, size, x, y);
            const double behind = (x / CHECK_SIZE + y / CHECK_SIZE) % 2 ? 204 : 255;
            canvas_blend(&painter->canvas, left + x, top + y,
                         against ? heat_color(largest_error(image, against, block) / painter->largest)
                                 : mean_color(image, block, black, white, behind),
                         1);
        }
    return size.height + GAP;
}

static int write_line(const struct painter *painter, int left, int top, struct pen pen, const char *format,
                      ...) PRINTF_LIKE(5);
static int write_line(const struct painter *painter, int left, int top, struct pen pen, const char *format,
                      ...) {
    char line[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    return canvas_write(&painter->canvas, (samepix_window){left, top, TILE}, pen, line);
}

static void shown_range(const struct image *image, double *black, double *white) {
    *black = 0;
    *white = type_peak(image->picture.shape.type);
    if (*white == 0)
        image_range(image, black, white);
    *white += *white == *black;
}

static int draw_input(const struct painter *painter, int left, int top) {
    const struct image *input = painter->sheet->input;
    double black, white;
    shown_range(input, &black, &white);
    const int height = draw_tile(painter, left, top, input, NULL, black, white);
    return height + write_line(painter, left, top + height, faint_pen, "The input, %dx%d",
                               input->picture.shape.width, input->picture.shape.height);
}

static int draw_verdict(const struct painter *painter, int left, int top, int index) {
    const struct comparison *comparison = painter->sheet->comparison;
    const struct verdict *verdict = &comparison->verdicts[index];
    const struct difference *difference = &verdict->difference;
    int y = top;
    if (verdict->comparable)
        y += draw_tile(painter, left, y, comparison->images[index], comparison->images[0], 0, 0);
    if (verdict_is_identical(verdict))
        y += write_line(painter, left, y, (struct pen){GREEN, 1, label_pen.weight}, "identical");
    if (difference->differing) {
        y += write_line(painter, left, y, plain_pen, "%s differ, PSNR %.1f dB",
                        difference_percentage(difference).text, difference_psnr(difference));
        y += write_line(painter, left, y, plain_pen, "largest error %.4g, mean %.3g", difference->largest,
                        difference_mean(difference));
    }
    for (int cause = 0; cause < verdict->causes.count; cause++)
        y += write_line(painter, left, y, (struct pen){RED, 1, plain_pen.weight}, "%s",
                        verdict->causes.at[cause].text);
    return y - top;
}

/* Contenders [start, end) side by side. Returns where the row ends. */
static int draw_row(const struct painter *painter, int top, int start, int end) {
    const struct sheet *sheet = painter->sheet;
    int tiles_top = top, bottom = top;
    for (int index = start; index < end; index++) {
        const int left = MARGIN + (index - start) * (TILE + MARGIN);
        const int height = write_line(painter, left, top, label_pen, "%s", sheet->labels[index]);
        tiles_top = MAX(tiles_top, top + height + GAP / 2);
    }
    for (int index = start; index < end; index++) {
        const int left = MARGIN + (index - start) * (TILE + MARGIN);
        int y = tiles_top + draw_tile(painter, left, tiles_top, sheet->comparison->images[index], NULL,
                                      painter->black, painter->white);
        y += index ? draw_verdict(painter, left, y, index) : sheet->input ? draw_input(painter, left, y) : 0;
        bottom = MAX(bottom, y);
    }
    return bottom + MARGIN;
}

static int draw_legend(const struct painter *painter, int top) {
    const struct canvas *canvas = &painter->canvas;
    const samepix_shape shape = painter->sheet->comparison->images[0]->picture.shape;
    char line[256];
    for (int x = 0; x < LEGEND_WIDTH; x++)
        canvas_fill(canvas, (samepix_window){MARGIN + x, top + 1, 1, LINE_HEIGHT - 4},
                    heat_color(x < GAP ? 0 : pow((double)(x - GAP) / (LEGEND_WIDTH - GAP - 1), 2)));
    snprintf(line, sizeof line,
             "Difference from the first, up to %.4g; black is none. Results: %dx%d, shown from %.4g to %.4g.",
             painter->largest, shape.width, shape.height, painter->black, painter->white);
    const int left = MARGIN + LEGEND_WIDTH + GAP;
    return top +
           canvas_write(canvas, (samepix_window){left, top, canvas->width - left - MARGIN}, faint_pen, line);
}

/* Returns the height of the sheet. */
static int draw_sheet(const struct painter *painter, int columns) {
    const struct canvas *canvas = &painter->canvas;
    const int count = painter->sheet->comparison->count, width = canvas->width - 2 * MARGIN;
    canvas_fill(canvas, (samepix_window){0, 0, canvas->width, canvas->height}, PAPER);
    int y = MARGIN +
            canvas_write(canvas, (samepix_window){MARGIN, MARGIN, width}, title_pen, painter->sheet->title);
    canvas_fill(canvas, (samepix_window){MARGIN, y + GAP / 2, width, 1}, FRAME);
    y += 2 * GAP;
    for (int start = 0; start < count; start += columns)
        y = draw_row(painter, y, start, MIN(start + columns, count));
    return draw_legend(painter, y) + MARGIN;
}

static void choose_scales(struct painter *painter) {
    const struct comparison *comparison = painter->sheet->comparison;
    const double peak = comparison->verdicts[0].difference.peak;
    double low, high;
    image_range(comparison->images[0], &low, &high);
    shown_range(comparison->images[0], &painter->black, &painter->white);
    /* Results that would be nearly black, such as an antialiased thin line, are brightened alike. */
    if (type_peak(comparison->images[0]->picture.shape.type) != 0 && high > 0 && high < peak / 4 &&
        !model_has_alpha(comparison->images[0]->picture.model))
        painter->white = 1.5 * high;
    for (int index = 1; index < comparison->count; index++)
        if (isfinite(comparison->verdicts[index].difference.largest))
            painter->largest = fmax(painter->largest, comparison->verdicts[index].difference.largest);
    painter->largest += painter->largest == 0;
}

bool sheet_encode(const struct sheet *sheet, struct buffer *output, samepix_error *error) {
    const int count = sheet->comparison->count, columns = DIVIDE_UP(count, DIVIDE_UP(count, MOST_COLUMNS));
    struct painter painter = {sheet, {.width = MARGIN + columns * (TILE + MARGIN)}};
    choose_scales(&painter);
    painter.canvas.height = draw_sheet(&painter, columns);
    struct held_image page = {0};
    if (!held_allocate(&page, (samepix_shape){painter.canvas.width, painter.canvas.height, 3, SAMEPIX_U8},
                       error))
        return false;
    painter.canvas.pixels = memset(page.pixels.data, 0, image_total_bytes(&page.image));
    draw_sheet(&painter, columns);
    const bool done = png_encode(&page.image, &(struct encode_options){.png_level = 9}, output, error);
    held_free(&page);
    return done;
}
