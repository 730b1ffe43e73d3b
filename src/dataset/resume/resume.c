#include "dataset/resume/resume.h"

#include "base/parallel.h"

/* Stamping fewer files than this takes less time than starting a thread. */
enum { STAMPS_PER_THREAD = 256 };

struct resumer {
    struct job *job;
    struct journal *old, next;
    struct hash_map entries;
    samepix_error *error;
};

static void resumer_free(struct resumer *resumer) {
    journal_abandon(&resumer->next);
    hash_map_free(&resumer->entries);
}

/* A file is taken to be unchanged if its size and time are, as by rsync and make. */
static void stamp_sample(void *context, int64_t task, int thread) {
    const struct job *job = context;
    const size_t index = job->first + (size_t)task;
    struct sample *sample = &job->samples[index];
    const struct container *container = job->containers[sample->input];
    const struct input *input = &job->inputs.at[sample->input];
    struct stat status = {0};
    if (container && container->is_spooled)
        status.st_size = (off_t)container->content;
    else if (stat(input->path, &status))
        status = (struct stat){0};
    const int64_t facts[] = {
        status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec,     status.st_mode,
        sample->offset, sample->label,         (int64_t)sample->key_suffix};
    sample->stamp = hash_bytes(facts, sizeof facts, hash_text(input->path, hash_text(input->name, 0)));
    if (job->request->kind == OUTPUT_TREE)
        sample->stamp = hash_text(output_path(job, index).text + strlen(job->prefix.text), sample->stamp);
}

/* In a segment, a sample's place depends on all the samples before it. */
static void stamp_samples(struct job *job) {
    const int64_t count = (int64_t)(job->end - job->first);
    parallel_for((int)MIN(job->request->threads, 1 + count / STAMPS_PER_THREAD), count, stamp_sample, job);
    for (size_t index = job->first; job_has_segments(job) && index < job->end; index++) {
        const struct segment segment = segment_of(job, index);
        struct sample *sample = &job->samples[index];
        sample->stamp = hash_number((int64_t)sample->stamp,
                                    index > segment.first ? sample[-1].stamp : (uint64_t)segment.number);
    }
}

static bool recall(struct resumer *resumer, uint64_t stamp, struct outcome *outcome) {
    const int64_t entry = hash_map_get(&resumer->entries, stamp);
    samepix_error unread;
    return entry > 0 && journal_read(resumer->old, entry, outcome, &unread);
}

/* Samples that were skipped are tried again, which costs little here. */
static bool keep_files(struct resumer *resumer) {
    const struct job *job = resumer->job;
    struct outcome outcome;
    for (size_t index = job->first; index < job->end; index++)
        if (recall(resumer, job->samples[index].stamp, &outcome) && !outcome.is_skipped &&
            file_size(output_path(job, index).text) == outcome.end &&
            !journal_append(&resumer->next, &outcome, &job->samples[index].entry, resumer->error))
            return false;
    return true;
}

/* A closing outcome has a label if a file of labels was written. */
static bool is_finished(struct resumer *resumer, struct segment segment, const char *path,
                        struct outcome *closing) {
    struct outcome outcome;
    if (!recall(resumer, closing_stamp(resumer->job, segment), closing) || file_size(path) != closing->end ||
        (closing->label != NO_LABEL && file_size(labels_path(path).text) <= 0))
        return false;
    for (size_t index = segment.first; index < segment.end; index++)
        if (!recall(resumer, resumer->job->samples[index].stamp, &outcome) ||
            (outcome.is_skipped && resumer->job->stops))
            return false;
    return true;
}

static bool keep_segment(struct resumer *resumer, struct segment segment) {
    const struct job *job = resumer->job;
    const struct path path = segment_path(job, segment.number);
    struct outcome outcome, closing;
    const int64_t partial_size = file_size(hidden_beside(path.text, "partial").text);
    const bool is_whole = partial_size < 0 && is_finished(resumer, segment, path.text, &closing);
    for (struct sample *sample = job->samples + segment.first; sample < job->samples + segment.end;
         sample++) {
        if (!recall(resumer, sample->stamp, &outcome) || (outcome.is_skipped && job->stops) ||
            (!is_whole && outcome.end > partial_size))
            return true;
        if (!journal_append(&resumer->next, &outcome, &sample->entry, resumer->error))
            return false;
    }
    int64_t unread;
    return !is_whole || journal_append(&resumer->next, &closing, &unread, resumer->error);
}

static bool keep_work(struct resumer *resumer) {
    const struct job *job = resumer->job;
    if (!job_has_segments(job))
        return keep_files(resumer);
    for (size_t index = job->first; index < job->end; index = segment_of(job, index).end)
        if (!keep_segment(resumer, segment_of(job, index)))
            return false;
    return true;
}

bool resume_begin(struct job *job, struct journal *journal, json_t *settings, samepix_error *error) {
    struct resumer resumer = {job, journal, {.descriptor = -1}, .error = error};
    if (!*job->state.text && !*job->manifest.text)
        return true;
    stamp_samples(job);
    const bool done = (!job->request->resume || journal_index(journal, settings, &resumer.entries, error)) &&
                      journal_start(&resumer.next, journal->path, settings, error) &&
                      (!resumer.entries.count || keep_work(&resumer)) &&
                      journal_replace(journal, &resumer.next, error);
    resumer_free(&resumer);
    return done;
}

static bool copy_in_order(struct resumer *resumer) {
    const struct job *job = resumer->job;
    struct outcome outcome;
    int64_t unread;
    for (size_t index = job->first; index < job->end; index++) {
        const struct segment segment = segment_of(job, index);
        int64_t *entry = &job->samples[index].entry;
        if (!journal_read(resumer->old, *entry, &outcome, resumer->error) ||
            !journal_append(&resumer->next, &outcome, entry, resumer->error))
            return false;
        if (index + 1 == segment.end && recall(resumer, closing_stamp(job, segment), &outcome) &&
            !journal_append(&resumer->next, &outcome, &unread, resumer->error))
            return false;
    }
    return true;
}

bool resume_tidy(struct job *job, struct journal *journal, json_t *settings, samepix_error *error) {
    struct resumer resumer = {job, journal, {.descriptor = -1}, .error = error};
    if (!job->totals->resumed)
        return true;
    const bool done = journal_index(journal, settings, &resumer.entries, error) &&
                      journal_start(&resumer.next, journal->path, settings, error) &&
                      copy_in_order(&resumer) && journal_replace(journal, &resumer.next, error);
    resumer_free(&resumer);
    return done;
}
