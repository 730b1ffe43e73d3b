/* Runs seeded random batches on cuda:0 from several threads at once, and compares every byte with scalar.
 * Usage: device_resize [CASES [FIRST_SEED [THREADS [BUDGET_KIB]]]] */
#include <stdatomic.h>

#include "base/parallel.h"
#include "entry.h"
#include "support/device_jobs.h"

enum { CASES_PER_CALL = 6, MAX_COPIES = 3 };

struct check {
    struct device *device;
    uint64_t first_seed;
    int64_t cases;
    atomic_int failures;
};

/* As a decoder that may leave some columns before the window, and need not leave as many in every row. */
static const uint8_t *read_row(void *context, int32_t y, uint8_t *room, samepix_error *error) {
    const struct resize_job *job = context;
    const struct chain *chain = &job->plan->chain;
    const size_t size = pixel_bytes(chain->source),
                 skipped = (size_t)chain->window.x / (y % 7 ? 2 : 1) * size;
    memset(room, 0xee, row_bytes(chain->source) + ROW_SLACK);
    memcpy(room, job->input + (size_t)y * job->input_stride + skipped, row_bytes(chain->source) - skipped);
    return room + ((size_t)chain->window.x * size - skipped);
}

/* The first comes row by row. */
static bool run_jobs(struct device *device, struct resize_job *jobs, size_t count, samepix_error *error) {
    const struct row_source source = {.read = read_row, .context = jobs};
    return device->functions->run_rows(device, jobs->plan, &source, jobs->output, error) &&
           device->functions->run(device, jobs + 1, count - 1, error);
}

static void check_call(void *context, int64_t call, int thread) {
    struct check *check = context;
    const int64_t cases = MIN(CASES_PER_CALL, check->cases - call * CASES_PER_CALL);
    samepix_plan *plans[CASES_PER_CALL];
    struct resize_job jobs[CASES_PER_CALL * MAX_COPIES] = {0};
    uint64_t seeds[CASES_PER_CALL * MAX_COPIES];
    size_t count = 0;
    for (int64_t index = 0; index < cases; index++) {
        const uint64_t seed = check->first_seed + (uint64_t)(call * CASES_PER_CALL + index);
        struct random random = {~seed};
        plans[index] = random_plan(seed, SAMEPIX_SCALAR);
        for (int copies = one_in(&random, 8) ? MAX_COPIES : 1; copies; copies--) {
            seeds[count] = seed;
            jobs[count++] = random_job(&random, plans[index]);
        }
    }
    samepix_error error;
    const bool ran = run_jobs(check->device, jobs, count, &error);
    if (!ran) {
        fprintf(stderr, "%s\n", error.message);
        check->failures++;
    }
    for (size_t index = 0; index < count; index++) {
        if (ran && !equals_scalar(&jobs[index])) {
            fprintf(stderr, "seed %llu differs from scalar\n", (unsigned long long)seeds[index]);
            check->failures++;
        }
        free_job(&jobs[index]);
    }
    for (int64_t index = 0; index < cases; index++)
        samepix_plan_free(plans[index]);
}

int main(int argc, char **argv) {
    long settings[] = {600, 1, 6, 0};
    for (int index = 1; index < argc && index <= 4; index++)
        settings[index - 1] = strtol(argv[index], NULL, 10);
    struct check check = {open_first_gpu((size_t)settings[3] << 10), (uint64_t)settings[1], settings[0]};
    parallel_for((int)settings[2], DIVIDE_UP(check.cases, CASES_PER_CALL), check_call, &check);
    device_close(check.device);
    printf("%ld cases, %d failures (CUDA: %s)\n", settings[0], check.failures, cuda_build_description());
    return check.failures > 0;
}
