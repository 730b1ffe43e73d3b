/* Joining rows along a new first axis: images, masks, labels and a model's outputs, in memory or in a file.
 */
#ifndef DATASET_SINKS_STACK_H
#define DATASET_SINKS_STACK_H

#include "dataset/common/partial_file.h"
#include "pipeline/pipeline.h"

/* Fill `model`, and leave the rest zeros. */
struct stack {
    const struct recipe *model; /* whose outputs it joins and may pad; NULL for plain rows */
    struct outputs shapes;      /* so far. The first axis of a plain one counts its rows */
};

/* A plain tensor as one row. */
struct outputs row_of_tensor(struct tensor tensor);
struct outputs row_of_result(const struct result *result);
/* Adds a row's shapes. After a failure they are as before. `subject` is what a message calls it. */
bool stack_admit(struct stack *stack, const struct outputs *row, const char *subject, samepix_error *error);

/* Appends the header of a file of that many rows. Its length does not depend on their number. */
bool stack_header(struct tensor row, int64_t count, enum format format, struct buffer *header,
                  samepix_error *error);

/* A plain stack as it is written. Starts as zeros. */
struct stack_file {
    struct stack stack;
    struct output_file file;
    enum format format;
    int64_t promised; /* the count in its header; -1 if an earlier run wrote that */
    struct buffer header;
};

/* Its header will be for `planned` rows. `kept` of them, which are like `row`, are an earlier run's. */
bool stack_file_open(struct stack_file *stack, const char *path, enum format format, int64_t planned,
                     int64_t kept, struct tensor row, samepix_error *error);
/* The values of all the rows that have been admitted since the last call. */
bool stack_file_append(struct stack_file *stack, struct bytes values, samepix_error *error);
/* Makes its header true, and ends the file. */
bool stack_file_end(struct stack_file *stack, samepix_error *error);
void stack_file_free(struct stack_file *stack, bool keeps_partial);

#endif
