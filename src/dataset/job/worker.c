#include "dataset/job/worker.h"

#include <stdio.h>

#include "base/io/output_file.h"
#include "dataset/job/conversion.h"
#include "dataset/job/embedding.h"
#include "dataset/job/model_stack.h"

void worker_init(struct worker *worker, struct workshop *workshop) {
    const struct batch_request *request = workshop->job->request;
    *worker = (struct worker){.workshop = workshop};
    pipeline_init(&worker->pictures, &workshop->picture_recipe, workshop->device);
    pipeline_init(&worker->arrays, request->recipe, workshop->device);
    struct whole *whole = workshop->job->whole;
    if (whole)
        parts_init(&worker->parts, &whole->pairing, request->recipe, &whole->mask_recipes);
    worker->pictures.times_rows = worker->arrays.times_rows = request->times_rows;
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
    dataset_reader_free(&worker->reader);
    parts_free(&worker->parts);
    buffer_free(&worker->encoded);
    buffer_free(&worker->cast);
}

/* Leaves the source at the image. A plain file is streamed, unless its bytes may have to pass through. */
static bool open_sample(struct worker *worker, size_t index, samepix_error *error) {
    const struct job *job = worker->workshop->job;
    const enum entry_kind kind = job->dataset.samples[index].kind;
    const enum embedding embedding = job->dataset.request.inputs.shards.embedding;
    const int64_t size = dataset_sample_bytes(&job->dataset, index);
    struct fields *fields = &worker->reader.fields;
    struct source *source = &worker->reader.source;
    worker->may_pass_through =
        job->request->kind == OUTPUT_SHARDS || kind == ENTRY_MEMBERS || kind == ENTRY_RECORD;
    budgets_take_file(&worker->workshop->budgets, &worker->shares, size);
    if (!dataset_load(&job->dataset, index, &worker->reader, error))
        return false;
    if (source->descriptor >= 0 && (worker->may_pass_through || embedding)) {
        if (size > MAX_SAMPLE_BYTES)
            return fail(error, SAMEPIX_TOO_LARGE,
                        "the file is larger than the limit of %d MiB for a sample in a shard",
                        MAX_SAMPLE_BYTES >> 20);
        if (!source_fill(source, MAX_SAMPLE_BYTES + 1, error))
            return false;
        fields->image = (struct bytes){source->next, source->available};
        source_open_memory(source, fields->image.data, fields->image.size);
    }
    return !embedding || fields->embedding || embedding_from_array(fields, embedding, error);
}

static enum format target_format(const struct job *job, const struct sample *sample) {
    const struct batch_request *request = job->request;
    return is_model_stack(request)          ? request->format
           : request->kind == OUTPUT_STACK  ? FORMAT_RAW
           : request->kind == OUTPUT_SHARDS ? request->image_format
                                            : tree_format(job, sample);
}

static bool convert_embedding(struct worker *worker, enum format *format, struct buffer *encoded,
                              struct product *product) {
    struct fields *fields = &worker->reader.fields;
    *format = *format ? *format : FORMAT_NPY;
    if (!embedding_encode(worker->workshop->job->request, &fields->values, *format, &worker->cast, encoded,
                          &product->error))
        return false;
    product->outcome.tensor = fields->values;
    fields->image = bytes_of_buffer(encoded);
    return true;
}

static bool account_for_fields(struct worker *worker, size_t index, struct product *product) {
    const struct job *job = worker->workshop->job;
    const struct batch_request *request = job->request;
    const struct dataset *dataset = &job->dataset;
    const bool is_shard = request->kind == OUTPUT_SHARDS;
    const bool keeps_label = is_shard || request->whole.companions || request->manifest ||
                             dataset->samples[index].label != NO_LABEL ||
                             (request->kind == OUTPUT_STACK && !job->writes_stream);
    size_t count;
    for (const struct field *field = fields_others(&worker->reader.fields, &count); is_shard && count--;
         field++) {
        struct bytes content;
        if (field->role == FIELD_LOOSE && field_only_piece(*field, FIELD_BYTES, &content))
            product_note_copy(product, content);
    }
    if (!dataset_note_fields(dataset, index, &worker->reader.fields, (struct carriage){is_shard, keeps_label},
                             &product->outcome.more, &product->error))
        return false;
    const json_t *skipped = json_array_get(json_object_get(product->outcome.more, SKIPPED_FIELDS), 0);
    return !skipped || request->on_error != ON_ERROR_STOP ||
           fail(&product->error, SAMEPIX_BAD_INPUT,
                "it holds further images, for which the output has no place; "
                "--image-key chooses one, and --archive files takes each member as a file");
}

static bool convert(struct worker *worker, size_t index, struct product *product) {
    const struct job *job = worker->workshop->job;
    const struct batch_request *request = job->request;
    const struct sample *sample = &job->dataset.samples[index];
    struct fields *fields = &worker->reader.fields;
    struct outcome *outcome = &product->outcome;
    enum format format = target_format(job, sample);
    struct buffer *encoded = request->kind == OUTPUT_STACK ? &product->bytes : &worker->encoded;
    encoded->size = 0;
    if (!open_sample(worker, index, &product->error))
        return false;
    worker->has_untouched_fields = true;
    outcome->label = fields->label = sample->label != NO_LABEL ? sample->label : fields->label;
    if (!(fields->embedding ? convert_embedding(worker, &format, encoded, product)
                            : convert_image(worker, index, &format, encoded, product)))
        return false;
    worker->has_untouched_fields = false;
    if (outcome->status == OUTCOME_FILTERED)
        return true;
    const struct part_request parts = {index, worker->framing,
                                       .keeps_image_bytes = keeps_further_images(request)};
    if ((job->whole && !whole_convert(job, &worker->parts, parts, format, fields, product)) ||
        !account_for_fields(worker, index, product) ||
        (request->kind == OUTPUT_SHARDS &&
         !request->container->pack(&job->dataset.request.inputs.shards, fields,
                                   job_has_keys(job) ? sample_key(job, index).text : "",
                                   member_extension(&job->dataset, index, format).text, &product->bytes,
                                   &product->error)))
        return false;
    notices_add_all(&product->notices, &fields->notices);
    if (!*outcome->message && fields->notices.count)
        snprintf(outcome->message, sizeof outcome->message, "%s", fields->notices.texts[0]);
    return true;
}

/* One name that no folder can hold must not end a job. */
static bool check_name(const struct job *job, const char *path, samepix_error *error) {
    for (const char *at = path + strlen(job->prefix.text); *at; at += strcspn(at, "/"), at += *at == '/')
        if (strcspn(at, "/") > NAME_MAX)
            return fail(error, SAMEPIX_BAD_INPUT, "the name is too long for a file");
    return true;
}

static enum fate write_file(const struct worker *worker, size_t index, struct product *product) {
    const struct job *job = worker->workshop->job;
    const struct path path = output_path(job, index);
    const struct bytes file = worker->reader.fields.image;
    samepix_error *error = &product->error;
    product->outcome.end = (int64_t)file.size;
    product->is_confirmed =
        job->dataset.samples[index].is_doubted && product_is_written(product, path.text, file);
    if (product->is_confirmed)
        return FATE_DONE;
    if (job->request->kind == OUTPUT_SINGLE)
        return product_write(product, NULL, (struct bytes){0}, error) &&
                       (write_whole_file(path.text, file.data, file.size, error) || fail_in(error, path.text))
                   ? FATE_DONE
                   : FATE_FATAL;
    if (!check_name(job, path.text, error))
        return FATE_BAD_SAMPLE;
    return product_write(product, path.text, file, error) ? FATE_DONE : FATE_FATAL;
}

/* If its image is at fault, its other fields are still to be entered, and none of them is written. */
static void account_for_bad_sample(struct worker *worker, size_t index, struct product *product) {
    samepix_error unread;
    json_decref(product->outcome.more);
    product->outcome.more = NULL;
    if (worker->has_untouched_fields)
        dataset_note_fields(&worker->workshop->job->dataset, index, &worker->reader.fields,
                            (struct carriage){.label = true}, &product->outcome.more, &unread);
}

void worker_convert(struct worker *worker, size_t index, struct product *product) {
    const struct job *job = worker->workshop->job;
    const struct sample *sample = &job->dataset.samples[index];
    struct budgets *budgets = &worker->workshop->budgets;
    product_clear(product);
    product->outcome = (struct outcome){.stamp = sample->stamp, .label = sample->label};
    worker->is_written = worker->has_untouched_fields = false;
    worker->framing = (struct framing){0};
    if (convert(worker, index, product)) {
        if (!job_has_segments(job) && !worker->is_written && product->outcome.status == OUTCOME_DONE)
            product->fate = write_file(worker, index, product);
    } else if (product->fate == FATE_FATAL || dataset_blames_system(&job->dataset, index, &product->error)) {
        /* To skip a sample for a fault of the machine would make the output depend on the machine. */
        product->fate = FATE_FATAL;
        fail_in(&product->error, dataset_describe(&job->dataset, index).text);
    } else {
        product->fate = FATE_BAD_SAMPLE;
    }
    if (product->fate == FATE_BAD_SAMPLE)
        account_for_bad_sample(worker, index, product);
    if (shares_are_large(budgets, &worker->shares))
        worker_release(worker);
    budgets_give_back(budgets, &worker->shares);
}
