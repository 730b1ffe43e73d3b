#include "dataset/job/replacing.h"

#include <errno.h>

#include "base/os.h"

int64_t nanoseconds_of(struct timespec time) {
    return CLAMP(time.tv_sec, 0, INT64_MAX / 1000000000 - 1) * 1000000000 + time.tv_nsec;
}

static bool add_inode(struct job *job, const char *path, samepix_error *error) {
    struct stat status;
    return !path || !stat_input(path, &status) ||
           hash_map_set(&job->input_inodes, hash_inode(&status), 0, error);
}

static bool add_inputs(struct job *job, const struct input *inputs, size_t count, samepix_error *error) {
    for (size_t index = 0; index < count; index++) {
        const uint64_t known = inputs[index].shard ? inputs[index].shard->state.inode : inputs[index].inode;
        if (!(known ? hash_map_set(&job->input_inodes, known, 0, error)
                    : add_inode(job, inputs[index].path, error)))
            return false;
    }
    return true;
}

static bool add_listing(struct job *job, const struct inputs *inputs, samepix_error *error) {
    bool done = add_inputs(job, inputs->at, inputs->count, error);
    for (size_t index = 0; done && index < inputs->other_count; index++)
        done = (!inputs->others[index].is_claimed && inputs == &job->dataset.inputs) ||
               add_inputs(job, &inputs->others[index], 1, error);
    return done;
}

bool job_find_input_inodes(struct job *job, samepix_error *error) {
    const struct pairing *pairing = &job->pairing;
    const struct buffer *unlisted = &pairing->layout.unlisted;
    return job->input_inodes.count ||
           (add_listing(job, &job->dataset.inputs, error) &&
            add_listing(job, &pairing->masks.inputs, error) &&
            add_listing(job, &pairing->annotations.inputs, error) &&
            add_inputs(job, (const struct input *)unlisted->data, unlisted->size / sizeof(struct input),
                       error) &&
            add_inode(job, job->dataset.request.inputs.list, error) &&
            add_inode(job, job->dataset.request.labels_file, error) &&
            add_inode(job, pairing->catalog ? pairing->catalog->path : NULL, error) &&
            hash_map_set(&job->input_inodes, 0, 0, error));
}

/* A power cut leaves empty files. And a state that lists none answers for those that are no newer. */
static bool is_own(const struct job *job, const char *path, const struct stat *status) {
    const struct earlier *earlier = &job->earlier;
    return earlier_find(earlier, name_in_state(job, path).text) || (earlier->has_state && !status->st_size) ||
           (earlier->lists_no_file && nanoseconds_of(os_modified_time(status)) <= earlier->sealed);
}

static enum standing_file judge_unaccounted(const struct job *job, const char *path, samepix_error *error) {
    error_set(error, SAMEPIX_IO_ERROR,
              "%.300s: the output exists, and no state says that this job wrote it; move it away, or add "
              "--overwrite to replace it",
              path);
    return job->request.resume && job->earlier.has_state ? FILE_UNACCOUNTED : FILE_REFUSED;
}

static enum standing_file judge_edited(const char *path, samepix_error *error) {
    error_set(error, SAMEPIX_IO_ERROR,
              "%.300s: it has changed since this job wrote it; move it away to have it made again, or add "
              "--overwrite",
              path);
    return FILE_UNACCOUNTED;
}

bool is_touched(const struct earlier_file *file, const struct stat *status) {
    return (file->size >= 0 && file->size != status->st_size) ||
           nanoseconds_of(os_modified_time(status)) > file->sealed;
}

/* People correct labels, captions and data.yaml where they train on them. An image that has changed is
 * damaged. */
static bool may_be_edited(const struct job *job, const char *path, const struct stat *status) {
    const struct earlier_file *file = earlier_find(&job->earlier, name_in_state(job, path).text);
    return file && status->st_size && is_touched(file, status) &&
           (file->kind == OWNS_SET || (file->kind == OWNS_SIDE && job_holds(job, MIRRORS)));
}

enum standing_file job_judge_file(const struct job *job, const char *path, const struct stat *status,
                                  bool is_known, samepix_error *error) {
    const struct request *request = &job->request;
    if (hash_map_get(&job->input_inodes, hash_inode(status)) >= 0)
        error_set(error, SAMEPIX_BAD_REQUEST, "%.300s: the output is an input; choose another name", path);
    else if (S_ISDIR(status->st_mode))
        error_set(error, SAMEPIX_IO_ERROR, "%.300s: a folder has this output's name", path);
    else if (!request->overwrite && request->resume && may_be_edited(job, path, status))
        return judge_edited(path, error);
    else if (request->overwrite || (request->resume && (is_known || is_own(job, path, status))))
        return FILE_REPLACEABLE;
    else if (!request->resume && is_own(job, path, status))
        error_set(
            error, SAMEPIX_IO_ERROR,
            "%.300s: the output exists; add --resume to keep finished work, or --overwrite to do it again",
            path);
    else
        return judge_unaccounted(job, path, error);
    return FILE_REFUSED;
}

/* As x.labels.npy is with x.npy, while the job writes x.safetensors. */
static bool goes_with_other_stack(const struct job *job, const char *path) {
    const struct path stem = path_of("%.*s", (int)(extension_of(path) - path), path);
    for (int format = FORMAT_UNKNOWN + 1; job->format && format < FORMAT_COUNT; format++)
        if (format_stacks((enum format)format) && format != (int)job->format &&
            file_size(path_of("%.*s.%s", (int)(extension_of(stem.text) - stem.text), stem.text,
                              format_extension((enum format)format))
                          .text) >= 0)
            return true;
    return false;
}

bool job_check_stray(struct job *job, const char *path, samepix_error *error) {
    struct stat status;
    if (job->writes_stream || stat(path, &status) ||
        earlier_find(&job->earlier, name_in_state(job, path).text) || goes_with_other_stack(job, path))
        return true;
    return job_find_input_inodes(job, error) && (hash_map_get(&job->input_inodes, hash_inode(&status)) >= 0 ||
                                                 fail(error, SAMEPIX_IO_ERROR,
                                                      "%.300s: this file would be taken for one of the new "
                                                      "outputs, and no state says that samepix wrote it; "
                                                      "move it away",
                                                      path));
}

bool job_may_write(const struct job *job, size_t index, const struct product_file *file,
                   samepix_error *error) {
    struct stat status;
    if (!strcmp(file->path, job->manifest.text))
        return fail(error, SAMEPIX_BAD_REQUEST, "%.300s: the manifest needs a name of its own", file->path);
    if (stat(file->path, &status))
        return errno != ENOTDIR || fail_file(error, file->path, "cannot create");
    const enum standing_file standing =
        job_judge_file(job, file->path, &status, job->dataset.items[index].is_known, error);
    return standing == FILE_REPLACEABLE || (standing == FILE_UNACCOUNTED && product_file_is_written(file));
}
