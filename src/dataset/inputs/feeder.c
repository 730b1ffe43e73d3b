#include "dataset/inputs/feeder.h"

#include <pthread.h>
#include <stdlib.h>

#include "dataset/common/hash_map.h"

struct order {
    const struct shard *shard;
    const struct entry *entry;
    struct buffer *into;
    struct piece **loan; /* NULL for a copy */
};

struct feeder {
    const struct dataset *dataset;
    size_t first, end;
    size_t pass_bytes; /* 0 if the samples come in order */
    int64_t passes;

    pthread_mutex_t mutex;          /* guards all that follows */
    size_t next;                    /* the first sample that no pass has covered */
    struct buffer *samples, *sides; /* what is held for each; all zeros if nothing is */
    struct piece **loans;           /* of the samples */
    size_t side_count;
    struct buffer orders;
    struct file_reader reader;
};

static bool is_fed(const struct dataset *dataset, size_t index) {
    const struct item *sample = &dataset->items[index];
    return sample->entry && !sample->entry->text && sample->entry->size <= MAX_SAMPLE_BYTES &&
           !sample->is_kept && dataset_input(dataset, index)->shard->kind.compression;
}

/* The samples are in order if each shard's come together, and ascend; or if each piece's come together. */
static void plan_passes(struct feeder *feeder) {
    const struct dataset *dataset = feeder->dataset;
    const struct shard *shard = NULL;
    struct hash_map met = {0};
    samepix_error unread;
    int64_t bytes = 0, offset = 0, last_piece = -1;
    bool is_in_order = true;
    for (size_t index = feeder->first; index < feeder->end; index++) {
        size_t count;
        for (const struct side_file *side = dataset_sides(dataset, index, &count); count--; side++) {
            is_in_order &= !side_is_compressed(side);
            bytes += side_is_compressed(side) ? side->file->member->size : 0;
        }
        if (!is_fed(dataset, index))
            continue;
        const struct entry *entry = dataset->items[index].entry;
        const struct shard *own = dataset_input(dataset, index)->shard;
        const int64_t piece = container_piece(own->kind.container, entry);
        const uint64_t key = hash_number((int64_t)(intptr_t)own, (uint64_t)piece);
        if (is_in_order)
            is_in_order = own == shard && piece == last_piece
                              ? piece >= 0 || entry->offset > offset
                              : hash_map_get(&met, key) < 0 && hash_map_set(&met, key, 0, &unread);
        last_piece = piece;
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
                              .loans = calloc(end - first + 1, sizeof(struct piece *)),
                              .side_count = dataset->sides.size / sizeof(struct side_file)};
    feeder->sides = calloc(feeder->side_count + 1, sizeof(struct buffer));
    plan_passes(feeder);
    if (feeder->samples && feeder->loans && feeder->sides)
        return feeder;
    feeder_free(feeder);
    return NULL;
}

void feeder_free(struct feeder *feeder) {
    if (!feeder)
        return;
    for (size_t index = 0; index < feeder->next - feeder->first; index++) {
        buffer_free(&feeder->samples[index]);
        piece_let_go(&feeder->loans[index]);
    }
    for (size_t index = 0; feeder->sides && index < feeder->side_count; index++)
        buffer_free(&feeder->sides[index]);
    file_reader_close(&feeder->reader);
    pthread_mutex_destroy(&feeder->mutex);
    buffer_free(&feeder->orders);
    free(feeder->samples);
    free(feeder->loans);
    free(feeder->sides);
    free(feeder);
}

int64_t feeder_passes(const struct feeder *feeder) {
    return feeder->passes;
}

static bool load(struct feeder *feeder, struct order order, samepix_error *error) {
    feeder->reader.loan = order.loan;
    return file_reader_load(&feeder->reader, order.shard, order.entry, order.into, error);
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
            order > orders && !order->loan && !compare_orders(order - 1, order) ? order[-1].into : NULL;
        if (!(twin && twin->data ? buffer_append(order->into, twin->data, twin->size, &unread)
                                 : load(feeder, *order, &unread)))
            buffer_free(order->into);
    }
    feeder->orders.size = 0;
}

static struct buffer *held_for(const struct feeder *feeder, const struct side_file *side) {
    return &feeder->sides[side - (const struct side_file *)feeder->dataset->sides.data];
}

static size_t order_sides(struct feeder *feeder, size_t index) {
    size_t count, bytes = 0;
    samepix_error unread;
    for (const struct side_file *side = dataset_sides(feeder->dataset, index, &count); count--; side++)
        if (side_is_compressed(side) &&
            buffer_append(&feeder->orders,
                          &(struct order){side->file->shard, side->file->member, held_for(feeder, side)},
                          sizeof(struct order), &unread))
            bytes += (size_t)side->file->member->size;
    return bytes;
}

/* A pass takes copies, or its few samples of each piece would keep all the pieces in memory. */
static void gather_samples(struct feeder *feeder, size_t wanted) {
    const struct dataset *dataset = feeder->dataset;
    samepix_error unread;
    for (size_t bytes = 0;
         feeder->next < feeder->end && (feeder->next <= wanted || bytes < feeder->pass_bytes);
         feeder->next++) {
        const size_t index = feeder->next;
        const struct order order = {dataset_input(dataset, index)->shard, dataset->items[index].entry,
                                    &feeder->samples[index - feeder->first],
                                    feeder->pass_bytes ? NULL : &feeder->loans[index - feeder->first]};
        if (is_fed(dataset, index) && buffer_append(&feeder->orders, &order, sizeof order, &unread))
            bytes += (size_t)order.entry->size;
        bytes += dataset->items[index].is_kept ? 0 : order_sides(feeder, index);
    }
    fill_orders(feeder, feeder->pass_bytes);
}

void feeder_reach(struct feeder *feeder, size_t index) {
    pthread_mutex_lock(&feeder->mutex);
    if (index >= feeder->next && index < feeder->end)
        gather_samples(feeder, index);
    pthread_mutex_unlock(&feeder->mutex);
}

static bool take(struct feeder *feeder, struct buffer *held, struct order order, samepix_error *error) {
    pthread_mutex_lock(&feeder->mutex);
    const bool is_held = held && held->data, done = is_held || load(feeder, order, error);
    if (is_held) {
        buffer_free(order.into);
        *order.into = *held;
        *held = (struct buffer){0};
    }
    pthread_mutex_unlock(&feeder->mutex);
    return done;
}

bool feeder_take(struct feeder *feeder, size_t index, struct buffer *output, struct piece **piece,
                 samepix_error *error) {
    const struct dataset *dataset = feeder->dataset;
    const bool is_own = index >= feeder->first && index < feeder->end;
    if (is_own) {
        *piece = feeder->loans[index - feeder->first];
        feeder->loans[index - feeder->first] = NULL;
    }
    return take(feeder, is_own ? &feeder->samples[index - feeder->first] : NULL,
                (struct order){dataset_input(dataset, index)->shard, dataset->items[index].entry, output},
                error);
}

bool feeder_take_side(struct feeder *feeder, const struct side_file *side, struct buffer *output,
                      samepix_error *error) {
    return take(feeder, held_for(feeder, side), (struct order){side->file->shard, side->file->member, output},
                error);
}
