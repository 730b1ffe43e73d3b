/* The second half of a run: rows go from the decoder through the plans. */
#include <stdlib.h>

#include "base/clock.h"
#include "pipeline/label_probe.h"
#include "pipeline/orient.h"
#include "pipeline/pipeline.h"

struct computation {
    struct pipeline *pipeline;
    struct decoder *decoder;
    struct result *result;
    samepix_error *error;
    uint8_t *outputs[MAX_BRANCHES];
    struct label_probe probe;
    double decode_ms;
    bool decoder_failed;
};

static const samepix_plan *plan_of(const struct computation *work, int branch) {
    return work->pipeline->plans->branches[branch].plan;
}

static bool find_room(struct computation *work) {
    struct pipeline *pipeline = work->pipeline;
    struct image *output = work->result->images;
    for (int branch = 0; branch < pipeline->plans->count; branch++) {
        const samepix_plan *plan = plan_of(work, branch);
        struct image *image = pipeline->recipe->branches[branch].name ? output++ : NULL;
        const bool is_given = image && image->pixels;
        const size_t bytes = (size_t)work->decoder->image.count * image_bytes(plan->chain.output);
        if ((!is_given && !buffer_reserve(&pipeline->pixels[branch], bytes, work->error)) ||
            !buffer_reserve(&pipeline->scratch, plan->scratch_bytes, work->error))
            return false;
        work->outputs[branch] = is_given ? (uint8_t *)image->pixels : pipeline->pixels[branch].data;
        if (image)
            image->pixels = work->outputs[branch];
    }
    return true;
}

static bool run_here(struct computation *work, const samepix_plan *plan, const struct row_source *source,
                     uint8_t *output) {
    return plan_run(plan, source, output, plan_output_stride(plan), 0, plan->chain.output.height,
                    work->pipeline->scratch.data, work->error);
}

static bool run_on_device(struct computation *work, struct resize_job first, size_t count) {
    const struct chain *chain = &first.plan->chain;
    struct device *device = work->pipeline->device;
    struct resize_job *jobs = malloc(count * sizeof *jobs);
    if (!jobs)
        return fail_memory(work->error);
    for (size_t index = 0; index < count; index++)
        jobs[index] =
            (struct resize_job){first.plan, first.input + index * image_bytes(chain->source),
                                first.input_stride, first.output + index * image_bytes(chain->output)};
    work->result->device_failed = !device->functions->run(device, jobs, count, work->error);
    free(jobs);
    return !work->result->device_failed;
}

static bool run_in_memory(struct computation *work, int branch, const uint8_t *pixels) {
    const samepix_plan *plan = plan_of(work, branch);
    const struct chain *chain = &plan->chain;
    const size_t count = (size_t)work->decoder->image.count, stride = row_bytes(chain->source);
    if (work->pipeline->device)
        return run_on_device(work, (struct resize_job){plan, pixels, stride, work->outputs[branch]}, count);
    for (size_t index = 0; index < count; index++)
        if (!run_here(
                work, plan,
                &(struct row_source){.pixels = pixels + index * image_bytes(chain->source), .stride = stride},
                work->outputs[branch] + index * image_bytes(chain->output)))
            return false;
    return true;
}

static bool run_whole_image(struct computation *work) {
    const struct image *image = &work->decoder->image;
    const int orientation = work->pipeline->resolved.orientation;
    const size_t bytes = image_bytes(image->picture.shape);
    struct buffer *upright = &work->pipeline->upright;
    label_probe_image(&work->probe, image);
    if (orientation && !buffer_reserve(upright, image_total_bytes(image), work->error))
        return false;
    for (size_t at = 0; orientation && at < image_total_bytes(image); at += bytes)
        orient_pixels(image->pixels + at, image->picture.shape, orientation, upright->data + at);
    return run_in_memory(work, 0, orientation ? upright->data : image->pixels);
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
    struct device *device = work->pipeline->device;
    const struct row_source source = {.read = read_row, .context = work};
    if (!device || !device->functions->run_rows)
        return run_here(work, plan_of(work, 0), &source, work->outputs[0]);
    const bool done =
        device->functions->run_rows(device, plan_of(work, 0), &source, work->outputs[0], work->error);
    work->result->device_failed = !done && !work->decoder_failed;
    return done;
}

/* Streaming keeps memory small and rows in cache, but feeds only this thread. */
static bool streams(const struct computation *work) {
    const struct device *device = work->pipeline->device;
    return !work->pipeline->resolved.orientation &&
           (!device || device->functions->run_rows ||
            !device->functions->wants_whole_image(device, &plan_of(work, 0)->chain));
}

static bool run_first_branch(struct computation *work) {
    struct pipeline *pipeline = work->pipeline;
    struct decoder *decoder = work->decoder;
    double start = clock_ms();
    bool done = !decoder->format ||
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

static bool run_branches(struct computation *work) {
    const struct recipe *recipe = work->pipeline->recipe;
    struct image *output = work->result->images;
    for (int index = 0; index < recipe->branch_count; index++) {
        const struct branch *branch = &recipe->branches[index];
        if (!(index ? run_in_memory(work, index, work->outputs[branch->parent]) : run_first_branch(work)))
            return false;
        if (branch->name)
            flip_image(output++, work->outputs[index], work->pipeline->resolved.branches[index].mapping.flip);
    }
    return true;
}

bool pipeline_compute(struct pipeline *pipeline, struct decoder *decoder, struct result *result,
                      samepix_error *error) {
    const double start = clock_ms();
    struct computation work = {pipeline, decoder, result, error};
    if (pipeline->plans->branches[0].blends_levels)
        label_probe_start(&work.probe, &decoder->image.picture, decoder->format);
    const bool done = find_room(&work) && run_branches(&work);
    result->warning = decoder->warning;
    notices_add_all(&result->notices, &decoder->notices);
    notices_add(&result->notices, label_probe_found(&work.probe) ? LABEL_MAP_NOTICE : NULL);
    pipeline->timings.images += done ? decoder->image.count : 0;
    pipeline->timings.decode_ms += work.decode_ms;
    pipeline->timings.resize_ms += clock_ms() - start - work.decode_ms;
    return done;
}
