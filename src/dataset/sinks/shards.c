/* Files of many samples, each of which has fields. Their container packs them. */
#include "dataset/sinks/segments.h"

struct shards {
    struct segments segments;
    struct output_file file, joined;
    struct buffer fields; /* as in struct joining */
    bool has_fields;
};

static bool names_shards(struct job *job, bool is_one_image) {
    job->container = container_asked(job);
    return job->container;
}

static enum format format_of(const struct job *job, size_t index) {
    return item_format(job, &job->dataset.items[index]);
}

static bool pack(struct sink *sink, struct conversion *conversion, struct product *product) {
    const struct job *job = sink->job;
    return conversion_encode(conversion, &conversion->encoded, product) &&
           deliver_parts(conversion, product) &&
           job->container->pack(&job->dataset.request.inputs.shards, &conversion->reader.fields,
                                job_has_keys(job) ? sample_key(job, conversion->index).text : "",
                                member_extension(&job->dataset, conversion->index, conversion->format).text,
                                &product->bytes, &product->error);
}

static bool open_shard(struct sink *sink, struct segment segment, samepix_error *error) {
    struct shards *shards = (struct shards *)sink;
    struct segments *segments = &shards->segments;
    return segments_open(segments, segment, error) &&
           (segments->sink.is_finished ||
            (sink->job->writes_stream && sink->job->container->join
                 ? partial_open_scratch(&shards->file, segments->path.text, error)
                 : partial_open(&shards->file, segments->path.text, segments->last.end, error)));
}

static bool admit(struct sink *sink, struct product *product) {
    return !sink->job->stacks_masks || product_admit(product, NULL, &((struct segments *)sink)->masks.stack);
}

static bool append(struct sink *sink, const struct product *product, struct outcome *outcome,
                   samepix_error *error) {
    struct shards *shards = (struct shards *)sink;
    const bool done = segments_append(&shards->segments, product, outcome, error) &&
                      (!product || outcome->status != OUTCOME_DONE ||
                       output_file_write(&shards->file, bytes_of_buffer(&product->bytes), error));
    outcome->end = shards->file.size;
    return done;
}

static bool add_field(struct buffer *fields, struct bytes name, samepix_error *error) {
    enum { MOST_BYTES = 1024 };
    for (size_t at = 0; at < fields->size; at += strlen((const char *)fields->data + at) + 1)
        if (bytes_equal(name, bytes_of_text((const char *)fields->data + at)))
            return true;
    return fields->size > MOST_BYTES ||
           (buffer_append(fields, name.data, name.size, error) && buffer_append(fields, "", 1, error));
}

/* Readers take the columns of a set from its first file, so that needs those of all, as far as the listing
 * shows them. */
static bool list_fields(const struct job *job, struct buffer *fields, samepix_error *error) {
    const struct dataset *dataset = &job->dataset;
    const struct whole_options *whole = &job->request.whole;
    const struct shard *shard = NULL;
    bool done = true;
    if (!job_carries(job) || whole->masks_output || whole->annotations_output)
        return true;
    for (size_t index = 0, count; done && index < dataset->count; index++) {
        for (const struct side_file *side = dataset_sides(dataset, index, &count); done && count--; side++) {
            const struct part part = part_of_side(&job->pairing, index, side);
            done = add_field(fields, bytes_of_text(part_field(job, &part).text), error);
        }
        if (!dataset_key_member(dataset, index) || dataset_input(dataset, index)->shard == shard)
            continue;
        shard = dataset_input(dataset, index)->shard;
        for (const char *name = contents_text(&shard->contents, shard->contents.field_names);
             done && name && (name = strstr(name, ", ")); name += 2)
            done =
                add_field(fields, (struct bytes){(const uint8_t *)name + 2, strcspn(name + 2, ",")}, error);
    }
    return done;
}

static bool join_samples(const void *context, int spool, int64_t size, int output, samepix_error *error) {
    const struct shards *shards = context;
    const struct job *job = shards->segments.sink.job;
    const struct inputs *inputs = &job->dataset.inputs;
    const struct dataset_request *reading = &job->dataset.request;
    const struct shard *like = NULL;
    struct stream input = {.descriptor = -1};
    for (size_t index = 0; !like && index < inputs->count; index++) {
        const struct shard *shard = inputs->at[index].shard;
        size_t count = 0;
        const struct entry *first = shard ? contents_entries(&shard->contents, &count) : NULL;
        like = count && first->kind != ENTRY_DAMAGE && shard->kind.container == job->container ? shard : NULL;
    }
    if (like && !shard_open(like, &input, error))
        return fail_in(error, like->path);
    const bool has_new_labels = reading->inputs.with_classes || reading->labels_file || inputs->names_labels;
    const struct joining joining = {&reading->inputs.shards,
                                    input.descriptor,
                                    job_carries(job),
                                    has_new_labels,
                                    inputs->classes,
                                    has_new_labels ? inputs->class_count : 0,
                                    bytes_of_buffer(&shards->fields)};
    const bool done =
        job->container->join(&(struct stream){.descriptor = spool, .size = size}, output, &joining, error);
    if (like)
        shard_close(like, &input);
    return done;
}

static bool close_joined(struct shards *shards, struct closing *closing, samepix_error *error) {
    if (!(shards->has_fields ||
          (shards->has_fields = list_fields(shards->segments.sink.job, &shards->fields, error))) ||
        !partial_join(&shards->file, &shards->joined, join_samples, shards, error) ||
        !segments_publish(&shards->segments, &shards->joined, NULL, closing, error))
        return false;
    output_file_abandon(&shards->file, false);
    return true;
}

static bool close_shard(struct sink *sink, struct closing *closing, samepix_error *error) {
    static const uint8_t zeros[1024];
    struct shards *shards = (struct shards *)sink;
    if (sink->job->container->join)
        return close_joined(shards, closing, error);
    for (size_t left = sink->job->container->closing_zeros; left; left -= MIN(left, sizeof zeros))
        if (!output_file_write(&shards->file, (struct bytes){zeros, MIN(left, sizeof zeros)}, error))
            return false;
    return output_file_end(&shards->file, error) &&
           segments_publish(&shards->segments, &shards->file, NULL, closing, error);
}

static void free_shards(struct sink *sink) {
    output_file_abandon(&((struct shards *)sink)->file, sink->job->totals.can_resume);
    output_file_abandon(&((struct shards *)sink)->joined, false);
    buffer_free(&((struct shards *)sink)->fields);
    segments_free((struct segments *)sink);
}

const struct sink_type shard_sink = {names_shards,
                                     HOLDS_FIELDS | IN_SEGMENTS,
                                     sizeof(struct shards),
                                     format_of,
                                     NULL,
                                     pack,
                                     open_shard,
                                     admit,
                                     append,
                                     close_shard,
                                     NULL,
                                     free_shards};
