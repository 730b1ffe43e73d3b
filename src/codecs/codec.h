/* The file formats, and how each reads and writes one image. */
#ifndef CODECS_CODEC_H
#define CODECS_CODEC_H

#include "base/io/source.h"
#include "base/names.h"
#include "base/notices.h"
#include "base/tensor.h"
#include "codecs/picture.h"
#include "codecs/table.h"

/* Also the file extensions. The second table has only the formats that are read as well as written. */
extern const struct name format_names[], image_format_names[];
/* By the extension, in any letter case. */
enum format format_of_path(const char *path);
/* By the first FORMAT_MAGIC_BYTES bytes. */
enum format format_of_content(const uint8_t *bytes, size_t size);
enum { FORMAT_MAGIC_BYTES = 64 };

/* What an image of a format that samepix does not read is, such as "a QOI image"; else NULL. */
const char *unread_image_of_content(const uint8_t *bytes, size_t size);
const char *unread_image_of_path(const char *path);

enum layout { LAYOUT_DEFAULT, LAYOUT_HWC, LAYOUT_CHW };
extern const struct name layout_names[];

/* Settles an open `layout` by an array's last three axes, or fails if they could be read either way. */
bool layout_settle(enum layout *layout, const int64_t dims[3], samepix_error *error);

enum jpeg_dct { DCT_ACCURATE, DCT_FAST };

struct decode_options {
    int64_t max_pixels;
    enum layout layout; /* of a tensor */
    enum jpeg_dct dct;
    enum orientation_reader orientation_reader;
    bool allow_truncated;
    bool must_be_whole; /* fail, and do not warn, if the file holds frames, pages or images that are not read
                         */
    bool key_to_alpha;  /* a transparent grey or RGB value becomes an alpha channel */
    bool color_only;    /* a TIFF gives its colour and alpha, as in Pillow, and no further bands */
    bool to_8_bits;     /* the caller will narrow the colour, which Pillow does before it applies a profile */
    bool joins_leading_axes; /* an array of more than four axes, such as a model's tiles, is one batch */
    bool to_srgb;            /* the pixels come converted through their ICC profile */
    samepix_isa isa;         /* the CPU level; 0 is the best */
    /* What the pixels are for, if that is known. A file gives all its frames if this format holds them, and
     * fails if it has bands that this would lose. With `must_be_whole`, unknown means the file's own. */
    enum format output_format;
    bool arrays_keep_frames; /* an array of its own may be a batch of an animation's frames */
};

/* What a file may hold beside the image that is read. */
enum surplus { NO_SURPLUS, FURTHER_FRAMES, FURTHER_PAGES, FURTHER_VIEWS, SECOND_IMAGE };

struct decoder {
    const struct codec *codec;
    enum format format;
    /* `pixels` is set after decoder_start() if the format is read whole. They are always interleaved;
     * `planar` tells how the file had them. */
    struct image image;
    const char *warning;    /* damage that was read through */
    struct notices notices; /* complete after decoder_finish() */
    enum surplus surplus;
    bool must_be_whole;
    int reserved_threads; /* of the idle ones, which the caller wants for the rows */
    uint8_t *held;        /* see frames.h for both */
    struct buffer durations;
};

#define FILLED_IN_WARNING "the file is truncated, and its missing pixels are filled in"

/* Reads the header. The source must outlive the decoder. */
struct decoder *decoder_open(struct source *source, const struct decode_options *options,
                             samepix_error *error);
/* Before the start: decodes at 1/2, 1/4 or 1/8, and updates the shape. A codec without `shrink` ignores it.
 */
bool decoder_shrink(struct decoder *decoder, int denominator, samepix_error *error);
/* Only the pixels in `window` will be asked for. */
bool decoder_start(struct decoder *decoder, samepix_window window, samepix_error *error);
/* Rows must be asked for in ascending order. `room` holds a whole row. Returns the address in it of the
 * window's first column, or NULL. */
const uint8_t *decoder_read(struct decoder *decoder, int32_t y, uint8_t *room, samepix_error *error);
/* Checks that the rest of the pixels are there too. `room` holds a whole row, and stays as it is if the last
 * one has been read. */
bool decoder_finish(struct decoder *decoder, uint8_t *room, samepix_error *error);
/* Starts, reads and finishes, and leaves `image.pixels` set. `storage` is used if the decoder needs it. */
bool decoder_read_whole(struct decoder *decoder, struct buffer *storage, samepix_error *error);
void decoder_close(struct decoder *decoder);

enum subsampling { SUBSAMPLING_420, SUBSAMPLING_422, SUBSAMPLING_444 };

struct encode_options {
    int32_t quality;
    enum subsampling subsampling;
    int32_t png_level;
    samepix_switch lossless; /* for a format that has the choice; if unset, as the source chose */
    samepix_isa isa;         /* the CPU level; 0 is the best */
};

/* For a format that has the choice. */
static inline bool encodes_without_loss(const struct encode_options *options, const struct picture *picture) {
    return options->lossless ? options->lossless == SAMEPIX_ON : picture->is_lossless_by_choice;
}

/* Appends a whole file. A picture must be within its codec's abilities, as a pipeline makes it. */
bool image_encode(const struct image *image, enum format format, const struct encode_options *options,
                  struct buffer *output, samepix_error *error);
/* A view of the same memory. */
struct tensor image_tensor(const struct image *image);

/* For --version: the releases of the libraries that this process has, or can load. */
struct codec_libraries {
    char text[512];
} codecs_describe_libraries(void);

#define TYPE_BIT(type) (1U << (type))
#define EVERY_TYPE (~0U)

/* What a format's own file provides. */
struct codec {
    const char *title;     /* for messages: "PNG" */
    const char *extension; /* of new files, without the dot */
    /* The library behind it, if any. A build without that has no functions here but `probe`. `find_release`
     * fails if it cannot be loaded. */
    const char *library;
    bool (*find_release)(char *text, size_t capacity);

    bool is_picture;          /* one image with a colour model and metadata, as against a plain array */
    bool is_lossy;            /* heeds --quality */
    unsigned types;           /* the TYPE_BIT of each sample type that it holds */
    bool holds_many_channels; /* more than four */
    bool holds_alpha;
    bool holds_palette; /* and one-bit images, and a transparent colour */
    bool holds_bilevel; /* without a palette */
    bool holds_color_chunks;
    bool lacks_metadata;    /* it has no place for an orientation or a profile */
    bool holds_frames;      /* a batch of pictures of one size, as an animation or as pages */
    bool has_dct;           /* heeds --dct */
    enum format written_as; /* set only for a format that is only read */
    /* What follows the path in Pillow's Image.save(), for the same pixels. NULL but for pictures. */
    void (*pillow_arguments)(const struct encode_options *options, char *text, size_t capacity);

    /* Reading; all NULL if the format is only written. */
    bool (*probe)(const uint8_t *bytes, size_t size);
    size_t decoder_bytes; /* of its struct, which starts with a struct decoder */
    bool (*open)(struct decoder *decoder, struct source *source, const struct decode_options *options,
                 samepix_error *error);
    bool (*shrink)(struct decoder *decoder, int denominator, samepix_error *error); /* may be NULL */
    bool (*start)(struct decoder *decoder, samepix_window window, samepix_error *error);
    /* Not called once `pixels` is set. */
    const uint8_t *(*read)(struct decoder *decoder, int32_t y, uint8_t *room, samepix_error *error);
    bool (*finish)(struct decoder *decoder, uint8_t *room, samepix_error *error); /* may be NULL */
    void (*close)(struct decoder *decoder); /* accepts one that failed to open */

    /* Writing; one of the two. A file with `write_header` is that and then the elements, so it can be
     * stacked: the header's length does not depend on the first axis. */
    bool (*encode)(const struct image *image, const struct encode_options *options, struct buffer *output,
                   samepix_error *error);
    bool (*write_header)(const struct tensor *tensor, struct buffer *output, samepix_error *error);
};

#define DECLARE_CODEC(id, row, name) extern const struct codec row;
EACH_FORMAT(DECLARE_CODEC, NO_SYNONYM)

/* Never NULL: FORMAT_UNKNOWN has a row that can do nothing. */
const struct codec *codec_of(enum format format);

static inline bool format_is_picture(enum format format) {
    return codec_of(format)->is_picture;
}

/* It can be read. */
static inline bool format_is_image(enum format format) {
    return codec_of(format)->probe;
}

/* The format that an input is written in, unless another is asked for. */
static inline enum format format_for_writing(enum format input) {
    return codec_of(input)->written_as ? codec_of(input)->written_as : input;
}

static inline bool format_stacks(enum format format) {
    return codec_of(format)->write_header;
}

static inline bool format_holds(enum format format, samepix_type type) {
    return codec_of(format)->types & TYPE_BIT(type);
}

static inline const char *format_extension(enum format format) {
    return codec_of(format)->extension;
}

static inline bool has_magic(const uint8_t *bytes, size_t size, size_t offset, const char *magic) {
    return size >= offset + strlen(magic) && !memcmp(bytes + offset, magic, strlen(magic));
}

bool png_encode(const struct image *image, const struct encode_options *options, struct buffer *output,
                samepix_error *error);
bool jpeg_encode(const struct image *image, const struct encode_options *options, struct buffer *output,
                 samepix_error *error);
/* Rows as lines. A pixel's channels are one space apart and pixels two; planes have an empty line between. */
bool text_encode(const struct image *image, struct buffer *output, samepix_error *error);

/* Whether a codec is to give a batch of all its frames, and not just the first. */
bool decoder_keeps_frames(const struct decoder *decoder, const struct decode_options *options);
/* For a codec that finds more than it reads. The call that it is in then warns, or fails. */
void decoder_leave_out(struct decoder *decoder, enum surplus surplus);
/* For a codec whose data has ended too soon: warns, or fails. */
bool decoder_forgive_truncation(struct decoder *decoder, bool allow_truncated, samepix_error *error);
/* Reads all of a file that its library needs in memory. `title` is the format's. */
bool source_fill_within_limit(struct source *source, const char *title, samepix_error *error);
/* For a codec that has come to the end of its file: these bytes follow. */
void decoder_note_sequel(struct decoder *decoder, const uint8_t *bytes, size_t size);

#define TRUNCATED_MESSAGE "the file is truncated; --allow-truncated reads what is there"

#endif
