#include "dataset/inputs/feeder.h"

#include <pthread.h>
#include <stdlib.h>

#include "dataset/common/hash_map.h"

struct order {
    const struct shard *shard;
    const struct entry *entry;
    struct buffer *into;
};

struct feeder {
    const struct dataset *dataset;
    size_t first, end;
    size_t pass_bytes; /* 0 if the samples come in order */
    int64_t passes;

    pthread_mutex_t mutex;           /* guards all that follows */
    size_t next;                     /* the first sample that no pass has covered */
    struct buffer *samples, *others; /* what is held for each; all zeros if nothing is */
    size_t room_for_others;
    struct hash_map searched; /* the archives whose other members have been gathered */
    struct buffer orders;
    const struct shard *shard; /* that `stream` has open, or NULL */
    struct stream stream;
};

static bool is_fed(const struct dataset *dataset, size_t index) {
    const struct sample *sample = &dataset->samples[index];
    return sample->entry && !sample->entry->text && sample->entry->size <= MAX_SAMPLE_BYTES &&
           !sample->is_kept && dataset_input(dataset, index)->shard->kind.compression;
}

/* The samples are in order if each shard's come together, and ascend. */
static void plan_passes(struct feeder *feeder) {
    const struct dataset *dataset = feeder->dataset;
    const struct shard *shard = NULL;
    struct hash_map met = {0};
    samepix_error unread;
    int64_t bytes = 0, offset = 0;
    bool is_in_order = true;
    for (size_t index = feeder->first; index < feeder->end; index++) {
        if (!is_fed(dataset, index))
            continue;
        const struct entry *entry = dataset->samples[index].entry;
        const struct shard *own = dataset_input(dataset, index)->shard;
        const uint64_t key = hash_number((int64_t)(intptr_t)own, 0);
        if (is_in_order)
            is_in_order = own == shard ? entry->offset > offset
                                       : hash_map_get(&met, key) < 0 && hash_map_set(&met, key, 0, &unread);
        bytes += entry->size;
        shard = own;
        offset = entry->offset;
    }
    hash_map_free(&met);
    feeder->pass_bytes = is_in_order ? 0 : dataset_memory(&dataset->request) / 4;
    feeder->passes = is_in_order ? 1 : DIVIDE_UP(bytes, (int64_t)feeder->pass_bytes);
}

struct feeder *feeder_create(const struct dataset *dataset, size_t first, size_t end) {
    struct feeder *feeder = malloc(sizeof *feeder);
    if (!feeder)
        return NULL;
    *feeder = (struct feeder){dataset,
                              first,
                              end,
                              .mutex = PTHREAD_MUTEX_INITIALIZER,
                              .next = first,
                              .samples = calloc(end - first + 1, sizeof(struct buffer)),
                              .others = calloc(dataset->inputs.other_count + 1, sizeof(struct buffer)),
                              .room_for_others = dataset_memory(&dataset->request) / 8};
    plan_passes(feeder);
    if (feeder->samples && feeder->others)
        return feeder;
    feeder_free(feeder);
    return NULL;
}

void feeder_free(struct feeder *feeder) {
    if (!feeder)
        return;
    for (size_t index = 0; feeder->samples && index < feeder->next - feeder->first; index++)
        buffer_free(&feeder->samples[index]);
    for (size_t index = 0; feeder->others && index < feeder->dataset->inputs.other_count; index++)
        buffer_free(&feeder->others[index]);
    if (feeder->shard)
        shard_close(feeder->shard, &feeder->stream);
    pthread_mutex_destroy(&feeder->mutex);
    hash_map_free(&feeder->searched);
    buffer_free(&feeder->orders);
    free(feeder->samples);
    free(feeder->others);
    free(feeder);
}

int64_t feeder_passes(const struct feeder *feeder) {
    return feeder->passes;
}

static bool load(struct feeder *feeder, struct order order, samepix_error *error) {
    if (feeder->shard && feeder->shard != order.shard) {
        shard_close(feeder->shard, &feeder->stream);
        feeder->shard = NULL;
    }
    if (!feeder->shard && !shard_open(order.shard, &feeder->stream, error))
        return false;
    feeder->shard = order.shard;
    return shard_load(order.shard, &feeder->stream, order.entry, order.into, error);
}

static int compare_orders(const void *left, const void *right) {
    const struct order *a = left, *b = right;
    if (a->shard != b->shard)
        return (uintptr_t)a->shard < (uintptr_t)b->shard ? -1 : 1;
    return (a->entry->offset > b->entry->offset) - (a->entry->offset < b->entry->offset);
}

/* What fails here is not held, so that its own reader meets the failure. Hard links share their data. */
static void fill_orders(struct feeder *feeder, bool sorts) {
    struct order *orders = (struct order *)feeder->orders.data;
    const size_t count = feeder->orders.size / sizeof *orders;
    samepix_error unread;
    if (sorts && count)
        qsort(orders, count, sizeof *orders, compare_orders);
    for (struct order *order = orders; count && order < orders + count; order++) {
        const struct buffer *twin =
            order > orders && !compare_orders(order - 1, order) ? order[-1].into : NULL;
        if (!(twin && twin->data ? buffer_append(order->into, twin->data, twin->size, &unread)
                                 : load(feeder, *order, &unread)))
            buffer_free(order->into);
    }
    feeder->orders.size = 0;
}

static void gather_samples(struct feeder *feeder, size_t wanted) {
    const struct dataset *dataset = feeder->dataset;
    samepix_error unread;
    for (size_t bytes = 0;
         feeder->next < feeder->end && (feeder->next <= wanted || bytes < feeder->pass_bytes);
         feeder->next++) {
        const size_t index = feeder->next;
        const struct order order = {dataset_input(dataset, index)->shard, dataset->samples[index].entry,
                                    &feeder->samples[index - feeder->first]};
        if (is_fed(dataset, index) && buffer_append(&feeder->orders, &order, sizeof order, &unread))
            bytes += (size_t)order.entry->size;
    }
    fill_orders(feeder, feeder->pass_bytes);
}

bool feeder_take(struct feeder *feeder, size_t index, struct buffer *output, samepix_error *error) {
    const struct dataset *dataset = feeder->dataset;
    const struct order order = {dataset_input(dataset, index)->shard, dataset->samples[index].entry, output};
    struct buffer *held =
        index >= feeder->first && index < feeder->end ? &feeder->samples[index - feeder->first] : NULL;
    bool done = true;
    pthread_mutex_lock(&feeder->mutex);
    if (held && index >= feeder->next)
        gather_samples(feeder, index);
    if (held && held->data) {
        buffer_free(output);
        *output = *held;
        *held = (struct buffer){0};
    } else {
        done = load(feeder, order, error);
    }
    pthread_mutex_unlock(&feeder->mutex);
    return done;
}

static void gather_others(struct feeder *feeder, const struct shard *archive) {
    const struct inputs *inputs = &feeder->dataset->inputs;
    const uint64_t key = hash_text(archive->path, 0);
    samepix_error unread;
    if (hash_map_get(&feeder->searched, key) >= 0 || !hash_map_set(&feeder->searched, key, 0, &unread))
        return;
    for (size_t index = 0; index < inputs->other_count; index++) {
        const struct input *other = &inputs->others[index];
        const struct order order = {archive, other->member, &feeder->others[index]};
        if (other->shard == archive && other->is_claimed &&
            (size_t)other->member->size < feeder->room_for_others &&
            buffer_append(&feeder->orders, &order, sizeof order, &unread))
            feeder->room_for_others -= (size_t)other->member->size;
    }
    fill_orders(feeder, true);
}

bool feeder_take_other(struct feeder *feeder, const struct input *file, struct buffer *output,
                       samepix_error *error) {
    const struct inputs *inputs = &feeder->dataset->inputs;
    const size_t index = ((uintptr_t)file - (uintptr_t)inputs->others) / sizeof *file;
    pthread_mutex_lock(&feeder->mutex);
    gather_others(feeder, file->shard);
    const struct buffer *held = index < inputs->other_count ? &feeder->others[index] : NULL;
    const bool done = held && held->data
                          ? buffer_append(output, held->data, held->size, error)
                          : load(feeder, (struct order){file->shard, file->member, output}, error);
    pthread_mutex_unlock(&feeder->mutex);
    return done;
}
