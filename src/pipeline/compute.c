/* The second half of a run: rows go from the decoder through the plans. */
#include "pipeline/compute.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/os.h"
#include "pipeline/orient.h"
#include "pipeline/outputs/bands.h"
#include "pipeline/outputs/views.h"
#include "steps/bench.h"

struct sink {
    const struct destination *destination;
    size_t row_bytes;
};

static void scatter_to_all(const struct destination *destination, int32_t y, const uint8_t *row) {
    for (int index = 0; index < destination->count; index++)
        scatter_row(&destination->scatters[index], y, row);
}

void destination_write(const struct destination *destination, int32_t y, const uint8_t *row, size_t bytes) {
    if (destination->pixels)
        memcpy(destination->pixels + (size_t)y * bytes, row, bytes);
    scatter_to_all(destination, y, row);
}

static void write_row(void *context, int32_t y, const uint8_t *row) {
    const struct sink *sink = context;
    destination_write(sink->destination, y, row, sink->row_bytes);
}

/* `index` is that of the image, in a batch. */
static bool run_here(struct computation *work, const samepix_plan *plan, const struct row_source *source,
                     size_t index) {
    const int helpers = source->pixels ? band_helpers(work, plan, false) : work->decoder->reserved_threads;
    if (helpers)
        return scatter_in_bands(work, plan, source, helpers);
    const samepix_shape shape = plan->chain.output;
    struct sink sink = {&work->destination, row_bytes(shape)};
    void *scratch = work->pipeline->scratch.data;
    return work->destination.count
               ? plan_run_rows(plan, source, &(struct row_sink){write_row, &sink}, 0, shape.height, scratch,
                               work->error)
               : plan_run(plan, source, work->destination.pixels + index * image_bytes(shape),
                          plan_output_stride(plan), 0, shape.height, scratch, work->error);
}

/* A device writes whole images, so their rows are scattered afterwards. */
static bool after_device(struct computation *work, const samepix_plan *plan, bool done) {
    const samepix_shape shape = plan->chain.output;
    work->result->device_failed = !done && !work->decoder_failed;
    for (int32_t y = 0; done && work->destination.count && y < shape.height; y++)
        scatter_to_all(&work->destination, y, work->destination.pixels + (size_t)y * row_bytes(shape));
    return done;
}

static bool run_on_device(struct computation *work, struct resize_job first, size_t count) {
    const struct chain *chain = &first.plan->chain;
    struct resize_job *jobs = malloc(count * sizeof *jobs);
    if (!jobs)
        return fail_memory(work->error);
    for (size_t index = 0; index < count; index++)
        jobs[index] =
            (struct resize_job){first.plan, first.input + index * image_bytes(chain->source),
                                first.input_stride, first.output + index * image_bytes(chain->output)};
    const bool done = work->device->functions->run(work->device, jobs, count, work->error);
    free(jobs);
    return after_device(work, first.plan, done);
}

bool run_in_memory(struct computation *work, const samepix_plan *plan, const uint8_t *pixels, size_t stride) {
    const size_t count = (size_t)work->decoder->image.count;
    if (work->device)
        return run_on_device(work, (struct resize_job){plan, pixels, stride, work->destination.pixels},
                             count);
    for (size_t index = 0; index < count; index++) {
        const struct row_source source = {.pixels = pixels + index * image_bytes(plan->chain.source),
                                          .stride = stride};
        if (!run_here(work, plan, &source, index))
            return false;
    }
    return true;
}

static bool check_levels(const struct computation *work) {
    const struct image *image = &work->decoder->image;
    const char *advice = work->pipeline->route.findings.misfit_advice;
    for (size_t index = 0, count = advice ? image_sample_count(image) : 0; index < count; index++) {
        const double value = image_sample(image, index);
        if (!(value >= 0 && value <= 255 && value == rint(value)))
            return fail(work->error, SAMEPIX_BAD_INPUT, "it has %s samples such as %g, and %s",
                        name_of(type_names, (int)image->picture.shape.type), value, advice);
    }
    return true;
}

static bool run_whole_image(struct computation *work) {
    const struct image *image = &work->decoder->image;
    const int orientation = work->pipeline->resolved.orientation;
    const size_t bytes = image_bytes(image->picture.shape);
    struct buffer *upright = &work->pipeline->upright;
    label_probe_image(&work->probe, image);
    if (!check_levels(work) ||
        (orientation && !buffer_reserve(upright, image_total_bytes(image), work->error)))
        return false;
    for (size_t at = 0; orientation && at < image_total_bytes(image); at += bytes)
        orient_pixels(image->pixels + at, image->picture.shape, orientation, upright->data + at);
    return run_in_memory(work, plan_of(work, 0), orientation ? upright->data : image->pixels,
                         row_bytes(plan_of(work, 0)->chain.source));
}

static const uint8_t *read_row(void *context, int32_t y, uint8_t *room, samepix_error *error) {
    struct computation *work = context;
    const double start = work->pipeline->times_rows ? clock_ms() : 0;
    const uint8_t *row = decoder_read(work->decoder, y, room, error);
    if (work->pipeline->times_rows)
        work->decode_ms += clock_ms() - start;
    if (row)
        label_probe_row(&work->probe, y, row, plan_of(work, 0)->chain.window.width);
    work->decoder_failed = !row;
    return row;
}

static bool stream_rows(struct computation *work) {
    struct device *device = work->device;
    const struct row_source source = {.read = read_row, .context = work};
    if (!device || !device->functions->run_rows)
        return run_here(work, plan_of(work, 0), &source, 0);
    const bool done =
        device->functions->run_rows(device, plan_of(work, 0), &source, work->destination.pixels, work->error);
    return after_device(work, plan_of(work, 0), done);
}

/* Streaming keeps memory small and rows in cache. */
static bool streams(const struct computation *work) {
    const struct device *device = work->device;
    return !work->pipeline->resolved.orientation && !work->pipeline->route.findings.misfit_advice &&
           (!device || device->functions->run_rows ||
            !device->functions->wants_whole_image(device, &plan_of(work, 0)->chain));
}

bool run_first_branch(struct computation *work) {
    struct pipeline *pipeline = work->pipeline;
    struct decoder *decoder = work->decoder;
    double start = clock_ms();
    decoder->reserved_threads = streams(work) ? band_helpers(work, plan_of(work, 0), true) : 0;
    bool done = !decoder->format || work->is_decoded ||
                (streams(work) ? decoder_start(decoder, plan_of(work, 0)->chain.window, work->error)
                               : decoder_read_whole(decoder, &pipeline->decoded, work->error));
    work->decode_ms += clock_ms() - start;
    if (!done || decoder->image.pixels)
        return done && run_whole_image(work);
    if (!stream_rows(work))
        return false;
    start = clock_ms();
    /* Scratch memory holds at least one source row. */
    done = decoder_finish(decoder, pipeline->scratch.data, work->error);
    work->decode_ms += clock_ms() - start;
    return done;
}

/* Takes one image from the end of the first plan to its place in the result. This is always on the host. */
static bool finish_route(struct computation *work, struct raster image, uint8_t *stored) {
    struct pipeline *pipeline = work->pipeline;
    const struct route *route = &pipeline->route;
    const struct generators *generators = work->result->draws.generators;
    const struct bench bench = {&pipeline->resolved, pipeline->recipe->isa, generators && generators->ask,
                                &pipeline->scratch, work->error};
    struct buffer *spares = pipeline->between + 1;
    for (const struct leg *leg = route->legs, *last = leg + route->count - 1; leg <= last; leg++) {
        const samepix_plan *plan = leg->plans->branches[0].plan;
        const struct row_source source = {image.pixels, row_bytes(image.shape)};
        if (leg > route->legs) {
            image = (struct raster){plan->chain.output, plan->chain.planar,
                                    leg == last ? stored
                                                : bench_spare(&bench, spares, &image, plan->chain.output)};
            if (!image.pixels || !buffer_reserve(&pipeline->scratch, plan->scratch_bytes, work->error) ||
                !plan_run(plan, &source, image.pixels, plan_output_stride(plan), 0, image.shape.height,
                          pipeline->scratch.data, work->error))
                return false;
        }
        if (!bench_apply(&bench, leg->applied.steps, leg->applied.count, &image, spares))
            return false;
    }
    return true;
}

static bool reserve_result(struct buffer *pixels, size_t bytes, samepix_error *error) {
    const bool is_new = !pixels->data;
    if (!buffer_reserve(pixels, bytes, error))
        return false;
    if (is_new)
        os_fetch_pages(pixels->data, bytes);
    return true;
}

static bool compute_image(struct computation *work) {
    struct pipeline *pipeline = work->pipeline;
    struct image *image = &work->result->image;
    const struct chain *first = &plan_of(work, 0)->chain;
    const size_t count = (size_t)image->count, bytes = image_bytes(first->output);
    const bool has_more_legs = pipeline->route.count > 1;
    if ((!image->pixels && !reserve_result(pipeline->pixels, image_total_bytes(image), work->error)) ||
        (has_more_legs && !buffer_reserve(pipeline->between, count * bytes + RASTER_SLACK, work->error)) ||
        !buffer_reserve(&pipeline->scratch, plan_of(work, 0)->scratch_bytes, work->error))
        return false;
    uint8_t *stored = image->pixels ? (uint8_t *)image->pixels : pipeline->pixels->data;
    image->pixels = stored;
    work->destination.pixels = has_more_legs ? pipeline->between->data : stored;
    bool done = run_first_branch(work);
    for (size_t index = 0; index < count && done; index++)
        done = finish_route(
            work, (struct raster){first->output, first->planar, work->destination.pixels + index * bytes},
            stored + index * image_bytes(image->picture.shape));
    return done;
}

bool pipeline_compute(struct pipeline *pipeline, struct decoder *decoder, struct result *result,
                      samepix_error *error) {
    const double start = clock_ms();
    struct computation work = {pipeline, decoder, result, error, pipeline->device};
    if (pipeline->recipe->guards_labels && pipeline->route.findings.spoils_labels)
        label_probe_start(&work.probe, &decoder->image.picture, decoder->format);
    const bool done = result->outputs.count ? compute_outputs(&work) : compute_image(&work);
    result->warning = decoder->warning;
    notices_add_all(&result->notices, &decoder->notices);
    result->spoilt_labels = label_probe_found(&work.probe);
    pipeline->timings.images += done ? decoder->image.count : 0;
    pipeline->timings.decode_ms += work.decode_ms;
    pipeline->timings.resize_ms += clock_ms() - start - work.decode_ms;
    return done;
}

bool result_check_labels(const struct result *result, samepix_error *error) {
    return !result->spoilt_labels ||
           fail(error, SAMEPIX_BAD_INPUT,
                result->input_model == MODEL_PALETTE
                    ? "it looks like a label map, which a stack would turn into colours; add --mask for its "
                      "indices, or --color rgb"
                    : "it looks like a label map, whose classes a filter would blend; add --mask to keep "
                      "them, or --no-mask if it is a picture");
}
