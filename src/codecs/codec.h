/* The file formats, and how each reads and writes one image. */
#ifndef CODECS_CODEC_H
#define CODECS_CODEC_H

#include "base/io/source.h"
#include "base/names.h"
#include "base/tensor.h"
#include "codecs/picture.h"

enum format {
    FORMAT_UNKNOWN,
    FORMAT_PNG,
    FORMAT_JPEG,
    FORMAT_NPY,
    FORMAT_RAW,
    FORMAT_TXT,
    FORMAT_SAFETENSORS,
    FORMAT_TAR,
    FORMAT_TFRECORD,
};

/* Also the file extensions. */
extern const struct name format_names[];
/* By the extension, in any letter case. */
enum format format_of_path(const char *path);
/* PNG, JPEG or .npy, by the first FORMAT_MAGIC_BYTES bytes. */
enum format format_of_content(const uint8_t *bytes, size_t size);
enum { FORMAT_MAGIC_BYTES = 16 };

static inline bool format_is_picture(enum format format) {
    return format == FORMAT_PNG || format == FORMAT_JPEG;
}

static inline bool format_is_image(enum format format) {
    return format_is_picture(format) || format == FORMAT_NPY;
}

static inline bool format_is_shard(enum format format) {
    return format == FORMAT_TAR || format == FORMAT_TFRECORD;
}

static inline const char *format_extension(enum format format) {
    return format == FORMAT_JPEG ? "jpg" : name_of(format_names, (int)format);
}

enum layout { LAYOUT_DEFAULT, LAYOUT_HWC, LAYOUT_CHW };
extern const struct name layout_names[];

enum jpeg_dct { DCT_ACCURATE, DCT_FAST };

struct decode_options {
    int64_t max_pixels;
    enum layout layout; /* of a tensor */
    enum jpeg_dct dct;
    bool allow_truncated;
    bool key_to_alpha; /* a transparent grey or RGB value becomes an alpha channel */
};

struct decoder {
    const struct codec *codec;
    enum format format;
    /* `pixels` is set after decoder_start() if the format is read whole. They are always interleaved;
     * `planar` tells how the file had them. */
    struct image image;
    const char *warning; /* damage that was read through */
};

/* Reads the header. The source must outlive the decoder. */
struct decoder *decoder_open(struct source *source, const struct decode_options *options,
                             samepix_error *error);
/* Before the start: has a JPEG decoded at 1/2, 1/4 or 1/8, and updates the shape. Other formats ignore it. */
bool decoder_shrink(struct decoder *decoder, int denominator, samepix_error *error);
/* Only the pixels in `window` will be asked for. */
bool decoder_start(struct decoder *decoder, samepix_window window, samepix_error *error);
/* Rows must be asked for in ascending order. `room` holds a whole row. Returns the address in it of the
 * window's first column, or NULL. */
const uint8_t *decoder_read(struct decoder *decoder, int32_t y, uint8_t *room, samepix_error *error);
/* Checks that the rest of the pixels are there too. `room` holds a whole row. */
bool decoder_finish(struct decoder *decoder, uint8_t *room, samepix_error *error);
/* Starts, reads and finishes, and leaves `image.pixels` set. `storage` is used if the decoder needs it. */
bool decoder_read_whole(struct decoder *decoder, struct buffer *storage, samepix_error *error);
void decoder_close(struct decoder *decoder);

enum subsampling { SUBSAMPLING_420, SUBSAMPLING_422, SUBSAMPLING_444 };

struct encode_options {
    int32_t quality;
    enum subsampling subsampling;
    int32_t png_level;
};

/* Appends a whole file of any format but a shard's. PNG and JPEG take what a pipeline made for them. */
bool image_encode(const struct image *image, enum format format, const struct encode_options *options,
                  struct buffer *output, samepix_error *error);
/* A view of the same memory. */
struct tensor image_tensor(const struct image *image);

/* What a format's own file provides. */
struct codec {
    const char *magic;
    size_t decoder_bytes; /* of its struct, which starts with a struct decoder */
    bool (*open)(struct decoder *decoder, struct source *source, const struct decode_options *options,
                 samepix_error *error);
    bool (*shrink)(struct decoder *decoder, int denominator, samepix_error *error); /* may be NULL */
    bool (*start)(struct decoder *decoder, samepix_window window, samepix_error *error);
    /* Not called once `pixels` is set. */
    const uint8_t *(*read)(struct decoder *decoder, int32_t y, uint8_t *room, samepix_error *error);
    bool (*finish)(struct decoder *decoder, uint8_t *room, samepix_error *error);
    void (*close)(struct decoder *decoder); /* accepts one that failed to open */
};

extern const struct codec png_codec, jpeg_codec, npy_codec;

bool png_encode(const struct image *image, const struct encode_options *options, struct buffer *output,
                samepix_error *error);
bool jpeg_encode(const struct image *image, const struct encode_options *options, struct buffer *output,
                 samepix_error *error);
/* Rows as lines. A pixel's channels are one space apart and pixels two; planes have an empty line between. */
bool text_encode(const struct image *image, struct buffer *output, samepix_error *error);

#define TRUNCATED_MESSAGE "the file is truncated; --allow-truncated reads what is there"

#endif
