/* The parts of a PNG that are read straight from its chunks. */
#ifndef CODECS_PNG_CHUNKS_H
#define CODECS_PNG_CHUNKS_H

#include "base/bytes.h"
#include "codecs/codec.h"

#define PNG_SIGNATURE "\211PNG\r\n\32\n"
enum { PNG_SIGNATURE_BYTES = 8, CHUNK_FRAME_BYTES = 12 };

struct png_file {
    const uint8_t *bytes;
    size_t size;
};

struct chunk {
    const uint8_t *type, *data;
    size_t size;
};

/* Start with a chunk of zeros. Stops at the end chunk, or at one that the file does not hold whole. */
bool next_chunk(struct png_file file, struct chunk *chunk);
/* The first of its type, or zeros. */
struct chunk find_chunk(struct png_file file, const char *type);
bool chunk_is_intact(const struct chunk *chunk);

static inline bool chunk_is(const struct chunk *chunk, const char *type) {
    return !memcmp(chunk->type, type, 4);
}

/* Its data is `head` and then `tail`. */
bool png_append_chunk(const char *type, struct bytes head, struct bytes tail, struct buffer *output,
                      samepix_error *error);
/* Replaces the contents of `output` with a zlib stream. */
bool png_deflate(struct bytes plain, int level, struct buffer *output, samepix_error *error);
/* The chunks that follow the header: the ICC profile, gamma and their kin. */
bool png_append_color(const struct picture *picture, struct buffer *output, samepix_error *error);
bool png_append_orientation(const struct picture *picture, struct buffer *output, samepix_error *error);

/* Fills in the picture's metadata and the notices. The ICC profile goes into `icc`. Damaged metadata is
 * passed over. */
bool png_read_metadata(struct png_file file, struct decoder *decoder, struct buffer *icc,
                       samepix_error *error);

#endif
