/* A batch once it is planned: every sample in order, and the files that they go to. */
#ifndef DATASET_JOB_JOB_H
#define DATASET_JOB_JOB_H

#include "dataset/job/abilities.h"
#include "dataset/job/batch.h"
#include "dataset/resume/journal.h"

/* One stack or shard, and the samples that go in it. */
struct segment {
    int64_t number;
    size_t first, end;
};

struct job {
    const struct batch_request *request;
    struct dataset dataset;
    struct whole *whole; /* NULL if the samples are images alone */
    size_t first, end;   /* this part's samples */
    bool stops;          /* at the first bad sample */
    bool writes_stream;
    /* A segment's path is these two with its number between them, if `digits` is not negative. */
    struct path prefix, suffix;
    int digits;
    struct path manifest, state, listing;
    struct abilities abilities;   /* of the output's file system */
    struct hash_map input_inodes; /* filled if it unpacks fields */
    struct journal *journal;
    struct batch_totals *totals;
};

static inline bool job_has_segments(const struct job *job) {
    return job->request->kind >= OUTPUT_STACK;
}

static inline bool job_has_keys(const struct job *job) {
    return job->request->container && job->request->container->has_keys;
}

static inline bool job_unpacks_fields(const struct job *job) {
    return job->request->whole.companions && !job_has_segments(job) && job->dataset.shard_count;
}

/* Of several parts, the last answers for all that is not a sample. */
static inline bool job_tells_ledger(const struct job *job) {
    return job->request->part.index + 1 >= job->request->part.count;
}

/* What became of a sample that has been dealt with. Valid until the journal's next use. */
static inline bool job_recall(const struct job *job, size_t index, struct outcome *outcome,
                              samepix_error *error) {
    return journal_read(job->journal, job->dataset.samples[index].line, WITH_MAPPING, outcome, error);
}

/* outputs.c */
/* Names the segments, the manifest and the state, before the inputs are known. */
void job_name_outputs(struct job *job);
/* The hidden file beside the output that has this suffix. */
struct path job_hidden_file(const struct job *job, const char *suffix);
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
struct path sample_key(const struct job *job, size_t index);
/* An image keeps the name of its member, such as seg.png, apart from the extension. */
struct path member_extension(const struct dataset *dataset, size_t index, enum format format);
/* `path` for one of `count` parts, or with a negative count for a shard. A %d in it takes the number. */
struct path numbered_path(const char *path, int64_t number, int32_t count);

/* The first sample after `index` that has another output. */
static inline size_t next_output(const struct job *job, size_t index) {
    return job_has_segments(job) ? segment_of(job, index).end : index + 1;
}

/* checks.c */
bool job_make_keys_unique(struct job *job, samepix_error *error);
/* Refuses outputs that clash, are inputs or are not to be replaced. */
bool job_check_outputs(struct job *job, samepix_error *error);
/* The same for one file that a job unpacks. Any thread may call it. */
bool job_check_late_output(const struct job *job, const char *path, samepix_error *error);
/* Refuses a path that leads to one of the inputs. */
bool job_check_unread(const struct job *job, const char *path, samepix_error *error);
/* Fails if something has removed a file that the job wrote. */
bool job_check_written(const struct job *job, samepix_error *error);
/* For a file that the job does not write, but that a reader would take for one of its outputs. */
void job_warn_if_left(const struct job *job, const char *path);

#endif
