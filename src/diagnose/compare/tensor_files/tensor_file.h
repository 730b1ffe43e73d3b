/* The files that tensors are saved in, beside .npy: torch.save()'s, safetensors, .npz and raw samples. */
#ifndef DIAGNOSE_COMPARE_TENSOR_FILES_TENSOR_FILE_H
#define DIAGNOSE_COMPARE_TENSOR_FILES_TENSOR_FILE_H

#include "base/bytes.h"
#include "diagnose/held_image.h"

/* By the extension. The first takes in .npy and the raw ones. */
bool names_tensor(const char *path);
bool names_raw_tensor(const char *path);
/* By the first FORMAT_MAGIC_BYTES bytes. */
bool is_tensor_file(struct bytes start);

/* Takes the tensor of that `name`. For NULL, it is the only one with rows, or else pixel_values. */
bool held_read_tensor(struct held_image *held, struct bytes file, const char *name,
                      struct decode_options options, samepix_error *error);
/* Takes the shape of `like`, and the type that the file's size implies. With no `layout`, takes the one that
 * its samples suggest. */
bool held_read_raw(struct held_image *held, struct bytes file, const struct image *like, enum layout layout,
                   samepix_error *error);

#endif
