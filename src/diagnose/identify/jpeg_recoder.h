/* Puts pixels through the loss of one JPEG file: its quantisation tables, subsampling and colour space. */
#ifndef DIAGNOSE_IDENTIFY_JPEG_RECODER_H
#define DIAGNOSE_IDENTIFY_JPEG_RECODER_H

#include "codecs/codec.h"

enum { JPEG_BLOCK_SIDE = 8 };

struct jpeg_settings {
    int unit_height; /* the rows that are coded together */
    /* Whether --quality and --subsampling can say it. If so, `options` has them. */
    bool is_standard;
    struct encode_options options;
};

struct jpeg_recoder;

/* The bytes must outlive it. The file is grey or RGB. */
struct jpeg_recoder *jpeg_recoder_open(const uint8_t *bytes, size_t size, struct jpeg_settings *settings,
                                       samepix_error *error);
void jpeg_recoder_close(struct jpeg_recoder *recoder);

/* Without `smooth_chroma`, no decoded row depends on another unit's, so bands of units can be judged alone.
 */
bool jpeg_recoder_read_file(struct jpeg_recoder *recoder, bool smooth_chroma, uint8_t *pixels,
                            samepix_error *error);
/* Encodes and decodes rows as wide as the file's, in place. */
bool jpeg_recode(struct jpeg_recoder *recoder, bool smooth_chroma, uint8_t *pixels, int32_t height,
                 samepix_error *error);

#endif
