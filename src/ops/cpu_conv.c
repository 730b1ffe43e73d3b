#include <stdlib.h>

#include "kernels/kernel.h"
#include "ops/cpu.h"
#include "ops/memory.h"

/* Past these, padding wastes more time than vectors save, or more memory than the tensors justify. */
enum { MAX_PADDING_RATIO = 64, MAX_MEMORY_RATIO = 4, FREE_ELEMENTS = 1 << 22 };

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

/* False if padding would not pay. */
static bool measure(struct conv_tasks *tasks, int64_t tile) {
    const struct conv_layout *conv = &tasks->job->conv;
    double volume = 1;
    tasks->pixels = tasks->taps = tasks->results = 1;
    for (int axis = 0; axis < CONV_AXES; axis++) {
        measure_axis(tasks, axis);
        volume *= (double)tasks->padded[axis];
        tasks->pixels *= conv->axes[axis].inputs;
        tasks->taps *= conv->axes[axis].taps;
        tasks->results *= conv->axes[axis].outputs;
    }
    const double planes = (double)(conv->images * conv->groups * conv->inputs);
    const double elements = planes * (double)tasks->pixels + (double)tasks->job->output_count;
    if (volume > MAX_PADDING_RATIO * (double)MIN(tasks->pixels, tasks->results) ||
        volume * planes > MAX_MEMORY_RATIO * elements + FREE_ELEMENTS)
        return false;
    int64_t last_position = 0;
    for (int axis = 0; axis < CONV_AXES; axis++)
        last_position =
            last_position * tasks->padded[axis] + (conv->axes[axis].outputs - 1) / conv->axes[axis].stride;
    tasks->tiles = last_position / tile + 1;
    tasks->blocks = DIVIDE_UP(conv->outputs, CONV_BLOCK);
    /* An odd number of cache lines spreads the channels over all the cache's sets. */
    const int64_t line = KERNEL_ALIGNMENT / (int64_t)type_size(tasks->job->type);
    tasks->pitch = volume < (double)tile ? (int64_t)volume : ROUND_UP((int64_t)volume, line) | line;
    return true;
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

bool conv_run_vectors(const struct op_job *job, const struct op_kernels *kernels, int threads,
                      samepix_error *error) {
    const struct conv_layout *conv = &job->conv;
    struct conv_tasks tasks = {.job = job};
    if (!measure(&tasks, kernels->conv_tile) || !weights_are_finite(job)) {
        op_run_scalar(job, threads);
        return true;
    }
    const size_t size = type_size(job->type), slack = (size_t)kernels->conv_tile * size;
    const int64_t planes = conv->images * conv->groups * conv->inputs, blocks = conv->groups * tasks.blocks;
    const size_t input_bytes = (size_t)(planes * tasks.pitch) * size;
    tasks.input = op_allocate(input_bytes + slack);
    tasks.weights = op_allocate((size_t)(blocks * tasks.taps * conv->inputs * CONV_BLOCK) * size);
    const bool allocated = tasks.input && tasks.weights;
    if (allocated) {
        memset((uint8_t *)tasks.input + input_bytes, 0, slack);
        parallel_for(threads, planes, kernels->conv_pad, &tasks);
        parallel_for(threads, blocks, kernels->conv_pack_weights, &tasks);
        parallel_for(threads, conv->images * conv->groups * tasks.tiles, kernels->conv_multiply, &tasks);
    }
    free(tasks.input);
    free(tasks.weights);
    return allocated || fail_memory(error);
}
