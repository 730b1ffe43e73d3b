/* The samples in files, folders, lists, archives and shards, and the account of all else that is there. */
#ifndef DATASET_INPUTS_DATASET_H
#define DATASET_INPUTS_DATASET_H

#include "dataset/inputs/ledger.h"

struct dataset_request {
    struct input_request inputs;
    bool takes_whole_files;  /* shards and arrays are not opened up into their samples */
    bool keeps_arrays_whole; /* only arrays are not */
    bool writes_image_key;   /* --image-key names a field of the output, so the input may lack it */
    const char *labels_file; /* has a label for each sample */
    int64_t memory_mib;      /* 0 for the default */
};

struct sample {
    enum entry_kind kind;
    enum format format;        /* of its image, where that is known before it is read */
    const struct entry *entry; /* in its input's shard; NULL if it is the whole of a file */
    size_t input;
    int64_t label; /* that overrides any in a shard */

    /* These are a job's. */
    size_t key_suffix; /* sets it apart from an earlier sample with the same key */
    uint64_t stamp;    /* changes with anything but the settings that its output depends on */
    int64_t line;      /* where its outcome lies in the journal; 0 if it has none yet */
    bool existed;      /* when the job began */
    bool is_kept;      /* an earlier run dealt with it, so it is not read */
    bool is_doubted;   /* the same, but its output has been touched since */
    bool has_output;
};

/* Fill the request, and leave the rest zeros. */
struct dataset {
    struct dataset_request request;
    struct inputs inputs;
    struct sample *samples;
    size_t count;
    size_t shard_count; /* the inputs that are read in ranges, apart from archives that stand for folders */
    struct ledger ledger;
    struct buffer label_table; /* the labels file, if it is no array; samples/pairing.h reads it */
    struct buffer label_array; /* its int64_t values, if it is one */
    struct feeder *feeder;     /* NULL unless a shard is compressed */
};

/* Finds the samples. The message of a failure starts with the file. Call dataset_close() either
 * way. */
bool dataset_list(struct dataset *dataset, samepix_error *error);
/* Comes once masks and companions are taken out of the samples, and before a shuffle. */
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
    return &dataset->inputs.at[dataset->samples[index].input];
}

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

/* Enters a sample's other fields in the account, as ledger_note_fields() does. */
static inline bool dataset_note_fields(const struct dataset *dataset, size_t index, struct fields *fields,
                                       struct carriage carriage, json_t **notes, samepix_error *error) {
    const char *member =
        dataset->samples[index].kind == ENTRY_MEMBERS ? dataset_member(dataset, index) : NULL;
    return ledger_note_fields(fields, member, &dataset->request.inputs.shards, carriage, notes, error);
}

/* For messages: one of its SKIPPED_FIELDS. */
struct path skipped_field_place(const struct dataset *dataset, size_t index, const json_t *skipped);

/* A relative name that stays below its folder: no empty or "." components, and "__" for "..". */
struct path confined_name(const char *name);
/* The sample's place in a mirrored tree. Of several shards, each gets a folder. */
struct path dataset_mirrored_name(const struct dataset *dataset, size_t index);

static inline bool sample_is_numbered(const struct sample *sample) {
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
/* Appends a whole file of a folder, or of an archive that stands for one. Any thread may call it. */
bool dataset_read_file(const struct dataset *dataset, const struct input *file, struct buffer *output,
                       samepix_error *error);
/* Whether a failure to read the sample is the machine's, and may pass. */
bool dataset_blames_system(const struct dataset *dataset, size_t index, const samepix_error *error);

#endif
