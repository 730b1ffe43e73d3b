#include "dataset/job/conversion.h"

#include <stdio.h>

#include "codecs/scrub/scrub.h"
#include "dataset/containers/image_fields.h"
#include "dataset/samples/embedding.h"

#define FRAMING "_framing"

void conversion_init(struct conversion *conversion, const struct job *job) {
    conversion->job = job;
    sample_init(&conversion->sample, &conversion->reader.source, &job->recipe,
                job_holds(job, HOLDS_ROWS) ? &job->picture_recipe : &job->recipe, job->device);
    parts_init(&conversion->parts, &job->pairing, &job->recipe, &job->mask_recipes);
    conversion->sample.plain.times_rows = conversion->sample.pictures.times_rows =
        job->call->times_steps == SAMEPIX_ON;
}

void conversion_free(struct conversion *conversion) {
    timings_add(&conversion->timings, &conversion->sample.plain.timings);
    timings_add(&conversion->timings, &conversion->sample.pictures.timings);
    sample_free(&conversion->sample);
    dataset_reader_free(&conversion->reader);
    parts_free(&conversion->parts);
    buffer_free(&conversion->encoded);
    buffer_free(&conversion->cast);
}

static bool hold_whole_file(struct dataset_reader *reader, int64_t size, samepix_error *error) {
    struct source *source = &reader->source;
    if (size > MAX_SAMPLE_BYTES)
        return fail(error, SAMEPIX_TOO_LARGE,
                    "the file is larger than the limit of %d MiB for a sample in a shard",
                    MAX_SAMPLE_BYTES >> 20);
    if (!source_fill(source, MAX_SAMPLE_BYTES + 1, error))
        return false;
    reader->fields.image = (struct bytes){source->next, source->available};
    source_open_memory(source, reader->fields.image.data, reader->fields.image.size);
    return true;
}

/* A plain file is streamed, unless its bytes may have to pass through. */
bool conversion_open(struct conversion *conversion, struct product *product) {
    const struct job *job = conversion->job;
    const struct item *item = &job->dataset.items[conversion->index];
    const enum embedding embedding = job->dataset.request.inputs.shards.embedding;
    const int64_t size = dataset_sample_bytes(&job->dataset, conversion->index);
    struct dataset_reader *reader = &conversion->reader;
    struct fields *fields = &reader->fields;
    samepix_error *error = &product->error;
    bool is_picture;
    conversion->may_pass_through =
        !conversion->only_looks && (job_holds(job, HOLDS_FIELDS) || item_has_fields(item));
    turn_take_file(conversion->turn, size);
    if (!dataset_load(&job->dataset, conversion->index, reader, error) ||
        (!fields->image.data && !fields->embedding && (conversion->may_pass_through || embedding) &&
         !hold_whole_file(reader, size, error)) ||
        (embedding && !fields->embedding && !embedding_from_array(fields, embedding, error)) ||
        !sample_is_picture(&conversion->sample, &is_picture, error))
        return false;
    product->outcome.label = fields->label = item->label != NO_LABEL ? item->label : fields->label;
    conversion->pipeline = item->is_mask ? &conversion->parts.follower.masks
                           : is_picture  ? &conversion->sample.pictures
                                         : &conversion->sample.plain;
    return true;
}

bool conversion_find_class(struct conversion *conversion, struct product *product) {
    return product->outcome.label != NO_LABEL ||
           own_class_find(&conversion->job->dataset, conversion->index, &conversion->reader.fields,
                          &product->class, &product->error);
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

static bool note_steps(const struct result *result, struct outcome *outcome, samepix_error *error) {
    const double(*matrix)[3] = result->map.matrix;
    json_t *steps = resolved_draws(result->resolved);
    const bool done =
        steps ? !json_array_size(steps) || outcome_note(outcome, "steps", json_incref(steps), error)
              : fail_memory(error);
    json_decref(steps);
    return done && (!result->mapping.is_warped ||
                    outcome_note(outcome, "matrix",
                                 json_pack("[[fff][fff][fff]]", matrix[0][0], matrix[0][1], matrix[0][2],
                                           matrix[1][0], matrix[1][1], matrix[1][2], matrix[2][0],
                                           matrix[2][1], matrix[2][2]),
                                 error));
}

static bool tells_of_nearest(const char *notice) {
    return !strcmp(notice, NEAREST_BILEVEL_NOTICE) || !strcmp(notice, NEAREST_PALETTE_NOTICE);
}

bool product_describe(struct product *product, const struct result *result) {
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
    for (int index = 0; !result->warning && index < result->notices.count; index++)
        if (tells_of_nearest(result->notices.texts[index]))
            snprintf(outcome->message, sizeof outcome->message, "%s", result->notices.texts[index]);
    return note_draws(&result->mapping, outcome, &product->error);
}

static bool take_memory(void *context, const struct decoder *decoder, struct result *result,
                        samepix_error *error) {
    const struct conversion *conversion = context;
    if (job_holds(conversion->job, HOLDS_ROWS) && decoder->image.count > 1)
        return fail(error, SAMEPIX_BAD_INPUT, "a batch of images cannot be one row of a stack");
    turn_take_pixels(conversion->turn, &decoder->image,
                     MAX(image_total_bytes(&result->image), outputs_bytes(&result->outputs)));
    if (conversion->reads_only_header || conversion->format != FORMAT_RAW || result->outputs.count ||
        !job_holds(conversion->job, HOLDS_ROWS))
        return true;
    /* A plain row is made where it will wait for its turn. */
    struct buffer *row = &conversion->product->bytes;
    if (!buffer_reserve(row, image_total_bytes(&result->image), error))
        return false;
    row->size = image_total_bytes(&result->image);
    result->image.pixels = row->data;
    return true;
}

static bool make_embedding(struct conversion *conversion, struct product *product) {
    const struct job *job = conversion->job;
    struct fields *fields = &conversion->reader.fields;
    conversion->format = conversion->format ? conversion->format : FORMAT_NPY;
    conversion->encoded.size = 0;
    if (!embedding_encode(&job->recipe, job->container ? job->container->feature_type : 0, &fields->values,
                          conversion->format, &conversion->cast, &conversion->encoded, &product->error))
        return false;
    product->outcome.tensor = fields->values;
    return true;
}

bool conversion_make_image(struct conversion *conversion, struct product *product) {
    const struct job *job = conversion->job;
    struct sample *sample = &conversion->sample;
    const struct result *result = &sample->result;
    const struct course course = {conversion->format, job_draws(job, conversion->index), take_memory,
                                  conversion, conversion->reads_only_header};
    conversion->product = product;
    if (conversion->reader.fields.embedding)
        return make_embedding(conversion, product);
    if (sample_make_image(sample, conversion->pipeline, &course, &product->error)) {
        conversion->format = result->format;
        return (!job->is_lone || result_check_labels(result, &product->error)) &&
               product_describe(product, result) && note_steps(result, &product->outcome, &product->error);
    }
    product->fate = result->device_failed ? FATE_FATAL : product->fate;
    if (sample->is_filtered) {
        product->outcome.status = OUTCOME_FILTERED;
        snprintf(product->outcome.message, sizeof product->outcome.message,
                 "it is %dx%d, and --min-size is %d", sample->input.width, sample->input.height,
                 job->recipe.min_size);
    }
    return sample->is_filtered;
}

static bool may_keep_bytes(const struct job *job) {
    const struct recipe *recipe = &job->recipe;
    return !job->request.must_encode && !recipe->strip && !recipe->decode.to_srgb &&
           !recipe->decode.allow_truncated;
}

static bool asks_nothing(const struct recipe *recipe) {
    return !recipe_changes_geometry(recipe) && !recipe_changes_values(recipe) && !recipe->branches[0].dtype;
}

static struct path name_image(const void *context, const struct part *part, const char *listed) {
    const struct conversion *conversion = context;
    const struct job *job = conversion->job;
    if (part && part->type->leads_to_image && job_holds(job, HOLDS_FILES))
        return path_from(absolute_path(folder_of(part_path(job, conversion->index, part).text).text).text,
                         absolute_path(output_path(job, conversion->index).text).text);
    return listed_image_name(job, conversion->index, listed, conversion->format);
}

static enum format mask_format_asked(const struct job *job) {
    const char *output = job->request.whole.masks_output;
    return job->stacks_masks || job_holds(job, ONLY_DRAWS)              ? FORMAT_RAW
           : output && job_holds(job, ONE_SAMPLE) && !is_folder(output) ? format_of_path(output)
                                                                        : FORMAT_UNKNOWN;
}

bool conversion_make_parts(struct conversion *conversion, struct preview_sheet *sheet,
                           struct product *product) {
    const struct job *job = conversion->job;
    struct fields *fields = &conversion->reader.fields;
    const struct part_request request = {
        conversion->index,
        fields->embedding ? (struct framing){.tag = 0} : framing_of(&conversion->sample.result),
        sheet ? FORMAT_RAW : job->request.image_format,
        mask_format_asked(job),
        !fields->embedding && (job_carries(job) || sheet) ? CARRIES_ALL : CARRIES_GEOMETRY,
        asks_nothing(&job->recipe) && may_keep_bytes(job) && job->recipe.exif == EXIF_IGNORE,
        !job_holds(job, HOLDS_FIELDS),
        conversion->turn->memory / 4,
        name_image,
        conversion,
        sheet,
        job->finds_boxes ? &product->boxes : NULL,
        job->pairing.boxes.is_running ? &product->findings : NULL,
        job->pairing.boxes.is_running ? ~(1U << ROLE_SHAPES) : job->unwanted_roles,
        job->request.options.releases.is_frozen ? NULL : &conversion->sample.result};
    const struct result *result = &conversion->sample.result;
    const bool done = parts_convert(&conversion->parts, &request, fields, &product->error) &&
                      (fields->embedding ||
                       fields_follow_image(fields, conversion->sample.input, result->image.picture.shape,
                                           result->format, &product->error));
    notices_add_all(&product->notices, &conversion->parts.notices);
    return done;
}

/* Its coded pixels then stay, and it loses just the metadata that an encode would drop. */
static bool passes_through(const struct conversion *conversion) {
    const struct recipe *recipe = &conversion->job->recipe;
    const struct result *result = &conversion->sample.result;
    return conversion->may_pass_through && (asks_nothing(recipe) || result_is_unchanged(result)) &&
           format_is_picture(result->format) && result->format == result->input_format &&
           may_keep_bytes(conversion->job) && (recipe->exif == EXIF_IGNORE || result->input_orientation <= 1);
}

bool conversion_encode(struct conversion *conversion, struct buffer *output, struct product *product) {
    struct fields *fields = &conversion->reader.fields;
    bool is_cut = false, done = true;
    if (fields->embedding) {
        done = output == &conversion->encoded ||
               buffer_append(output, conversion->encoded.data, conversion->encoded.size, &product->error);
    } else {
        output->size = 0;
        done = (!passes_through(conversion) ||
                image_scrub(fields->image, false, output, &is_cut, &product->error)) &&
               (is_cut ||
                pipeline_encode(conversion->pipeline, &conversion->sample.result, output, &product->error));
    }
    fields->image = bytes_of_buffer(output);
    return done;
}

bool outcome_note_framing(struct outcome *outcome, const struct result *result, samepix_error *error) {
    const struct framing framing = framing_of(result);
    return outcome_note(outcome, FRAMING,
                        json_pack("[iiiis]", framing.stored.width, framing.stored.height, framing.tag,
                                  framing.kept_tag, name_of(format_names, (int)result->format)),
                        error);
}

/* Version 1 has more numbers before the format. */
bool outcome_framing(const struct job *job, size_t index, const struct outcome *outcome,
                     struct framing *framing, enum format *format) {
    json_t *list = json_object_get(outcome->more, FRAMING);
    const char *name = json_string_value(json_array_get(list, json_array_size(list) - 1));
    int found;
    if (json_unpack(list, "[iiii]", &framing->stored.width, &framing->stored.height, &framing->tag,
                    &framing->kept_tag) ||
        !name || !name_find(format_names, name, &found) || (unsigned)framing->tag > 8 ||
        (unsigned)framing->kept_tag > 8)
        return false;
    *format = (enum format)found;
    framing->draws = job_draws(job, index);
    framing->draws.orientation = MAX(framing->tag, 1);
    draws_take_format(&framing->draws, *format);
    return true;
}
