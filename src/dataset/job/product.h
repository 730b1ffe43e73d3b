/* What a worker makes of one sample. */
#ifndef DATASET_JOB_PRODUCT_H
#define DATASET_JOB_PRODUCT_H

#include "dataset/resume/outcome.h"

enum fate { FATE_DONE, FATE_BAD_SAMPLE, FATE_FATAL };

/* It starts as zeros, and is used again and again. */
struct product {
    enum fate fate;
    samepix_error error; /* a fatal one names its file */
    struct outcome outcome;
    bool is_damaged; /* the outcome's message tells of damage that was read through */
    struct notices notices;
    struct buffer bytes;    /* for a segment. A file of a tree is written already */
    struct buffer mask_row; /* for a stack of masks */
    struct buffer files;    /* that go with it, and are not written yet */
    bool is_confirmed;      /* its files were doubted, and hold just these bytes */
};

void product_clear(struct product *product);
void product_free(struct product *product);

static inline size_t product_size(const struct product *product) {
    return product->bytes.size + product->mask_row.size + product->files.size;
}

/* Copies a file that must be there whenever the sample's own output is: its mask, labels or caption. */
bool product_add_file(struct product *product, const char *path, struct bytes content, samepix_error *error);
/* For a field or companion that goes along as it is: adds a notice if it no longer fits the image. */
void product_note_copy(struct product *product, struct bytes content);
/* Whether `path` and all of those hold their bytes already. */
bool product_is_written(const struct product *product, const char *path, struct bytes content);
/* Writes them and then, unless `path` is NULL, the sample's own file. That never stands without the others,
 * or beside those of another run. */
bool product_write(struct product *product, const char *path, struct bytes content, samepix_error *error);

#endif
