/* An image that owns its pixels. They are interleaved; `planar` tells how a file had them. */
#ifndef DIAGNOSE_HELD_IMAGE_H
#define DIAGNOSE_HELD_IMAGE_H

#include "pipeline/pipeline.h"
#include "recipe/options.h"

/* All zeros is an empty one. It can be filled again and again. */
struct held_image {
    struct image image;
    enum format format;  /* of the file that it came from */
    const char *warning; /* damage in that file */
    struct buffer pixels;
};

/* These two read a whole file. Its bytes are then source->next and source->available. */
bool fill_whole_source(struct source *source, samepix_error *error);
bool read_whole_source(struct source *source, const char *path, samepix_error *error);
/* The same from a caller's path or bytes. */
bool read_whole_input(struct source *source, const samepix_input *input, samepix_error *error);

/* Makes room for one image, whose pixels the caller writes. */
bool held_allocate(struct held_image *held, samepix_shape shape, samepix_error *error);
bool held_copy(struct held_image *held, const struct image *image, samepix_error *error);
/* Decodes a file that is wholly in memory, a JPEG at 1/`shrink`. With no layout in `options`, an array is
 * taken as channels first if only that makes it an image. */
bool held_decode(struct held_image *held, const struct source *file, struct decode_options options,
                 int shrink, samepix_error *error);
/* Lowers finished options so that the result has its channels last, unless it is a model's patches. */
bool interleaved_recipe(struct recipe *recipe, const struct options *options, samepix_error *error);
/* Applies a finished recipe. */
bool held_convert(struct held_image *held, const struct options *recipe, samepix_error *error);
/* Becomes what a finished recipe makes of a file that is wholly in memory. */
bool held_process(struct held_image *held, const struct source *file, const struct options *recipe,
                  samepix_error *error);
/* To 8 bits and `color`. */
bool held_convert_color(struct held_image *held, enum color color, samepix_error *error);
/* Reads the samples as if their file had had the other layout, and keeps that if its rows then differ from
 * their neighbours less than `share` times as much. */
bool held_take_other_layout(struct held_image *held, double share, bool *is_taken, samepix_error *error);
void held_free(struct held_image *held);

#endif
