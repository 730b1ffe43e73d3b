/* Our own readers of pictures and animations: a window has the pixels of the whole, and what is read can be
 * written and read again. AVIF and HEIC are their libraries' to fuzz. */
#include "codecs/codec.h"
#include "target.h"

struct reading {
    struct source source;
    struct buffer storage;
    struct decoder *decoder;
};

static bool open_file(const uint8_t *data, size_t size, const struct decode_options *options,
                      struct reading *reading) {
    samepix_error error;
    source_open_memory(&reading->source, data, size);
    return (reading->decoder = decoder_open(&reading->source, options, &error));
}

static void reading_free(struct reading *reading) {
    decoder_close(reading->decoder);
    buffer_free(&reading->storage);
    source_free(&reading->source);
}

static void check_window(const struct image *whole, struct reading *part) {
    const samepix_shape shape = whole->picture.shape;
    const samepix_window window = {shape.width / 3, shape.height / 3, shape.width / 2 + 1,
                                   shape.height / 2 + 1};
    samepix_error error;
    require(buffer_reserve(&part->storage, row_bytes(shape), &error) &&
            decoder_start(part->decoder, window, &error));
    for (int32_t y = window.y; !part->decoder->image.pixels && y < window.y + window.height; y++) {
        const uint8_t *row = decoder_read(part->decoder, y, part->storage.data, &error);
        require(row &&
                !memcmp(row,
                        whole->pixels + (size_t)y * row_bytes(shape) + (size_t)window.x * pixel_bytes(shape),
                        (size_t)window.width * pixel_bytes(shape)));
    }
}

static void check_copy(const struct decoder *decoder, const struct decode_options *options) {
    const struct image *image = &decoder->image;
    struct buffer file = {0};
    struct reading copy = {0};
    samepix_error error;
    require(image_encode(image, decoder->format, &(struct encode_options){.png_level = 1}, &file, &error) &&
            open_file(file.data, file.size, options, &copy) &&
            decoder_read_whole(copy.decoder, &copy.storage, &error));
    const struct image *again = &copy.decoder->image;
    require(again->count == image->count && again->picture.shape.width == image->picture.shape.width);
    /* A GIF's frames may have gathered more colours than one palette holds, and it keeps none under alpha. */
    if (again->picture.model == image->picture.model &&
        (decoder->format != FORMAT_GIF || image->picture.shape.channels == 1))
        require(!memcmp(again->pixels, image->pixels, image_total_bytes(image)));
    reading_free(&copy);
    buffer_free(&file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const enum format format = format_of_content(data, size);
    if (format != FORMAT_PNG && format != FORMAT_GIF && format != FORMAT_BMP && format != FORMAT_NETPBM)
        return 0;
    const struct decode_options options = {.max_pixels = 1 << 14,
                                           .allow_truncated = size % 2,
                                           .key_to_alpha = size % 3 == 0,
                                           .output_format = size % 5 ? format : FORMAT_NPY};
    struct reading whole = {0}, part = {0};
    samepix_error error;
    if (open_file(data, size, &options, &whole) &&
        decoder_read_whole(whole.decoder, &whole.storage, &error)) {
        require(open_file(data, size, &options, &part));
        check_window(&whole.decoder->image, &part);
        check_copy(whole.decoder, &options);
    }
    reading_free(&whole);
    reading_free(&part);
    return 0;
}
