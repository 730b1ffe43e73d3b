/* Parquet files, which the host reads and writes as Arrow's streams. On its way, a row is a TFRecord's
 * record. Columns of text, blobs and images are its fields, and all the others are one field of JSON, in
 * which sizes and boxes follow the image as they do in any sample's own. */
#ifndef DATASET_CONTAINERS_PARQUET_PARQUET_H
#define DATASET_CONTAINERS_PARQUET_PARQUET_H

#include "base/io/arrow.h"
#include "dataset/containers/container.h"

/* What follows the image's name in that of the field with its path. */
#define PATH_SUFFIX "/path"

/* In a packed record, it stands for a picture. The pictures follow their record, with the image last, so that
 * they can be read straight into their columns. */
struct picture_place {
    char magic[8];
    uint64_t start, size; /* from the record's end */
};

/* False for any other field. */
bool read_picture_place(const struct field *field, struct picture_place *place);

/* "json", unless a column is called that. */
const char *name_of_rest(const struct ArrowSchema *table);
/* -1 if there is none. */
int64_t find_column(const struct ArrowSchema *parent, const char *name);
/* `key` is --image-key, or NULL. */
int64_t find_image_column(const struct ArrowSchema *schema, const char *key);
/* A struct with `bytes`, as Hugging Face stores an image. */
bool is_file_column(const struct ArrowSchema *column);

/* Gives an open file's schema, to be released. */
bool parquet_read_schema(const samepix_parquet *host, int descriptor, struct ArrowSchema *schema,
                         samepix_error *error);

/* read.c */
extern const struct compression row_groups;
bool parquet_list(struct stream *stream, const struct shard_options *options, struct contents *contents,
                  samepix_error *error);
bool parquet_load(struct stream *stream, const struct contents *contents, const struct entry *entry,
                  struct buffer *output, samepix_error *error);
bool parquet_unpack(const struct shard_options *options, struct bytes sample, struct fields *fields,
                    samepix_error *error);

/* write.c */
bool parquet_join(struct stream *packed, int output, const struct joining *joining, samepix_error *error);

#endif
