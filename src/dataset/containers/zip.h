/* A member of a zip file. Its entry has the offset of its own header, and the place of its packing. */
#ifndef DATASET_CONTAINERS_ZIP_H
#define DATASET_CONTAINERS_ZIP_H

#include "dataset/containers/container.h"

struct zip_packing {
    int64_t packed_size;
    uint32_t checksum;
    int32_t method;
};

struct zip_reader {
    struct stream data;
    struct zip_packing packing;
    int64_t size, position;
    uint32_t checksum;
};

/* `archive` is plain. Free `data` either way. */
bool zip_open_member(struct stream *archive, int64_t offset, int64_t size, struct zip_packing packing,
                     struct zip_reader *reader, samepix_error *error);
/* Appends its next bytes, of which there are that many left. The last are verified. */
bool zip_read(struct zip_reader *reader, size_t size, struct buffer *output, samepix_error *error);

#endif
