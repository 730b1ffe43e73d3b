/* A ring of rows of MCUs, as samples of each component: written by the inverse DCT, and read as RGB. */
#ifndef CODECS_JPEG_PLANES_H
#define CODECS_JPEG_PLANES_H

#include "codecs/jpeg/kernels.h"

/* MCUs from `first` to before `end`. */
struct mcu_span {
    int32_t first, end;
};

struct planes {
    const struct frame *frame;
    const struct decoding_kernels *kernels;
    samepix_window window;
    struct mcu_span columns;
    int32_t ring_rows;
    size_t luma_stride, chroma_stride;
    uint8_t *samples[COMPONENTS];
};

/* The rows of MCUs that rows `first` to `last` of the image rest on. */
struct mcu_span frame_rows_for(const struct frame *frame, int32_t first, int32_t last);

void planes_init(struct planes *planes, const struct frame *frame, const struct decoding_kernels *kernels,
                 samepix_window window);
size_t planes_bytes(const struct planes *planes, int32_t ring_rows);
void planes_set_memory(struct planes *planes, int32_t ring_rows, uint8_t *memory);

/* Writes those of these MCUs that the window needs. Fails past INVERSE_LIMIT. */
bool planes_write(const struct planes *planes, const struct mcu_layout *layout, const int16_t *mcus,
                  int32_t row, struct mcu_span columns);
/* As decoder_read(), once the rows of MCUs are there. */
const uint8_t *planes_read(const struct planes *planes, int32_t y, uint8_t *room);

#endif
