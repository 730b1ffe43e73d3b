/* Telling images and shards from the other files that lie among them. */
#ifndef DATASET_INPUTS_FILE_KINDS_H
#define DATASET_INPUTS_FILE_KINDS_H

#include "base/io/path.h"
#include "codecs/codec.h"

enum { SNIFF_BYTES = 512 };

/* An image's or a shard's format, by the first SNIFF_BYTES bytes. */
enum format sniff_bytes(const uint8_t *bytes, size_t size);
/* Trusts the extension of a picture, so that listing a dataset opens few files. Never reads a pipe. */
enum format sniff_file(const char *path);

/* Includes formats that samepix cannot read: those must be reported, not passed over. */
bool is_image_extension(const char *extension);
/* Annotations, system files and samepix's own, by the name alone. */
bool is_plainly_no_image(const char *name);

#endif
