/* Files of many samples, each of which has fields. Their container packs them. */
#include "dataset/sinks/segments.h"

struct shards {
    struct segments segments;
    struct growing file;
};

static bool names_shards(struct job *job, bool is_one_image) {
    job->container = container_asked(job);
    return job->container;
}

static enum format format_of(const struct job *job, size_t index) {
    return job->dataset.items[index].is_mask ? mask_format_for(job->dataset.items[index].format)
                                             : job->request.image_format;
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
            growing_open(&shards->file, segments->path.text, segments->last.end, error));
}

static bool admit(struct sink *sink, struct product *product) {
    return !sink->job->stacks_masks || product_admit(product, NULL, &((struct segments *)sink)->masks.stack);
}

static bool append(struct sink *sink, const struct product *product, struct outcome *outcome,
                   samepix_error *error) {
    struct shards *shards = (struct shards *)sink;
    const bool done = segments_append(&shards->segments, product, outcome, error) &&
                      (!product || outcome->status != OUTCOME_DONE ||
                       growing_write(&shards->file, bytes_of_buffer(&product->bytes), error));
    outcome->end = shards->file.size;
    return done;
}

static bool close_shard(struct sink *sink, struct closing *closing, samepix_error *error) {
    static const uint8_t zeros[1024];
    struct shards *shards = (struct shards *)sink;
    for (size_t left = sink->job->container->closing_zeros; left; left -= MIN(left, sizeof zeros))
        if (!growing_write(&shards->file, (struct bytes){zeros, MIN(left, sizeof zeros)}, error))
            return false;
    return growing_end(&shards->file, error) &&
           segments_publish(&shards->segments, &shards->file, NULL, closing, error);
}

static void free_shards(struct sink *sink) {
    growing_abandon(&((struct shards *)sink)->file, sink->job->totals.can_resume);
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
