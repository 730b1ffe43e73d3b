/* A large .npy batch to one tensor file, a few of its images at a time. */
#ifndef DATASET_SINKS_ARRAY_STREAM_H
#define DATASET_SINKS_ARRAY_STREAM_H

#include "base/io/output_file.h"
#include "pipeline/pipeline.h"

struct array_stream {
    struct pipeline *pipeline;
    struct source *source;
    enum format format; /* of the output; may be unknown */
    size_t memory;      /* the job's budget */
    struct draws draws;
    bool (*should_stop)(void *context);
    void *context;

    /* These are set by the run. The result is that of the last images, with the notices of all. */
    struct result result;
    bool output_failed;
};

/* The memory that it takes. */
size_t array_stream_bytes(size_t memory);
/* Whether the source holds such a batch. It stays where it is. */
bool array_stream_applies(const struct array_stream *stream);
/* Writes the bytes that the array would give as a whole. */
bool array_stream_run(struct array_stream *stream, struct output_file *output, samepix_error *error);

#endif
