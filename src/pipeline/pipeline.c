#include "pipeline/pipeline.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/clock.h"
#include "pipeline/color.h"
#include "pipeline/orient.h"

void pipeline_init(struct pipeline *pipeline, const struct options *recipe, struct device *device) {
    *pipeline = (struct pipeline){.recipe = recipe, .device = device};
}

void pipeline_free(struct pipeline *pipeline) {
    for (int entry = 0; entry < CACHED_PLANS; entry++)
        samepix_plan_free(pipeline->cache[entry].steps.plan);
    struct buffer *buffers[] = {&pipeline->decoded, &pipeline->upright, &pipeline->scratch, &pipeline->pixels,
                                &pipeline->icc};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_free(buffers[i]);
    pipeline_init(pipeline, pipeline->recipe, pipeline->device);
}

static bool same_input(const struct steps_input *a, const struct steps_input *b) {
    const struct picture *p = &a->picture, *q = &b->picture;
    return !memcmp(&p->shape, &q->shape, sizeof p->shape) && p->model == q->model &&
           p->has_key == q->has_key && !memcmp(p->key, q->key, sizeof p->key) &&
           p->palette_size == q->palette_size && !memcmp(p->palette, q->palette, sizeof p->palette) &&
           a->original.width == b->original.width && a->original.height == b->original.height &&
           a->shrink == b->shrink && a->format == b->format && a->planar == b->planar;
}

static const struct steps *find_steps(struct pipeline *pipeline, const struct steps_input *input,
                                      samepix_error *error) {
    struct cached_steps *oldest = pipeline->cache;
    for (struct cached_steps *entry = pipeline->cache; entry < pipeline->cache + CACHED_PLANS; entry++) {
        if (entry->steps.plan && same_input(&entry->input, input)) {
            entry->last_use = ++pipeline->uses;
            return &entry->steps;
        }
        oldest = entry->last_use < oldest->last_use ? entry : oldest;
    }
    samepix_plan_free(oldest->steps.plan);
    oldest->input = *input;
    oldest->last_use = ++pipeline->uses;
    if (steps_build(pipeline->recipe, input, &oldest->steps, error))
        return &oldest->steps;
    samepix_plan_free(oldest->steps.plan);
    oldest->steps.plan = NULL;
    return NULL;
}

static int applied_orientation(const struct options *recipe, const struct picture *picture) {
    return recipe->exif == EXIF_APPLY && picture->orientation > 1 ? picture->orientation : 0;
}

static struct extent upright_size(const struct options *recipe, const struct picture *picture) {
    samepix_shape shape = oriented_shape(picture->shape, applied_orientation(recipe, picture));
    return (struct extent){shape.width, shape.height};
}

static struct mapping mapping_of(const struct options *recipe, struct extent input,
                                 const struct placement *placement) {
    const double whole[4] = {0, 0, input.width, input.height};
    const double *box = spec_has_box(&recipe->method) ? recipe->method.box : whole;
    const double scale_x = placement->resized.width / (box[2] - box[0]),
                 scale_y = placement->resized.height / (box[3] - box[1]);
    return (struct mapping){input, scale_x, scale_y, placement->left - box[0] * scale_x,
                            placement->top - box[1] * scale_y};
}

static bool keep_metadata(struct pipeline *pipeline, const struct picture *source, struct picture *result,
                          samepix_error *error) {
    const struct options *recipe = pipeline->recipe;
    result->orientation = recipe->strip || recipe->exif == EXIF_APPLY ? 0 : source->orientation;
    result->icc = source->icc;
    result->icc_size = source->icc_size;
    pipeline->icc.size = 0;
    if (!recipe->strip && profile_fits(result) &&
        !buffer_append(&pipeline->icc, source->icc, source->icc_size, error))
        return false;
    result->icc = pipeline->icc.data;
    result->icc_size = pipeline->icc.size;
    return true;
}

/* Finds the plan and describes the result, which has no pixels yet. */
static bool prepare(struct pipeline *pipeline, const struct image *image, struct extent original, int shrink,
                    struct result *result, samepix_error *error) {
    const struct options *recipe = pipeline->recipe;
    const bool is_picture = format_is_picture(result->format);
    if (is_picture && image->count > 1)
        return fail(error, SAMEPIX_BAD_INPUT,
                    "PNG and JPEG hold one image, and this is a batch of %" PRId64 "; write .npy",
                    image->count);
    struct steps_input input = {image->picture, original, shrink, result->format,
                                !is_picture &&
                                    (recipe->layout ? recipe->layout == LAYOUT_CHW : image->planar)};
    input.picture.shape = oriented_shape(image->picture.shape, applied_orientation(recipe, &image->picture));
    const struct steps *steps = result->steps = find_steps(pipeline, &input, error);
    if (!steps)
        return false;
    const bool stays_flat = !recipe->layout && steps->result.shape.channels == 1;
    result->image = (struct image){steps->result, image->count,
                                   image->rank == 2 && !stays_flat ? 3 : image->rank, input.planar, NULL};
    result->input_model = image->picture.model;
    result->input_orientation = image->picture.orientation;
    result->mapping = mapping_of(recipe, original, &steps->placement);
    result->warning = steps->warning;
    const struct tensor tensor = image_tensor(&result->image);
    size_t bytes;
    if (!tensor_bytes(&tensor, &bytes))
        return fail(error, SAMEPIX_TOO_LARGE, "the result is too large");
    if (!buffer_reserve(&pipeline->pixels, bytes, error) ||
        !buffer_reserve(&pipeline->scratch, steps->plan->scratch_bytes, error))
        return false;
    result->image.pixels = pipeline->pixels.data;
    return keep_metadata(pipeline, &image->picture, &result->image.picture, error);
}

static bool run_here(struct pipeline *pipeline, const samepix_plan *plan, const struct row_source *source,
                     uint8_t *output, samepix_error *error) {
    return plan_run(plan, source, output, plan_output_stride(plan), 0, plan->chain.output.height,
                    pipeline->scratch.data, error);
}

static bool resize_in_memory(struct pipeline *pipeline, const struct image *image, const samepix_plan *plan,
                             samepix_error *error) {
    const int orientation = applied_orientation(pipeline->recipe, &image->picture);
    const size_t count = (size_t)image->count, input_bytes = image_bytes(plan->chain.source);
    const uint8_t *pixels = image->pixels;
    if (orientation) {
        if (!buffer_reserve(&pipeline->upright, input_bytes, error))
            return false;
        orient_pixels(pixels, image->picture.shape, orientation, pipeline->upright.data);
        pixels = pipeline->upright.data;
    }
    struct resize_job *jobs = malloc(count * sizeof *jobs);
    if (!jobs)
        return fail_memory(error);
    bool done = true;
    for (size_t index = 0; index < count && done; index++) {
        jobs[index] = (struct resize_job){plan, pixels + index * input_bytes, row_bytes(plan->chain.source),
                                          pipeline->pixels.data + index * image_bytes(plan->chain.output)};
        const struct row_source source = {.pixels = jobs[index].input, .stride = jobs[index].input_stride};
        done = pipeline->device || run_here(pipeline, plan, &source, jobs[index].output, error);
    }
    done =
        done && (!pipeline->device || pipeline->device->functions->run(pipeline->device, jobs, count, error));
    free(jobs);
    return done;
}

struct timed_decoder {
    struct decoder *decoder;
    double milliseconds;
};

static const uint8_t *read_row(void *context, int32_t y, uint8_t *room, samepix_error *error) {
    return decoder_read(((struct timed_decoder *)context)->decoder, y, room, error);
}

static const uint8_t *read_timed_row(void *context, int32_t y, uint8_t *room, samepix_error *error) {
    struct timed_decoder *timed = context;
    const double start = clock_ms();
    const uint8_t *row = decoder_read(timed->decoder, y, room, error);
    timed->milliseconds += clock_ms() - start;
    return row;
}

/* Streaming keeps memory small and rows in cache, but feeds only this thread. */
static bool streams(const struct pipeline *pipeline, const struct decoder *decoder,
                    const struct chain *chain) {
    if (applied_orientation(pipeline->recipe, &decoder->image.picture))
        return false;
    return !pipeline->device || !pipeline->device->functions->wants_whole_image(pipeline->device, chain);
}

static bool decode_and_resize(struct pipeline *pipeline, struct timed_decoder *timed,
                              const samepix_plan *plan, samepix_error *error) {
    struct decoder *decoder = timed->decoder;
    double start = clock_ms();
    bool done = streams(pipeline, decoder, &plan->chain)
                    ? decoder_start(decoder, plan->chain.window, error)
                    : decoder_read_whole(decoder, &pipeline->decoded, error);
    timed->milliseconds += clock_ms() - start;
    if (!done || decoder->image.pixels)
        return done && resize_in_memory(pipeline, &decoder->image, plan, error);

    const struct row_source source = {.read = pipeline->recipe->times_rows ? read_timed_row : read_row,
                                      .context = timed};
    if (!run_here(pipeline, plan, &source, pipeline->pixels.data, error))
        return false;
    start = clock_ms();
    /* Scratch memory holds at least one source row. */
    done = decoder_finish(decoder, pipeline->scratch.data, error);
    timed->milliseconds += clock_ms() - start;
    return done;
}

bool draft_shrink(const struct options *recipe, struct extent image, int *shrink, samepix_error *error) {
    struct placement placement;
    if (!steps_place(recipe, image, &placement, error))
        return false;
    const struct mapping mapping = mapping_of(recipe, image, &placement);
    for (*shrink = 8; *shrink > 1 && *shrink * MAX(mapping.scale_x, mapping.scale_y) > 1;)
        *shrink /= 2;
    return true;
}

struct decoder *pipeline_open(struct pipeline *pipeline, struct source *source, samepix_error *error) {
    const struct options *recipe = pipeline->recipe;
    struct decode_options options = recipe->decode;
    options.key_to_alpha =
        recipe->color == COLOR_RGBA || (recipe->color > COLOR_KEEP && recipe->background.count);
    const double start = clock_ms();
    struct decoder *decoder = decoder_open(source, &options, error);
    pipeline->timings.decode_ms += clock_ms() - start;
    return decoder;
}

bool pipeline_run_decoder(struct pipeline *pipeline, struct decoder *decoder, enum format format,
                          struct result *result, samepix_error *error) {
    const struct options *recipe = pipeline->recipe;
    const struct extent original = upright_size(recipe, &decoder->image.picture);
    const double start = clock_ms();
    struct timed_decoder timed = {decoder, 0};
    int shrink = 1;
    *result = (struct result){.input_format = decoder->format,
                              .format = format ? format : recipe_default_format(recipe, decoder->format)};
    if (recipe->draft && decoder->codec->shrink &&
        !(draft_shrink(recipe, original, &shrink, error) && decoder_shrink(decoder, shrink, error)))
        return false;
    bool done = prepare(pipeline, &decoder->image, original, shrink, result, error) &&
                decode_and_resize(pipeline, &timed, result->steps->plan, error);
    result->warning = decoder->warning ? decoder->warning : result->warning;
    pipeline->timings.images += done ? decoder->image.count : 0;
    pipeline->timings.decode_ms += timed.milliseconds;
    pipeline->timings.resize_ms += clock_ms() - start - timed.milliseconds;
    return done;
}

bool pipeline_run(struct pipeline *pipeline, struct source *source, enum format format, struct result *result,
                  samepix_error *error) {
    struct decoder *decoder = pipeline_open(pipeline, source, error);
    bool done = decoder && pipeline_run_decoder(pipeline, decoder, format, result, error);
    decoder_close(decoder);
    return done;
}

bool pipeline_run_image(struct pipeline *pipeline, const struct image *image, enum format format,
                        struct result *result, samepix_error *error) {
    const double start = clock_ms();
    *result = (struct result){.format = format ? format : FORMAT_NPY};
    bool done = prepare(pipeline, image, upright_size(pipeline->recipe, &image->picture), 1, result, error) &&
                resize_in_memory(pipeline, image, result->steps->plan, error);
    pipeline->timings.images += done ? image->count : 0;
    pipeline->timings.resize_ms += clock_ms() - start;
    return done;
}

bool pipeline_encode(struct pipeline *pipeline, const struct result *result, struct buffer *output,
                     samepix_error *error) {
    const double start = clock_ms();
    bool done = image_encode(&result->image, result->format, &pipeline->recipe->encode, output, error);
    pipeline->timings.encode_ms += clock_ms() - start;
    return done;
}
