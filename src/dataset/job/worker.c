#include "dataset/job/worker.h"

#include <stdio.h>

#include "base/io/output_file.h"
#include "codecs/tensor/npy.h"
#include "dataset/inputs/file_kinds.h"

/* A progressive JPEG holds two bytes for each sample, and a rotated or planar image is held twice. */
enum { INPUT_COPIES = 3, OUTPUT_COPIES = 2 };

static bool run_watched(struct device *watcher, const struct resize_job *jobs, size_t count,
                        samepix_error *error) {
    struct worker *worker = (struct worker *)watcher;
    struct device *device = worker->workshop->device;
    worker->device_failed = !device->functions->run(device, jobs, count, error);
    return !worker->device_failed;
}

static bool ask_watched(const struct device *watcher, const struct chain *chain) {
    const struct device *device = ((const struct worker *)watcher)->workshop->device;
    return device->functions->wants_whole_image(device, chain);
}

void worker_init(struct worker *worker, struct workshop *workshop) {
    static const struct device_functions functions = {.run = run_watched, .wants_whole_image = ask_watched};
    *worker = (struct worker){.watcher = {&functions}, .workshop = workshop};
    struct device *device = workshop->device ? &worker->watcher : NULL;
    pipeline_init(&worker->pictures, &workshop->picture_recipe, device);
    pipeline_init(&worker->arrays, workshop->job->request->recipe, device);
    worker->pictures.times_rows = worker->arrays.times_rows = workshop->job->request->times_rows;
}

void timings_add(struct timings *sum, const struct timings *more) {
    sum->images += more->images;
    sum->decode_ms += more->decode_ms;
    sum->resize_ms += more->resize_ms;
    sum->encode_ms += more->encode_ms;
}

void worker_release(struct worker *worker) {
    timings_add(&worker->timings, &worker->pictures.timings);
    timings_add(&worker->timings, &worker->arrays.timings);
    pipeline_free(&worker->pictures);
    pipeline_free(&worker->arrays);
    source_free(&worker->source);
    fields_free(&worker->fields);
    buffer_free(&worker->input);
    buffer_free(&worker->encoded);
    buffer_free(&worker->cast);
}

static void reserve_file(struct worker *worker, int64_t bytes) {
    worker->file_bytes = (size_t)MAX(bytes, 0);
    budget_take(&worker->workshop->files, worker->file_bytes);
}

static void reserve_pixels(struct worker *worker, size_t bytes) {
    worker->pixel_bytes = bytes;
    budget_take(&worker->workshop->pixels, bytes);
}

static void give_back_memory(struct worker *worker) {
    if (worker->file_bytes + worker->pixel_bytes > worker->workshop->kept_bytes)
        worker_release(worker);
    budget_give_back(&worker->workshop->pixels, worker->pixel_bytes);
    budget_give_back(&worker->workshop->files, worker->file_bytes);
    worker->file_bytes = worker->pixel_bytes = 0;
}

static size_t memory_needed(const struct recipe *recipe, const struct image *image) {
    const samepix_shape shape = image->picture.shape;
    struct resolved resolved;
    samepix_error unread;
    size_t output = 0;
    if (recipe_resolve(recipe, &image->picture, false, NULL, &resolved, &unread))
        output = (size_t)resolved.branches[0].placement.output.width *
                 (size_t)resolved.branches[0].placement.output.height * (size_t)MAX(shape.channels, 3) *
                 sizeof(float);
    const double bytes =
        (double)image->count * (INPUT_COPIES * (double)image_bytes(shape) + OUTPUT_COPIES * (double)output);
    return (size_t)fmin(bytes, 0x1p50);
}

static bool leaves_untouched(const struct batch_request *request, const struct result *result) {
    const struct recipe *recipe = request->recipe;
    const struct chain *chain = &result->plan->chain;
    const bool asks_nothing =
        !recipe_changes_geometry(recipe) && !recipe_changes_values(recipe) && !recipe->branches[0].dtype;
    const bool does_nothing =
        !result->mapping.flip && !chain->length && chain->output.width == result->mapping.input.width &&
        chain->output.height == result->mapping.input.height && chain->window.width == chain->source.width &&
        chain->window.height == chain->source.height && result->image.picture.model == result->input_model;
    return (asks_nothing || does_nothing) && format_is_picture(result->format) &&
           result->format == result->input_format && !request->must_encode && !recipe->strip &&
           !recipe->decode.allow_truncated && (recipe->exif == EXIF_IGNORE || result->input_orientation <= 1);
}

/* Leaves the source at the image. A plain file is streamed, unless its bytes may have to pass through. */
static bool open_sample(struct worker *worker, const struct sample *sample, samepix_error *error) {
    const struct job *job = worker->workshop->job;
    const struct batch_request *request = job->request;
    const struct container *container = job->containers[sample->input];
    struct fields *fields = &worker->fields;
    struct source *source = &worker->source;
    worker->may_pass_through =
        request->kind == OUTPUT_SHARDS || sample->kind == SAMPLE_MEMBERS || sample->kind == SAMPLE_RECORD;
    if (sample->kind == SAMPLE_FILE && !(container && container->is_spooled)) {
        const char *path = job->inputs.at[sample->input].path;
        const int64_t size = file_size(path);
        fields_clear(fields);
        reserve_file(worker, size);
        if (!worker->may_pass_through && !request->embedding)
            return source_open(source, path, error);
        if (size > MAX_SAMPLE_BYTES)
            return fail(error, SAMEPIX_TOO_LARGE,
                        "the file is larger than the limit of %d MiB for a sample in a shard",
                        MAX_SAMPLE_BYTES >> 20);
        if (!source_open(source, path, error) || !source_fill(source, MAX_SAMPLE_BYTES + 1, error))
            return false;
        fields->image = (struct bytes){source->next, source->available};
    } else {
        reserve_file(worker, sample->size);
        if (!sample_load(job, sample, &worker->input, fields, error))
            return false;
    }
    source_open_memory(source, fields->image.data, fields->image.size);
    return !request->embedding || fields->embedding ||
           fields_from_array(fields->image, request->embedding, fields, error);
}

static enum format target_format(const struct job *job, const struct sample *sample) {
    const struct batch_request *request = job->request;
    return request->kind == OUTPUT_STACK    ? FORMAT_RAW
           : request->kind == OUTPUT_SHARDS ? request->image_format
                                            : tree_format(job, sample);
}

static void describe_result(const struct result *result, const char *warning, struct outcome *outcome) {
    const samepix_shape shape = result->image.picture.shape;
    struct image row = result->image;
    row.rank = 3;
    outcome->tensor = image_tensor(&row);
    outcome->size = (struct extent){shape.width, shape.height};
    outcome->mapping = result->mapping;
    outcome->orientation = result->input_orientation;
    warning = result->warning ? result->warning : warning;
    snprintf(outcome->message, sizeof outcome->message, "%s", warning ? warning : "");
}

/* Points `fields.image` at the result, which is in `encoded` unless it passes through, and sets `format`. */
static bool convert_image(struct worker *worker, enum format *format, struct buffer *encoded,
                          struct product *product) {
    const struct batch_request *request = worker->workshop->job->request;
    struct source *source = &worker->source;
    samepix_error *error = &product->error;
    struct result result;
    if (!source_fill(source, FORMAT_MAGIC_BYTES, error))
        return false;
    const bool is_array = format_of_content(source->next, source->available) == FORMAT_NPY;
    struct pipeline *pipeline = is_array ? &worker->arrays : &worker->pictures;
    struct decoder *decoder = pipeline_open(pipeline, source, error);
    if (!decoder)
        return false;
    reserve_pixels(worker, memory_needed(pipeline->recipe, &decoder->image));
    const bool done = request->kind == OUTPUT_STACK && decoder->image.count > 1
                          ? fail(error, SAMEPIX_BAD_INPUT, "a batch of images cannot be one row of a stack")
                          : pipeline_run_decoder(pipeline, decoder, *format, &result, error);
    decoder_close(decoder);
    if (!done)
        return false;
    describe_result(&result, worker->fields.warning, &product->outcome);
    *format = result.format;
    if (worker->may_pass_through && leaves_untouched(request, &result))
        return true;
    if (!pipeline_encode(pipeline, &result, encoded, error))
        return false;
    worker->fields.image = bytes_of_buffer(encoded);
    return true;
}

static bool cast_embedding(struct worker *worker, samepix_type type, samepix_error *error) {
    struct tensor *values = &worker->fields.values;
    if (type == values->type)
        return true;
    if (!buffer_reserve(&worker->cast, tensor_count(values) * type_size(type), error))
        return false;
    tensor_convert(values, type, worker->cast.data);
    values->type = type;
    values->data = worker->cast.data;
    return true;
}

static bool convert_embedding(struct worker *worker, enum format *format, struct buffer *encoded,
                              struct product *product) {
    const struct batch_request *request = worker->workshop->job->request;
    const struct recipe *recipe = request->recipe;
    const struct tensor *values = &worker->fields.values;
    samepix_error *error = &product->error;
    *format = *format ? *format : FORMAT_NPY;
    if (recipe_changes_geometry(recipe) || recipe_changes_values(recipe) ||
        (*format != FORMAT_NPY && *format != FORMAT_RAW))
        return fail(
            error, SAMEPIX_BAD_INPUT,
            "this is an embedding, not an image; it takes no size, colour or range, and is no picture");
    const samepix_type type = request->format == FORMAT_TFRECORD ? SAMEPIX_F32
                              : recipe->branches[0].dtype        ? recipe->branches[0].dtype
                                                                 : values->type;
    if (!cast_embedding(worker, type, error) ||
        (*format == FORMAT_NPY && !npy_write_header(values, encoded, error)) ||
        !buffer_append(encoded, values->data, tensor_count(values) * type_size(type), error))
        return false;
    product->outcome.tensor = *values;
    worker->fields.image = bytes_of_buffer(encoded);
    return true;
}

/* An image keeps the name of its member, such as seg.png, apart from the extension. */
static struct path member_extension(const struct sample *sample, enum format format) {
    const char *field = sample->kind == SAMPLE_MEMBERS ? strchr(base_name(sample->text), '.') + 1 : "";
    if (sample->kind == SAMPLE_MEMBERS &&
        (sample->format == format || !is_image_extension(extension_of(sample->text))))
        return path_of("%s", field);
    const char *dot = strrchr(field, '.');
    return path_of("%.*s%s", dot ? (int)(dot + 1 - field) : 0, field, format_extension(format));
}

static bool convert(struct worker *worker, const struct sample *sample, struct product *product) {
    const struct job *job = worker->workshop->job;
    const struct batch_request *request = job->request;
    struct fields *fields = &worker->fields;
    enum format format = target_format(job, sample);
    struct buffer *encoded = request->kind == OUTPUT_STACK ? &product->bytes : &worker->encoded;
    encoded->size = 0;
    if (!open_sample(worker, sample, &product->error))
        return false;
    product->outcome.label = fields->label = sample->label != NO_LABEL ? sample->label : fields->label;
    if (!(fields->embedding ? convert_embedding : convert_image)(worker, &format, encoded, product))
        return false;
    if (request->format == FORMAT_TAR)
        return fields_to_members(fields, sample_key(job, sample).text, member_extension(sample, format).text,
                                 &product->bytes, &product->error);
    return request->format != FORMAT_TFRECORD ||
           fields_to_record(request, fields, &product->bytes, &product->error);
}

static enum fate write_file(const struct worker *worker, size_t index, struct product *product) {
    const struct job *job = worker->workshop->job;
    const struct path path = output_path(job, index);
    const struct bytes file = worker->fields.image;
    product->outcome.end = (int64_t)file.size;
    if (job->request->kind == OUTPUT_SINGLE)
        return write_whole_file(path.text, file.data, file.size, &product->error) ||
                       fail_in(&product->error, path.text)
                   ? FATE_DONE
                   : FATE_FATAL;
    /* One name that no folder can hold must not end a job. */
    for (const char *at = path.text + strlen(job->prefix.text); *at;
         at += strcspn(at, "/"), at += *at == '/') {
        if (strcspn(at, "/") > NAME_MAX) {
            error_set(&product->error, SAMEPIX_BAD_INPUT, "the name is too long for a file");
            return FATE_BAD_SAMPLE;
        }
    }
    return replace_file(path.text, file, &product->error) ? FATE_DONE : FATE_FATAL;
}

void worker_convert(struct worker *worker, size_t index, struct product *product) {
    const struct job *job = worker->workshop->job;
    const struct sample *sample = &job->samples[index];
    product->outcome = (struct outcome){.stamp = sample->stamp, .label = sample->label};
    product->bytes.size = 0;
    if (convert(worker, sample, product)) {
        product->fate = job_has_segments(job) ? FATE_DONE : write_file(worker, index, product);
    } else {
        /* To skip a sample for a fault of the machine would make the output depend on the machine. */
        const bool is_fatal = worker->device_failed || product->error.status == SAMEPIX_NO_MEMORY;
        product->fate = is_fatal ? FATE_FATAL : FATE_BAD_SAMPLE;
        if (is_fatal)
            fail_in(&product->error, sample_description(job, sample).text);
    }
    give_back_memory(worker);
}
