#include "dataset/run/old_files.h"

#include "base/os.h"
#include "dataset/job/replacing.h"

struct taking {
    struct job *job;
    const struct hash_map *lines;
    struct earlier_file facts;
};

static bool take_file(void *context, const struct owned_file *file, samepix_error *error) {
    const struct taking *taking = context;
    return earlier_add(&taking->job->earlier, file, taking->facts, error);
}

static bool take_line(void *context, const char *line, int64_t offset, samepix_error *error) {
    const char *cursor = line;
    uint64_t stamp;
    return (outcome_parse_stamp(&cursor, &stamp) &&
            !hash_map_get(((struct taking *)context)->lines, stamp)) ||
           line_each_file(line, take_file, context, error);
}

static bool take_if_there(struct taking *taking, const char *path, enum ownership kind,
                          samepix_error *error) {
    struct stat status;
    return stat(path, &status) || nanoseconds_of(os_modified_time(&status)) > taking->facts.sealed ||
           take_file(taking,
                     &(struct owned_file){name_in_state(taking->job, path).text, status.st_size, kind},
                     error);
}

/* Version 1 names no files. Its own are those that have the names it would give, and are no newer than it. */
static bool guess_files(struct taking *taking, const json_t *settings, samepix_error *error) {
    const struct job *job = taking->job;
    const char *name = json_string_value(json_object_get(settings, "format"));
    int format = FORMAT_UNKNOWN;
    bool done = true;
    if (name)
        name_find(format_names, name, &format);
    for (size_t index = job->first;
         done && job_holds(job, MIRRORS) && !job->request.resume && index < job->end; index++)
        done = take_if_there(
            taking,
            mirrored_path(job, dataset_mirrored_name(&job->dataset, index).text, (enum format)format).text,
            OWNS_SAMPLES, error);
    for (int64_t number = job->request.shard_size ? 0 : job->request.part.index;
         done && job_holds(job, IN_SEGMENTS); number++) {
        const struct path path = segment_path(job, (struct segment){number});
        done = take_if_there(taking, path.text, OWNS_SAMPLES, error) &&
               (!job_holds(job, HOLDS_ROWS) ||
                take_if_there(taking, labels_path(path.text).text, OWNS_SIDE, error));
        if (!job->request.shard_size || file_size(path.text) < 0)
            break;
    }
    return done;
}

/* A tree may gather the outputs of several jobs, and each leaves the others' alone. */
bool old_files_take(struct job *job, struct journal *state, json_t *header, const struct hash_map *lines,
                    samepix_error *error) {
    const json_t *origin = json_object_get(header, JOURNAL_ORIGIN);
    struct stat status;
    if (fstat(state->descriptor, &status))
        return fail_file(error, state->path, "cannot read");
    struct taking taking = {job, lines, {.sealed = nanoseconds_of(os_modified_time(&status))}};
    taking.facts.is_of_these_inputs = !origin || !job_holds(job, MIRRORS) ||
                                      json_equal(origin, json_object_get(job->header, JOURNAL_ORIGIN));
    job->earlier.has_state = true;
    job->earlier.lists_no_file |= !origin;
    if (!origin)
        job->earlier.sealed = MAX(job->earlier.sealed, taking.facts.sealed);
    return origin ? journal_each_line(state, take_line, &taking, error)
                  : guess_files(&taking, json_object_get(header, "settings"), error);
}
