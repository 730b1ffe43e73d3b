/* Many inputs through one recipe, into a tree, stacked tensors or shards. */
#ifndef DATASET_JOB_BATCH_H
#define DATASET_JOB_BATCH_H

#include <stdatomic.h>

#include "dataset/inputs/inputs.h"
#include "pipeline/pipeline.h"
#include "recipe/options.h"

enum output_kind {
    OUTPUT_TREE,   /* a file for each sample, in a folder */
    OUTPUT_SINGLE, /* one sample, and the name of its file is given */
    OUTPUT_STACK,  /* the rows of a tensor */
    OUTPUT_SHARDS,
};

enum error_policy { ON_ERROR_DEFAULT, ON_ERROR_SKIP, ON_ERROR_STOP };
enum embedding { EMBEDDING_NONE, EMBEDDING_LIST, EMBEDDING_TENSOR };
enum { NO_SHUFFLE = -1 };

struct part {
    int32_t index, count; /* a count of 0 for the whole job */
};

struct batch_totals {
    int64_t samples; /* in this part */
    int64_t done, skipped, failed;
    int64_t resumed;     /* of the done and skipped, those that an earlier run dealt with */
    int64_t passed_over; /* files and members that are not images */
    int64_t rotated;     /* images whose EXIF orientation is not the plain one */
    bool met_bad_input;  /* one that is unusable in itself, and not only unlike the others */
    bool can_resume;     /* after a failure: work was kept */
    struct timings timings;
};

/* Calls come from any thread, but one at a time and in the order of the samples. */
struct batch_observer {
    void *context;
    void (*begin)(void *context); /* the files are about to be written */
    void (*skipped)(void *context, const char *input, const char *cause);
    void (*warning)(void *context, const char *file, const char *text);
    /* After each sample. `output` is NULL if nothing was written for it. */
    void (*progress)(void *context, const struct batch_totals *totals, const char *input, const char *output);
    const atomic_bool *interrupted;
};

struct batch_request {
    bool times_rows;
    const struct options *options;
    const struct recipe *recipe; /* lowered from them */
    bool must_encode;            /* the user chose an encoding, so no encoded bytes pass through */

    struct input_request inputs;
    bool takes_whole_files;  /* shards and arrays are not opened up into their samples */
    struct source *opened;   /* the first operand, if it is a pipe that has been peeked into */
    const char *labels_file; /* a .npy array with a label for each sample */

    const char *output, *manifest;
    enum output_kind kind;
    enum format format;       /* of a stack or of shards */
    enum format image_format; /* in a tree or in shards; unknown to follow each input */
    const char *image_key, *label_key, *embedding_key;
    enum embedding embedding;
    int64_t shard_size, shuffle;
    struct part part;

    enum error_policy on_error;
    bool resume, overwrite;
    bool keeps_state; /* leaves what a later --resume needs */
    int threads;
    struct device *device; /* NULL for the CPU */
    size_t memory;         /* for images in flight; 0 for the default */
    struct batch_observer observer;
};

/* True if it ran to the end, even with samples skipped. The message of a failure starts with the file. */
bool batch_run(const struct batch_request *request, struct batch_totals *totals, samepix_error *error);

#endif
