/* A quick look at what a file holds. These fail only for a fault of the machine, with a message that starts
 * with the file. */
#ifndef DATASET_SAMPLES_LOOKS_H
#define DATASET_SAMPLES_LOOKS_H

#include "dataset/annotations/annotations.h"
#include "dataset/inputs/dataset.h"

enum variety {
    VALUES_UNKNOWN,
    VALUES_MANY,
    VALUES_FEW,
    VALUES_LIKE_LABELS, /* few, and in flat areas */
};

struct look {
    samepix_shape shape; /* zeros if it is no image that can be read */
    int rank, orientation;
    enum color_model model;
    enum variety values;
};

/* Starts as zeros. */
struct looker {
    struct file_reader reader;
    struct source source;
    struct buffer bytes, row;
};

void looker_free(struct looker *looker);

/* A photo is ruled out within its first row. The message of this one names no file. */
bool look_at_source(struct looker *looker, struct source *source, bool wants_values, struct look *look,
                    samepix_error *error);
bool look_at_file(struct looker *looker, const struct input *file, bool wants_values, struct look *look,
                  samepix_error *error);
/* `*type` is NULL for any other file. Its start is then in `looker->bytes`, unless its name ruled it out. */
bool look_for_annotations(struct looker *looker, const struct input *file,
                          const struct annotation_type **type, samepix_error *error);

/* Either way up. */
static inline bool looks_have_one_size(const struct look *a, const struct look *b) {
    const samepix_shape turned = oriented_shape(b->shape, b->orientation);
    return a->shape.width && ((a->shape.width == b->shape.width && a->shape.height == b->shape.height) ||
                              (a->shape.width == turned.width && a->shape.height == turned.height));
}

#endif
