/* A job's samples on the runner. */
#ifndef DATASET_RUN_WORK_H
#define DATASET_RUN_WORK_H

#include "dataset/sinks/sink.h"

/* Makes each sample that is not kept, and enters them all in the account. */
bool work_convert(struct sink *sink, samepix_error *error);
/* What each thread holds on to between samples. */
size_t work_reused_bytes(const struct job *job);

/* Shows each sample's product to `inspect`, in order, until the sink is full. No image is decoded. */
enum inspection { HEADERS_ONLY, WITH_PARTS };
typedef bool inspector(struct sink *sink, size_t index, const struct product *product, samepix_error *error);
bool work_inspect(struct sink *sink, enum inspection depth, inspector *inspect, samepix_error *error);

/* These two make a few samples, and write nothing. */
/* Refuses inputs that are all label maps that a default would spoil. */
bool work_check_labels(struct sink *sink, samepix_error *error);
/* Refuses a file that no state accounts for, unless it has just the bytes that the job would give it. */
bool work_check_unaccounted(struct sink *sink, samepix_error *error);

/* Refuses if the first samples show that their annotations need an option. */
bool work_check_shapes(struct sink *sink, samepix_error *error);

#endif
