/* Threads take bands of the result in order. From a decoder, each first reads its band's rows, one thread at
 * a time, and then resizes and stores them while another reads on; so they stay in that thread's cache. */
#include "pipeline/outputs/bands.h"

#include <pthread.h>

#include "base/parallel.h"

/* Below these, threads cost more than they save, or decoding is most of the work and takes them itself. */
enum { LEAST_PIXELS = 1 << 20, MOST_SHRINKAGE = 4 };
/* A band's first few source rows are filtered twice, so it has many more than those. */
enum { BAND_ROWS = 48, LEAST_BANDS_PER_THREAD = 4, MOST_BANDS = 256 };
enum { MOST_THREADS = 16, THREADS_PER_DECODING_ONE = 4, LINE_BYTES = 64 };

/* Source rows that a thread holds. */
struct held_rows {
    const samepix_plan *plan;
    struct row_span span;
    uint8_t *memory;
};

struct bands {
    struct computation *work;
    const samepix_plan *plan;
    const struct row_source *source;
    int32_t height, count;
    struct row_span spans[MOST_BANDS]; /* of the source; neither end ever falls from one band to the next */
    uint8_t *memory; /* for each thread: the plan's scratch, a strip for each scatter, and its source rows */
    size_t thread_bytes;

    pthread_mutex_t lock; /* guards the source, and the fields below */
    int32_t next;
    struct held_rows last;
    bool has_failed;
};

static int64_t pixels_of_shape(samepix_shape shape) {
    return (int64_t)shape.width * shape.height;
}

int band_helpers(const struct computation *work, const samepix_plan *plan, bool is_decoding) {
    const int64_t pixels = pixels_of_shape(plan->chain.output);
    if (!work->destination.count || work->device || pixels < LEAST_PIXELS ||
        pixels * MOST_SHRINKAGE < pixels_of_shape(plan->chain.source))
        return 0;
    const int idle = parallel_idle();
    return MIN(idle - (is_decoding ? (idle + 1) / THREADS_PER_DECODING_ONE : 0), MOST_THREADS - 1);
}

static size_t strip_bytes(const struct scatter *scatter) {
    return scatter->strip ? ROUND_UP(scatter_strip_bytes(scatter), LINE_BYTES) : 0;
}

static uint8_t *held_row(const struct held_rows *rows, int32_t position) {
    return rows->memory + (size_t)(position - rows->span.first) * rows->plan->rings[0].stride;
}

static const uint8_t *read_held_row(void *context, int32_t y, uint8_t *room, samepix_error *error) {
    const struct held_rows *rows = context;
    return held_row(rows, rows->plan->rings[0].position[y - rows->plan->chain.window.y]);
}

/* The rows that the band before has too are copied from it. Only a thread with the lock writes to either. */
static bool fetch_rows(struct bands *bands, const struct held_rows *rows) {
    const struct chain *chain = &bands->plan->chain;
    const struct ring *ring = &bands->plan->rings[0];
    const int32_t shared = MAX(bands->last.span.end - rows->span.first, 0);
    if (shared)
        memmove(rows->memory, held_row(&bands->last, rows->span.first), (size_t)shared * ring->stride);
    bands->last = *rows;
    for (int32_t position = rows->span.first + shared; position < rows->span.end; position++) {
        uint8_t *room = held_row(rows, position);
        const uint8_t *row = bands->source->read(
            bands->source->context, chain->window.y + ring->rows[position], room, bands->work->error);
        if (!row)
            return false;
        if (row != room)
            memmove(room, row, (size_t)chain->window.width * pixel_bytes(chain->source));
    }
    return true;
}

/* The index of the next band, or -1 after a failure. */
static int32_t take_band(struct bands *bands, struct held_rows *rows) {
    pthread_mutex_lock(&bands->lock);
    const int32_t index = bands->next++;
    rows->span = bands->spans[index];
    const bool has_failed = bands->has_failed =
        bands->has_failed || (!bands->source->pixels && !fetch_rows(bands, rows));
    pthread_mutex_unlock(&bands->lock);
    return has_failed ? -1 : index;
}

struct band {
    struct destination destination;
    size_t row_bytes;
};

static void write_band_row(void *context, int32_t y, const uint8_t *row) {
    const struct band *band = context;
    destination_write(&band->destination, y, row, band->row_bytes);
}

static void run_band(void *context, int64_t turn, int thread) {
    struct bands *bands = context;
    const samepix_shape shape = bands->plan->chain.output;
    struct band band = {bands->work->destination, row_bytes(shape)};
    uint8_t *scratch = bands->memory + (size_t)thread * bands->thread_bytes;
    uint8_t *strip = scratch + ROUND_UP(bands->plan->scratch_bytes, LINE_BYTES);
    for (struct scatter *own = band.destination.scatters;
         own < band.destination.scatters + band.destination.count; own++) {
        own->strip = own->strip ? strip : NULL;
        strip += strip_bytes(own);
    }
    struct held_rows rows = {bands->plan, .memory = strip};
    const struct row_source held = {.read = read_held_row, .context = &rows};
    const int32_t start = take_band(bands, &rows) * bands->height;
    /* Rows in memory cannot fail to be read. */
    if (start >= 0)
        (void)plan_run_rows(bands->plan, bands->source->pixels ? bands->source : &held,
                            &(struct row_sink){write_band_row, &band}, start,
                            MIN(start + bands->height, shape.height), scratch, &(samepix_error){0});
}

/* Returns the most source rows of any band. */
static int32_t find_spans(struct bands *bands) {
    int32_t end = 0, first = INT32_MAX, most = 0;
    for (int32_t index = 0; index < bands->count; index++) {
        const struct row_span span =
            plan_source_rows(bands->plan, index * bands->height,
                             MIN((index + 1) * bands->height, bands->plan->chain.output.height));
        end = span.first < span.end ? MAX(end, span.end) : end;
        bands->spans[index] = (struct row_span){span.first < span.end ? span.first : end, end};
    }
    for (struct row_span *span = bands->spans + bands->count; span-- > bands->spans;) {
        span->first = first = MIN(first, span->first);
        most = MAX(most, span->end - span->first);
    }
    return most;
}

bool scatter_in_bands(struct computation *work, const samepix_plan *plan, const struct row_source *source,
                      int helpers) {
    const int32_t height = plan->chain.output.height;
    const int64_t usual = BAND_ROWS * DIVIDE_UP((int64_t)height, plan->chain.window.height);
    struct bands bands = {work,
                          plan,
                          source,
                          (int32_t)MIN(usual, height / (helpers + 1) / LEAST_BANDS_PER_THREAD),
                          .thread_bytes = ROUND_UP(plan->scratch_bytes, LINE_BYTES),
                          .lock = PTHREAD_MUTEX_INITIALIZER};
    int32_t patch = 1;
    for (int index = 0; index < work->destination.count; index++) {
        const struct scatter *scatter = &work->destination.scatters[index];
        bands.thread_bytes += strip_bytes(scatter);
        patch *= scatter->strip && patch % scatter->arrangement.length[OF_ROW]
                     ? (int32_t)scatter->arrangement.length[OF_ROW]
                     : 1;
    }
    bands.height = ROUND_UP(MAX(bands.height, DIVIDE_UP(height, MOST_BANDS)), patch);
    bands.count = DIVIDE_UP(height, bands.height);
    bands.thread_bytes += source->pixels ? 0 : (size_t)find_spans(&bands) * plan->rings[0].stride;
    const int threads = MIN(helpers + 1, bands.count);
    if (!buffer_reserve(&work->pipeline->scratch, (size_t)threads * bands.thread_bytes, work->error))
        return false;
    bands.memory = work->pipeline->scratch.data;
    parallel_for(threads, bands.count, run_band, &bands);
    pthread_mutex_destroy(&bands.lock);
    return !bands.has_failed;
}
