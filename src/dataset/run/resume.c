#include "dataset/run/resume.h"

#include "base/os.h"
#include "dataset/job/replacing.h"
#include "dataset/run/old_files.h"
#include "dataset/run/stamps.h"

enum standing { OUTPUT_GONE, OUTPUT_TOUCHED, OUTPUT_UNTOUCHED };

void resumer_free(struct resumer *resumer) {
    hash_map_free(&resumer->lines);
    hash_map_free(&resumer->closings);
}

/* `size` is -1 for any. The journal is written after its outputs, so one that is newer is another's work. */
static enum standing standing_of(const struct resumer *resumer, const char *path, int64_t size) {
    struct stat status;
    if (stat(path, &status) || !S_ISREG(status.st_mode))
        return OUTPUT_GONE;
    const bool is_newer =
        nanoseconds_of(os_modified_time(&status)) > resumer->job->earlier.sealed ||
        (resumer->is_original && nanoseconds_of(os_changed_time(&status)) > resumer->job->earlier.sealed);
    return is_newer || (size >= 0 && status.st_size != size) ? OUTPUT_TOUCHED : OUTPUT_UNTOUCHED;
}

static enum standing standing_of_side_files(const struct resumer *resumer, const struct outcome *outcome) {
    enum standing least = OUTPUT_UNTOUCHED;
    size_t index;
    const json_t *file;
    json_array_foreach (json_object_get(outcome->more, SIDE_FILES), index, file) {
        const enum standing standing = standing_of(resumer, side_file_path(resumer->job, file).text,
                                                   json_integer_value(json_object_get(file, "size")));
        least = MIN(least, standing);
    }
    return least;
}

/* Returns its line in the old journal, or 0. */
static int64_t recall(struct resumer *resumer, uint64_t stamp, struct outcome *outcome) {
    const int64_t line = hash_map_get(&resumer->lines, stamp);
    samepix_error unread;
    return line > 0 && journal_read(&resumer->job->journal, line, WITHOUT_MAPPING, outcome, &unread) ? line
                                                                                                     : 0;
}

static bool keep(struct resumer *resumer, struct item *sample) {
    sample->is_kept = true;
    sample->line = hash_map_get(&resumer->lines, sample->stamp);
    return hash_map_set(&resumer->lines, sample->stamp, 0, resumer->error);
}

/* Samples that were skipped are tried again, which costs little here. */
static bool keep_file(struct resumer *resumer, size_t index) {
    struct item *sample = &resumer->job->dataset.items[index];
    struct outcome outcome;
    if (!recall(resumer, sample->stamp, &outcome) || outcome.status == OUTCOME_SKIPPED)
        return true;
    sample->is_known = outcome.status == OUTCOME_DONE;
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
    while (index < segment.end && recall(resumer, job->dataset.items[index].stamp, &outcome) &&
           outcome.end <= size && standing_of_side_files(resumer, &outcome) == OUTPUT_UNTOUCHED &&
           !(outcome.status == OUTCOME_SKIPPED && (job->stops || may_have_mended(job, index, &outcome))))
        index++;
    return index - segment.first;
}

/* A closing outcome has a label if a file of labels was written. */
static enum standing standing_of_segment(struct resumer *resumer, struct segment segment, int64_t *line) {
    const struct path path = segment_path(resumer->job, segment);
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
    struct item *samples = job->dataset.items + segment.first;
    const int64_t partial_size = file_size(partial_path(segment_path(job, segment).text).text);
    int64_t closing = 0;
    size_t count = 0;
    for (size_t index = 0; index < segment.end - segment.first; index++)
        samples[index].is_known = hash_map_get(&resumer->lines, samples[index].stamp) > 0;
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
    return !count || !closing ||
           (hash_map_set(&resumer->closings, closing_stamp(job, segment), closing, resumer->error) &&
            hash_map_set(&resumer->lines, closing_stamp(job, segment), 0, resumer->error));
}

static bool keep_work(struct resumer *resumer) {
    struct job *job = resumer->job;
    if (!journal_index(&job->journal, &resumer->lines, resumer->error))
        return false;
    for (size_t index = job->first; resumer->lines.count && index < job->end; index = next_output(job, index))
        if (!(job_holds(job, IN_SEGMENTS) ? keep_segment(resumer, segment_of(job, index))
                                          : keep_file(resumer, index)))
            return false;
    return true;
}

bool resume_examine(struct resumer *resumer, samepix_error *error) {
    struct job *job = resumer->job;
    struct stat status;
    json_t *header;
    resumer->error = error;
    if (!job->journal.size)
        return true;
    if (!journal_header(&job->journal, &header, error))
        return !job->request.resume && error->status != SAMEPIX_NO_MEMORY;
    bool done = !fstat(job->journal.descriptor, &status) || fail_file(error, job->state.text, "cannot read");
    if (done && header) {
        job->earlier.sealed = nanoseconds_of(os_modified_time(&status));
        resumer->is_original = nanoseconds_of(os_changed_time(&status)) == job->earlier.sealed;
        done = (!job->request.resume ||
                (settings_agree(json_object_get(header, "settings"), job_settings(job), error) &&
                 keep_work(resumer))) &&
               old_files_take(job, &job->journal, header, &resumer->lines, error);
    }
    json_decref(header);
    return done;
}

static bool add_set_files(const struct job *job, struct journal *next, samepix_error *error) {
    const struct set_files *files = &job->pairing.set_files;
    for (size_t index = 0; index < files->count; index++) {
        const struct path path = set_file_path(job, &files->at[index]);
        if (*path.text && !is_stream(path.text) &&
            !journal_add_owned(next, &(struct owned_file){name_in_state(job, path.text).text, -1, OWNS_SET},
                               error))
            return false;
    }
    return !*job->manifest.text || is_stream(job->manifest.text) ||
           journal_add_owned(
               next, &(struct owned_file){name_in_state(job, job->manifest.text).text, -1, OWNS_REPORT},
               error);
}

/* Until the end, all that may still be there. A manifest stays the job's own, even if this run writes none.
 */
static bool is_still_owned(const struct job *job, const struct earlier_file *file, bool is_finished) {
    return file->kind == OWNS_REPORT ? !file->is_planned
           : is_finished             ? file->is_spared && !file->is_disowned
                         : (file->is_of_these_inputs || file->is_planned) && !file->is_of_other_part;
}

static bool add_earlier(const struct job *job, struct journal *next, bool is_finished, samepix_error *error) {
    size_t count;
    for (const struct earlier_file *file = earlier_files(&job->earlier, &count); count--; file++)
        if (is_still_owned(job, file, is_finished) &&
            !journal_add_owned(
                next, &(struct owned_file){earlier_name(&job->earlier, file), file->size, file->kind}, error))
            return false;
    return true;
}

static bool copy_in_order(struct resumer *resumer, struct journal *next, const struct hash_map *closings) {
    struct job *job = resumer->job;
    for (size_t index = job->first; index < job->end; index++) {
        const struct segment segment = segment_of(job, index);
        int64_t closing = index + 1 == segment.end ? hash_map_get(closings, closing_stamp(job, segment)) : -1;
        int64_t *line = &job->dataset.items[index].line;
        if ((*line && !journal_copy(next, &job->journal, line, resumer->error)) ||
            (closing > 0 && !journal_copy(next, &job->journal, &closing, resumer->error)))
            return false;
    }
    return true;
}

static bool rewrite(struct resumer *resumer, const struct hash_map *closings, bool is_finished) {
    struct job *job = resumer->job;
    samepix_error *error = resumer->error;
    struct journal next = NO_JOURNAL;
    const bool done = journal_start(&next, job->state.text, job->abilities.reads_back, job->header, error) &&
                      add_set_files(job, &next, error) && copy_in_order(resumer, &next, closings) &&
                      add_earlier(job, &next, is_finished, error) &&
                      journal_replace(&job->journal, &next, error);
    journal_abandon(&next);
    return done;
}

bool resume_begin(struct resumer *resumer, samepix_error *error) {
    const struct job *job = resumer->job;
    resumer->error = error;
    hash_map_free(&resumer->lines);
    return (!*job->state.text && !*job->manifest.text && !job->pairing.set_files.count) ||
           rewrite(resumer, &resumer->closings, false);
}

static bool is_tidy(const struct job *job) {
    for (size_t index = job->first + 1; index < job->end; index++)
        if (job->dataset.items[index].line < job->dataset.items[index - 1].line)
            return false;
    return !job->earlier.files.size;
}

bool resume_tidy(struct resumer *resumer, samepix_error *error) {
    struct job *job = resumer->job;
    return !*job->state.text || is_tidy(job) ||
           ((!job_holds(job, IN_SEGMENTS) || journal_index(&job->journal, &resumer->lines, error)) &&
            rewrite(resumer, &resumer->lines, true));
}
