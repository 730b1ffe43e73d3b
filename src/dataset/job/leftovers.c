#include "dataset/job/leftovers.h"

#include "dataset/job/whole.h"

struct sweep {
    const struct job *job;
    const char *folder;             /* in hand */
    struct hash_map written, stems; /* of the job's files, and of the images in a tree */
    samepix_error *error;
};

static uint64_t hash_path(const char *path) {
    return hash_text(confined_name(path).text, 0);
}

static uint64_t hash_stem(const char *path) {
    const char *name = base_name(path);
    return hash_bytes(path, (size_t)(name - path) + strcspn(name, "."), 0);
}

static bool add_written(struct sweep *sweep, const char *path) {
    return hash_map_set(&sweep->written, hash_path(path), 0, sweep->error);
}

static bool is_own(const struct job *job, size_t index) {
    return index >= job->first && index < job->end;
}

static bool add_if_foreign(void *context, size_t index, const char *path) {
    struct sweep *sweep = context;
    return is_own(sweep->job, index) || add_written(sweep, path);
}

static bool add_side_files(struct sweep *sweep, size_t index) {
    struct outcome outcome;
    size_t place;
    const json_t *file;
    if (!job_recall(sweep->job, index, &outcome, sweep->error))
        return false;
    json_array_foreach (json_object_get(outcome.more, SIDE_FILES), place, file)
        if (!add_written(sweep, json_get_path(file, "path").text))
            return false;
    return true;
}

/* The samples of other parts are taken to have their outputs. */
static bool find_written(struct sweep *sweep) {
    const struct job *job = sweep->job;
    for (size_t index = 0; index < job->dataset.count; index++)
        if ((!is_own(job, index) || job->dataset.samples[index].has_output) &&
            !(add_written(sweep, output_path(job, index).text) &&
              (!job->whole || !is_own(job, index) || add_side_files(sweep, index))))
            return false;
    return add_written(sweep, job->manifest.text) &&
           (!job->whole || add_written(sweep, job->whole->coco_output.text)) &&
           whole_each_output(job, add_if_foreign, sweep);
}

static bool is_folder_at(const char *path, const struct stat *folder) {
    struct stat status;
    return path && !stat(path, &status) && is_same_inode(&status, folder);
}

/* The inputs may lie in an output folder, and so may another output folder. */
static bool excludes(const void *context, const struct stat *folder, const char *name) {
    const struct sweep *sweep = context;
    const struct batch_request *request = sweep->job->request;
    const struct whole_options *whole = &request->whole;
    const char *const others[] = {request->output, whole->masks_output, whole->annotations_output,
                                  whole->masks, whole->annotations};
    for (size_t index = 0; !name && index < COUNT_OF(others); index++)
        if (is_folder_at(others[index], folder))
            return true;
    for (int index = 0; !name && index < request->reading.inputs.operand_count; index++)
        if (is_folder_at(request->reading.inputs.operands[index], folder))
            return true;
    return false;
}

static bool warn_unless_written(struct sweep *sweep, const char *path) {
    if (hash_map_get(&sweep->written, hash_path(path)) >= 0)
        return true;
    job_warn_if_left(sweep->job, path);
    return add_written(sweep, path);
}

static bool sweep_images(struct sweep *sweep, const struct inputs *found) {
    for (const struct input *file = found->at; file < found->at + found->count; file++)
        if (!hash_map_set(&sweep->stems, hash_stem(file->path), 0, sweep->error) ||
            !warn_unless_written(sweep, file->path))
            return false;
    return true;
}

/* A user's notes may lie among the outputs, so other files count only if the job writes their kind. */
static bool sweep_others(struct sweep *sweep, const struct inputs *found) {
    const struct whole_options *whole = &sweep->job->request->whole;
    for (size_t index = 0; sweep->job->whole && index < found->other_count; index++) {
        const char *path = found->others[index].path;
        const bool may_be_part =
            sweep->folder == whole->annotations_output
                ? !strcmp(extension_of(path), ".txt") && strcmp(base_name(path), "classes.txt") != 0
                : hash_map_get(&sweep->stems, hash_stem(path)) >= 0;
        if (may_be_part && !is_litter(path) && !warn_unless_written(sweep, path))
            return false;
    }
    return true;
}

/* A folder that cannot be listed is no fault of a job that has finished. */
static bool sweep_folder(struct sweep *sweep, const char *folder) {
    const struct input_request request = {(char *const *)&folder, 1, .excludes = excludes, .context = sweep};
    struct inputs found;
    samepix_error unread;
    if (!folder || !is_folder(folder))
        return true;
    sweep->folder = folder;
    const bool done = !inputs_find(&request, &found, &unread) ||
                      ((!found.count || sweep_images(sweep, &found)) && sweep_others(sweep, &found));
    inputs_free(&found);
    return done;
}

/* Files named one by one, as by xargs, are only some of a tree's inputs. Other parts' fields are unknown. */
static bool knows_all_outputs(const struct job *job) {
    const struct input_request *inputs = &job->request->reading.inputs;
    for (int index = 0; index < inputs->operand_count; index++)
        if (file_size(inputs->operands[index]) >= 0 && !is_container_file(inputs->operands[index]))
            return false;
    return job_tells_ledger(job) && !(job_unpacks_fields(job) && job->request->part.count > 1);
}

bool leftovers_tell(const struct job *job, samepix_error *error) {
    const struct batch_request *request = job->request;
    if (request->shard_size && job->end == job->dataset.count)
        job_warn_if_left(job, segment_path(job, segment_of(job, job->end - 1).number + 1).text);
    if (job_has_segments(job) || !(request->resume || request->overwrite))
        return true;
    if (request->kind != OUTPUT_TREE || !knows_all_outputs(job)) {
        for (size_t index = job->first; index < job->end; index++)
            if (!job->dataset.samples[index].has_output)
                job_warn_if_left(job, output_path(job, index).text);
        return true;
    }
    struct sweep sweep = {job, .error = error};
    const bool done = find_written(&sweep) && sweep_folder(&sweep, request->output) &&
                      sweep_folder(&sweep, request->whole.masks_output) &&
                      sweep_folder(&sweep, request->whole.annotations_output);
    hash_map_free(&sweep.written);
    hash_map_free(&sweep.stems);
    return done;
}
