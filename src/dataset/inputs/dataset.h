/* The images in files, folders, lists and shards, for commands that only read them. */
#ifndef DATASET_INPUTS_DATASET_H
#define DATASET_INPUTS_DATASET_H

#include "dataset/containers/fields.h"
#include "dataset/job/job.h"

/* Fill inputs, image_key and takes_whole_files in the request, and leave the rest zeros. */
struct dataset {
    struct batch_request request;
    struct batch_totals totals;
    struct job job; /* has `count` samples */
};

/* The message of a failure starts with the file. Call dataset_close() either way. */
bool dataset_open(struct dataset *dataset, samepix_error *error);
void dataset_close(struct dataset *dataset);

static inline size_t dataset_count(const struct dataset *dataset) {
    return dataset->job.count;
}

static inline const struct input *dataset_input(const struct dataset *dataset, size_t index) {
    return &dataset->job.inputs.at[dataset->job.samples[index].input];
}

/* Whether the file holds many images: a shard or an archive. */
bool is_container_file(const char *path);

/* The file, and the place in it if that is a shard. */
struct path dataset_describe(const struct dataset *dataset, size_t index);
/* The name of the file or tar member; empty for a record. */
const char *dataset_file_name(const struct dataset *dataset, size_t index);

/* Serves one thread. It starts as zeros. */
struct dataset_reader {
    struct source source;
    struct buffer bytes;
    struct fields fields;
};

/* Leaves the reader's source at the image. */
bool dataset_read(const struct dataset *dataset, size_t index, struct dataset_reader *reader,
                  samepix_error *error);
void dataset_reader_free(struct dataset_reader *reader);

#endif
