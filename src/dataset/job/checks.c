/* What is checked before anything is written, and after everything is. */
#include <errno.h>

#include "dataset/job/whole.h"

struct checker {
    const struct job *job;
    struct hash_map names;  /* of files, each with its sample */
    struct hash_map inodes; /* of the inputs; filled when an output is first found to exist */
    samepix_error *error;
};

static bool number_repeated_keys(struct job *job, struct hash_map *keys, samepix_error *error) {
    for (size_t index = 0; index < job->dataset.count; index++) {
        struct sample *sample = &job->dataset.samples[index];
        const uint64_t plain = hash_text(sample_key(job, index).text, 0);
        uint64_t hash = plain;
        for (int64_t used; (used = hash_map_get(keys, hash)) >= 0;
             hash = hash_text(sample_key(job, index).text, 0))
            sample->key_suffix = MAX(sample->key_suffix, (size_t)used) + 1;
        if (!hash_map_set(keys, hash, 0, error) ||
            !hash_map_set(keys, plain, (int64_t)sample->key_suffix, error))
            return false;
    }
    return true;
}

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
        if (job->dataset.samples[index].kind == ENTRY_DAMAGE)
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

static bool add_inode(struct checker *checker, const char *path) {
    struct stat status;
    return !path || !stat_input(path, &status) ||
           hash_map_set(&checker->inodes, hash_inode(&status), 0, checker->error);
}

static bool add_part_inode(void *checker, size_t index, const char *path) {
    return add_inode(checker, path);
}

static bool find_inodes(struct checker *checker) {
    const struct job *job = checker->job;
    for (size_t index = 0; index < job->dataset.inputs.count; index++) {
        const struct input *input = &job->dataset.inputs.at[index];
        const uint64_t known = input->shard ? input->shard->state.inode : input->inode;
        if (!(known ? hash_map_set(&checker->inodes, known, 0, checker->error)
                    : add_inode(checker, input->path)))
            return false;
    }
    return add_inode(checker, job->dataset.request.inputs.list) &&
           add_inode(checker, job->dataset.request.labels_file) &&
           whole_each_input(job, add_part_inode, checker) &&
           hash_map_set(&checker->inodes, 0, 0, checker->error);
}

static bool check_unread(struct checker *checker, const char *path, const struct stat *status) {
    if (!checker->inodes.count && !find_inodes(checker))
        return false;
    if (hash_map_get(&checker->inodes, hash_inode(status)) >= 0)
        return fail(checker->error, SAMEPIX_BAD_REQUEST,
                    "%.300s: the output is an input; choose another name", path);
    return true;
}

bool job_check_unread(const struct job *job, const char *path, samepix_error *error) {
    struct checker checker = {.job = job, .error = error};
    struct stat status;
    const bool done = stat(path, &status) || check_unread(&checker, path, &status);
    hash_map_free(&checker.inodes);
    return done;
}

static bool check_replaceable(struct checker *checker, const char *path) {
    const struct batch_request *request = checker->job->request;
    struct stat status;
    if (stat(path, &status))
        return errno != ENOTDIR || fail_file(checker->error, path, "cannot create");
    if (!check_unread(checker, path, &status))
        return false;
    if (S_ISDIR(status.st_mode))
        return fail(checker->error, SAMEPIX_IO_ERROR, "%.300s: a folder has this output's name", path);
    return request->resume || request->overwrite ||
           fail(
               checker->error, SAMEPIX_IO_ERROR,
               "%.300s: the output exists; add --resume to keep finished work, or --overwrite to do it again",
               path);
}

static bool check_file(struct checker *checker, const char *path) {
    return strcmp(path, checker->job->manifest.text) != 0
               ? check_replaceable(checker, path)
               : fail(checker->error, SAMEPIX_BAD_REQUEST, "%.300s: the manifest needs a name of its own",
                      path);
}

static bool may_have_labels(const struct job *job, struct segment segment) {
    for (const struct sample *sample = job->dataset.samples + segment.first;
         sample < job->dataset.samples + segment.end; sample++)
        if (sample->label != NO_LABEL || sample->kind == ENTRY_MEMBERS || sample->kind == ENTRY_RECORD)
            return true;
    return false;
}

static bool check_existing(struct checker *checker) {
    const struct job *job = checker->job;
    for (size_t index = job->first; index < job->end && !job->writes_stream;
         index = next_output(job, index)) {
        const struct path path = output_path(job, index);
        const struct segment segment = segment_of(job, index);
        if (!check_file(checker, path.text) ||
            (job->request->kind == OUTPUT_STACK && may_have_labels(job, segment) &&
             !check_file(checker, labels_path(path.text).text)))
            return false;
    }
    return !*job->manifest.text || is_stream(job->manifest.text) ||
           check_replaceable(checker, job->manifest.text);
}

static bool check_side_file(void *context, size_t index, const char *path) {
    struct checker *checker = context;
    const struct job *job = checker->job;
    const uint64_t hash = hash_text(path, 0);
    const int64_t other = hash_map_get(&checker->names, hash);
    if (other >= 0 || !strcmp(path, job->request->output))
        return fail(checker->error, SAMEPIX_BAD_INPUT,
                    "%.120s: a part of %.150s would be written to this name, and so would another "
                    "output%s%.150s. Nothing was written",
                    path, dataset_describe(&job->dataset, index).text, other >= 0 ? ", from " : "",
                    other >= 0 ? dataset_describe(&job->dataset, (size_t)other).text : "");
    return hash_map_set(&checker->names, hash, (int64_t)index, checker->error) &&
           (index < job->first || index >= job->end || is_stream(path) || check_file(checker, path));
}

bool job_make_keys_unique(struct job *job, samepix_error *error) {
    struct hash_map keys = {0};
    const bool done = !job_has_keys(job) || number_repeated_keys(job, &keys, error);
    hash_map_free(&keys);
    return done;
}

bool job_check_outputs(struct job *job, samepix_error *error) {
    struct checker checker = {.job = job, .error = error};
    const bool done = (job->request->kind != OUTPUT_TREE || check_tree_names(&checker)) &&
                      check_existing(&checker) && whole_each_output(job, check_side_file, &checker) &&
                      (!job_unpacks_fields(job) || checker.inodes.count || find_inodes(&checker));
    hash_map_free(&checker.names);
    job->input_inodes = checker.inodes;
    return done;
}

bool job_check_late_output(const struct job *job, const char *path, samepix_error *error) {
    return check_file(&(struct checker){job, .inodes = job->input_inodes, .error = error}, path);
}

bool job_check_written(const struct job *job, samepix_error *error) {
    for (size_t index = job->first; index < job->end && !job->writes_stream;
         index = next_output(job, index)) {
        const struct path path = output_path(job, index);
        if ((job_has_segments(job) || job->dataset.samples[index].has_output) && file_size(path.text) < 0)
            return fail(error, SAMEPIX_IO_ERROR, "%.300s: this output was removed while the job ran",
                        path.text);
    }
    return true;
}

void job_warn_if_left(const struct job *job, const char *path) {
    const struct batch_observer *observer = &job->request->observer;
    if (file_size(path) >= 0)
        observer->warning(observer->context, path, "left by an earlier run, and no part of this one");
}
