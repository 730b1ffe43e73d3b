/* What stacks and shards share: going on from an earlier run, the stack of masks beside each, and the order
 * in which the files of a segment get their names. */
#ifndef DATASET_SINKS_SEGMENTS_H
#define DATASET_SINKS_SEGMENTS_H

#include "dataset/sinks/sink.h"
#include "dataset/sinks/stack.h"

struct segments {
    struct sink sink;
    struct segment segment;
    struct path path;
    struct outcome last; /* of the samples that an earlier run has left in it; its `row` counts theirs */
    int64_t rows;
    bool has_skips;
    struct stack_file masks;
    bool has_unsynced_files; /* beside the segment's own */
};

bool segments_open(struct segments *segments, struct segment segment, samepix_error *error);
/* Comes first in `append`. */
bool segments_append(struct segments *segments, const struct product *product, struct outcome *outcome,
                     samepix_error *error);
/* Gives `file`, which has ended, its name; and before that the masks and `labels`, which may be NULL. */
bool segments_publish(struct segments *segments, struct output_file *file, struct output_file *labels,
                      struct closing *closing, samepix_error *error);
void segments_free(struct segments *segments);

#endif
