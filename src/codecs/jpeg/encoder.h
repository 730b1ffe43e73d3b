/* samepix's own encoder, which writes libjpeg-turbo's bytes. */
#ifndef CODECS_JPEG_ENCODER_H
#define CODECS_JPEG_ENCODER_H

#include "base/buffer.h"
#include "codecs/jpeg/kernels.h"

/* Appends the scan's data for grey or RGB pixels. Quantizers are 1 to 255, both chromas have the same tables,
 * and those have a code for every symbol. */
bool jpeg_encode_scan(const struct frame *frame, const uint8_t *pixels,
                      const struct encoding_kernels *kernels, struct buffer *output, samepix_error *error);

void divisors_build(struct divisors *divisors, const uint16_t *quantizers);

#endif
