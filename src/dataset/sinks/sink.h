/* The kinds of output. A new one is a file that defines its struct sink_type, and a row in table.c. A new
 * kind of shard is less still: see containers/container.h. */
#ifndef DATASET_SINKS_SINK_H
#define DATASET_SINKS_SINK_H

#include "dataset/job/conversion.h"
#include "dataset/sinks/stack.h"

/* The start of each type's own struct, which is all zeros but for this. */
struct sink {
    struct job *job;
    bool is_full;          /* it wants no more samples */
    bool is_finished;      /* its segment is an earlier run's, so that no file is open */
    bool has_work_to_keep; /* that would be a pity to make again */
};

/* The end of a segment. */
struct closing {
    struct outcome outcome;
    bool is_same;   /* it was doubted, and has come out as it was */
    bool is_spared; /* it is empty, so the file of an earlier run stays */
};

struct sink_type {
    /* Whether it is what the request asks for. If so, it sets what the job must know of it. */
    bool (*fits)(struct job *job, bool is_one_image);
    unsigned holds;
    size_t bytes;
    /* That the sample's image is made for; unknown to follow the input. */
    enum format (*format_of)(const struct job *job, size_t index);

    /* These two run on any thread, and leave a failure in the product. The first may be NULL. It may take a
     * sample whose source is open through in its own way, and then sets `*is_taken`. The second gets one
     * whose image is made. */
    bool (*take_whole)(struct sink *sink, struct conversion *conversion, struct product *product,
                       bool *is_taken);
    bool (*pack)(struct sink *sink, struct conversion *conversion, struct product *product);

    /* These come in the order of the samples. The first and last come only with IN_SEGMENTS. */
    bool (*open)(struct sink *sink, struct segment segment, samepix_error *error);
    /* Whether it may be the next sample. If so, it must be appended. */
    bool (*admit)(struct sink *sink, struct product *product);
    /* `product` is NULL for an outcome of an earlier run. A new one gets its `end` and `row`. */
    bool (*append)(struct sink *sink, const struct product *product, struct outcome *outcome,
                   samepix_error *error);
    /* Not called for one that an earlier run finished. */
    bool (*close)(struct sink *sink, struct closing *closing, samepix_error *error);

    /* These may be NULL. */
    bool (*finish)(struct sink *sink, samepix_error *error);
    void (*free)(struct sink *sink);
};

extern const struct sink_type sheet_sink, tree_sink, shard_sink, stack_sink, file_sink;

/* Sets the job's sink. `is_one_image` tells that the input is a single file or pipe, and no shard. */
bool sink_choose(struct job *job, bool is_one_image, samepix_error *error);
/* Refuses options that the sink cannot serve, once the recipe is made. */
bool sink_check_request(const struct job *job, samepix_error *error);
/* The same for the parts that were recognised. It may give masks a stack of their own. */
bool sink_check_parts(struct job *job, samepix_error *error);

/* delivery.c: converts the parts. Each becomes a field, a row of masks, or a file of the product. */
bool deliver_parts(struct conversion *conversion, struct product *product);

/* tensors.c, for sinks that hold rows. Either stack may be NULL. After a failure both stacks are as before.
 */
bool conversion_pack_row(struct conversion *conversion, struct product *product);
bool product_admit(struct product *product, struct stack *rows, struct stack *masks);

/* For `fits`: the container, or else the format, that --format or the output's name asks for. */
const struct container *container_asked(const struct job *job);
enum format format_asked(const struct job *job);

#endif
