/* Super-resolution sets, whose pairs of pictures must stay in their ratio. */
#include "dataset/run/rehearsal.h"
#include "dataset/samples/counterparts.h"

enum { PAIR_PROBES = 16 };

struct measurer {
    struct sink sink;
    size_t count;
    struct measure {
        size_t item;
        struct mapping mapping;
        struct extent size; /* zeros if it has no result */
    } at[2 * PAIR_PROBES];
};

static bool is_probe(const struct sink *sink, size_t index, size_t chosen) {
    const struct measurer *measurer = (const struct measurer *)sink;
    for (size_t probe = 0; probe < measurer->count; probe++)
        if (measurer->at[probe].item == index)
            return true;
    return false;
}

static bool measure(struct sink *sink, size_t index, const struct product *product, samepix_error *error) {
    struct measurer *measurer = (struct measurer *)sink;
    for (size_t probe = 0; !product->fate && probe < measurer->count; probe++)
        if (measurer->at[probe].item == index)
            measurer->at[probe] = (struct measure){index, product->outcome.mapping, product->outcome.size};
    return true;
}

static bool check_pair(const struct dataset *dataset, const struct measure pair[2], samepix_error *error) {
    samepix_error cause;
    return !pair[0].size.width || !pair[1].size.width ||
           check_ratio_stays(&pair[0].mapping, pair[0].size, &pair[1].mapping, pair[1].size, &cause) ||
           fail(error, cause.status,
                "%.100s and %.100s: %.160s, convert each folder by itself, or add --no-companions if they "
                "are no pair",
                dataset_describe(dataset, pair[0].item).text, dataset_describe(dataset, pair[1].item).text,
                cause.message);
}

bool rehearse_counterparts(struct job *job, samepix_error *error) {
    const struct request *request = &job->request;
    struct measurer measurer = {{job}};
    struct buffer scaled = {0};
    if (!job->pairing.layout.wishes.recognises || request->whole.companions == SAMEPIX_OFF ||
        request->reading.inputs.with_classes || request->options.releases.is_frozen || job->gives_labels ||
        !(recipe_changes_geometry(&job->recipe) || recipe_draws(&job->recipe)))
        return true;
    bool done = counterparts_find(&job->dataset, &scaled, error);
    const size_t count = scaled.size / sizeof(struct scaled_pair), picked = MIN(count, PAIR_PROBES);
    for (size_t pick = 0; pick < picked; pick++) {
        const struct scaled_pair pair = ((const struct scaled_pair *)scaled.data)[pick * count / picked];
        measurer.at[measurer.count++].item = pair.large;
        measurer.at[measurer.count++].item = pair.small;
    }
    buffer_free(&scaled);
    if (!recipe_draws(&job->recipe))
        hash_map_free(&job->dataset.leaders);
    job->first = 0;
    job->end = job->dataset.count;
    done = done && (!picked || rehearse(&measurer.sink, is_probe, TO_MEASURE, measure, error));
    for (size_t pick = 0; done && pick < picked; pick++)
        done = check_pair(&job->dataset, &measurer.at[2 * pick], error);
    return done;
}
