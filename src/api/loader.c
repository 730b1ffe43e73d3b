/* The calls of a loader. */
#include "dataset/loading/loader.h"

#include <stdlib.h>

#include "api/guest.h"
#include "api/relay.h"
#include "base/sized_struct.h"

/* The end of the struct in its first release. */
#define OLDEST_FEED_SIZE (offsetof(samepix_feed, caption_key) + sizeof(char *))

enum { USUAL_BATCHES_AHEAD = 2 };

/* A loader reads on after the call that made it, so it has the caller's texts as copies. */
struct holder {
    samepix_loader loader;
    samepix_job host;
    struct buffer texts, pointers;
};

void samepix_feed_init(samepix_feed *feed, size_t struct_size) {
    sized_struct_init(feed, struct_size);
}

static bool take_feed(samepix_feed *feed, const samepix_feed *given, samepix_error *error) {
    if (!sized_struct_copy(feed, sizeof *feed, OLDEST_FEED_SIZE, given, error))
        return false;
    feed->world_size = feed->world_size ? feed->world_size : 1;
    feed->batches_ahead = feed->batches_ahead ? feed->batches_ahead : USUAL_BATCHES_AHEAD;
    if (feed->batch_size < 1 || feed->batches_ahead < 1 || feed->shuffle_buffer < 0)
        return fail(error, SAMEPIX_BAD_REQUEST,
                    "batch_size, batches_ahead and shuffle_buffer must be above 0");
    return (feed->rank >= 0 && feed->rank < feed->world_size) ||
           fail(error, SAMEPIX_BAD_REQUEST, "the rank must be from 0 to world_size - 1");
}

static bool copy_texts(struct holder *holder, samepix_error *error) {
    samepix_job *call = &holder->loader.call;
    const size_t count = call->input_count + 2 * call->option_count + 1;
    const char **caption_key = &holder->loader.feed.caption_key;
    size_t size = 1;
    if (!buffer_append(&holder->pointers, call->options, call->option_count * sizeof *call->options, error) ||
        !buffer_append(&holder->pointers, call->inputs, call->input_count * sizeof *call->inputs, error) ||
        !buffer_append(&holder->pointers, caption_key, sizeof *caption_key, error))
        return false;
    const char **texts = (const char **)holder->pointers.data;
    for (size_t index = 0; index < count; index++)
        size += texts[index] ? strlen(texts[index]) + 1 : 0;
    if (!buffer_reserve(&holder->texts, size, error))
        return false;
    char *at = (char *)holder->texts.data;
    for (size_t index = 0; index < count; index++)
        if (texts[index]) {
            size = strlen(texts[index]) + 1;
            texts[index] = memcpy(at, texts[index], size);
            at += size;
        }
    call->options = (const samepix_option *)texts;
    call->inputs = texts + 2 * call->option_count;
    *caption_key = texts[count - 1];
    return true;
}

samepix_status samepix_loader_create(const samepix_job *job, const samepix_feed *feed,
                                     samepix_loader **loader, samepix_error *error) {
    struct holder *holder = loader ? calloc(1, sizeof *holder) : NULL;
    struct visit visit;
    samepix_error *cause = &visit.error;
    if (holder)
        holder->loader.job.journal = NO_JOURNAL;
    const bool done =
        visit_begin(&visit) && (loader || fail(cause, SAMEPIX_BAD_REQUEST, "a pointer is NULL")) &&
        (holder || fail_memory(cause)) && relay_open(job, &holder->host, &holder->loader.call, cause) &&
        take_feed(&holder->loader.feed, feed, cause) && copy_texts(holder, cause) &&
        loader_open(&holder->loader, cause);
    if (!done)
        samepix_loader_free((samepix_loader *)holder);
    if (loader)
        *loader = done ? &holder->loader : NULL;
    return visit_end(&visit, done, error);
}

void samepix_loader_free(samepix_loader *loader) {
    struct holder *holder = (struct holder *)loader;
    if (!holder)
        return;
    loader_free(loader);
    buffer_free(&holder->texts);
    buffer_free(&holder->pointers);
    free(holder);
}

int64_t samepix_loader_length(const samepix_loader *loader) {
    return (int64_t)epoch_length(&loader->all, &loader->feed);
}

int64_t samepix_loader_samples(const samepix_loader *loader) {
    return (int64_t)loader->all.count;
}

const char *samepix_loader_class(const samepix_loader *loader, size_t label) {
    return label < loader->all.inputs->class_count ? loader->all.inputs->classes[label] : NULL;
}

const char *samepix_loader_box_class(const samepix_loader *loader, size_t number) {
    return class_name(&loader->job.pairing.boxes.classes, number);
}

samepix_status samepix_loader_start(samepix_loader *loader, int64_t epoch, int64_t first_batch,
                                    samepix_error *error) {
    struct visit visit;
    const bool done =
        visit_begin(&visit) &&
        ((loader && first_batch >= 0) || fail(&visit.error, SAMEPIX_BAD_REQUEST, "there is no such batch")) &&
        loader_start(loader, epoch, (size_t)first_batch, &visit.error);
    return visit_end(&visit, done, error);
}

samepix_status samepix_loader_next(samepix_loader *loader, samepix_batch **batch, samepix_error *error) {
    struct visit visit;
    struct batch *made = NULL;
    const bool done = visit_begin(&visit) &&
                      ((loader && batch) || fail(&visit.error, SAMEPIX_BAD_REQUEST, "a pointer is NULL")) &&
                      loader_next(loader, &made, &visit.error);
    if (batch)
        *batch = (samepix_batch *)made;
    return visit_end(&visit, done, error);
}

void samepix_loader_stop(samepix_loader *loader) {
    if (loader)
        loader_stop(loader);
}

void samepix_batch_free(samepix_batch *batch) {
    batch_give_back((struct batch *)batch);
}
