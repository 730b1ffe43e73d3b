/* A pipeline's life, and the first half of a run: from a header to the shapes of the result. */
#include "pipeline/compute.h"

#include <inttypes.h>

#include "base/clock.h"
#include "codecs/metadata.h"
#include "pipeline/outputs/views.h"
#include "recipe/models/own_steps.h"

void pipeline_init(struct pipeline *pipeline, const struct recipe *recipe, struct device *device) {
    memset(pipeline, 0, sizeof *pipeline);
    pipeline_bind(pipeline, recipe, device);
}

void pipeline_free(struct pipeline *pipeline) {
    struct buffer *buffers[] = {&pipeline->decoded,   &pipeline->upright,    &pipeline->scratch,
                                &pipeline->icc,       &pipeline->between[0], &pipeline->between[1],
                                &pipeline->between[2]};
    for (size_t index = 0; index < COUNT_OF(buffers); index++)
        buffer_free(buffers[index]);
    for (int branch = 0; branch < MAX_BRANCHES; branch++) {
        buffer_free(&pipeline->pixels[branch]);
        buffer_free(&pipeline->strips[branch]);
    }
    for (int output = 0; output < MAX_OUTPUTS; output++)
        buffer_free(&pipeline->outputs[output]);
    plan_cache_free(&pipeline->cache);
    pipeline->timings = (struct timings){0};
}

struct decoder *pipeline_open(struct pipeline *pipeline, struct source *source, enum format format,
                              samepix_error *error) {
    struct decode_options options = pipeline->recipe->decode;
    options.output_format = format;
    options.isa = pipeline->recipe->isa;
    options.key_to_alpha |= recipe_wants_alpha(pipeline->recipe);
    const double start = clock_ms();
    struct decoder *decoder = decoder_open(source, &options, error);
    pipeline->timings.decode_ms += clock_ms() - start;
    return decoder;
}

struct decoder decoder_for_image(const struct image *image) {
    return (struct decoder){.codec = codec_of(FORMAT_UNKNOWN), .image = *image};
}

static bool leaves_pixels(const struct pipeline *pipeline, const struct picture *input) {
    const struct resolved *resolved = &pipeline->resolved;
    const struct branch_plan *planned = pipeline->plans->branches;
    bool leaves = !planned->plan->chain.length && !resolved->orientation && resolved->shrink == 1 &&
                  planned->result.model == input->model &&
                  !memcmp(&planned->result.shape, &input->shape, sizeof input->shape);
    for (int index = 0; index < resolved->step_count; index++)
        leaves &= !step_applies(&resolved->steps[index]);
    return leaves;
}

static bool describe_image(const struct pipeline *pipeline, const struct image *input, struct result *result,
                           samepix_error *error) {
    const struct branch_plan *planned = route_last(&pipeline->route);
    const bool stays_flat =
        input->rank == 2 && !pipeline->recipe->branches[0].layout && planned->result.shape.channels == 1;
    result->image = (struct image){planned->result, input->count, stays_flat ? 2 : MAX(input->rank, 3),
                                   planned->plan->chain.planar, NULL};
    result->plan = pipeline->plans->branches[0].plan;
    result->leaves_pixels = leaves_pixels(pipeline, &input->picture);
    result->placement = pipeline->resolved.branches[0].placement;
    result->mapping = pipeline->resolved.branches[0].mapping;
    const struct tensor tensor = image_tensor(&result->image);
    size_t bytes;
    return tensor_bytes(&tensor, &bytes) || fail(error, SAMEPIX_TOO_LARGE, "the result is too large");
}

/* The pixels are mirrored as they are stored. The tag then says how they show as the mirrored photo. */
static void mirror_tag(struct picture *picture, samepix_flip flip) {
    const int mirror = flip == SAMEPIX_FLIP_HORIZONTAL ? MIRRORS_ACROSS : MIRRORS_DOWN;
    picture->orientation = orientation_then(orientation_then(mirror, picture->orientation), mirror);
    for (uint8_t *seen = picture->orientations; seen < picture->orientations + READER_COUNT; seen++)
        *seen = (uint8_t)orientation_then(orientation_then(mirror, *seen), mirror);
}

static bool prepare(struct pipeline *pipeline, struct decoder *decoder, struct result *result,
                    samepix_error *error) {
    const struct recipe *recipe = pipeline->recipe;
    const struct image *image = &decoder->image;
    struct resolved *resolved = &pipeline->resolved;
    if (format_is_picture(result->format) && image->count > 1 && !codec_of(result->format)->holds_frames)
        return fail(error, SAMEPIX_BAD_INPUT,
                    "%s holds one image, and this is a batch of %" PRId64 "; write .npy",
                    codec_of(result->format)->title, image->count);
    if (!recipe_resolve(recipe, &image->picture, decoder->codec->shrink, &result->draws, resolved, error) ||
        (recipe->output_count && !model_takes_input(resolved, decoder, error)) ||
        (resolved->shrink > 1 && !decoder_shrink(decoder, resolved->shrink, error)))
        return false;
    if (!route_find(&pipeline->route, &pipeline->cache, resolved, &image->picture, result->format,
                    image->planar, error))
        return false;
    pipeline->plans = pipeline->route.legs[0].plans;
    result->notices = pipeline->route.findings.notices;
    if (!(recipe->output_count ? describe_outputs : describe_image)(pipeline, image, result, error) ||
        !picture_keep_metadata(&image->picture, &result->image.picture,
                               (struct metadata_policy){result->format, recipe->strip, resolved->heeds_tag},
                               &pipeline->icc, &result->notices, error))
        return false;
    if (result->mapping.flip && result->image.picture.orientation)
        mirror_tag(&result->image.picture, result->mapping.flip);
    resolved_map(resolved, resolved_first_view(resolved), &result->map);
    return true;
}

static bool describe(struct pipeline *pipeline, struct decoder *decoder, enum format format,
                     const struct draws *draws, struct result *result, samepix_error *error) {
    const double start = clock_ms();
    *result = (struct result){.resolved = &pipeline->resolved,
                              .input_format = decoder->format,
                              .format = format ? format
                                        : decoder->format || pipeline->recipe->output_count
                                            ? recipe_default_format(pipeline->recipe, decoder->format)
                                            : FORMAT_NPY,
                              .input_model = decoder->image.picture.model,
                              .input_orientation = decoder->image.picture.orientation};
    result->draws = *draws;
    result->draws.is_array = !format_is_picture(decoder->format);
    if (!result->draws.orientation) {
        result->draws.orientation = MAX(result->input_orientation, 1);
        draws_take_format(&result->draws, result->format);
    }
    const bool done = prepare(pipeline, decoder, result, error);
    pipeline->timings.resize_ms += clock_ms() - start;
    return done;
}

bool pipeline_drive(struct pipeline *pipeline, struct decoder *decoder, const struct course *course,
                    struct result *result, samepix_error *error) {
    return describe(pipeline, decoder, course->format, &course->draws, result, error) &&
           (!course->place || course->place(course->context, decoder, result, error)) &&
           (course->is_dry || pipeline_compute(pipeline, decoder, result, error));
}

bool pipeline_run(struct pipeline *pipeline, struct source *source, enum format format, struct result *result,
                  samepix_error *error) {
    struct decoder *decoder = pipeline_open(pipeline, source, format, error);
    bool done = decoder && pipeline_drive(pipeline, decoder, &(struct course){format}, result, error);
    decoder_close(decoder);
    return done;
}

bool pipeline_run_image(struct pipeline *pipeline, const struct image *image, enum format format,
                        struct result *result, samepix_error *error) {
    struct decoder decoder = decoder_for_image(image);
    return pipeline_drive(pipeline, &decoder, &(struct course){format}, result, error);
}

bool pipeline_encode(struct pipeline *pipeline, const struct result *result, struct buffer *output,
                     samepix_error *error) {
    const double start = clock_ms();
    bool done = result->outputs.count && codec_of(result->format)->write_header
                    ? outputs_encode(pipeline->recipe, &result->outputs, result->format, output, error)
                    : image_encode(&result->image, result->format, &pipeline->recipe->encode, output, error);
    pipeline->timings.encode_ms += clock_ms() - start;
    return done;
}
