#include "dataset/job/conversion.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/io/output_file.h"
#include "dataset/containers/image_fields.h"
#include "dataset/job/array_stream.h"
#include "dataset/job/model_stack.h"

struct draws draws_for(const struct job *job, size_t index) {
    const struct dataset *dataset = &job->dataset;
    const struct sample *sample = &dataset->samples[index];
    if (job->request->kind == OUTPUT_SINGLE)
        return (struct draws){0};
    const uint64_t name = hash_text(dataset_input(dataset, index)->name, 0);
    return (struct draws){.sample = sample->kind == ENTRY_FILE ? name
                                    : sample->kind == ENTRY_MEMBERS
                                        ? hash_text(dataset_member(dataset, index), name)
                                        : hash_number(sample->entry->number, name)};
}

static bool may_keep_bytes(const struct batch_request *request) {
    const struct recipe *recipe = request->recipe;
    return !request->must_encode && !recipe->strip && !recipe->decode.to_srgb &&
           !recipe->decode.allow_truncated;
}

static bool asks_nothing(const struct recipe *recipe) {
    return !recipe_changes_geometry(recipe) && !recipe_changes_values(recipe) && !recipe->branches[0].dtype;
}

bool keeps_further_images(const struct batch_request *request) {
    return asks_nothing(request->recipe) && may_keep_bytes(request) && request->recipe->exif == EXIF_IGNORE;
}

static bool leaves_untouched(const struct batch_request *request, const struct result *result) {
    const struct recipe *recipe = request->recipe;
    const struct chain *chain = &result->plan->chain;
    const bool does_nothing =
        !result->mapping.flip && !chain->length && chain->output.width == result->mapping.input.width &&
        chain->output.height == result->mapping.input.height && chain->window.width == chain->source.width &&
        chain->window.height == chain->source.height && result->image.picture.model == result->input_model;
    return (asks_nothing(recipe) || does_nothing) && format_is_picture(result->format) &&
           result->format == result->input_format && may_keep_bytes(request) &&
           (recipe->exif == EXIF_IGNORE || result->input_orientation <= 1);
}

static bool note_draws(const struct mapping *mapping, struct outcome *outcome, samepix_error *error) {
    const samepix_window region = mapping->region;
    return (!region.width || outcome_note(outcome, "region",
                                          json_pack("[iiii]", region.x, region.y, region.x + region.width,
                                                    region.y + region.height),
                                          error)) &&
           (!mapping->flip ||
            outcome_note(outcome, "flip", json_string(mapping->flip == SAMEPIX_FLIP_HORIZONTAL ? "h" : "v"),
                         error));
}

static bool tells_of_nearest(const char *notice) {
    return !strcmp(notice, NEAREST_BILEVEL_NOTICE) || !strcmp(notice, NEAREST_PALETTE_NOTICE);
}

static bool describe_result(const struct result *result, struct product *product) {
    struct outcome *outcome = &product->outcome;
    const samepix_shape shape = result->image.picture.shape;
    struct image row = result->image;
    row.rank = 3;
    outcome->tensor = image_tensor(&row);
    outcome->size = (struct extent){shape.width, shape.height};
    outcome->mapping = result->mapping;
    outcome->orientation = result->input_orientation;
    product->is_damaged = result->warning;
    notices_add_all(&product->notices, &result->notices);
    snprintf(outcome->message, sizeof outcome->message, "%s", result->warning ? result->warning : "");
    /* Other notices hold for the whole run. This one says that the file was not resized as the user asked. */
    const struct step *resize = recipe_find(result->resolved->recipe, STEP_RESIZE);
    for (int index = 0; !result->warning && resize && index < result->notices.count; index++)
        if (resize->resize.was_named && tells_of_nearest(result->notices.texts[index]))
            snprintf(outcome->message, sizeof outcome->message, "%s", result->notices.texts[index]);
    return note_draws(&result->mapping, outcome, &product->error);
}

static bool open_output(const struct job *job, const char *path, struct output_file *file,
                        samepix_error *error) {
    if (job->request->kind == OUTPUT_SINGLE)
        return output_file_open(file, path, error) || fail_in(error, output_name(path));
    return open_partial_file(file, path, error);
}

static bool stream_array(struct worker *worker, size_t index, struct array_stream *stream,
                         struct product *product) {
    const struct job *job = worker->workshop->job;
    const struct path path = output_path(job, index);
    struct output_file file = {.descriptor = -1};
    samepix_error *error = &product->error;
    budgets_take_pixels(&worker->workshop->budgets, &worker->shares, &(struct image){0},
                        array_stream_bytes(stream->memory) / 2);
    const bool is_open = open_output(job, path.text, &file, error);
    bool done = is_open && array_stream_run(stream, file.descriptor, error);
    product->is_confirmed = done && job->dataset.samples[index].is_doubted && file.temporary &&
                            files_are_equal(file.temporary, path.text);
    if (done && !(done = output_file_commit(&file, error)))
        stream->output_failed = true;
    output_file_abandon(&file);
    if (stream->output_failed)
        fail_in(error, output_name(path.text));
    if (!done && (!is_open || stream->output_failed || stream->result.device_failed || *stream->interrupted))
        product->fate = FATE_FATAL;
    worker->is_written = true;
    product->outcome.end = stream->written;
    return done && describe_result(&stream->result, product);
}

static bool run(struct worker *worker, size_t index, struct pipeline *pipeline, struct decoder *decoder,
                enum format format, struct result *result, samepix_error *error) {
    const struct job *job = worker->workshop->job;
    const struct draws draws = draws_for(job, index);
    if (job->request->kind == OUTPUT_STACK && decoder->image.count > 1)
        return fail(error, SAMEPIX_BAD_INPUT, "a batch of images cannot be one row of a stack");
    if (!pipeline_prepare(pipeline, decoder, format, &draws, result, error))
        return false;
    const size_t output_bytes = MAX(image_total_bytes(&result->image), outputs_bytes(&result->outputs));
    budgets_take_pixels(&worker->workshop->budgets, &worker->shares, &decoder->image, output_bytes);
    return pipeline_compute(pipeline, decoder, result, error);
}

static void filter_out(const struct recipe *recipe, samepix_shape input, struct outcome *outcome) {
    outcome->status = OUTCOME_FILTERED;
    snprintf(outcome->message, sizeof outcome->message, "it is %dx%d, and --min-size is %d", input.width,
             input.height, recipe->min_size);
}

bool convert_image(struct worker *worker, size_t index, enum format *format, struct buffer *encoded,
                   struct product *product) {
    const struct job *job = worker->workshop->job;
    struct source *source = &worker->reader.source;
    struct fields *fields = &worker->reader.fields;
    samepix_error *error = &product->error;
    if (!source_fill(source, FORMAT_MAGIC_BYTES, error))
        return false;
    const bool is_picture = format_is_picture(format_of_content(source->next, source->available));
    struct pipeline *pipeline = is_picture ? &worker->pictures : &worker->arrays;
    if (!is_picture && !job_has_segments(job) && !pipeline->recipe->min_size && !job->whole) {
        const struct draws draws = draws_for(job, index);
        struct array_stream stream = {
            pipeline, source, *format, worker->workshop->memory, &draws, job->request->observer.interrupted};
        if (array_stream_applies(&stream))
            return stream_array(worker, index, &stream, product);
    }
    struct decoder *decoder = pipeline_open(pipeline, source, *format, error);
    if (!decoder)
        return false;
    const samepix_shape input = decoder->image.picture.shape;
    const bool is_left_out = recipe_leaves_out(pipeline->recipe, input);
    struct result result = {0};
    const bool done = !is_left_out && run(worker, index, pipeline, decoder, *format, &result, error);
    decoder_close(decoder);
    if (is_left_out)
        filter_out(pipeline->recipe, input, &product->outcome);
    if (!done && result.device_failed)
        product->fate = FATE_FATAL;
    if (!done)
        return is_left_out;
    *format = result.format;
    worker->framing = framing_of(&result);
    if (!describe_result(&result, product))
        return false;
    if (worker->may_pass_through && leaves_untouched(job->request, &result))
        return job_has_segments(job) || fields_follow_image(fields, input, input, *format, error);
    if (!(is_model_stack(job->request) ? spool_pack(&result.outputs, encoded, error)
                                       : pipeline_encode(pipeline, &result, encoded, error)))
        return false;
    fields->image = bytes_of_buffer(encoded);
    return fields_follow_image(fields, input, result.image.picture.shape, *format, error);
}
