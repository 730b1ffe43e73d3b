/* A batch once it is planned: every sample in order, and the files that they go to. */
#ifndef DATASET_JOB_JOB_H
#define DATASET_JOB_JOB_H

#include "dataset/job/batch.h"
#include "dataset/job/files.h"

/* The most that is read at once: a record, a row, or all the members of a tar sample. */
enum { MAX_SAMPLE_BYTES = 1 << 30 };
#define NO_LABEL INT64_MIN

enum sample_kind {
    SAMPLE_FILE,
    SAMPLE_MEMBERS, /* neighbours in a tar file that share a key */
    SAMPLE_RECORD,
    SAMPLE_ROW,    /* of a .npy array */
    SAMPLE_DAMAGE, /* stands for the part of a shard that could not be listed */
};

struct sample {
    enum sample_kind kind;
    enum format format; /* of its image, where that is known before it is read */
    size_t input;
    int64_t offset, size; /* in the input */
    int64_t number;       /* of a record or row */
    char *text;           /* the image member's name, or what the damage is */
    int64_t label;        /* that overrides any in a shard */
    size_t key_suffix;    /* sets it apart from an earlier sample with the same key */
    uint64_t stamp;       /* changes with anything but the settings that its output depends on */
    int64_t entry;        /* where its outcome lies in the journal; 0 if it has none yet */
};

/* What is known of an input that is read in ranges. */
struct container {
    bool is_spooled;     /* it is a pipe, and was copied to the spool */
    int64_t start, size; /* in the spool, or in its own file */
    uint64_t content;    /* the hash of a pipe's bytes */
    struct tensor row;   /* the type and shape of an array's rows */
    char descr[20];      /* their type as NumPy writes it, with the file's byte order */
};

/* One stack or shard, and the samples that go in it. */
struct segment {
    int64_t number;
    size_t first, end;
};

struct job {
    const struct batch_request *request;
    struct inputs inputs;
    struct container **containers; /* one for each input; NULL for a plain image file */
    size_t container_count;
    int spool;
    struct sample *samples;
    size_t count;
    size_t first, end; /* this part's samples */
    bool stops;        /* at the first bad sample */
    bool writes_stream;
    /* A segment's path is these two with its number between them, if `digits` is not negative. */
    struct path prefix, suffix;
    int digits;
    struct path manifest, state;
    struct batch_totals *totals;
};

static inline bool job_has_segments(const struct job *job) {
    return job->request->kind >= OUTPUT_STACK;
}

/* samples.c: lists the samples of all inputs, and labels and shuffles them. */
bool job_list_samples(struct job *job, samepix_error *error);
/* Releases the inputs and the samples. */
void job_free(struct job *job);
struct fields;
/* Reads a sample that is not a plain file into `storage`, and points `fields` into that. A row becomes a .npy
 * file of its own. */
bool sample_load(const struct job *job, const struct sample *sample, struct buffer *storage,
                 struct fields *fields, samepix_error *error);
/* For messages: the file, and the place in it. */
struct path sample_description(const struct job *job, const struct sample *sample);

/* containers.c: appends a struct sample to `samples` for each in the input. */
bool list_input(struct job *job, size_t input, struct buffer *samples, samepix_error *error);

/* outputs.c */
/* Names the segments, the manifest and the state, before the inputs are known. */
void job_name_outputs(struct job *job);
/* Keeps a walk away from the job's own files; the context is the job. */
bool job_excludes(const void *context, const struct stat *folder, const char *name);
void job_choose_part(struct job *job);
struct segment segment_of(const struct job *job, size_t index);
struct path segment_path(const struct job *job, int64_t number);
struct path labels_path(const char *stack);
/* The format of a sample's file in a tree; unknown if it follows the content. */
enum format tree_format(const struct job *job, const struct sample *sample);
/* The file that the sample at `index` is, or is part of. */
struct path output_path(const struct job *job, size_t index);
/* A WebDataset key: no dot in its last component, and none like it in the job. */
struct path sample_key(const struct job *job, const struct sample *sample);

/* checks.c: makes keys unique, and refuses outputs that clash, are inputs or are not to be replaced. */
bool job_check_outputs(struct job *job, samepix_error *error);
/* For a file that the job does not write, but that a reader would take for one of its outputs. */
void job_warn_if_left(const struct job *job, const char *path);

#endif
