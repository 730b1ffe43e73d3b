/* A route is part of a chain made ready for the GPU: its steps, their kernels and grids, and their tables in
 * one block. It holds no address of an image, so jobs with one plan share it. */
#ifndef CUDA_ROUTE_H
#define CUDA_ROUTE_H

#include "engine/chain/chain.h"
#include "tables.h"

enum { SLOT_ALIGNMENT = 256 };

/* Stages [first, end) of a chain, for `window` of their output. */
struct section {
    const struct chain *chain;
    int first, end;
    samepix_window window;
};

/* An image on the GPU. Rows are padded to a whole load_unit(), and planes lie one below the other. */
struct layout {
    size_t row_bytes, pitch, rows, planes;
};

struct route {
    samepix_window input; /* what it reads of the section's input; empty if all its output is padding */
    struct layout source, result;
    struct buffer tables;
    size_t bytes; /* of a batch, for one image */
    struct route *next;
    int length;
    struct route_step steps[];
};

struct route *route_build(const struct section *section, samepix_error *error);
void route_free(struct route *route); /* accepts NULL */

/* What stage `index` of a chain reads, or its output for the index after the last. */
samepix_shape chain_shape_at(const struct chain *chain, int index);
samepix_window section_input(const struct section *section);

static inline bool section_is_planar(const struct section *section) {
    return section->chain->planar && section->end == section->chain->length &&
           section->chain->output.channels > 1;
}

static inline size_t layout_bytes(struct layout layout) {
    return layout.pitch * layout.rows * layout.planes;
}

static inline size_t step_output_bytes(const struct gpu_step *step) {
    return (size_t)step->out_pitch * (size_t)step->output.height;
}

/* The room that a block takes in a batch. There is always a gap after it, to hold a guard. */
static inline size_t slot_bytes(size_t bytes) {
    return ROUND_UP(bytes + WIDE_BYTES, SLOT_ALIGNMENT);
}

#endif
