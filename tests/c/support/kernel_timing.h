/* Times a resize that is named in words, such as "pillow bicubic+aa u8 500x375x3 341x256": the whole call,
 * making the plan, and each kernel alone. Each figure is the least CPU time of many runs. */
#ifndef TESTS_KERNEL_TIMING_H
#define TESTS_KERNEL_TIMING_H

#include <time.h>

#include "base/names.h"
#include "random_plan.h"

enum { TURN_MS = 12, LEAST_RUNS = 4 };

struct timed_case {
    samepix_spec spec;
    const struct cpu_level *level;
    struct row_source source;
    uint8_t *output;
};

static inline double thread_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* Reads `count` numbers with an x between them. */
static inline bool read_sizes(char *text, int count, int32_t *const *sizes) {
    for (int index = 0; index < count; index++) {
        *sizes[index] = (int32_t)strtol(text + !!index, &text, 10);
        if (*sizes[index] < 1 || *text != (index + 1 < count ? 'x' : 0))
            return false;
    }
    return true;
}

static inline bool read_case(const char *words, samepix_spec *spec) {
    char library[32], mode[32], type[32], input[32], size[32];
    int values[3];
    samepix_error error;
    if (sscanf(words, "%31s %31s %31s %31s %31s", library, mode, type, input, size) != 5)
        return false;
    char *suffix = strstr(mode, "+aa");
    if (suffix)
        *suffix = 0;
    if (!name_find(library_names, library, &values[0]) || !name_find(mode_names, mode, &values[1]) ||
        !name_find(type_names, type, &values[2]))
        return false;
    *spec = (samepix_spec){.struct_size = sizeof *spec,
                           .input.type = (samepix_type)values[2],
                           .library = (samepix_library)values[0],
                           .mode = (samepix_mode)values[1],
                           .release = SAMEPIX_LATEST_RELEASE,
                           .antialias = suffix ? SAMEPIX_ON : SAMEPIX_UNSET};
    return read_sizes(input, 3,
                      (int32_t *[]){&spec->input.width, &spec->input.height, &spec->input.channels}) &&
           read_sizes(size, 2, (int32_t *[]){&spec->width, &spec->height}) && dialect_resolve(spec, &error);
}

static inline samepix_plan *timed_plan(const struct timed_case *timed) {
    samepix_error error = {0};
    samepix_plan *plan = plan_start(timed->spec.input, &error);
    if (plan && dialect_build(&timed->spec, &plan->chain, &error) &&
        plan_finish_at(plan, timed->level, &error))
        return plan;
    fprintf(stderr, "%s\n", error.message);
    exit(1);
}

static inline void run_nothing(const struct stage *stage, const void *packed,
                               const struct kernel_call *call) {
}

/* What one call includes, if not a kernel by its number. */
enum { WHOLE_CALL = -2, PLAN_ALONE = -1 };

static inline double time_once(const struct timed_case *timed, int part) {
    double start = thread_ms();
    samepix_plan *plan = timed_plan(timed);
    void *scratch = part >= 0 ? calloc(plan->scratch_bytes, 1) : malloc(plan->scratch_bytes);
    samepix_error error;
    if (part >= 0) {
        for (int index = 0; index < plan->kernel_count; index++)
            if (index != part)
                plan->kernels[index].run = run_nothing;
        start = thread_ms();
    }
    if (!scratch ||
        (part != PLAN_ALONE && !plan_run(plan, &timed->source, timed->output, plan_output_stride(plan), 0,
                                         plan->chain.output.height, scratch, &error)))
        abort();
    free(scratch);
    samepix_plan_free(plan);
    return thread_ms() - start;
}

static inline double least_time(const struct timed_case *timed, int part) {
    double least = INFINITY;
    const double end = thread_ms() + (part == PLAN_ALONE ? 1 : TURN_MS);
    for (int runs = 0; runs < LEAST_RUNS || thread_ms() < end; runs++)
        least = fmin(least, time_once(timed, part));
    return least;
}

/* With `once`, makes one plan, runs it and prints nothing, for a tool that counts instructions. */
static inline bool time_case(const char *words, const struct cpu_level *level, bool once) {
    struct timed_case timed = {.level = level};
    if (!read_case(words, &timed.spec)) {
        fprintf(stderr, "not a resize: %s\n", words);
        return false;
    }
    samepix_plan *plan = timed_plan(&timed);
    const samepix_shape shape = timed.spec.input;
    uint8_t *input = calloc(image_bytes(shape), 1);
    timed.source = (struct row_source){.pixels = input, .stride = row_bytes(shape)};
    timed.output = malloc(image_bytes(plan->chain.output));
    if (!input || !timed.output)
        abort();
    if (once) {
        samepix_error error;
        if (samepix_resize(plan, input, timed.source.stride, timed.output, plan_output_stride(plan), &error))
            abort();
    } else {
        /* No kernel's time depends on the values, so long as they are ordinary numbers. */
        memset(input, 0x3c, image_bytes(shape));
        printf("%s: %.4f ms; plan %.4f", words, least_time(&timed, WHOLE_CALL),
               least_time(&timed, PLAN_ALONE));
        for (int index = 0; index < plan->kernel_count; index++)
            printf("; %s %.4f", plan->kernels[index].name, least_time(&timed, index));
        putchar('\n');
    }
    free(input);
    free(timed.output);
    samepix_plan_free(plan);
    return true;
}

#endif
