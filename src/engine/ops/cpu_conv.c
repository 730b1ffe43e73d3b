#include <stdlib.h>

#include "engine/kernels/kernel.h"
#include "engine/ops/cpu.h"
#include "engine/ops/memory.h"

/* Past this, padding takes more memory than the tensors justify. */
enum { MAX_MEMORY_RATIO = 4, FREE_ELEMENTS = 1 << 22 };
/* Rough costs in cycles when lanes are channels: of a step of a sum, and of finding a term and an output. */
enum { STEP_COST = 5, TERM_COST = 10, OUTPUT_COST = 60 };

static void measure_axis(struct conv_tasks *tasks, int index) {
    const struct conv_axis *axis = &tasks->job->conv.axes[index];
    const struct conv_phase *phases =
        (const struct conv_phase *)tasks->job->arrays[OP_PHASES] + axis->first_phase;
    int64_t low = INT64_MAX, high = INT64_MIN;
    for (const struct conv_phase *phase = phases; phase < phases + axis->phases; phase++) {
        if (phase->terms) {
            low = MIN(low, phase->first_input - (phase->terms - 1) * axis->input_step);
            high = MAX(high, phase->first_input);
        }
    }
    tasks->low[index] = low > high ? 0 : low;
    tasks->padded[index] = (low > high ? 0 : high - low) + DIVIDE_UP(axis->outputs, axis->stride);
}

/* False if padding would take too much memory. */
static bool measure_padding(struct conv_tasks *tasks, int64_t tile) {
    const struct conv_layout *conv = &tasks->job->conv;
    double volume = 1;
    for (int axis = 0; axis < CONV_AXES; axis++) {
        measure_axis(tasks, axis);
        volume *= (double)tasks->padded[axis];
    }
    const double planes = (double)(conv->images * conv->groups * conv->inputs);
    const double elements = planes * (double)tasks->pixels + (double)tasks->job->output_count;
    if (volume * planes > MAX_MEMORY_RATIO * elements + FREE_ELEMENTS)
        return false;
    int64_t last_position = 0;
    for (int axis = 0; axis < CONV_AXES; axis++)
        last_position =
            last_position * tasks->padded[axis] + (conv->axes[axis].outputs - 1) / conv->axes[axis].stride;
    tasks->tiles = last_position / tile + 1;
    /* An odd number of cache lines spreads the channels over all the cache's sets. */
    const int64_t line = KERNEL_ALIGNMENT / (int64_t)type_size(tasks->job->type);
    tasks->pitch = volume < (double)tile ? (int64_t)volume : ROUND_UP((int64_t)volume, line) | line;
    return true;
}

static bool padding_pays(const struct conv_tasks *tasks, const struct op_kernels *kernels) {
    const struct conv_layout *conv = &tasks->job->conv;
    const double inputs = (double)conv->inputs, taps = (double)tasks->taps;
    double terms = taps;
    for (const struct conv_axis *axis = conv->axes; axis < conv->axes + CONV_AXES; axis++)
        terms *= (double)MIN(axis->inputs, DIVIDE_UP(axis->outputs, axis->stride));
    const int64_t vectors = tasks->tiles * kernels->conv_tile / kernels->lanes;
    const int64_t blocks = DIVIDE_UP(conv->outputs, (int64_t)CONV_BLOCK * kernels->lanes);
    /* Two vectors are multiplied in a cycle. */
    return (double)vectors * taps * inputs * (double)MAX(conv->outputs, 2) / 2 <
           (double)blocks * (terms * (STEP_COST * inputs + TERM_COST) + (double)tasks->results * OUTPUT_COST);
}

/* A zero of the padding times any other weight would not be zero. */
static bool weights_are_finite(const struct op_job *job) {
    const size_t count = job->array_bytes[OP_WEIGHTS] / type_size(job->type);
    const float *singles = job->arrays[OP_WEIGHTS];
    const double *doubles = job->arrays[OP_WEIGHTS];
    int others = 0;
    for (size_t index = 0; index < count; index++)
        others |= job->type == SAMEPIX_F32 ? !isfinite(singles[index]) : !isfinite(doubles[index]);
    return !others;
}

/* Zeros follow the elements, for vectors that start among the last of them. */
static void *allocate_with_slack(const struct op_job *job, int64_t elements, int64_t slack) {
    const size_t size = type_size(job->type);
    uint8_t *memory = op_allocate((size_t)(elements + slack) * size);
    if (memory)
        memset(memory + (size_t)elements * size, 0, (size_t)slack * size);
    return memory;
}

static bool run_by_position(struct conv_tasks *tasks, const struct op_kernels *kernels, int threads) {
    const struct conv_layout *conv = &tasks->job->conv;
    const int64_t planes = conv->images * conv->groups * conv->inputs;
    tasks->input = allocate_with_slack(tasks->job, planes * tasks->pitch, kernels->conv_tile);
    if (!tasks->input)
        return false;
    parallel_for(threads, planes, kernels->conv_pad, tasks);
    parallel_for(threads, conv->images * conv->groups * tasks->tiles, kernels->conv_by_position, tasks);
    free(tasks->input);
    return true;
}

static bool run_by_channel(struct conv_tasks *tasks, const struct op_kernels *kernels, int threads) {
    const struct conv_layout *conv = &tasks->job->conv;
    tasks->tiles = DIVIDE_UP(conv->images * tasks->results, CONV_RUN);
    parallel_for(threads, conv->groups * tasks->blocks * tasks->tiles, kernels->conv_by_channel, tasks);
    return true;
}

bool conv_run_vectors(const struct op_job *job, const struct op_kernels *kernels, int threads,
                      samepix_error *error) {
    const struct conv_layout *conv = &job->conv;
    struct conv_tasks tasks = {.job = job, .pixels = 1, .taps = 1, .results = 1};
    for (int axis = 0; axis < CONV_AXES; axis++) {
        tasks.pixels *= conv->axes[axis].inputs;
        tasks.taps *= conv->axes[axis].taps;
        tasks.results *= conv->axes[axis].outputs;
    }
    const bool pads = measure_padding(&tasks, kernels->conv_tile) && padding_pays(&tasks, kernels) &&
                      weights_are_finite(job);
    const int64_t widest = (int64_t)CONV_BLOCK * kernels->lanes;
    tasks.block = pads ? CONV_BLOCK : MIN(conv->outputs, widest);
    tasks.blocks = DIVIDE_UP(conv->outputs, tasks.block);
    const int64_t blocks = conv->groups * tasks.blocks;
    tasks.weights = allocate_with_slack(job, blocks * tasks.taps * conv->inputs * tasks.block, widest);
    if (!tasks.weights)
        return fail_memory(error);
    parallel_for(threads, blocks, kernels->conv_pack_weights, &tasks);
    const bool done = (pads ? run_by_position : run_by_channel)(&tasks, kernels, threads);
    free(tasks.weights);
    return done || fail_memory(error);
}
