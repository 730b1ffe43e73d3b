/* A job that is too large is halved by its output for as long as that saves memory. Where it does not,
 * because each output reads most of the input, the chain is cut in two, and the image at the cut waits on the
 * host. */
#include "jobs.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/parallel.h"

/* One thread copies to pinned memory at a fraction of the speed of the bus. */
enum { MAX_COPY_THREADS = 16, PARCELS_PER_BATCH = 4 };

/* An image on the host. `pixels` is the address of pixel (x, y). */
struct view {
    uint8_t *pixels;
    size_t stride, plane_stride;
    int32_t x, y;
    bool is_pinned;
};

/* Pieces that join a batch together. */
struct parcel {
    size_t first, count, bytes;
};

struct work {
    struct gpu_queue *queue;
    struct route *routes;
    struct buffer pieces, parcels;
    atomic_bool failed;
    samepix_error *error;
};

static uint8_t *address_in(struct view view, samepix_window window, size_t pixel_step) {
    if (!window.width)
        return view.pixels;
    return view.pixels + (size_t)(window.y - view.y) * view.stride + (size_t)(window.x - view.x) * pixel_step;
}

static bool add_piece(struct work *work, const struct route *route, const struct section *section,
                      struct view in, struct view out) {
    const struct piece piece = {
        .route = route,
        .input = address_in(in, route->input, pixel_bytes(chain_shape_at(section->chain, section->first))),
        .input_stride = in.stride,
        .input_is_pinned = in.is_pinned,
        .output = address_in(out, section->window, route->result.row_bytes / (size_t)section->window.width),
        .output_stride = out.stride,
        .plane_stride = out.plane_stride,
    };
    const struct parcel alone = {work->pieces.size / sizeof piece, 1, route->bytes};
    if (!buffer_append(&work->pieces, &piece, sizeof piece, work->error))
        return false;
    struct parcel *last = alone.first ? (struct parcel *)(work->parcels.data + work->parcels.size) - 1 : NULL;
    if (!last || last->bytes + alone.bytes > work->queue->usual_bytes / PARCELS_PER_BATCH)
        return buffer_append(&work->parcels, &alone, sizeof alone, work->error);
    last->count++;
    last->bytes += alone.bytes;
    return true;
}

static void run_parcel(void *context, int64_t index, int thread) {
    struct work *work = context;
    const struct parcel *parcel = (const struct parcel *)work->parcels.data + index;
    struct piece *pieces = (struct piece *)work->pieces.data + parcel->first;
    samepix_error error;
    if (!work->failed && !gpu_queue_run(work->queue, pieces, parcel->count, parcel->bytes, &error) &&
        !atomic_exchange(&work->failed, true))
        *work->error = error;
}

static bool run_pieces(struct work *work) {
    const int64_t count = (int64_t)(work->parcels.size / sizeof(struct parcel));
    parallel_for(count > 1 ? MIN(available_cpus(), MAX_COPY_THREADS) : 1, count, run_parcel, work);
    work->pieces.size = work->parcels.size = 0;
    return !work->failed;
}

static bool add_section(struct work *work, const struct section *section, struct view in, struct view out);

static bool run_in_two_parts(struct work *work, const struct section *section, struct view in,
                             struct view out) {
    const int cut = (section->first + section->end) / 2;
    const struct section later = {section->chain, cut, section->end, section->window};
    const struct section earlier = {section->chain, section->first, cut, section_input(&later)};
    const samepix_window window = earlier.window;
    const size_t stride = (size_t)window.width * pixel_bytes(chain_shape_at(section->chain, cut));
    const struct view between = {malloc(MAX(stride * (size_t)window.height, 1)), stride, 0, window.x,
                                 window.y};
    if (!between.pixels)
        return fail_memory(work->error);
    const bool done = (!window.width || add_section(work, &earlier, in, between)) && run_pieces(work) &&
                      add_section(work, &later, between, out) && run_pieces(work);
    free(between.pixels);
    return done;
}

struct halving {
    struct section halves[2];
    size_t bytes; /* of the larger half; SIZE_MAX if there is only one pixel to share */
};

static bool try_halving(const struct section *section, enum direction direction, struct halving *best,
                        samepix_error *error) {
    struct halving trial = {{*section, *section}, 0};
    samepix_window *one = &trial.halves[0].window, *other = &trial.halves[1].window;
    if (direction == ALONG_X) {
        other->x += one->width /= 2;
        other->width -= one->width;
    } else {
        other->y += one->height /= 2;
        other->height -= one->height;
    }
    if (!one->width || !one->height)
        return true;
    for (int half = 0; half < 2; half++) {
        struct route *route = route_build(&trial.halves[half], error);
        if (!route)
            return false;
        trial.bytes = MAX(trial.bytes, route->bytes);
        route_free(route);
    }
    if (trial.bytes < best->bytes)
        *best = trial;
    return true;
}

static bool add_section(struct work *work, const struct section *section, struct view in, struct view out) {
    struct route *route = route_build(section, work->error);
    if (!route)
        return false;
    const size_t bytes = route->bytes, worthwhile = bytes / 4 * 3, most = work->queue->most_bytes;
    struct halving best = {.bytes = SIZE_MAX};
    /* Bands of rows come first, since they are copied in long runs. */
    const bool tried = bytes <= work->queue->usual_bytes ||
                       (try_halving(section, ALONG_Y, &best, work->error) &&
                        (best.bytes <= worthwhile || try_halving(section, ALONG_X, &best, work->error)));
    if (tried && best.bytes > worthwhile && bytes <= most) {
        route->next = work->routes;
        work->routes = route;
        return add_piece(work, route, section, in, out);
    }
    route_free(route);
    if (!tried)
        return false;
    if (best.bytes > worthwhile && section->end - section->first > 1)
        return run_in_two_parts(work, section, in, out);
    if (best.bytes == SIZE_MAX)
        return fail(work->error, SAMEPIX_NO_MEMORY,
                    "one pixel of the result needs %zu KiB of GPU memory, and a batch may take %zu; raise "
                    "--device-memory, or use --device cpu",
                    DIVIDE_UP(bytes, 1024), most / 1024);
    return add_section(work, &best.halves[0], in, out) && add_section(work, &best.halves[1], in, out);
}

static struct section whole_of(const struct chain *chain) {
    return (struct section){chain, 0, chain->length, {0, 0, chain->output.width, chain->output.height}};
}

static struct view output_of(const struct resize_job *job) {
    const size_t stride = plan_output_stride(job->plan);
    return (struct view){job->output, stride, stride * (size_t)job->plan->chain.output.height};
}

/* Runs what is left if all was `added`, and frees the work. */
static bool finish(struct work *work, bool added) {
    const bool done = added && run_pieces(work);
    for (struct route *next = NULL; work->routes; work->routes = next) {
        next = work->routes->next;
        route_free(work->routes);
    }
    buffer_free(&work->pieces);
    buffer_free(&work->parcels);
    return done;
}

bool gpu_jobs_run(struct gpu_queue *queue, const struct resize_job *jobs, size_t count,
                  samepix_error *error) {
    struct work work = {.queue = queue, .error = error};
    const struct route *shared = NULL; /* of the job before, if that went whole */
    bool added = true;
    for (size_t index = 0; index < count && added; index++) {
        const struct resize_job *job = &jobs[index];
        const struct chain *chain = &job->plan->chain;
        const struct section whole = whole_of(chain);
        const struct view in = {(uint8_t *)job->input, job->input_stride, 0, -chain->window.x,
                                -chain->window.y};
        if (shared && job->plan == job[-1].plan) {
            added = add_piece(&work, shared, &whole, in, output_of(job));
            continue;
        }
        const struct route *before = work.routes;
        added = add_section(&work, &whole, in, output_of(job));
        shared = added && work.routes->next == before && work.pieces.size ? work.routes : NULL;
    }
    return finish(&work, added);
}

bool gpu_jobs_run_window(struct gpu_queue *queue, const struct resize_job *job, bool is_pinned,
                         samepix_error *error) {
    struct work work = {.queue = queue, .error = error};
    const struct section whole = whole_of(&job->plan->chain);
    const struct view in = {(uint8_t *)job->input, job->input_stride, .is_pinned = is_pinned};
    return finish(&work, add_section(&work, &whole, in, output_of(job)));
}
