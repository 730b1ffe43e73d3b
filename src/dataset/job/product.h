/* What a worker makes of one sample. */
#ifndef DATASET_JOB_PRODUCT_H
#define DATASET_JOB_PRODUCT_H

#include "dataset/resume/outcome.h"
#include "dataset/samples/boxes.h"
#include "dataset/samples/own_class.h"

enum fate { FATE_DONE, FATE_BAD_SAMPLE, FATE_FATAL };

/* It starts as zeros, and is used again and again. */
struct product {
    enum fate fate;
    samepix_error error; /* a fatal one names its file */
    struct outcome outcome;
    bool is_damaged; /* the outcome's message tells of damage that was read through */
    struct notices notices;
    struct buffer bytes;          /* for a segment. A file of a tree is written already */
    struct buffer mask_row;       /* for a stack of masks */
    struct tensor mask;           /* the type and shape of that */
    struct buffer caption, boxes; /* for a loader */
    struct box_findings findings; /* for a survey */
    struct own_class class;
    struct buffer files;    /* that go with it, and are not written yet */
    bool has_spoilt_labels; /* it was only looked at, and `error` tells of that */
    bool is_confirmed;      /* its files were doubted, and hold just these bytes */
};

void product_clear(struct product *product);
void product_free(struct product *product);

static inline size_t product_size(const struct product *product) {
    return product->bytes.size + product->mask_row.size + product->files.size;
}

struct product_file {
    const char *path;
    const char *original; /* a file to copy; if it is empty, `content` has the bytes */
    struct bytes content;
    size_t end;
};

/* Keeps a copy of a file that must be there whenever the sample's own output is: its mask, labels or caption.
 * `name` is the state's for it. */
bool product_add_file(struct product *product, const struct product_file *file, const char *name,
                      samepix_error *error);
/* `file` starts as zeros. */
bool product_next_file(const struct product *product, struct product_file *file);
/* Whether it is there already, with just those bytes. */
bool product_file_is_written(const struct product_file *file);
/* Writes them and then, unless `path` is NULL, the sample's own file. That never stands without the others,
 * or beside those of another run. */
bool product_write(const struct product *product, const char *path, struct bytes content,
                   samepix_error *error);

#endif
