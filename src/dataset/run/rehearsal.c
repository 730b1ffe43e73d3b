#include "dataset/run/rehearsal.h"

#include <stdlib.h>

enum { LABEL_PROBES = 16, SHAPE_PROBES = 8 };

/* A pipe gives its bytes once. */
static bool can_read_twice(const struct job *job, size_t index) {
    const struct input *input = dataset_input(&job->dataset, index);
    return input->shard || file_size(input->path) >= 0;
}

bool rehearse(struct sink *sink, chooser *chooses, enum purpose purpose, inspector *inspect,
              samepix_error *error) {
    const struct job *job = sink->job;
    struct item *items = job->dataset.items + job->first;
    const size_t count = job->end - job->first;
    bool *were_kept = malloc(count + 1);
    if (!were_kept)
        return fail_memory(error);
    size_t chosen = 0;
    for (size_t index = 0; index < count; index++) {
        were_kept[index] = items[index].is_kept;
        items[index].is_kept =
            !chooses(sink, job->first + index, chosen) || !can_read_twice(job, job->first + index);
        chosen += !items[index].is_kept;
    }
    const bool done = !chosen || work_inspect(sink, purpose, inspect, error);
    for (size_t index = 0; index < count; index++)
        items[index].is_kept = were_kept[index];
    free(were_kept);
    return done;
}

/* A photo shows what it is in its first rows, and so costs next to nothing. A broken file shows nothing. */
static bool may_be_labels(const struct job *job) {
    struct looker looker = {0};
    struct look look = {0};
    samepix_error unread;
    for (size_t index = job->first; !look.values && index < MIN(job->end, job->first + LABEL_PROBES);
         index++) {
        const struct item *item = &job->dataset.items[index];
        if (item->is_kept || item->is_mask || (item->format && codec_of(item->format)->is_lossy) ||
            item->format == FORMAT_NPY)
            break;
        if (!dataset_is_file(&job->dataset, index))
            look.values = VALUES_LIKE_LABELS;
        else if (can_read_twice(job, index))
            look_at_file(&looker, dataset_input(&job->dataset, index), true, &look, &unread);
    }
    looker_free(&looker);
    return look.values == VALUES_LIKE_LABELS;
}

static bool is_first(const struct sink *sink, size_t index, size_t chosen) {
    return !chosen;
}

static bool is_label_probe(const struct sink *sink, size_t index, size_t chosen) {
    const struct job *job = sink->job;
    return (index - job->first) % DIVIDE_UP(job->end - job->first, LABEL_PROBES) == 0;
}

struct onlooker {
    struct sink sink;
    bool met_picture;
    samepix_error spoilt;
};

static bool note_look(struct sink *sink, size_t index, const struct product *product, samepix_error *error) {
    struct onlooker *onlooker = (struct onlooker *)sink;
    if (product->has_spoilt_labels && !onlooker->spoilt.status) {
        onlooker->spoilt = product->error;
        fail_in(&onlooker->spoilt, dataset_describe(&sink->job->dataset, index).text);
    }
    onlooker->met_picture |= !product->fate && !product->has_spoilt_labels;
    return true;
}

bool rehearse_labels(struct job *job, samepix_error *error) {
    struct onlooker seen = {{job}};
    if (!job->pairing.layout.wishes.finds_lone_masks || job->is_lone || !may_be_labels(job))
        return true;
    if (!rehearse(&seen.sink, is_first, TO_LOOK, note_look, error) ||
        (!seen.met_picture && !rehearse(&seen.sink, is_label_probe, TO_LOOK, note_look, error)))
        return false;
    return seen.met_picture || !seen.spoilt.status ||
           fail(error, seen.spoilt.status, "%s", seen.spoilt.message);
}

/* The first ones, since a compressed input is read from its start. */
static bool is_shape_probe(const struct sink *sink, size_t index, size_t chosen) {
    const struct job *job = sink->job;
    size_t count;
    if (chosen == SHAPE_PROBES || job->dataset.items[index].is_kept)
        return false;
    for (const struct side_file *side = dataset_sides(&job->dataset, index, &count); count--; side++)
        if (side->role == ROLE_SHAPES ? side->file || side->catalog : !side->role)
            return true;
    return item_has_fields(&job->dataset.items[index]);
}

static bool needs_no_option(struct sink *sink, size_t index, const struct product *product,
                            samepix_error *error) {
    if (!product->fate || product->error.status != SAMEPIX_BAD_REQUEST)
        return true;
    *error = product->error;
    return fail_in(error, dataset_describe(&sink->job->dataset, index).text);
}

bool rehearse_shapes(struct job *job, samepix_error *error) {
    return job->is_lone || job->request.on_error == ON_ERROR_SKIP ||
           !job_holds(job, HOLDS_FILES | HOLDS_FIELDS) ||
           !(job->dataset.sides.size || job->dataset.shard_count) ||
           rehearse(&(struct sink){job}, is_shape_probe, TO_TRY_PARTS, needs_no_option, error);
}

static bool is_unaccounted(const struct sink *sink, size_t index, size_t chosen) {
    const struct job *job = sink->job;
    return job->dataset.items[index].is_unaccounted;
}

bool rehearse_unaccounted(struct sink *sink, samepix_error *error) {
    const struct job *job = sink->job;
    for (size_t index = job->first; index < job->end; index++)
        if (job->dataset.items[index].is_unaccounted)
            return rehearse(sink, is_unaccounted, TO_COMPARE, NULL, error);
    return true;
}
