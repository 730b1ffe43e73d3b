/* A model's outputs for a batch: those of its inputs, one after another along the first axis. The other axes
 * are padded with zeros to the largest, where the model does that. An output with no axes is the largest of
 * all. */
#ifndef PIPELINE_OUTPUTS_JOIN_H
#define PIPELINE_OUTPUTS_JOIN_H

#include "codecs/tensor/safetensors_many.h"
#include "recipe/recipe.h"

/* One tensor for each of a recipe's outputs, or for the first `count` of them. All zeros has no input yet. */
struct outputs {
    int count;
    struct tensor at[MAX_OUTPUTS];
};

/* With no input to give it a shape, a batch is an empty list. */
static inline struct outputs outputs_of_no_input(const struct recipe *recipe) {
    return (struct outputs){1, {{recipe->outputs[0].type, 1}}};
}

/* Makes the shapes in `batch` hold `part` too. After a failure they are as before. */
bool outputs_join(const struct recipe *recipe, struct outputs *batch, const struct outputs *part,
                  samepix_error *error);
/* The bytes that `part` takes in `batch`, with its padding. */
size_t padded_bytes(const struct tensor *batch, const struct tensor *part);
/* Writes those to `target`. With no axes, it keeps the larger number there. */
void copy_padded(const struct output *output, const struct tensor *batch, const struct tensor *part,
                 void *target);
/* Gives a finished batch the shape that the processor returns it in. */
bool pair_off(const struct output *output, struct tensor *batch, samepix_error *error);
/* Whether the processor returns it at all. */
bool is_returned(const struct output *output, const struct tensor *tensor);

/* Whether each input gives the first output one image, which is never padded. */
bool gives_plain_rows(const struct recipe *recipe);
size_t outputs_bytes(const struct outputs *outputs);

/* How many of the outputs a file of that format holds: all, or the first. */
int outputs_in_format(const struct recipe *recipe, enum format format);
/* Appends a file's header, and lists the indices of the outputs whose data follow. Returns their count, or
 * -1. */
int outputs_write_header(const struct recipe *recipe, const struct outputs *outputs, enum format format,
                         int order[MAX_OUTPUTS], struct buffer *file, samepix_error *error);
bool outputs_encode(const struct recipe *recipe, const struct outputs *outputs, enum format format,
                    struct buffer *file, samepix_error *error);

static inline size_t bytes_of_tensor(const struct tensor *tensor) {
    return tensor_count(tensor) * type_size(tensor->type);
}

#endif
