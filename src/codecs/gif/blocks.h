/* A walk over a GIF's blocks, which needs no decoding. */
#ifndef CODECS_GIF_BLOCKS_H
#define CODECS_GIF_BLOCKS_H

#include "base/bytes.h"

enum { GIF_SCREEN_BYTES = 13, GIF_DESCRIPTOR_BYTES = 10 };
enum gif_block_kind { GIF_IMAGE, GIF_CONTROL, GIF_LOOP, GIF_OTHER };

struct gif_block {
    enum gif_block_kind kind;
    struct bytes bytes; /* from its introducer on; an image may be cut short */
    struct bytes palette;
    bool is_whole;
};

struct gif_walk {
    struct bytes file, palette;
    size_t at;
    bool has_ended; /* at the trailer, which `at` is then past */
};

/* False if the file ends within its screen or palette. */
bool gif_walk_start(struct gif_walk *walk, struct bytes file);
/* Passes over stray bytes, as Pillow does. */
bool gif_walk_next(struct gif_walk *walk, struct gif_block *block);

#endif
