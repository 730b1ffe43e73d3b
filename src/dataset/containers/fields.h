/* What one sample holds, whichever kind of shard it comes from or goes to. */
#ifndef DATASET_CONTAINERS_FIELDS_H
#define DATASET_CONTAINERS_FIELDS_H

#include <stdatomic.h>

#include "base/bytes.h"
#include "base/tensor.h"
#include "samepix_pipeline.h"

#define NO_LABEL INT64_MIN
enum { MAX_FIELDS = 4096, MAX_EMBEDDING_RANK = 4 };

enum embedding { EMBEDDING_NONE, EMBEDDING_LIST, EMBEDDING_TENSOR };
/* Usually a tar file is samples, unless it is laid out as a folder. */
enum archive_reading { ARCHIVE_USUAL, ARCHIVE_FILES, ARCHIVE_WEBDATASET };

/* How shards are read and written. */
struct shard_options {
    const char *image_key, *label_key, *embedding_key; /* may be NULL */
    enum embedding embedding;
    enum archive_reading archive;
    bool needs_formats; /* of the images, before they are read */
    /* A sample that lacks the named field fails. Otherwise the key is for the output, and the usual one is
     * read. */
    bool needs_image_key, needs_label_key;
    bool may_lose_columns;          /* that cannot be carried, as nothing asks for them */
    const samepix_parquet *parquet; /* may be NULL */
    const char *zip_encoding;       /* of names that are not marked as UTF-8; NULL to keep their bytes */
};

/* Of several names in --image-key, the first is the sample's image. Empty if there is none. */
static inline struct bytes first_key(const char *keys) {
    return (struct bytes){(const uint8_t *)keys, keys ? strcspn(keys, ",") : 0};
}

/* The values are the field numbers in a tf.train.Feature. */
enum field_kind { FIELD_EMPTY, FIELD_BYTES, FIELD_FLOATS, FIELD_INTEGERS };
/* A handled field has been converted, or written to a file of its own. */
enum field_role { FIELD_LOOSE, FIELD_HANDLED };

/* A tar member or a file is one bare string. */
struct field {
    struct bytes name;
    enum field_kind kind;
    /* The encoded list or, if `is_bare`, what its one field would hold: a string, or packed numbers. */
    struct bytes values;
    bool is_bare;
    enum field_role role;
};

/* Decoded data that samples point into, such as a row group. The last of its owners frees it. */
struct piece {
    atomic_long owners;
    void (*free)(struct piece *piece);
};

/* `*piece` may be NULL, and is afterwards. */
void piece_let_go(struct piece **piece);

/* It points into the bytes that it was read from. Starts as zeros, and can be filled again and again. */
struct fields {
    struct bytes image;       /* an encoded file */
    enum embedding embedding; /* if set, there is `values` and no image */
    struct tensor values;
    int64_t label;
    struct bytes path;                     /* of its image, where a row has one */
    struct bytes content_name, label_name; /* in the record that it came from, or empty */
    struct buffer others;                  /* a struct field for each of the rest */
    struct buffer names, storage, text, rewritten;
    struct piece *piece; /* that it also points into, and has a share of; may be NULL */
};

void fields_clear(struct fields *fields);
void fields_free(struct fields *fields);

static inline struct field *fields_others(const struct fields *fields, size_t *count) {
    *count = fields->others.size / sizeof(struct field);
    return (struct field *)fields->others.data;
}

/* The name and the values stay borrowed. */
bool fields_add(struct fields *fields, struct field field, samepix_error *error);
/* An exact match or, failing that, one in another letter case; else NULL. Valid until fields are added. */
struct field *fields_find(const struct fields *fields, struct bytes name);
void fields_remove(struct fields *fields, struct field *field);
/* As members' names, in which a slash becomes an underscore. WebDataset ignores their letter case. */
bool is_same_field_name(struct bytes a, struct bytes b);
bool fail_field_taken(struct bytes name, samepix_error *error);
/* The end of a message that lists them. */
bool fields_list_names(const struct fields *fields, struct buffer *text, samepix_error *error);

/* Gives the next string or run of packed numbers, and takes it off `rest`. */
bool field_next(struct field *rest, struct bytes *piece);
/* False unless the field is of that kind and has just one piece. */
bool field_only_piece(struct field field, enum field_kind kind, struct bytes *piece);
/* Appends the strings as lines, or the numbers with spaces between. */
bool field_text(struct field field, struct buffer *text, samepix_error *error);

/* The text of a cls file. Leaves `*label` as it is unless that is one whole number. */
bool label_from_text(struct bytes text, int64_t *label);

bool fail_lacking_image(const struct shard_options *options, samepix_error *error);
bool fail_lacking_label(const struct shard_options *options, samepix_error *error);

#endif
