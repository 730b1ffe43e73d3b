/* Refusing what only a few samples can show. These make them, and write nothing. */
#ifndef DATASET_RUN_REHEARSAL_H
#define DATASET_RUN_REHEARSAL_H

#include "dataset/run/work.h"

/* `chosen` counts those before it. */
typedef bool chooser(const struct sink *sink, size_t index, size_t chosen);
/* As work_inspect(), for those that are chosen and can be read again. */
bool rehearse(struct sink *sink, chooser *chooses, enum purpose purpose, inspector *inspect,
              samepix_error *error);

/* Inputs that are all label maps that a default would spoil. */
bool rehearse_labels(struct job *job, samepix_error *error);
/* Annotations that need an option. */
bool rehearse_shapes(struct job *job, samepix_error *error);
/* scales.c: pairs of pictures that would lose their ratio. All counterparts then share their random draws. It
 * comes before a shuffle. */
bool rehearse_counterparts(struct job *job, samepix_error *error);
/* A file that no state accounts for, unless it has just the bytes that the job would give it. */
bool rehearse_unaccounted(struct sink *sink, samepix_error *error);

#endif
