/* A batch of a model's outputs that is too large for memory. Its shapes are known only after the last input,
 * so each input's outputs wait in a file as one record, and are joined at the end.
 *
 * A record is little-endian int64s, and then the data of each output in turn:
 *     the version, 1; the number of outputs; for each of 6, its samepix_type, its rank and 6 lengths. */
#ifndef DATASET_SINKS_SPOOL_H
#define DATASET_SINKS_SPOOL_H

#include "base/bytes.h"
#include "pipeline/outputs/join.h"

/* Appends the record of one input. */
bool spool_pack(const struct outputs *outputs, struct buffer *record, samepix_error *error);
bool spool_shapes(const struct recipe *recipe, const uint8_t *record, struct outputs *shapes,
                  samepix_error *error);
/* The shapes of the batch in the first `size` bytes of an open file. */
bool spool_measure(const struct recipe *recipe, int spool, int64_t size, struct outputs *batch,
                   samepix_error *error);
/* Writes that batch as a tensor file. It holds one input's output at a time, and seeks only in the spool. */
bool spool_join(const struct recipe *recipe, int spool, int64_t size, enum format format, int file,
                samepix_error *error);
/* The same for records in memory. Each of the batch's tensors has its memory. */
bool spool_join_in_memory(const struct recipe *recipe, struct bytes records, const struct outputs *batch,
                          samepix_error *error);

#endif
