/* Refusing what only a few samples can show. These make them, and write nothing. */
#ifndef DATASET_RUN_REHEARSAL_H
#define DATASET_RUN_REHEARSAL_H

#include "dataset/sinks/sink.h"

/* Inputs that are all label maps that a default would spoil. */
bool rehearse_labels(struct job *job, samepix_error *error);
/* Annotations that need an option. */
bool rehearse_shapes(struct job *job, samepix_error *error);
/* A file that no state accounts for, unless it has just the bytes that the job would give it. */
bool rehearse_unaccounted(struct sink *sink, samepix_error *error);

#endif
