/* Times a batch of 1920x1080 RGB images resized to 224x224 with antialiased bicubic on cuda:0, and the copies
 * that bound it. Prints "NAME MILLISECONDS BYTES" for each, the best of a few rounds. Usage: gpu_benchmark
 * [IMAGES] */
#include "base/clock.h"
#include "entry.h"
#include "jobs.h"
#include "support/random_plan.h"

enum { ROUNDS = 5, REPEATS = 10 };

struct bench {
    struct device *device;
    const struct gpu *gpu;
    struct gpu_batch batch;
    struct resize_job *jobs;
    size_t count, copy_bytes;
    int rounds, repeats;
    samepix_error error;
};

static void require(bool condition, const struct bench *bench) {
    if (condition)
        return;
    fprintf(stderr, "benchmark: %s\n", bench->error.status ? bench->error.message : "out of memory");
    exit(1);
}

static bool launch_kernels(struct bench *bench) {
    return gpu_batch_launch(&bench->batch, &bench->error);
}

static bool run_whole_jobs(struct bench *bench) {
    return bench->device->functions->run(bench->device, bench->jobs, bench->count, &bench->error);
}

static bool copy_on_gpu(struct bench *bench) {
    const struct gpu_batch *batch = &bench->batch;
    return gpu_copy(bench->gpu, batch->stream, batch->memory + bench->copy_bytes, batch->memory,
                    bench->copy_bytes, &bench->error);
}

static bool upload_pinned(struct bench *bench) {
    const struct gpu_batch *batch = &bench->batch;
    return gpu_upload(bench->gpu, batch->stream, batch->memory, batch->pinned, bench->copy_bytes,
                      &bench->error);
}

static void report(struct bench *bench, const char *group, const char *name, bool (*action)(struct bench *),
                   int repeats, size_t bytes) {
    double best = INFINITY;
    for (int round = 0; round < bench->rounds; round++) {
        const double start = clock_ms();
        for (int repeat = 0; repeat < repeats; repeat++)
            require(action(bench), bench);
        require(gpu_wait(bench->gpu, bench->batch.stream, &bench->error), bench);
        best = fmin(best, (clock_ms() - start) / repeats);
    }
    printf("%s-%s %.4f %zu\n", group, name, best, bytes);
}

/* Every image is the same, so one result on the CPU checks them all. Leaves them cleared. */
static void check_results(struct bench *bench, const uint8_t *expected, size_t bytes) {
    for (size_t index = 0; index < bench->count; index++) {
        require(!memcmp(bench->jobs[index].output, expected, bytes) ||
                    fail(&bench->error, SAMEPIX_BAD_INPUT, "image %zu differs from the CPU's", index),
                bench);
        memset(bench->jobs[index].output, 0, bytes);
    }
}

/* All the images in one batch, which stays on the GPU. */
static void load_batch(struct bench *bench) {
    const struct chain *chain = &bench->jobs->plan->chain;
    const struct section whole = {chain, 0, chain->length, {0, 0, chain->output.width, chain->output.height}};
    struct route *route = route_build(&whole, &bench->error);
    struct piece *pieces = calloc(bench->count, sizeof *pieces);
    require(route && pieces && gpu_batch_reset(&bench->batch, bench->count * route->bytes, &bench->error),
            bench);
    for (size_t index = 0; index < bench->count; index++) {
        const struct resize_job *job = &bench->jobs[index];
        pieces[index] = (struct piece){route, job->input,  job->input_stride,
                                       false, job->output, row_bytes(chain->output)};
    }
    gpu_batch_add(&bench->batch, pieces, bench->count);
    gpu_batch_copy_in(&bench->batch, pieces, bench->count);
    require(gpu_batch_run(&bench->batch, &bench->error), bench);
    gpu_batch_copy_out(&bench->batch, pieces, bench->count);
    free(pieces);
    route_free(route);
}

static void time_resize(struct bench *bench, const char *name, samepix_library library, samepix_type type) {
    const samepix_spec spec = {sizeof spec,
                               {1920, 1080, 3, type},
                               224,
                               224,
                               .library = library,
                               .mode = SAMEPIX_BICUBIC,
                               .antialias = SAMEPIX_ON};
    samepix_plan *plan = NULL;
    require(!samepix_plan_create(&spec, &plan, &bench->error), bench);
    const size_t in_bytes = image_bytes(spec.input), out_bytes = image_bytes(plan->chain.output);
    const size_t stride = row_bytes(spec.input), count = bench->count;
    uint8_t *inputs = malloc(count * in_bytes), *outputs = calloc(count + 1, out_bytes);
    require(inputs && outputs, bench);
    uint8_t *expected = outputs + count * out_bytes;
    struct random random = {1};
    for (size_t at = 0; at < in_bytes; at += type_size(type))
        store_sample(type, inputs + at, random_from(&random, 0, 255), ROUND_HALF_EVEN);
    require(!samepix_resize(plan, inputs, stride, expected, plan_output_stride(plan), &bench->error), bench);
    for (size_t index = 0; index < count; index++) {
        memmove(inputs + index * in_bytes, inputs, in_bytes);
        bench->jobs[index] =
            (struct resize_job){plan, inputs + index * in_bytes, stride, outputs + index * out_bytes};
    }

    load_batch(bench);
    check_results(bench, expected, out_bytes);
    report(bench, name, "kernels", launch_kernels, bench->repeats, count * (in_bytes + out_bytes));
    report(bench, name, "transfers", run_whole_jobs, 1, count * in_bytes);
    check_results(bench, expected, out_bytes);
    free(inputs);
    free(outputs);
    samepix_plan_free(plan);
}

int main(int argc, char **argv) {
    const long images = argc > 1 ? MAX(strtol(argv[1], NULL, 10), 1) : 256;
    /* One image is a trial of the program itself. */
    struct bench bench = {
        .count = (size_t)images, .rounds = images > 1 ? ROUNDS : 1, .repeats = images > 1 ? REPEATS : 1};
    bench.device = cuda_device_open(0, 0, &bench.error);
    bench.jobs = calloc(bench.count, sizeof *bench.jobs);
    require(bench.device && bench.jobs, &bench);
    bench.gpu = bench.batch.gpu = gpu_of(bench.device);
    require(gpu_enter(bench.gpu, &bench.error), &bench);
    printf("# %s\n", bench.gpu->model);
    time_resize(&bench, "pillow-u8", SAMEPIX_PILLOW, SAMEPIX_U8);
    time_resize(&bench, "torch-u8", SAMEPIX_TORCH, SAMEPIX_U8);
    time_resize(&bench, "torch-f32", SAMEPIX_TORCH, SAMEPIX_F32);
    bench.copy_bytes = MIN(bench.batch.capacity / 2, (size_t)1 << 30);
    report(&bench, "copy", "device", copy_on_gpu, bench.repeats, 2 * bench.copy_bytes);
    report(&bench, "copy", "upload", upload_pinned, 1, bench.copy_bytes);
    gpu_batch_free(&bench.batch);
    gpu_leave(bench.gpu);
    device_close(bench.device);
    free(bench.jobs);
    return 0;
}
