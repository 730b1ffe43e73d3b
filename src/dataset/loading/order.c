#include "dataset/loading/order.h"

#include <stdlib.h>

#include "base/random.h"

/* Samples of a stream trade places within so many. */
enum { USUAL_SHUFFLE_BUFFER = 4096 };

static void shuffle(uint32_t *places, size_t count, uint64_t *seed) {
    for (; count > 1; count--) {
        uint32_t *other = &places[splitmix64(seed) % count];
        const uint32_t last = places[count - 1];
        places[count - 1] = *other;
        *other = last;
    }
}

static const struct shard *shard_of(const struct all_samples *all, size_t place) {
    return all->inputs->at[all->items[place].input].shard;
}

static bool has_streams(const struct all_samples *all) {
    for (const struct shard *shard = all->inputs->shelf.first; shard; shard = shard->next)
        if (shard->kind.compression)
            return true;
    return false;
}

static int64_t piece_of(const struct all_samples *all, size_t place) {
    return shard_of(all, place)
               ? container_piece(shard_of(all, place)->kind.container, all->items[place].entry)
               : -1;
}

static bool starts_run(const struct all_samples *all, size_t place) {
    return !place || !shard_of(all, place) || shard_of(all, place) != shard_of(all, place - 1) ||
           piece_of(all, place) != piece_of(all, place - 1);
}

/* A compressed shard, or a piece of a shard, can be read only from its start, so those change places first.
 */
static bool shuffle_shards(const struct all_samples *all, uint32_t *places, uint64_t *seed,
                           samepix_error *error) {
    uint32_t *starts = malloc(all->count * sizeof *starts);
    size_t runs = 0;
    if (!starts)
        return fail_memory(error);
    for (uint32_t place = 0; place < all->count; place++)
        if (starts_run(all, place))
            starts[runs++] = place;
    shuffle(starts, runs, seed);
    for (size_t run = 0; run < runs; run++)
        for (uint32_t place = starts[run];
             place == starts[run] || (place < all->count && !starts_run(all, place)); place++)
            *places++ = place;
    free(starts);
    return true;
}

static bool arrange(const struct all_samples *all, const samepix_feed *feed, uint64_t seed, uint32_t *places,
                    samepix_error *error) {
    const bool shuffles = feed->shuffle == SAMEPIX_ON;
    const size_t window = !has_streams(all)      ? all->count
                          : feed->shuffle_buffer ? (size_t)feed->shuffle_buffer
                                                 : USUAL_SHUFFLE_BUFFER;
    for (uint32_t place = 0; place < all->count; place++)
        places[place] = place;
    if (shuffles && window < all->count && !shuffle_shards(all, places, &seed, error))
        return false;
    /* A piece is in memory as a whole, so a window takes all of it. */
    for (size_t first = 0, end; shuffles && first < all->count; first = end) {
        end = MIN(first + window, all->count);
        while (end < all->count && piece_of(all, places[end]) >= 0 && !starts_run(all, places[end]))
            end++;
        shuffle(places + first, end - first, &seed);
    }
    return true;
}

static size_t share(size_t count, size_t size, const samepix_feed *feed) {
    return feed->drop_last == SAMEPIX_ON ? count / size : DIVIDE_UP(count, size);
}

static size_t count_of_shape(const struct all_samples *all, uint32_t shape) {
    size_t count = 0;
    for (size_t place = 0; place < all->count; place++)
        count += all->shapes[place] == shape;
    return count;
}

size_t epoch_length(const struct all_samples *all, const samepix_feed *feed) {
    const size_t size = (size_t)feed->batch_size, ranks = (size_t)feed->world_size;
    size_t batches = 0;
    for (uint32_t shape = 0; all->shapes && shape < all->shape_count; shape++)
        batches += share(count_of_shape(all, shape), size, feed);
    return all->shapes ? share(batches, ranks, feed) : share(share(all->count, ranks, feed), size, feed);
}

static bool add_batch(struct epoch_order *order, const struct all_samples *all, const uint32_t *places,
                      size_t first, size_t count, samepix_error *error) {
    for (size_t at = first; at < first + count; at++)
        if (!buffer_append(&order->items, &all->items[places[at % all->count]], sizeof *all->items, error))
            return false;
    return buffer_append(&order->ends, &(size_t){order->items.size / sizeof *all->items}, sizeof(size_t),
                         error);
}

/* Each rank takes a stretch, so that it reads few of the streams. The last is filled up from the start. */
static bool deal_samples(struct epoch_order *order, const struct all_samples *all, const samepix_feed *feed,
                         const uint32_t *places, samepix_error *error) {
    const size_t size = (size_t)feed->batch_size, own = share(all->count, (size_t)feed->world_size, feed);
    bool done = true;
    for (size_t batch = 0, count = epoch_length(all, feed); done && batch < count; batch++)
        done = add_batch(order, all, places, (size_t)feed->rank * own + batch * size,
                         MIN(size, own - batch * size), error);
    return done;
}

struct stretch {
    size_t first, count;
    size_t due; /* the place of its last sample in the epoch */
};

static int compare_stretches(const void *left, const void *right) {
    const struct stretch *a = left, *b = right;
    return (a->due > b->due) - (a->due < b->due);
}

/* A batch is due once its bucket has filled it. `sorted` gets the places, bucket after bucket. */
static bool cut_buckets(const struct all_samples *all, const samepix_feed *feed, const uint32_t *places,
                        uint32_t *sorted, struct buffer *batches, samepix_error *error) {
    size_t end = 0;
    for (uint32_t shape = 0; shape < all->shape_count; shape++) {
        struct stretch batch = {end};
        for (size_t at = 0; at < all->count; at++) {
            if (all->shapes[places[at]] != shape)
                continue;
            sorted[end++] = places[at];
            batch.due = at;
            if (++batch.count < (size_t)feed->batch_size)
                continue;
            if (!buffer_append(batches, &batch, sizeof batch, error))
                return false;
            batch = (struct stretch){end};
        }
        if (batch.count && feed->drop_last != SAMEPIX_ON &&
            !buffer_append(batches, &batch, sizeof batch, error))
            return false;
    }
    return true;
}

static bool deal_buckets(struct epoch_order *order, const struct all_samples *all, const samepix_feed *feed,
                         uint32_t *places, samepix_error *error) {
    uint32_t *sorted = places + all->count;
    struct buffer list = {0};
    bool done = cut_buckets(all, feed, places, sorted, &list, error);
    const struct stretch *batches = (const struct stretch *)list.data;
    const size_t count = list.size / sizeof *batches, own = share(count, (size_t)feed->world_size, feed);
    if (count)
        qsort(list.data, count, sizeof *batches, compare_stretches);
    for (size_t batch = 0; done && count && batch < own; batch++) {
        const struct stretch *stretch = &batches[((size_t)feed->rank * own + batch) % count];
        done = add_batch(order, all, sorted, stretch->first, stretch->count, error);
    }
    buffer_free(&list);
    return done;
}

bool epoch_order_make(struct epoch_order *order, const struct all_samples *all, const samepix_feed *feed,
                      uint64_t seed, samepix_error *error) {
    uint32_t *places = calloc(all->count * (all->shapes ? 2 : 1), sizeof *places);
    order->items.size = order->ends.size = 0;
    const bool done = (places || fail_memory(error)) && arrange(all, feed, seed, places, error) &&
                      (all->shapes ? deal_buckets(order, all, feed, places, error)
                                   : deal_samples(order, all, feed, places, error));
    free(places);
    return done;
}

void epoch_order_free(struct epoch_order *order) {
    buffer_free(&order->items);
    buffer_free(&order->ends);
}
