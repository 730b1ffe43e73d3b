/* The kinds of file that hold many samples. A new one is a file that defines its struct container, and a row
 * in EACH_CONTAINER. */
#ifndef DATASET_CONTAINERS_CONTAINER_H
#define DATASET_CONTAINERS_CONTAINER_H

#include "dataset/containers/contents.h"
#include "dataset/containers/fields.h"
#include "dataset/containers/stream.h"

/* ROW(id, container, name), and ALSO(id, name) for a further name. These are the ones that --format takes. */
/* clang-format off */
#define EACH_WRITTEN_CONTAINER(ROW, ALSO) \
    ROW(CONTAINER_TAR, webdataset_container, "tar") \
    ROW(CONTAINER_TFRECORD, records_container, "tfrecord") ALSO(CONTAINER_TFRECORD, "tfrecords") \
    ROW(CONTAINER_PARQUET, parquet_container, "parquet")

#define EACH_CONTAINER(ROW, ALSO) \
    EACH_WRITTEN_CONTAINER(ROW, ALSO) \
    ROW(CONTAINER_ZIP, zip_container, "zip")
/* clang-format on */

/* They start above every enum format, so that one option can take both. */
enum container_id { BELOW_CONTAINERS = 999, EACH_CONTAINER(ID_OF_ROW, NO_SYNONYM) };

/* The most that is read at once: a record, a row, or all the members of a tar sample. */
enum { MAX_SAMPLE_BYTES = 1 << 30, PROBE_BYTES = 512, PIECE_SHIFT = 32 };

#define PARQUET_TABLE "a Parquet table"
#define NO_PARQUET_MESSAGE                                                                                   \
    PARQUET_TABLE " needs pyarrow: pip install 'samepix[parquet]', and use that package or its command"

/* What a file is made from, beside its samples. */
struct joining {
    const struct shard_options *options;
    int like;           /* an input of the same container, whose columns it takes over; -1 for none */
    bool keeps_columns; /* also those that no sample has */
    bool has_new_labels;
    char *const *classes;
    size_t class_count;
    struct bytes fields; /* that other files of the job may have, each with its NUL */
};

struct container {
    const char *name;
    const char *compressed_extensions[6];
    bool (*probe)(struct bytes start);
    bool may_be_compressed;
    /* For one that is decoded in large pieces, and so is read as a compressed one is. Only `destroy` is
     * called. The high half of an entry's offset is the number of its piece. */
    const struct compression *pieces;
    bool verifies_samples; /* each has a checksum of its own */

    /* These two add entries in the order of the file, and hold no sample's data. On damage they fail, and
     * what they have added stands. Either may be NULL. The first may find that the file is a folder after
     * all. */
    bool (*list_samples)(struct stream *stream, const struct shard_options *options,
                         struct contents *contents, samepix_error *error);
    bool (*list_files)(struct stream *stream, const struct shard_options *options, struct contents *contents,
                       samepix_error *error);
    /* Appends an entry's bytes; NULL if they are its range of the stream. */
    bool (*load)(struct stream *stream, const struct contents *contents, const struct entry *entry,
                 struct buffer *output, samepix_error *error);
    /* Points cleared fields into a sample's bytes; NULL if those are an image file. */
    bool (*unpack)(const struct shard_options *options, struct bytes sample, struct fields *fields,
                   samepix_error *error);

    /* Appends a sample. `extension` is its image's. NULL if the container is only read. */
    bool (*pack)(const struct shard_options *options, struct fields *fields, const char *key,
                 const char *extension, struct buffer *output, samepix_error *error);
    bool has_keys;             /* its samples have names, which must differ */
    bool names_by_image_key;   /* --image-key is also what it calls the image when it writes */
    samepix_type feature_type; /* of the embeddings that it holds; 0 for any */
    size_t closing_zeros;      /* that end a file */
    /* For a file that cannot be written sample by sample: makes it from all that was packed. May be NULL. */
    bool (*join)(struct stream *packed, int output, const struct joining *joining, samepix_error *error);
};

#define DECLARE_CONTAINER(id, row, name) extern const struct container row;
EACH_CONTAINER(DECLARE_CONTAINER, NO_SYNONYM)
/* The rows of a .npy file. Whether that is one input or many is the job's choice, so it has no row. */
extern const struct container array_container;

/* These three return NULL if there is none. */
const struct container *container_of_id(int id);
/* By the extension, or by the one before a compression's. */
const struct container *container_of_path(const char *path);
/* By the first PROBE_BYTES bytes, decompressed. */
const struct container *container_of_content(struct bytes start);

/* Whether the extension is that of a compressed file, such as .gz or .tgz. */
bool names_compressed(const char *path);

/* Sets the stream's compression, and finds what it holds. `start` gets its first bytes as stored. A fault of
 * the system leaves an errno in `*fault`. */
const struct container *container_of_stream(struct stream *stream, struct buffer *start, int *fault);

/* And not of the file. */
bool is_fault_of_system(const samepix_error *error);
/* Lists a stream as samples, or as a folder. Damage ends the list with an ENTRY_DAMAGE, so that this fails
 * only for a fault of the system. */
bool container_list(const struct container *container, struct stream *stream,
                    const struct shard_options *options, struct contents *contents, samepix_error *error);
bool container_load(const struct container *container, struct stream *stream, const struct contents *contents,
                    const struct entry *entry, struct buffer *output, samepix_error *error);

/* -1 unless the container has pieces, which can be read in any order. Either may be NULL. */
static inline int64_t container_piece(const struct container *container, const struct entry *entry) {
    return container && container->pieces && entry ? entry->offset >> PIECE_SHIFT : -1;
}

/* Whether it is one whatever it holds. Otherwise see contents_is_folder(). */
static inline bool container_is_folder(const struct container *container,
                                       const struct shard_options *options) {
    return container->list_files && (options->archive == ARCHIVE_FILES || !container->list_samples);
}

#endif
