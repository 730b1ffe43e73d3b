#include "engine/plan/device.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/parallel.h"

/* Below this many bytes, a band takes less time than waking a thread. */
enum { BAND_BYTES = 1 << 20, MIN_BAND_ROWS = 16 };

struct cpu_device {
    struct device device;
    int threads;
};

struct shared_work {
    const struct resize_job *jobs;
    int64_t bands; /* of each job */
    struct buffer *scratch;
    atomic_bool out_of_memory;
};

static void run_band(void *context, int64_t index, int thread) {
    struct shared_work *work = context;
    const struct resize_job *job = &work->jobs[index / work->bands];
    const struct row_source source = {.pixels = job->input, .stride = job->input_stride};
    const int64_t band = index % work->bands, height = job->plan->chain.output.height;
    samepix_error error;
    if (!buffer_reserve(&work->scratch[thread], job->plan->scratch_bytes, &error) ||
        !plan_run(job->plan, &source, job->output, plan_output_stride(job->plan),
                  (int32_t)(height * band / work->bands), (int32_t)(height * (band + 1) / work->bands),
                  work->scratch[thread].data, &error))
        work->out_of_memory = true;
}

static int64_t bands_for(const struct chain *chain, int64_t threads) {
    int64_t by_size = (int64_t)((image_bytes(chain->source) + image_bytes(chain->output)) / BAND_BYTES);
    return MAX(MIN(MIN(threads, by_size), chain->output.height / MIN_BAND_ROWS), 1);
}

static bool run_jobs(struct device *device, const struct resize_job *jobs, size_t count,
                     samepix_error *error) {
    const int threads = ((struct cpu_device *)device)->threads;
    if (!count)
        return true;
    struct shared_work work = {
        .jobs = jobs,
        .bands = bands_for(&jobs[0].plan->chain, DIVIDE_UP(threads, (int64_t)count)),
        .scratch = calloc((size_t)threads, sizeof *work.scratch),
    };
    if (!work.scratch)
        return fail_memory(error);
    parallel_for(threads, (int64_t)count * work.bands, run_band, &work);
    for (int thread = 0; thread < threads; thread++)
        buffer_free(&work.scratch[thread]);
    free(work.scratch);
    return !work.out_of_memory || fail_memory(error);
}

/* When shrinking a lot, decoding takes nearly all the time, and holding the image would only cost memory. */
static bool wants_whole_image(const struct device *device, const struct chain *chain) {
    return bands_for(chain, ((const struct cpu_device *)device)->threads) > 1 &&
           image_bytes(chain->output) >= MAX(image_bytes(chain->source) / 4, BAND_BYTES);
}

static void close_device(struct device *device) {
    free(device);
}

struct device *cpu_device_open(int threads, samepix_error *error) {
    static const struct device_functions functions = {run_jobs, wants_whole_image, close_device};
    struct cpu_device *cpu = malloc(sizeof *cpu);
    if (!cpu) {
        (void)fail_memory(error);
        return NULL;
    }
    *cpu = (struct cpu_device){{&functions, "cpu"}, CLAMP(threads, 1, MAX_THREADS)};
    return &cpu->device;
}
