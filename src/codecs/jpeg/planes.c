#include "codecs/jpeg/planes.h"

#include <string.h>

/* At half resolution, the second nearest chroma sample to this pixel. The edges repeat. */
static int32_t far_chroma(int32_t pixel, int32_t pixels) {
    const int32_t far = pixel / 2 + (pixel % 2 ? 1 : -1);
    return CLAMP(far, 0, (pixels - 1) / 2);
}

static struct mcu_span span_for(int32_t first, int32_t last, int32_t pixels, int factor) {
    if (factor == 2) {
        first = MIN(first / 2, far_chroma(first, pixels));
        last = MAX(last / 2, far_chroma(last, pixels));
    }
    return (struct mcu_span){first / BLOCK_SIDE, last / BLOCK_SIDE + 1};
}

struct mcu_span frame_rows_for(const struct frame *frame, int32_t first, int32_t last) {
    return span_for(first, MIN(last | (frame->rows_at_once - 1), frame->height - 1), frame->height,
                    frame->down);
}

/* An odd number of cache lines, so that the rows of a block do not crowd into a few sets. */
static size_t stride_for(int32_t blocks) {
    return (DIVIDE_UP((size_t)blocks * BLOCK_SIDE + 2 * COLOR_PIXELS, CACHE_LINE) | 1) * CACHE_LINE;
}

void planes_init(struct planes *planes, const struct frame *frame, const struct decoding_kernels *kernels,
                 samepix_window window) {
    const struct mcu_span columns =
        span_for(window.x, window.x + window.width - 1, frame->width, frame->across);
    const int32_t mcus = columns.end - columns.first;
    *planes = (struct planes){frame,
                              kernels,
                              window,
                              columns,
                              .luma_stride = stride_for(mcus * frame->across),
                              .chroma_stride = frame->component_count > 1 ? stride_for(mcus) : 0};
}

size_t planes_bytes(const struct planes *planes, int32_t ring_rows) {
    return CACHE_LINE + (size_t)ring_rows * BLOCK_SIDE *
                            ((size_t)planes->frame->down * planes->luma_stride + 2 * planes->chroma_stride);
}

void planes_set_memory(struct planes *planes, int32_t ring_rows, uint8_t *memory) {
    const size_t rows = (size_t)ring_rows * BLOCK_SIDE;
    planes->ring_rows = ring_rows;
    planes->samples[0] = memory + CACHE_LINE;
    planes->samples[1] = planes->samples[0] + rows * (size_t)planes->frame->down * planes->luma_stride;
    planes->samples[2] = planes->samples[1] + rows * planes->chroma_stride;
}

/* `x` and `y` count the component's own samples, from the corner of the image. */
static uint8_t *luma_at(const struct planes *planes, int32_t x, int32_t y) {
    const struct frame *frame = planes->frame;
    return planes->samples[0] +
           (size_t)(y % (planes->ring_rows * BLOCK_SIDE * frame->down)) * planes->luma_stride +
           (x - planes->columns.first * BLOCK_SIDE * frame->across);
}

static uint8_t *chroma_at(const struct planes *planes, int chroma, int32_t x, int32_t y) {
    return planes->samples[1 + chroma] +
           (size_t)(y % (planes->ring_rows * BLOCK_SIDE)) * planes->chroma_stride +
           (x - planes->columns.first * BLOCK_SIDE);
}

static bool write_luma(const struct planes *planes, const struct mcu_layout *layout, const int16_t *mcus,
                       int32_t row, struct mcu_span columns) {
    const struct frame *frame = planes->frame;
    const uint16_t *quantizers = frame->components[0].quantizers;
    /* A pair is the two blocks side by side in an MCU, or else those of two MCUs. */
    const size_t pair_mcus = frame->across == 2 ? 1 : 2;
    const int32_t blocks = (columns.end - columns.first) * frame->across;
    for (int line = 0; line < frame->down; line++, mcus += 2 * BLOCK_SIZE) {
        uint8_t *samples = luma_at(planes, columns.first * BLOCK_SIDE * frame->across,
                                   (row * frame->down + line) * BLOCK_SIDE);
        struct block_pairs pairs = {{mcus, mcus + (frame->across == 2 ? BLOCK_SIZE : layout->size)},
                                    {quantizers, quantizers},
                                    {samples, samples + BLOCK_SIDE},
                                    pair_mcus * layout->size,
                                    2 * BLOCK_SIDE,
                                    planes->luma_stride,
                                    blocks / 2};
        if (!planes->kernels->inverse_dct(&pairs))
            return false;
        if (blocks % 2) {
            pairs.blocks[1] = pairs.blocks[0] += (size_t)pairs.count * pairs.block_step;
            pairs.samples[1] = pairs.samples[0] += (size_t)pairs.count * pairs.sample_step;
            pairs.count = 1;
            return planes->kernels->inverse_dct(&pairs);
        }
    }
    return true;
}

static void repeat_edge(const struct planes *planes, int32_t x, int32_t row, int side) {
    for (int chroma = 0; chroma < 2; chroma++) {
        uint8_t *edge = chroma_at(planes, chroma, x, row * BLOCK_SIDE);
        for (int line = 0; line < BLOCK_SIDE; line++, edge += planes->chroma_stride)
            edge[side] = *edge;
    }
}

static bool write_chroma(const struct planes *planes, const struct mcu_layout *layout, const int16_t *mcus,
                         int32_t row, struct mcu_span columns) {
    const struct frame *frame = planes->frame;
    const int32_t x = columns.first * BLOCK_SIDE, y = row * BLOCK_SIDE;
    const struct block_pairs pairs = {{mcus + layout->chroma, mcus + layout->chroma + BLOCK_SIZE},
                                      {frame->components[1].quantizers, frame->components[2].quantizers},
                                      {chroma_at(planes, 0, x, y), chroma_at(planes, 1, x, y)},
                                      layout->size,
                                      BLOCK_SIDE,
                                      planes->chroma_stride,
                                      columns.end - columns.first};
    if (!planes->kernels->inverse_dct(&pairs))
        return false;
    if (frame->across == 2 && !columns.first)
        repeat_edge(planes, 0, row, -1);
    if (frame->across == 2 && columns.end == frame_mcus_across(frame))
        repeat_edge(planes, (frame->width - 1) / 2, row, 1);
    return true;
}

bool planes_write(const struct planes *planes, const struct mcu_layout *layout, const int16_t *mcus,
                  int32_t row, struct mcu_span columns) {
    const struct mcu_span wanted = {MAX(columns.first, planes->columns.first),
                                    MIN(columns.end, planes->columns.end)};
    if (wanted.first >= wanted.end)
        return true;
    mcus += (size_t)(wanted.first - columns.first) * layout->size;
    return write_luma(planes, layout, mcus, row, wanted) &&
           (!layout->chroma_blocks || write_chroma(planes, layout, mcus, row, wanted));
}

const uint8_t *planes_read(const struct planes *planes, int32_t y, uint8_t *room) {
    const struct frame *frame = planes->frame;
    const samepix_window window = planes->window;
    if (frame->component_count == 1)
        return memcpy(room, luma_at(planes, window.x, y), (size_t)window.width);

    const int halves = frame->across - 1;
    const int32_t x = window.x & ~halves, near = frame->down == 2 ? y / 2 : y,
                  far = frame->down == 2 ? far_chroma(y, frame->height) : y;
    struct ycbcr_row row = {
        luma_at(planes, x, y),
        {chroma_at(planes, 0, x >> halves, near), chroma_at(planes, 1, x >> halves, near)},
        {chroma_at(planes, 0, x >> halves, far), chroma_at(planes, 1, x >> halves, far)},
        {frame->down == 2 ? 8 : 4, frame->down == 2 ? 7 : 8}};
    color_converter *convert = halves ? planes->kernels->convert_halved : planes->kernels->convert_full;
    const size_t pixels = (size_t)(window.x + window.width - x),
                 fitting =
                     MIN(DIVIDE_UP(pixels, COLOR_PIXELS), (size_t)frame->width / COLOR_PIXELS) * COLOR_PIXELS;
    convert(&row, fitting, room);
    if (fitting < pixels) {
        uint8_t rest[3 * COLOR_PIXELS];
        row.luma += fitting;
        for (int chroma = 0; chroma < 2; chroma++) {
            row.near[chroma] += fitting >> halves;
            row.far[chroma] += fitting >> halves;
        }
        convert(&row, COLOR_PIXELS, rest);
        memcpy(room + 3 * fitting, rest, 3 * (pixels - fitting));
    }
    return room + 3 * (window.x - x);
}
