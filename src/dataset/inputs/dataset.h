/* The samples in files, folders, lists, archives and shards, and the account of all else that is there. */
#ifndef DATASET_INPUTS_DATASET_H
#define DATASET_INPUTS_DATASET_H

#include "dataset/annotations/keypoints.h"
#include "dataset/common/hash_map.h"
#include "dataset/inputs/ledger.h"

struct dataset_request {
    struct input_request inputs;
    bool takes_whole_files;  /* shards and arrays are not opened up into their samples */
    bool keeps_arrays_whole; /* only arrays are not */
    bool writes_keys; /* --image-key and --label-key name fields of the output, so the input may lack them */
    const char *labels_file; /* has a label for each sample */
    int64_t memory_mib;      /* 0 for the default */
};

/* What a file or a field is to its sample. */
enum role {
    ROLE_OTHER, /* its content tells, once it is read */
    ROLE_IMAGE,
    ROLE_MASK,
    ROLE_SHAPES,
};

/* A sample as it is listed. */
struct item {
    enum entry_kind kind;
    enum format format;        /* of its image, where that is known before it is read */
    const struct entry *entry; /* in its input's shard; NULL if it is the whole of a file */
    uint32_t input;
    uint32_t number; /* its place before any shuffle */
    int64_t label;   /* that overrides any in a shard */

    /* These are a job's. */
    uint64_t stamp;      /* changes with anything but the settings that its output depends on */
    int64_t line;        /* where its outcome lies in the journal; 0 if it has none yet */
    uint32_t key_suffix; /* sets it apart from an earlier sample with the same key */
    bool is_mask;        /* a label map that has no image */
    bool has_sides;      /* while they are being found */
    bool existed;        /* when the job began */
    bool is_kept;        /* an earlier run dealt with it, so it is not read */
    bool is_doubted;     /* its output is there, but may not be as this job makes it */
    bool is_known;       /* the state has a line for it, so its files are the job's own */
    bool is_unaccounted; /* a file of its name is there, and no state says that this job wrote it */
    bool has_output;
};

/* A file that belongs to a sample. */
struct side_file {
    uint32_t number; /* the item's */
    enum role role;
    const struct input *file; /* NULL for labels that are known to be absent */
    /* What follows the image's stem in its name, such as ".txt" or "_mask.png". NULL for a file of many
     * images, and for one from --masks or --annotations. */
    const char *tail;
    const char *made; /* its content, if that was made from the rows of `file`; else NULL */
    const struct annotation_type *type;
    struct catalog *catalog; /* if the file is about many images */
    union {
        uint32_t entry;          /* the sample's, in the catalog */
        struct row_layout peers; /* of any other annotations */
    };
    bool is_named;  /* by an option, and not recognised */
    bool is_map;    /* an array of the image's size, whatever its role */
    bool is_apart;  /* it lies in another folder */
    bool is_repeat; /* an earlier sample has it too */
};

/* Fill the request, and leave the rest zeros. */
struct dataset {
    struct dataset_request request;
    struct inputs inputs;
    struct item *items;
    size_t count;
    struct buffer sides; /* sorted by their numbers */
    size_t shard_count;  /* the inputs that are read in ranges, apart from archives that stand for folders */
    struct hash_map leaders; /* by an item's number, the hash of the one whose draws it shares */
    struct ledger ledger;
    struct buffer label_table; /* the labels file, if it is no array; samples/pairing.h reads it */
    struct buffer label_array; /* its int64_t values, if it is one */
    struct feeder *feeder;     /* NULL unless a shard is compressed */
};

/* Finds the samples. The message of a failure starts with the file. Call dataset_close() either
 * way. */
bool dataset_list(struct dataset *dataset, samepix_error *error);
/* Takes out the items whose inputs are claimed, and numbers the rest. Their sides keep up with them. */
void dataset_drop_claimed(struct dataset *dataset);
/* Comes after that, and before a shuffle. */
bool dataset_apply_label_array(struct dataset *dataset, samepix_error *error);
void dataset_shuffle(struct dataset *dataset, uint64_t seed);
/* Closes the ledger, once files have been claimed. With no sample it fails, and `none` starts the message. */
bool dataset_account(struct dataset *dataset, const char *none, samepix_error *error);
/* Says which samples will be read, more or less in their order. Those that are kept will not. */
bool dataset_begin_reading(struct dataset *dataset, size_t first, size_t end, samepix_error *error);
/* All of that, for a command that reads every sample. */
bool dataset_open(struct dataset *dataset, samepix_error *error);
void dataset_close(struct dataset *dataset);

static inline size_t dataset_count(const struct dataset *dataset) {
    return dataset->count;
}

static inline const struct input *dataset_input(const struct dataset *dataset, size_t index) {
    return &dataset->inputs.at[dataset->items[index].input];
}

static inline bool dataset_is_file(const struct dataset *dataset, size_t index) {
    return dataset->items[index].kind == ENTRY_FILE;
}

static inline struct side_file *dataset_all_sides(const struct dataset *dataset, size_t *count) {
    *count = dataset->sides.size / sizeof(struct side_file);
    return (struct side_file *)dataset->sides.data;
}

const struct side_file *dataset_sides(const struct dataset *dataset, size_t index, size_t *count);

/* For what is in flight: --memory, or a quarter of what the process may use. */
size_t dataset_memory(const struct dataset_request *request);
/* Whether the file holds many images: a shard or an archive. */
bool is_container_file(const char *path);

/* The name of the image's member in a shard or an archive, or NULL. */
const char *dataset_member(const struct dataset *dataset, size_t index);
/* The name of the file or member; empty for a record. */
const char *dataset_file_name(const struct dataset *dataset, size_t index);
/* The file, and the place in it if that is a shard. */
struct path dataset_describe(const struct dataset *dataset, size_t index);

/* The image's member, if the sample is several members of a tar file; else NULL. */
static inline const char *dataset_key_member(const struct dataset *dataset, size_t index) {
    return dataset->items[index].kind == ENTRY_MEMBERS ? dataset_member(dataset, index) : NULL;
}

/* Enters a sample's other fields in the account, as ledger_note_fields() does. */
static inline bool dataset_note_fields(const struct dataset *dataset, size_t index, struct fields *fields,
                                       struct carriage carriage, json_t **notes, samepix_error *error) {
    return ledger_note_fields(fields, dataset_key_member(dataset, index), &dataset->request.inputs.shards,
                              carriage, notes, error);
}

/* Whether its hash is that of another sample. */
bool dataset_shares_draws(const struct dataset *dataset, size_t index);
/* By its name below its folder, so that it is the same on any machine, in any order and part. */
uint64_t dataset_sample_hash(const struct dataset *dataset, size_t index);
/* Whether it comes from a shard, and so may have fields and a label of its own. */
static inline bool item_has_fields(const struct item *item) {
    return item->kind == ENTRY_MEMBERS || item->kind == ENTRY_RECORD;
}

/* It stands for the part of a shard that could not be listed. */
static inline bool item_is_damage(const struct item *item) {
    return item->kind == ENTRY_DAMAGE;
}

/* For messages: one of its SKIPPED_FIELDS. */
struct path skipped_field_place(const struct dataset *dataset, size_t index, const json_t *skipped);

/* A relative name that stays below its folder: no empty or "." components, and "__" for "..". */
struct path confined_name(const char *name);
/* The sample's place in a mirrored tree. Of several shards, each gets a folder. */
struct path dataset_mirrored_name(const struct dataset *dataset, size_t index);

static inline bool item_is_numbered(const struct item *sample) {
    return sample->kind == ENTRY_RECORD || sample->kind == ENTRY_ROW;
}

/* reading.c */

/* Serves one thread. It starts as zeros. */
struct dataset_reader {
    struct source source;
    struct buffer bytes;
    struct fields fields;
};

/* The memory that dataset_load() will take for the sample's bytes. */
int64_t dataset_sample_bytes(const struct dataset *dataset, size_t index);
/* Fills the reader's fields, and leaves its source at the image. A plain file is only opened, and
 * `fields.image` stays empty. A row becomes a .npy file of its own. */
bool dataset_load(const struct dataset *dataset, size_t index, struct dataset_reader *reader,
                  samepix_error *error);
/* The same, but an embedding is a failure. */
bool dataset_read(const struct dataset *dataset, size_t index, struct dataset_reader *reader,
                  samepix_error *error);
void dataset_reader_free(struct dataset_reader *reader);
/* Fills an empty buffer with the file of one of the dataset's sides. Any thread may call it. The message of a
 * failure starts with the file. */
bool dataset_read_side(const struct dataset *dataset, const struct side_file *side, struct buffer *output,
                       samepix_error *error);

/* Reads files of folders and archives. It keeps its place in a compressed one. It starts as zeros. */
struct file_reader {
    const struct shard *shard; /* that `stream` has open, or NULL */
    struct stream stream;
    struct piece **loan; /* as a stream's */
};

/* Appends the file: all of it, or at least its first `wanted` bytes. Its message names no file. */
bool file_reader_read(struct file_reader *reader, const struct input *file, size_t wanted,
                      struct buffer *output, samepix_error *error);
bool file_reader_load(struct file_reader *reader, const struct shard *shard, const struct entry *entry,
                      struct buffer *output, samepix_error *error);
void file_reader_close(struct file_reader *reader);
/* For qsort() over pointers to inputs: the order in which they are read fastest. */
int compare_by_place(const void *left, const void *right);

/* Whether a failure to read the sample is the machine's, and may pass. */
bool dataset_blames_system(const struct dataset *dataset, size_t index, const samepix_error *error);

#endif
