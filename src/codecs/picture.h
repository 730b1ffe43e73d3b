/* What a file says about its pixels. */
#ifndef CODECS_PICTURE_H
#define CODECS_PICTURE_H

#include "base/orientation_reader.h"
#include "base/sample.h"

enum color_model {
    MODEL_CHANNELS, /* more than four channels, of no known meaning */
    MODEL_GRAY,
    MODEL_GRAY_ALPHA,
    MODEL_RGB,
    MODEL_RGBA,
    MODEL_BILEVEL, /* 0 or 255 */
    MODEL_PALETTE,
    MODEL_CMYK,
    MODEL_BGR,
    MODEL_LAB, /* only within a decoder, which converts it */
};

enum orientation_place {
    PLACE_EXIF,      /* which all of them read */
    PLACE_LATE_EXIF, /* too far into the file for torchvision */
    PLACE_XMP,       /* which only Pillow reads */
};

/* PNG's chunks that say how to display the values. */
enum { CHUNK_CICP, CHUNK_MDCV, CHUNK_CLLI, CHUNK_SRGB, CHUNK_GAMA, CHUNK_CHRM, COLOR_CHUNKS };

struct color_chunk {
    uint8_t size; /* 0 if there is none */
    uint8_t data[32];
};

/* What a TIFF says about plain channels, so that another TIFF can say it too. */
struct band_meanings {
    bool are_pages, start_with_rgb, have_white_as_zero;
    uint8_t first_extra; /* the ExtraSamples value of the band that follows the colour */
};

/* How an animation plays. */
struct timing {
    int64_t count;                /* of frames; 0 for a still, or a batch with no times */
    const uint32_t *milliseconds; /* for each; borrowed */
    uint32_t plays;               /* 0 is for ever */
};

struct picture {
    samepix_shape shape;
    enum color_model model;
    int palette_size;
    uint8_t palette[256][4]; /* RGBA; opaque black past `palette_size` */
    bool has_key;            /* one grey or RGB value is transparent */
    uint16_t key[3];

    int orientation; /* 1 to 8, or 0 for none: for the chosen reader, or to be written */
    uint8_t orientations[READER_COUNT];
    enum orientation_place orientation_place; /* where to write it */
    struct color_chunk color_chunks[COLOR_CHUNKS];
    struct band_meanings bands;
    struct timing timing;
    bool is_lossless_by_choice; /* in a format that could have been lossy */
    const uint8_t *icc;         /* borrowed */
    size_t icc_size;
};

/* One or more pictures of one kind, in memory, with no gaps. */
struct image {
    struct picture picture;
    int64_t count;
    int rank;    /* as a tensor: 2 has no channel axis, and 4 has a batch axis */
    bool planar; /* channels first */
    const uint8_t *pixels;
};

static inline enum color_model model_for_channels(int32_t channels) {
    return channels <= MODEL_RGBA ? (enum color_model)channels : MODEL_CHANNELS;
}

static inline bool model_is_gray(enum color_model model) {
    return model == MODEL_GRAY || model == MODEL_GRAY_ALPHA || model == MODEL_BILEVEL;
}

static inline samepix_shape oriented_shape(samepix_shape shape, int orientation) {
    return orientation >= 5 ? (samepix_shape){shape.height, shape.width, shape.channels, shape.type} : shape;
}

static inline bool model_has_alpha(enum color_model model) {
    return model == MODEL_GRAY_ALPHA || model == MODEL_RGBA;
}

static inline bool palette_is_gray_ramp(const struct picture *picture) {
    for (int index = 0; index < picture->palette_size; index++)
        if (picture->palette[index][0] != index || picture->palette[index][1] != index ||
            picture->palette[index][2] != index)
            return false;
    return true;
}

/* In an alpha channel or in the palette. */
static inline bool picture_has_transparency(const struct picture *picture) {
    for (int index = 0; picture->model == MODEL_PALETTE && index < picture->palette_size; index++)
        if (picture->palette[index][3] != 255)
            return true;
    return model_has_alpha(picture->model);
}

static inline size_t image_total_bytes(const struct image *image) {
    return (size_t)image->count * image_bytes(image->picture.shape);
}

static inline double image_sample(const struct image *image, size_t index) {
    const samepix_type type = image->picture.shape.type;
    return load_sample(type, image->pixels + index * type_size(type));
}

static inline size_t image_sample_count(const struct image *image) {
    return image_total_bytes(image) / type_size(image->picture.shape.type);
}

#endif
