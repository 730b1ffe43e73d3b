#include "pipeline/outputs/bands.h"

#include "base/parallel.h"

/* Below these, threads cost more than they save, or decoding is most of the work and is best streamed. */
enum { LEAST_PIXELS = 1 << 20, MOST_SHRINKAGE = 4 };
enum { BANDS_PER_THREAD = 16, MOST_THREADS = 16, LINE_BYTES = 64 };

struct bands {
    const struct destination *destination;
    const samepix_plan *plan;
    const struct row_source *source;
    int32_t height;
    uint8_t *memory; /* for each thread: the plan's scratch, then a strip for each scatter */
    size_t thread_bytes;
};

static int64_t pixels_of_shape(samepix_shape shape) {
    return (int64_t)shape.width * shape.height;
}

bool scatters_in_bands(const struct computation *work, const samepix_plan *plan) {
    const int64_t pixels = pixels_of_shape(plan->chain.output);
    return work->destination.count && !work->device && pixels >= LEAST_PIXELS &&
           pixels * MOST_SHRINKAGE >= pixels_of_shape(plan->chain.source) && parallel_idle();
}

static size_t strip_bytes(const struct scatter *scatter) {
    return scatter->strip ? ROUND_UP(scatter_strip_bytes(scatter), LINE_BYTES) : 0;
}

struct band {
    struct destination destination;
    size_t row_bytes;
};

static void write_band_row(void *context, int32_t y, const uint8_t *row) {
    const struct band *band = context;
    destination_write(&band->destination, y, row, band->row_bytes);
}

static void run_band(void *context, int64_t index, int thread) {
    const struct bands *bands = context;
    const samepix_shape shape = bands->plan->chain.output;
    struct band band = {*bands->destination, row_bytes(shape)};
    uint8_t *scratch = bands->memory + (size_t)thread * bands->thread_bytes;
    uint8_t *strip = scratch + ROUND_UP(bands->plan->scratch_bytes, LINE_BYTES);
    for (struct scatter *own = band.destination.scatters;
         own < band.destination.scatters + band.destination.count; own++) {
        own->strip = own->strip ? strip : NULL;
        strip += strip_bytes(own);
    }
    /* Rows in memory cannot fail to be read. */
    const int32_t start = (int32_t)index * bands->height;
    (void)plan_run_rows(bands->plan, bands->source, &(struct row_sink){write_band_row, &band}, start,
                        MIN(start + bands->height, shape.height), scratch, &(samepix_error){0});
}

bool scatter_in_bands(struct computation *work, const samepix_plan *plan, const struct row_source *source) {
    const int threads = MIN(parallel_idle() + 1, MOST_THREADS);
    const int32_t height = plan->chain.output.height;
    struct bands bands = {&work->destination, plan, source, DIVIDE_UP(height, threads * BANDS_PER_THREAD),
                          .thread_bytes = ROUND_UP(plan->scratch_bytes, LINE_BYTES)};
    int32_t patch = 1;
    for (int index = 0; index < work->destination.count; index++) {
        const struct scatter *scatter = &work->destination.scatters[index];
        bands.thread_bytes += strip_bytes(scatter);
        patch *= scatter->strip && patch % scatter->arrangement.length[OF_ROW]
                     ? (int32_t)scatter->arrangement.length[OF_ROW]
                     : 1;
    }
    bands.height = ROUND_UP(bands.height, patch);
    if (!buffer_reserve(&work->pipeline->scratch, (size_t)threads * bands.thread_bytes, work->error))
        return false;
    bands.memory = work->pipeline->scratch.data;
    parallel_for(threads, DIVIDE_UP(height, bands.height), run_band, &bands);
    return true;
}
