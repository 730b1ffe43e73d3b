/* Telling images and shards from the other files that lie among them. */
#ifndef BATCH_FILE_KINDS_H
#define BATCH_FILE_KINDS_H

#include "formats/format.h"

enum { SNIFF_BYTES = 512 };

static inline bool format_is_image(enum format format) {
    return format_is_picture(format) || format == FORMAT_NPY;
}

static inline bool format_is_shard(enum format format) {
    return format == FORMAT_TAR || format == FORMAT_TFRECORD;
}

static inline const char *format_extension(enum format format) {
    return format == FORMAT_JPEG ? "jpg" : name_of(format_names, (int)format);
}

/* An image's or a shard's format, by the first SNIFF_BYTES bytes. */
enum format sniff_bytes(const uint8_t *bytes, size_t size);
/* Trusts the extension of a picture, so that listing a dataset opens few files. Never reads a pipe. */
enum format sniff_file(const char *path);

const char *base_name(const char *path);
/* The last dot of the last component, or the end of the text. */
const char *extension_of(const char *path);
/* Includes formats that samepix cannot read: those must be reported, not passed over. */
bool is_image_extension(const char *extension);
/* Annotations, system files and samepix's own, by the name alone. */
bool is_plainly_no_image(const char *name);

#endif
