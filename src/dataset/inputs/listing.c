#include "dataset/inputs/listing.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/parallel.h"
#include "dataset/common/partial_file.h"

/* The file is this line, then for each shard a block, its entries and its texts, as they lie in memory. */
#define FIRST_LINE "samepix listing, version 2, " SAMEPIX_VERSION "\n"

struct block {
    uint64_t checksum; /* of all that follows */
    uint64_t key, entry_bytes, text_bytes, has_image_key, has_label_key, field_names;
};

/* An array's header is all that its listing reads. */
static bool is_worth_keeping(const struct listing *listing, const struct shard *shard) {
    return listing->path && shard->kind.container && shard->kind.container != &array_container &&
           !shard_is_spooled(shard);
}

static uint64_t key_of(const struct listing *listing, const struct shard *shard) {
    const struct shard_options *options = listing->options;
    const struct file_state *state = &shard->state;
    const int64_t facts[] = {
        state->size,        state->seconds,   state->nanoseconds,     state->mode,
        options->embedding, options->archive, options->needs_formats, (int64_t)sizeof(struct entry)};
    const char *const texts[] = {shard->path, options->image_key, options->embedding_key, options->label_key,
                                 options->zip_encoding};
    uint64_t key = hash_bytes(facts, sizeof facts, 0);
    for (size_t index = 0; index < COUNT_OF(texts); index++)
        key = hash_text(texts[index] ? texts[index] : "", key);
    return key;
}

static uint64_t checksum_of(const uint8_t *block, size_t size) {
    return hash_bytes(block + sizeof(uint64_t), size - sizeof(uint64_t), 0);
}

static void read_cache(struct listing *listing) {
    struct buffer *stored = &listing->stored;
    samepix_error unread;
    listing->is_read = true;
    hash_map_free(&listing->places);
    stored->size = 0;
    if (!read_whole_file(listing->path, stored, &unread) ||
        !has_magic(stored->data, stored->size, 0, FIRST_LINE))
        return;
    struct block block;
    for (size_t at = strlen(FIRST_LINE), size; stored->size - at >= sizeof block; at += size) {
        memcpy(&block, stored->data + at, sizeof block);
        size = sizeof block + block.entry_bytes + block.text_bytes;
        if (MAX(block.entry_bytes, block.text_bytes) > stored->size || size > stored->size - at ||
            checksum_of(stored->data + at, size) != block.checksum ||
            !hash_map_set(&listing->places, block.key, (int64_t)at, &unread))
            return;
    }
}

static bool recall(const struct listing *listing, struct shard *shard) {
    const int64_t place = hash_map_get(&listing->places, key_of(listing, shard));
    if (place < 0)
        return false;
    struct block block;
    samepix_error unread;
    memcpy(&block, listing->stored.data + place, sizeof block);
    const uint8_t *entries = listing->stored.data + place + sizeof block;
    struct contents *contents = &shard->contents;
    *contents = (struct contents){.has_image_key = block.has_image_key,
                                  .has_label_key = block.has_label_key,
                                  .field_names = block.field_names};
    shard->is_listed =
        buffer_append(&contents->entries, entries, block.entry_bytes, &unread) &&
        buffer_append(&contents->texts, entries + block.entry_bytes, block.text_bytes, &unread);
    if (!shard->is_listed)
        contents_free(contents);
    return shard->is_listed;
}

/* At its first miss a part waits for any other that is listing, and looks again. */
static bool find(struct listing *listing, struct shard *shard) {
    if (!is_worth_keeping(listing, shard))
        return false;
    if (!listing->is_read)
        read_cache(listing);
    if (recall(listing, shard) || listing->is_stale)
        return shard->is_listed;
    samepix_error unread;
    listing->lock = create_file(listing->path, O_WRONLY, &unread);
    if (listing->lock >= 0)
        flock(listing->lock, LOCK_EX);
    read_cache(listing);
    listing->is_stale = !recall(listing, shard);
    if (!listing->is_stale && listing->lock >= 0)
        close(listing->lock);
    return shard->is_listed;
}

static bool append_block(const struct listing *listing, const struct shard *shard, struct buffer *file,
                         samepix_error *error) {
    const struct contents *contents = &shard->contents;
    const size_t start = file->size;
    struct block block = {0,
                          key_of(listing, shard),
                          contents->entries.size,
                          contents->texts.size,
                          contents->has_image_key,
                          contents->has_label_key,
                          contents->field_names};
    if (!buffer_append(file, &block, sizeof block, error) ||
        !buffer_append(file, contents->entries.data, contents->entries.size, error) ||
        !buffer_append(file, contents->texts.data, contents->texts.size, error))
        return false;
    block.checksum = checksum_of(file->data + start, file->size - start);
    memcpy(file->data + start, &block, sizeof block);
    return true;
}

/* That one node cannot open a file, or lacks a library, says nothing of the others. */
static bool depends_on_machine(const struct shard *shard) {
    size_t count;
    const struct entry *entries = contents_entries(&shard->contents, &count);
    return count && entries[count - 1].kind == ENTRY_DAMAGE && entries[count - 1].number != SAMEPIX_BAD_INPUT;
}

static void store(struct listing *listing, const struct shelf *shelf) {
    struct buffer *file = &listing->stored;
    samepix_error unread;
    file->size = 0;
    bool done = buffer_printf(file, &unread, FIRST_LINE);
    for (const struct shard *shard = shelf->first; done && shard; shard = shard->next)
        if (is_worth_keeping(listing, shard) && !shard->contents.has_spool && !shard->contents.options &&
            !depends_on_machine(shard))
            done = append_block(listing, shard, file, &unread);
    if (done)
        replace_file(listing->path, bytes_of_buffer(file), &unread);
}

struct round {
    const struct listing *listing;
    struct buffer shards;
    atomic_bool has_failed;
    samepix_error *error;
};

static void list_one(void *context, int64_t index, int thread) {
    struct round *round = context;
    samepix_error error;
    if (!round->has_failed &&
        !shard_list(((struct shard **)round->shards.data)[index], round->listing->options, &error) &&
        !atomic_exchange(&round->has_failed, true))
        *round->error = error;
}

bool listing_list(struct listing *listing, const struct shelf *shelf, samepix_error *error) {
    struct round round = {listing, .error = error};
    for (struct shard *shard = shelf->first; !round.has_failed && shard != listing->listed;
         shard = shard->next)
        if (shard->kind.container && !shard->is_listed && !shard->is_left_out && !find(listing, shard))
            round.has_failed = !buffer_append(&round.shards, &shard, sizeof(struct shard *), error);
    const size_t count = round.shards.size / sizeof(struct shard *);
    parallel_for((int)MIN(count, (size_t)listing->threads), (int64_t)count, list_one, &round);
    buffer_free(&round.shards);
    listing->listed = shelf->first;
    return !round.has_failed;
}

bool listing_finish(struct listing *listing, const struct shelf *shelf, samepix_error *error) {
    listing->listed = NULL;
    const bool done = listing_list(listing, shelf, error);
    if (done && listing->is_stale)
        store(listing, shelf);
    return done;
}

void listing_free(struct listing *listing) {
    if (listing->is_stale && listing->lock >= 0)
        close(listing->lock);
    buffer_free(&listing->stored);
    hash_map_free(&listing->places);
}
