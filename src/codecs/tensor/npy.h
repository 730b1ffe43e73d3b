/* NumPy's .npy format. */
#ifndef CODECS_TENSOR_NPY_H
#define CODECS_TENSOR_NPY_H

#include "base/io/source.h"
#include "base/tensor.h"

struct npy_header {
    struct tensor tensor; /* without data */
    char code[16];        /* NumPy's for the type, less the byte order, such as "f4" */
    bool fortran_order, big_endian;
    size_t data_bytes;
};

/* Leaves the source at the data. Booleans are read as u8. */
bool npy_read_header(struct source *source, struct npy_header *header, samepix_error *error);
/* The same for elements that may be no sample type. Leaves `tensor.type` and `data_bytes` unset. */
bool npy_read_any_header(struct source *source, struct npy_header *header, samepix_error *error);
/* Reads the rest of the source, which must be as long as the header says. */
bool npy_check_length(struct source *source, const struct npy_header *header, samepix_error *error);
/* Gives `tensor` its elements in C order and native byte order. They lie in the source's memory or in
 * `storage`. */
bool npy_read_data(struct source *source, const struct npy_header *header, struct buffer *storage,
                   struct tensor *tensor, samepix_error *error);

/* The same bytes as numpy.save() writes. Their number does not depend on the length of the first axis. */
bool npy_write_header(const struct tensor *tensor, struct buffer *output, samepix_error *error);
/* The same for any type and byte order, such as "<i8". */
bool npy_write_header_as(const char *descr, const struct tensor *tensor, struct buffer *output,
                         samepix_error *error);

#endif
