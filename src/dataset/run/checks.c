#include "dataset/run/checks.h"

#include <errno.h>

#include "dataset/job/replacing.h"

#define NO_SAMPLE SIZE_MAX

struct checker {
    struct job *job;
    struct hash_map names; /* of files, each with its sample */
    samepix_error *error;
};

/* Fails if the first `length` bytes of `path` are another sample's file. */
static bool check_unclaimed(const struct checker *checker, size_t index, const char *path, size_t length) {
    const struct job *job = checker->job;
    const int64_t other = hash_map_get(&checker->names, hash_bytes(path, length, 0));
    if (other < 0 || !bytes_equal(bytes_of_text(output_path(job, (size_t)other).text),
                                  (struct bytes){(const uint8_t *)path, length}))
        return true;
    return fail(checker->error, SAMEPIX_BAD_INPUT,
                "%.*s: both %.150s and %.150s would be written to this name; rename one. Nothing was written",
                (int)MIN(length, 120), path, dataset_describe(&job->dataset, (size_t)other).text,
                dataset_describe(&job->dataset, index).text);
}

/* All parts look at all samples, so that no two of them can write one file. */
static bool check_tree_names(struct checker *checker) {
    const struct job *job = checker->job;
    for (size_t index = 0; index < job->dataset.count; index++) {
        if (item_is_damage(&job->dataset.items[index]))
            continue;
        const struct path path = output_path(job, index);
        if (!check_unclaimed(checker, index, path.text, strlen(path.text)) ||
            !hash_map_set(&checker->names, hash_text(path.text, 0), (int64_t)index, checker->error))
            return false;
    }
    for (size_t index = 0; index < job->dataset.count; index++) {
        const struct path path = output_path(job, index);
        for (const char *slash = path.text + strlen(job->prefix.text); (slash = strchr(slash, '/')); slash++)
            if (!check_unclaimed(checker, index, path.text, (size_t)(slash - path.text)))
                return false;
    }
    return true;
}

bool job_check_unread(struct job *job, const char *path, samepix_error *error) {
    struct stat status;
    return stat(path, &status) ||
           (job_find_input_inodes(job, error) &&
            (hash_map_get(&job->input_inodes, hash_inode(&status)) < 0 ||
             fail(error, SAMEPIX_BAD_REQUEST, "%.300s: the output is an input; choose another name", path)));
}

static bool is_own_sample(const struct job *job, size_t index) {
    return index == NO_SAMPLE || (index >= job->first && index < job->end);
}

/* Only a file of one sample can show by its bytes that it is the job's. */
static bool check_file(struct checker *checker, size_t index, const char *path, bool is_of_one_sample) {
    struct job *job = checker->job;
    struct earlier_file *earlier =
        job->earlier.files.size ? earlier_find(&job->earlier, name_in_state(job, path).text) : NULL;
    struct item *item = index == NO_SAMPLE ? NULL : &job->dataset.items[index];
    struct stat status;
    if (earlier)
        *(is_own_sample(job, index) ? &earlier->is_planned : &earlier->is_of_other_part) = true;
    if (!is_own_sample(job, index) || (item && is_of_one_sample && item->is_kept))
        return true;
    if (path != job->manifest.text && !strcmp(path, job->manifest.text))
        return fail(checker->error, SAMEPIX_BAD_REQUEST, "%.300s: the manifest needs a name of its own",
                    path);
    if (stat(path, &status))
        return errno != ENOTDIR || fail_file(checker->error, path, "cannot create");
    if (!job_find_input_inodes(job, checker->error))
        return false;
    const bool is_known =
        item && job->dataset.items[is_of_one_sample ? index : next_output(job, index) - 1].is_known;
    const enum standing_file standing = job_judge_file(job, path, &status, is_known, checker->error);
    if (standing == FILE_UNACCOUNTED && item && is_of_one_sample)
        return item->is_unaccounted = true;
    return standing == FILE_REPLACEABLE;
}

static bool check_unique(struct checker *checker, size_t index, const char *path) {
    const struct job *job = checker->job;
    const int64_t other = hash_map_get(&checker->names, hash_text(path, 0));
    if (other >= 0 || !strcmp(path, job->output))
        return fail(checker->error, SAMEPIX_BAD_INPUT,
                    "%.120s: a part of %.150s would be written to this name, and so would another "
                    "output%s%.150s. Nothing was written",
                    path, index == NO_SAMPLE ? "the dataset" : dataset_describe(&job->dataset, index).text,
                    other >= 0 ? ", from " : "",
                    other >= 0 ? dataset_describe(&job->dataset, (size_t)other).text : "");
    return hash_map_set(&checker->names, hash_text(path, 0), index == NO_SAMPLE ? 0 : (int64_t)index,
                        checker->error);
}

static bool check_side_file(void *checker, size_t index, const char *path, bool is_of_one_sample) {
    return check_unique(checker, index, path) &&
           (is_stream(path) || check_file(checker, index, path, is_of_one_sample));
}

/* Other parts' outputs matter only if an earlier run wrote them. */
static bool check_samples(struct checker *checker) {
    const struct job *job = checker->job;
    const bool is_shared = job->earlier.files.size && (job_holds(job, MIRRORS) || job->request.shard_size);
    const size_t end = is_shared ? job->dataset.count : job->end;
    for (size_t index = is_shared ? 0 : job->first; index < end && !job->writes_stream;
         index = next_output(job, index))
        if (!check_file(checker, index, output_path(job, index).text, !job_holds(job, IN_SEGMENTS)))
            return false;
    for (size_t index = 0; index < job->dataset.count; index++)
        if (!job_each_side_output(job, index, check_side_file, checker))
            return false;
    return true;
}

static bool check_set_files(struct checker *checker) {
    struct job *job = checker->job;
    const struct set_files *files = &job->pairing.set_files;
    for (size_t index = 0; index < files->count; index++) {
        const struct set_file *file = &files->at[index];
        const struct path path = set_file_path(job, file);
        struct earlier_file *earlier =
            file->file ? earlier_find(&job->earlier, confined_name(file->file->name).text) : NULL;
        if (earlier && !file->catalog && !job_tells_ledger(job))
            earlier->is_of_other_part = true;
        const bool is_copied = file->file && (!earlier ? !file->type : job->request.resume) &&
                               files_are_equal(file->file->path, path.text);
        if (is_copied && earlier)
            earlier->is_planned = true;
        if (*path.text && !is_stream(path.text) &&
            !(check_unique(checker, NO_SAMPLE, path.text) &&
              (is_copied || check_file(checker, NO_SAMPLE, path.text, false))))
            return false;
    }
    return !*job->manifest.text || is_stream(job->manifest.text) ||
           check_file(checker, NO_SAMPLE, job->manifest.text, false);
}

bool job_check_outputs(struct job *job, samepix_error *error) {
    struct checker checker = {job, .error = error};
    const bool may_unpack_fields = job->dataset.shard_count && job_holds(job, HOLDS_FILES);
    const bool done = (!job_holds(job, MIRRORS) || check_tree_names(&checker)) && check_samples(&checker) &&
                      check_set_files(&checker) &&
                      (!(may_unpack_fields || whole_options_are_used(&job->request.whole)) ||
                       job_find_input_inodes(job, error));
    hash_map_free(&checker.names);
    return done;
}

bool job_check_written(const struct job *job, samepix_error *error) {
    for (size_t index = job->first; index < job->end && !job->writes_stream && !job->is_lone;
         index = next_output(job, index)) {
        const struct item *item = &job->dataset.items[index];
        if (!job_holds(job, IN_SEGMENTS) &&
            (!item->has_output || (item->is_kept && job->totals.shown.resumed == job->totals.shown.done)))
            continue;
        const struct path path = output_path(job, index);
        if (file_size(path.text) < 0)
            return fail(error, SAMEPIX_IO_ERROR, "%.300s: this output was removed while the job ran",
                        path.text);
    }
    return true;
}
