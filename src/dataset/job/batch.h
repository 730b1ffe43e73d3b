/* Many inputs through one recipe, into a tree, stacked tensors or shards. */
#ifndef DATASET_JOB_BATCH_H
#define DATASET_JOB_BATCH_H

#include <stdatomic.h>

#include "dataset/inputs/dataset.h"
#include "dataset/samples/options.h"
#include "dataset/samples/tally.h"
#include "pipeline/pipeline.h"
#include "recipe/options.h"

enum output_kind {
    OUTPUT_TREE,   /* a file for each sample, in a folder */
    OUTPUT_SINGLE, /* one sample, and the name of its file is given */
    OUTPUT_STACK,  /* the rows of a tensor */
    OUTPUT_SHARDS,
};

enum error_policy { ON_ERROR_DEFAULT, ON_ERROR_SKIP, ON_ERROR_STOP };
enum { NO_SHUFFLE = -1 };

struct part {
    int32_t index, count; /* a count of 0 for the whole job */
};

struct batch_totals {
    int64_t samples; /* in this part, with all that is skipped without being a sample */
    int64_t done, skipped, filtered, failed;
    int64_t resumed;     /* samples that an earlier run dealt with */
    int64_t passed_over; /* files and members that are not images */
    int64_t companions;  /* of those, the ones that share an image's name */
    int64_t left_fields; /* of samples in shards, for which the output has no place */
    int64_t rotated;     /* images whose EXIF orientation is not the plain one */
    bool met_bad_input;  /* one that is unusable in itself, and not only unlike the others */
    bool can_resume;     /* after a failure: work was kept */
    struct sample_tally tally;
    struct timings timings;
};

/* Calls come from any thread, but one at a time and in the order of the samples. */
struct batch_observer {
    void *context;
    void (*begin)(void *context); /* the files are about to be written */
    void (*skipped)(void *context, const char *input, const char *cause);
    void (*warning)(void *context, const char *file, const char *text);
    /* A warning that is worth saying only once, however many files draw it. With no file it is a note. */
    void (*notice)(void *context, const char *file, const char *text);
    /* After each sample. `output` and `input` are NULL unless something was written for it. */
    void (*progress)(void *context, const struct batch_totals *totals, const char *input, const char *output);
    const atomic_bool *interrupted;
};

struct batch_request {
    const struct options *options;
    const struct recipe *recipe; /* lowered from them */
    bool times_rows;
    bool must_encode; /* the user chose an encoding, so no encoded bytes pass through */
    struct dataset_request reading;
    struct whole_options whole;

    const char *output, *manifest;
    enum output_kind kind;
    enum format format;                /* of a stack */
    const struct container *container; /* of shards, or of a stack that is not one plain tensor */
    enum format image_format;          /* in a tree or in shards; unknown to follow each input */
    int64_t shard_size, shuffle;
    struct part part;

    enum error_policy on_error;
    bool resume, overwrite;
    bool keeps_state; /* leaves what a later --resume needs */
    int threads;
    struct device *device; /* NULL for the CPU */
    struct batch_observer observer;
};

/* True if it ran to the end, even with samples skipped. The message of a failure starts with the file. */
bool batch_run(const struct batch_request *request, struct batch_totals *totals, samepix_error *error);

#endif
