#include "dataset/run/buckets.h"

#include <stdlib.h>

#include "dataset/run/work.h"

/* A later step may give a bucket's samples another size, which is then a bucket too. */
static bool find_place(struct bucket_list *buckets, struct extent size, uint8_t *place,
                       samepix_error *error) {
    for (*place = 0; *place < buckets->count; ++*place)
        if (!memcmp(&buckets->at[*place].size, &size, sizeof size))
            return true;
    if (buckets->count == COUNT_OF(buckets->at))
        return fail(error, SAMEPIX_BAD_REQUEST,
                    "the steps after --buckets give too many sizes to keep apart");
    buckets->at[buckets->count++].size = size;
    return true;
}

struct measurer {
    struct sink sink;
    struct extent *sizes;
};

static bool measure(struct sink *sink, size_t index, const struct product *product, samepix_error *error) {
    ((struct measurer *)sink)->sizes[index] = product->outcome.size;
    return true;
}

/* A sample that has no result goes with its neighbour, and fails when its turn comes. */
uint8_t *buckets_find(struct job *job, struct bucket_list *buckets, samepix_error *error) {
    const struct sample_tally *tally = &job->totals.tally;
    const size_t count = job->dataset.count;
    struct extent *sizes = calloc(count, sizeof *sizes), size = tally->buckets->size;
    uint8_t *places = calloc(count, 1);
    for (buckets->count = 0; buckets->count < tally->bucket_count; buckets->count++)
        buckets->at[buckets->count].size = tally->buckets[buckets->count].size;
    struct measurer measurer = {{job}, sizes};
    job->first = 0;
    job->end = count;
    bool done =
        ((sizes && places) || fail_memory(error)) && work_inspect(&measurer.sink, TO_MEASURE, measure, error);
    for (size_t index = count; done && index--;)
        size = sizes[index].width ? sizes[index] : size;
    for (size_t index = 0; done && index < count; index++) {
        size = sizes[index].width ? sizes[index] : size;
        done = find_place(buckets, size, &places[index], error);
    }
    free(sizes);
    if (done)
        return places;
    free(places);
    return NULL;
}

/* The rows of a stack have one shape. A job of 1.1 goes on in the order that it began with. */
static bool keeps_buckets_apart(const struct job *job) {
    return job_names_buckets(job) || (job->totals.tally.bucket_count > 1 && job_holds(job, HOLDS_ROWS) &&
                                      job->request.shard_size && !job->request.options.releases.is_frozen);
}

bool buckets_gather(struct job *job, samepix_error *error) {
    struct dataset *dataset = &job->dataset;
    struct bucket_list buckets;
    if (!keeps_buckets_apart(job))
        return true;
    uint8_t *places = buckets_find(job, &buckets, error);
    struct item *items = places ? malloc(dataset->count * sizeof *items) : NULL;
    const bool done = places && (items || fail_memory(error));
    for (size_t bucket = 0, end = 0; done && bucket < (size_t)buckets.count; buckets.at[bucket++].end = end)
        for (size_t index = 0; index < dataset->count; index++)
            if (places[index] == bucket)
                items[end++] = dataset->items[index];
    free(places);
    if (!done)
        return false;
    free(dataset->items);
    dataset->items = items;
    job->buckets = buckets;
    return true;
}
