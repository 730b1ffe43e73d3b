/* Storing rows of grey or RGB as a model's planes, tiles or patches, as each row leaves the resize. */
#ifndef PIPELINE_OUTPUTS_SCATTER_H
#define PIPELINE_OUTPUTS_SCATTER_H

#include "engine/kernels/planar_floats.h"
#include "recipe/shapes.h"

enum { MOST_VALUE_STEPS = 8 };

/* The stored value of each level of each channel, in the output's type. */
struct value_table {
    _Alignas(double) uint8_t bytes[3 * 256 * sizeof(double)];
    /* If not NULL, it gives the same from `formula`. */
    planar_float_writer *write_floats;
    struct float_formula formula;
    /* For deep grey, which no table can hold. */
    int count;
    const struct step *steps[MOST_VALUE_STEPS];
};

/* `steps` are all on values. */
void value_table_make(struct value_table *table, const struct resolved_step *steps, int count,
                      const struct output *output, unsigned features);

struct scatter {
    uint8_t *view; /* the first that the rows reach */
    samepix_type type;
    samepix_shape source;            /* of a cell */
    const struct value_table *table; /* NULL if the rows hold the output's type already */
    struct arrangement arrangement;
    bool reversed;
    /* The rows are of a grid of cells, `columns` to a row. Each cell is a view. */
    int32_t columns;
    int32_t left, top; /* of a cell in its view, which has padding around it */
    /* For patches: rows wait here until they complete some, which are then written one after another. */
    uint8_t *strip;
};

size_t scatter_strip_bytes(const struct scatter *scatter);
/* Rows must come in order. */
void scatter_row(const struct scatter *scatter, int32_t y, const uint8_t *row);

#endif
