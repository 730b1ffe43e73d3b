/* samepix's own decoder. It gives libjpeg-turbo's pixels or none: where it fails, libjpeg takes the file. */
#ifndef CODECS_JPEG_BASELINE_H
#define CODECS_JPEG_BASELINE_H

#include "base/io/source.h"
#include "codecs/jpeg/kernels.h"

struct baseline;

/* NULL for lack of memory. The scan starts `offset` past the source's next byte, and none is consumed. Up to
 * `helpers` idle threads decode ahead, until the decoder is finished or freed. */
struct baseline *baseline_start(const struct frame *frame, const struct source *source, size_t offset,
                                samepix_window window, const struct decoding_kernels *kernels, int helpers);
/* As decoder_read(). */
const uint8_t *baseline_read(struct baseline *baseline, int32_t y, uint8_t *room);
/* Checks that the image has its end, and gives the offset of what follows. */
bool baseline_finish(struct baseline *baseline, uint64_t *offset);
void baseline_free(struct baseline *baseline);

#endif
