/* Building a chain of stages. */
#ifndef ENGINE_CHAIN_CHAIN_H
#define ENGINE_CHAIN_CHAIN_H

#include "engine/chain/axis.h"

enum { MAX_STAGES = 28 };

struct chain {
    samepix_shape source;
    samepix_window window; /* the part of the source that the first stage reads */
    samepix_shape output;  /* of the last stage, or of the window if there is none */
    bool planar;           /* the output is stored channel by channel */
    int length;
    struct stage stages[MAX_STAGES];
    const char *caveat; /* NULL, or how the library's own pixels here depend on its machine */
};

enum direction { ALONG_X, ALONG_Y };

void chain_init(struct chain *chain, samepix_shape source);
void chain_free(struct chain *chain);

/* Appends a stage. Its axes get their lengths and wait for axis_allocate(). */
struct stage *chain_add(struct chain *chain, enum stage_kind kind, samepix_shape output);
/* A horizontal or vertical stage to `length` pixels of `type`. */
struct pass *chain_add_pass(struct chain *chain, enum direction direction, int32_t length, samepix_type type);
/* A stage with both axes that keeps the sample type. */
struct stage *chain_add_2d(struct chain *chain, enum stage_kind kind, int32_t width, int32_t height);
/* Does nothing if the output has that type already. */
void chain_add_cast(struct chain *chain, samepix_type type);
/* Makes a last cast to u16 wrap what it would have clamped. */
void chain_wrap_cast(struct chain *chain);
struct stage *chain_add_pixel_op(struct chain *chain, enum pixel_op op, int32_t channels);
/* Puts the image at `place` on a canvas filled with the pixel `fill`. */
bool chain_add_pad(struct chain *chain, int32_t width, int32_t height, samepix_window place, const void *fill,
                   samepix_error *error);

struct stage *chain_last(struct chain *chain);
/* Starts the tail of the last stage as a copy of its vertical pass. */
bool chain_add_tail(struct chain *chain, int32_t tail_start, samepix_error *error);
bool stage_set_table(struct stage *stage, const void *bytes, size_t count, samepix_error *error);

/* Drops each cast whose work a filter beside it can do as it loads or stores. No result changes. */
void chain_absorb_casts(struct chain *chain);
/* Keeps only `window` of the output, and has every stage compute only what that needs. */
void chain_crop(struct chain *chain, samepix_window window);

#endif
