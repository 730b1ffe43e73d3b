/* A job once it is planned: every sample in order, and the files that they go to. */
#ifndef DATASET_JOB_JOB_H
#define DATASET_JOB_JOB_H

#include "dataset/common/abilities.h"
#include "dataset/common/partial_file.h"
#include "dataset/inputs/braces.h"
#include "dataset/job/earlier.h"
#include "dataset/job/request.h"
#include "dataset/resume/journal.h"
#include "dataset/samples/parts.h"
#include "dataset/samples/tally.h"

/* What a kind of output can do. Other code asks these, and never which kind it is. */
enum {
    HOLDS_FILES = 1,  /* a sample's parts become files beside its image */
    HOLDS_FIELDS = 2, /* or fields */
    HOLDS_ROWS = 4,   /* of one shape, and labels beside them */
    MIRRORS = 8,      /* it is a folder, in which each input keeps its name */
    IN_SEGMENTS = 16, /* files of many samples, which are written in order */
    ONE_SAMPLE = 32,  /* whose file is named */
    ONLY_DRAWS = 64,
};

/* One stack or shard, and the samples that go in it. */
struct segment {
    int64_t number;
    size_t first, end;
    struct extent bucket; /* zeros unless it holds only one */
};

/* In an output's name, it stands for the size of the bucket. */
#define BUCKET_PATTERN "%b"

struct bucket_list {
    int count;
    struct {
        struct extent size;
        size_t end; /* of its samples, once they lie together */
    } at[MAX_RULE_ARGUMENTS];
};

struct totals {
    samepix_totals shown;
    int64_t passed_over; /* files and members that are not images */
    int64_t left_fields; /* captions and the like, for which the output has no place */
    int64_t rotated;     /* images whose EXIF orientation is not the plain one */
    int64_t removed;     /* files of an earlier run */
    bool met_bad_input;  /* one that is unusable in itself, and not only unlike the others */
    bool can_resume;     /* after a failure: work was kept */
    struct sample_tally tally;
    struct timings timings;
};

struct job {
    const samepix_job *call;
    double start_ms;
    struct request request;
    struct recipe recipe, picture_recipe; /* the second for pictures, which become RGB in a stack */
    struct mask_recipes mask_recipes;
    struct device *device; /* NULL for the CPU */
    struct expansion operands;
    struct source peeked; /* the only input */
    struct dataset dataset;
    struct pairing pairing;
    size_t first, end;          /* this part's samples */
    struct bucket_list buckets; /* none unless each has its own segments */
    bool has_one_image;
    bool is_lone; /* one image, whose output is replaced and whose failure is the run's */
    bool reads_only_headers, finds_boxes;
    bool gives_labels, gives_captions; /* a loader does, whatever else it leaves */
    unsigned unwanted_roles;           /* a bit for each that a loader does not give */
    bool has_seed;                     /* in place of the recipe's */
    uint64_t seed;
    bool stops; /* at the first bad sample */

    const char *output;
    const struct sink_type *sink;
    unsigned holds;
    enum format format;                /* of a stack */
    const struct container *container; /* of shards */
    bool writes_stream, stacks_masks;
    /* A segment's path is these two with its number between them, if `digits` is not negative. */
    struct path prefix, suffix;
    int digits;
    struct path manifest, state, listing;
    struct path state_folder, current_folder; /* absolute */
    struct abilities abilities;               /* of the output's file system */

    json_t *header; /* of its state */
    struct journal journal;
    struct earlier earlier;
    struct hash_map input_inodes; /* filled once an output is found to exist, or may be later */
    struct hash_map notices;      /* that have been told */
    struct totals totals;
};

static inline bool job_holds(const struct job *job, unsigned any) {
    return job->holds & any;
}

static inline bool job_has_keys(const struct job *job) {
    return job->container && job->container->has_keys;
}

static inline bool job_names_buckets(const struct job *job) {
    return job->totals.tally.bucket_count && strstr(job->output, BUCKET_PATTERN);
}

/* A stack whose shapes are known only at its end. */
static inline bool job_spools(const struct job *job) {
    return job->format && job->recipe.output_count &&
           (job->format == FORMAT_SAFETENSORS || !gives_plain_rows(&job->recipe));
}

/* One that counts its rows before they are made. */
static inline bool job_has_header(const struct job *job) {
    return job->format && job->format != FORMAT_RAW && !job_spools(job);
}

/* Whether captions, and all else that no option names, go along. */
static inline bool job_carries(const struct job *job) {
    return job_holds(job, HOLDS_FILES | HOLDS_FIELDS) && job->request.whole.companions != SAMEPIX_OFF;
}

static inline json_t *job_settings(const struct job *job) {
    return json_object_get(job->header, "settings");
}

/* Of several parts, the last answers for all that is not a sample. */
static inline bool job_tells_ledger(const struct job *job) {
    return job->request.part.index + 1 >= job->request.part.count;
}

/* What became of a sample that has been dealt with. Valid until the journal's next use. */
static inline bool job_recall(struct job *job, size_t index, struct outcome *outcome, samepix_error *error) {
    return journal_read(&job->journal, job->dataset.items[index].line, WITH_MAPPING, outcome, error);
}

/* One image draws as it does outside a job. */
static inline struct draws job_draws(const struct job *job, size_t index) {
    return (struct draws){.has_seed = job->has_seed,
                          .seed = job->seed,
                          .sample =
                              job_holds(job, ONE_SAMPLE) ? 0 : dataset_sample_hash(&job->dataset, index)};
}

/* events.c. Only one thread at a time may tell. A notice is told once. */
void job_tell(struct job *job, samepix_event_kind kind, const char *file, const char *text);
void job_tell_writing(struct job *job, size_t reused_bytes);

/* outputs.c */
/* Names the segments, the manifest and the state, before the inputs are known. */
void job_name_outputs(struct job *job);
/* The hidden file beside the output that has this suffix. */
struct path job_hidden_file(const struct job *job, const char *suffix);
/* A file as the state names it, and the way back. */
struct path name_in_state(const struct job *job, const char *path);
struct path path_from_state(const struct job *job, const char *name);
/* One of an outcome's SIDE_FILES. */
struct path side_file_path(const struct job *job, const json_t *file);
/* Keeps a walk away from the job's own files; the context is the job. */
bool job_excludes(const void *context, const struct stat *folder, const char *name);
void job_choose_part(struct job *job);
struct segment segment_of(const struct job *job, size_t index);
struct path segment_path(const struct job *job, struct segment segment);
struct path labels_path(const char *stack);
struct path mask_stack_path(const struct job *job, struct segment segment);
/* The format of a sample's file in a tree; unknown if it follows the content. */
enum format tree_format(const struct job *job, enum format input);
static inline enum format item_format(const struct job *job, const struct item *item) {
    return item->is_mask
               ? mask_format_for(job->request.image_format ? job->request.image_format : item->format)
               : tree_format(job, item->format);
}
/* In the tree, with the extension of `format` unless that is unknown. */
struct path mirrored_path(const struct job *job, const char *name, enum format format);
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
    return job_holds(job, IN_SEGMENTS) ? segment_of(job, index).end : index + 1;
}

/* part_paths.c */
/* Its name as a field, with its format's extension. */
struct path part_field(const struct job *job, const struct part *part);
/* Empty for a part that is a field, or is in a file of many. */
struct path part_path(const struct job *job, size_t index, const struct part *part);
/* Beside the image, under the key that it shares with its other fields. */
struct path sibling_path(const struct job *job, size_t index, const char *field);
/* Empty if this part of the job does not write it. */
struct path set_file_path(const struct job *job, const struct set_file *file);
/* Whether its annotations go to one file for all the images. */
bool writes_whole_catalog(const struct job *job, const struct side_file *side);
/* What annotations are to call an image: `listed`, their old name for it, if that still leads there. */
struct path listed_image_name(const struct job *job, size_t index, const char *listed, enum format format);

bool segment_may_have_labels(const struct job *job, struct segment segment);

typedef bool path_visitor(void *context, size_t index, const char *path, bool is_of_one_sample);
/* The files beside a sample's own, as far as their names are known before it is read. */
bool job_each_side_output(const struct job *job, size_t index, path_visitor *visit, void *context);

#endif
