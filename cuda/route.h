/* A route is part of a chain made ready for the GPU: its steps, their kernels and grids, and their tables in
 * one block. It holds no address of an image, so jobs with one plan share it. */
#ifndef CUDA_ROUTE_H
#define CUDA_ROUTE_H

#include "base/buffer.h"
#include "engine/chain/chain.h"
#include "step.h"

enum { MAX_STEP_TABLES = 12, SLOT_ALIGNMENT = 256 };

/* Stages [first, end) of a chain, for `window` of their output. */
struct section {
    const struct chain *chain;
    int first, end;
    samepix_window window;
};

struct route_step {
    struct step step;
    enum step_kernel kernel;
    uint32_t blocks;
    /* The pointers of `step` to tables, which route_place_step() sets. */
    int table_count;
    struct {
        size_t field, offset;
    } tables[MAX_STEP_TABLES];
};

/* An image on the GPU. Planes lie one below the other. */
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
/* The step as the GPU needs it, given where the route's tables are there. */
void route_place_step(const struct route_step *from, const uint8_t *tables, struct step *step);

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

static inline size_t step_output_bytes(const struct step *step) {
    return step->out_pitch * (size_t)step->stage.out.height;
}

/* The room that a block takes in a batch. There is always a gap after it, for the emulator to watch. */
static inline size_t slot_bytes(size_t bytes) {
    return ROUND_UP(bytes + WIDE_BYTES, SLOT_ALIGNMENT);
}

/* For choose.c. Zeroed room for the table that `field` of the step will point at, valid until the next call.
 */
void *route_add_table(struct route *route, struct route_step *step, const void *field, size_t bytes,
                      samepix_error *error);
/* Picks the kernel and grid of a step, and adds the tables that only a fast kernel has. */
bool choose_kernel(struct route *route, struct route_step *step, samepix_error *error);
void choose_general_grid(struct route_step *step, enum step_kernel kernel);

#endif
