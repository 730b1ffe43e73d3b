/* What a job is asked to do, and the options that say so. */
#ifndef DATASET_JOB_REQUEST_H
#define DATASET_JOB_REQUEST_H

#include "dataset/samples/options.h"
#include "pipeline/devices.h"
#include "recipe/options.h"

enum error_policy { ON_ERROR_DEFAULT, ON_ERROR_SKIP, ON_ERROR_STOP };
enum { NO_SHUFFLE = -1 };

struct share {
    int32_t index, count; /* a count of 0 for the whole job */
};

struct request {
    struct options options;
    struct dataset_request reading;
    struct whole_options whole;
    struct workers workers;

    const char *labels, *manifest;
    int format;               /* an enum format or an enum container_id; 0 to go by the output's name */
    enum format image_format; /* in a tree or in shards; unknown to follow each input */
    int64_t shard_size, shuffle;
    struct share part;
    enum error_policy on_error;
    bool must_encode; /* the user chose an encoding, so no encoded bytes pass through */
    bool resume, overwrite, is_dry;
};

void request_init(struct request *request);

#endif
