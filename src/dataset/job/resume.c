#include "dataset/job/resume.h"

#include "base/os.h"
#include "dataset/job/siblings.h"
#include "dataset/job/stamps.h"

struct resumer {
    struct job *job;
    struct journal next;
    struct hash_map lines;
    int64_t sealed;   /* the time of the old journal's last change */
    bool is_original; /* it has not been copied or moved, so a later change of an inode means something */
    samepix_error *error;
};

enum standing { OUTPUT_GONE, OUTPUT_TOUCHED, OUTPUT_UNTOUCHED };

static void resumer_free(struct resumer *resumer) {
    journal_abandon(&resumer->next);
    hash_map_free(&resumer->lines);
}

static int64_t nanoseconds(struct timespec time) {
    return CLAMP(time.tv_sec, 0, INT64_MAX / 1000000000 - 1) * 1000000000 + time.tv_nsec;
}

/* `size` is -1 for any. The journal is written after its outputs, so one that is newer is another's work. */
static enum standing standing_of(const struct resumer *resumer, const char *path, int64_t size) {
    struct stat status;
    if (stat(path, &status) || !S_ISREG(status.st_mode))
        return OUTPUT_GONE;
    const bool is_newer = nanoseconds(os_modified_time(&status)) > resumer->sealed ||
                          (resumer->is_original && nanoseconds(os_changed_time(&status)) > resumer->sealed);
    return is_newer || (size >= 0 && status.st_size != size) ? OUTPUT_TOUCHED : OUTPUT_UNTOUCHED;
}

static enum standing standing_of_side_files(const struct resumer *resumer, const struct outcome *outcome) {
    enum standing least = OUTPUT_UNTOUCHED;
    size_t index;
    const json_t *file;
    json_array_foreach (json_object_get(outcome->more, SIDE_FILES), index, file) {
        const enum standing standing = standing_of(resumer, json_get_path(file, "path").text,
                                                   json_integer_value(json_object_get(file, "size")));
        least = MIN(least, standing);
    }
    return least;
}

/* Returns its line in the old journal, or 0. */
static int64_t recall(struct resumer *resumer, uint64_t stamp, struct outcome *outcome) {
    const int64_t line = hash_map_get(&resumer->lines, stamp);
    samepix_error unread;
    return line > 0 && journal_read(resumer->job->journal, line, WITHOUT_MAPPING, outcome, &unread) ? line
                                                                                                    : 0;
}

static bool keep(struct resumer *resumer, struct sample *sample) {
    sample->is_kept = true;
    sample->line = hash_map_get(&resumer->lines, sample->stamp);
    return journal_copy(&resumer->next, resumer->job->journal, &sample->line, resumer->error);
}

/* Samples that were skipped are tried again, which costs little here. */
static bool keep_file(struct resumer *resumer, size_t index) {
    struct sample *sample = &resumer->job->dataset.samples[index];
    struct outcome outcome;
    if (!recall(resumer, sample->stamp, &outcome) || outcome.status == OUTCOME_SKIPPED)
        return true;
    const enum standing own = outcome.status == OUTCOME_FILTERED
                                  ? OUTPUT_UNTOUCHED
                                  : standing_of(resumer, output_path(resumer->job, index).text, outcome.end);
    const enum standing others = standing_of_side_files(resumer, &outcome);
    sample->is_doubted = MIN(own, others) == OUTPUT_TOUCHED;
    return MIN(own, others) != OUTPUT_UNTOUCHED || keep(resumer, sample);
}

/* A file that could not be read may be readable now, with no change that its stamp shows: its folder's mode,
 * the user or the machine may be another. */
static bool may_have_mended(const struct job *job, size_t index, const struct outcome *outcome) {
    /* The state of release 1.0 has only its messages to tell. */
    return (json_object_get(outcome->more, WAS_UNREADABLE) ||
            !strncmp(outcome->message, "cannot open: ", 13) ||
            !strncmp(outcome->message, "cannot read: ", 13)) &&
           !reading_fault(input_file(dataset_input(&job->dataset, index)));
}

/* The samples at the start of a segment whose outcomes hold, and whose bytes end within `size`. */
static size_t count_holding(struct resumer *resumer, struct segment segment, int64_t size) {
    const struct job *job = resumer->job;
    struct outcome outcome;
    size_t index = segment.first;
    while (index < segment.end && recall(resumer, job->dataset.samples[index].stamp, &outcome) &&
           outcome.end <= size && standing_of_side_files(resumer, &outcome) == OUTPUT_UNTOUCHED &&
           !(outcome.status == OUTCOME_SKIPPED && (job->stops || may_have_mended(job, index, &outcome))))
        index++;
    return index - segment.first;
}

/* A closing outcome has a label if a file of labels was written. */
static enum standing standing_of_segment(struct resumer *resumer, struct segment segment, int64_t *line) {
    const struct path path = segment_path(resumer->job, segment.number);
    struct outcome closing;
    if (!(*line = recall(resumer, closing_stamp(resumer->job, segment), &closing)))
        return OUTPUT_GONE;
    const enum standing own = standing_of(resumer, path.text, closing.end);
    const enum standing labels =
        closing.label == NO_LABEL ? OUTPUT_UNTOUCHED : standing_of(resumer, labels_path(path.text).text, -1);
    const enum standing others = standing_of_side_files(resumer, &closing);
    return MIN(own, MIN(labels, others));
}

static bool keep_segment(struct resumer *resumer, struct segment segment) {
    const struct job *job = resumer->job;
    struct sample *samples = job->dataset.samples + segment.first;
    const int64_t partial_size =
        file_size(hidden_beside(segment_path(job, segment.number).text, "partial").text);
    int64_t closing = 0;
    size_t count = 0;
    if (partial_size >= 0) {
        count = job->abilities.seeks ? count_holding(resumer, segment, partial_size) : 0;
    } else {
        const enum standing standing = standing_of_segment(resumer, segment, &closing);
        const size_t all = segment.end - segment.first;
        const bool holds = standing != OUTPUT_GONE && count_holding(resumer, segment, INT64_MAX) == all;
        samples->is_doubted = holds && standing == OUTPUT_TOUCHED;
        count = holds && standing == OUTPUT_UNTOUCHED ? all : 0;
    }
    for (size_t index = 0; index < count; index++)
        if (!keep(resumer, &samples[index]))
            return false;
    return !count || !closing || journal_copy(&resumer->next, job->journal, &closing, resumer->error);
}

static bool keep_work(struct resumer *resumer) {
    const struct job *job = resumer->job;
    struct stat status;
    if (fstat(job->journal->descriptor, &status))
        return fail_file(resumer->error, job->state.text, "cannot read");
    resumer->sealed = nanoseconds(os_modified_time(&status));
    resumer->is_original = nanoseconds(os_changed_time(&status)) == resumer->sealed;
    for (size_t index = job->first; index < job->end; index = next_output(job, index))
        if (!(job_has_segments(job) ? keep_segment(resumer, segment_of(job, index))
                                    : keep_file(resumer, index)))
            return false;
    return true;
}

static bool start_next(struct resumer *resumer, json_t *settings) {
    const struct job *job = resumer->job;
    return journal_start(&resumer->next, job->state.text, job->abilities.reads_back, settings,
                         resumer->error);
}

bool resume_begin(struct job *job, json_t *settings, samepix_error *error) {
    struct resumer resumer = {job, NO_JOURNAL, .error = error};
    if (!*job->state.text && !*job->manifest.text && !job->whole)
        return true;
    const bool done =
        (!job->request->resume || journal_index(job->journal, settings, &resumer.lines, error)) &&
        siblings_check(job, settings, error) && start_next(&resumer, settings) &&
        (!resumer.lines.count || keep_work(&resumer)) && journal_replace(job->journal, &resumer.next, error);
    resumer_free(&resumer);
    return done;
}

static bool is_in_order(const struct job *job) {
    for (size_t index = job->first + 1; index < job->end; index++)
        if (job->dataset.samples[index].line < job->dataset.samples[index - 1].line)
            return false;
    return true;
}

static bool copy_in_order(struct resumer *resumer) {
    const struct job *job = resumer->job;
    for (size_t index = job->first; index < job->end; index++) {
        const struct segment segment = segment_of(job, index);
        int64_t closing =
            index + 1 == segment.end ? hash_map_get(&resumer->lines, closing_stamp(job, segment)) : -1;
        if (!journal_copy(&resumer->next, job->journal, &job->dataset.samples[index].line, resumer->error) ||
            (closing > 0 && !journal_copy(&resumer->next, job->journal, &closing, resumer->error)))
            return false;
    }
    return true;
}

bool resume_tidy(struct job *job, json_t *settings, samepix_error *error) {
    struct resumer resumer = {job, NO_JOURNAL, .error = error};
    if (is_in_order(job))
        return true;
    const bool done = journal_index(job->journal, settings, &resumer.lines, error) &&
                      start_next(&resumer, settings) && copy_in_order(&resumer) &&
                      journal_replace(job->journal, &resumer.next, error);
    resumer_free(&resumer);
    return done;
}
