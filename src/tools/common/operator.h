/* What the commands for tensor operators share: reading operands, and writing one result. */
#ifndef TOOLS_COMMON_OPERATOR_H
#define TOOLS_COMMON_OPERATOR_H

#include "base/io/path.h"
#include "engine/ops/operand.h"
#include "pipeline/devices.h"
#include "recipe/options.h"
#include "tools/common/running.h"

struct operator_run {
    const char *output;
    enum format format;
    samepix_type dtype;
    int64_t max_elements, max_work;
    samepix_isa isa;
    struct running running;
    struct workers workers;

    const char *input;
    struct op_runner runner;
    struct timings timings;
    const char *culprit; /* the file that a failure is about */
    struct path crop_path;
    struct notices said;
    samepix_error error;
};

/* These fill a struct operator_run. */
extern const struct option_group result_options, work_options;

void operator_init(struct operator_run *run);
/* Takes the input's name, checks the output against it and `other_inputs`, which may be NULL, and opens the
 * device. */
bool operator_start(struct operator_run *run, struct operands operands, const char *const other_inputs[2]);
/* Reports the outcome, closes the device, and returns the exit status. */
int operator_finish(struct operator_run *run, bool done);
/* These two name the file that the next failure is about. The first takes NULL for none, and is always true.
 */
bool operator_blame(struct operator_run *run, const char *input);
void operator_blame_output(struct operator_run *run);
/* Says those of the notices about the input that have not been said. */
void operator_warn(struct operator_run *run, const struct notices *notices);

/* Starts as zeros. */
struct operand {
    struct tensor tensor;
    struct source source;
    struct buffer storage;
};

bool operand_open(struct operator_run *run, struct operand *operand, const char *path);
/* Reads a .npy file that is open. */
bool operand_read(struct operator_run *run, struct operand *operand);
bool operand_load(struct operator_run *run, struct operand *operand, const char *path);
void operand_free(struct operand *operand);

/* Settles the format, and checks that it holds tensors. */
bool operator_expect_tensor(struct operator_run *run);
/* Gives a described result the type asked for, and memory to free(). */
bool operator_allocate(struct operator_run *run, struct tensor *result);
/* `start_ms` is when the computation began. `channels` is the last axis if that holds a pixel, and else 0. */
bool operator_write(struct operator_run *run, const struct tensor *result, int32_t channels, double start_ms);

#endif
