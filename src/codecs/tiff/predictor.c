/* libtiff knows the predictor only under LZW, Deflate and their kin. tifffile also uses it under PackBits and
 * LERC. */
#include "codecs/tiff/tiff.h"

#ifdef HAVE_TIFF
bool tiff_find_predictor(struct tiff_decoder *tiff, samepix_error *error) {
    const uint16_t compression = tiff_short(&tiff->file, TIFFTAG_COMPRESSION, COMPRESSION_NONE);
    const int bits = tiff->samples.bits;
    uint16_t predictor = 0;
    if ((compression == COMPRESSION_PACKBITS || compression == COMPRESSION_LERC) &&
        !tiff_raw_tag(&tiff->file, TIFFTAG_PREDICTOR, &predictor, sizeof predictor, error))
        return false;
    predictor = libtiff.TIFFIsByteSwapped(tiff->file.handle) ? __builtin_bswap16(predictor) : predictor;
    tiff->blocks.predictor = predictor > PREDICTOR_NONE ? predictor : 0;
    return !tiff->blocks.predictor ||
           (predictor <= PREDICTOR_FLOATINGPOINT && bits % 8 == 0 && !tiff->samples.is_ycbcr) ||
           fail(error, SAMEPIX_UNAVAILABLE, "TIFF with predictor %d for these samples is not supported",
                predictor);
}

static void add_up(uint8_t *row, size_t bytes, size_t size, size_t distance) {
    for (size_t at = distance; at < bytes; at += size) {
        uint64_t sample = 0, before = 0;
        memcpy(&sample, row + at, size);
        memcpy(&before, row + at - distance, size);
        sample += before;
        memcpy(row + at, &sample, size);
    }
}

/* A row of floats has the highest byte of every sample first, then the next, and so on. */
static void join_bytes(uint8_t *row, size_t bytes, size_t size, uint8_t *spare) {
    memcpy(spare, row, bytes);
    for (size_t sample = 0; sample < bytes / size; sample++)
        for (size_t place = 0; place < size; place++)
            row[sample * size + place] = spare[(size - 1 - place) * (bytes / size) + sample];
}

bool tiff_undo_predictor(struct tiff_decoder *tiff, uint8_t *rows, size_t bytes, samepix_error *error) {
    struct tiff_blocks *blocks = &tiff->blocks;
    const size_t size = (size_t)tiff->samples.bits / 8, stride = blocks->row_bytes;
    const size_t bands = tiff->samples.is_planar ? 1 : (size_t)tiff->samples.stored;
    if (blocks->predictor && !buffer_reserve(&blocks->compressed, stride, error))
        return false;
    for (uint8_t *row = rows; blocks->predictor && row < rows + bytes; row += stride) {
        if (blocks->predictor == PREDICTOR_HORIZONTAL) {
            add_up(row, stride, size, bands * size);
            continue;
        }
        /* libtiff has taken these bytes for samples. */
        tiff_swap_bytes(tiff, row, stride);
        add_up(row, stride, 1, bands);
        join_bytes(row, stride, size, blocks->compressed.data);
    }
    return true;
}
#endif
