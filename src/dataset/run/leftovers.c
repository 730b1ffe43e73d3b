#include "dataset/run/leftovers.h"

#include <errno.h>
#include <unistd.h>

#include "base/os.h"
#include "dataset/job/replacing.h"

static bool lies_in(const struct job *job, const char *name, const char *folder) {
    return folder && lies_within(name, name_in_state(job, path_of("%s/.", folder).text).text);
}

/* A state may have been copied, so nothing outside this run's own places is its to remove. */
static bool may_be_stale(const struct job *job, const struct earlier_file *file) {
    const struct whole_options *whole = &job->request.whole;
    const char *name = earlier_name(&job->earlier, file);
    return file->is_of_these_inputs && !file->is_of_other_part && !file->is_current &&
           file->kind != OWNS_REPORT &&
           ((job_holds(job, MIRRORS) ? *name != '/' && !strstr(name, "../") : !strchr(name, '/')) ||
            lies_in(job, name, whole->masks_output) || lies_in(job, name, whole->annotations_output));
}

/* An input is never removed, whoever wrote it. */
static bool is_there(struct job *job, const char *path, struct stat *status) {
    return !lstat(path, status) && S_ISREG(status->st_mode) &&
           hash_map_get(&job->input_inodes, hash_inode(status)) < 0;
}

static bool refuse(const char *path, const char *advice, samepix_error *error) {
    return fail(error, SAMEPIX_IO_ERROR,
                "%.300s: this output of an earlier run would stay among the new ones; %s", path, advice);
}

static bool check_stale(struct job *job, const struct earlier_file *file, samepix_error *error) {
    const struct request *request = &job->request;
    const struct path path = path_from_state(job, earlier_name(&job->earlier, file));
    /* The name of a shard's field shows only once it is read. */
    const bool may_come_back =
        file->kind == OWNS_SIDE && job->dataset.shard_count && job_holds(job, HOLDS_FILES);
    struct stat status;
    if (may_come_back || !is_there(job, path.text, &status))
        return true;
    if (is_touched(file, &status))
        return refuse(path.text, "it has changed since, so move it away", error);
    if (request->resume && file->kind == OWNS_SAMPLES && job_holds(job, MIRRORS))
        return refuse(path.text, "its input is gone, so remove it, or start again with --overwrite", error);
    if (request->is_dry && (request->overwrite || request->resume))
        job_tell(job, SAMEPIX_EVENT_NOTE, path.text, "would be removed, as only an earlier run wrote it");
    return request->overwrite || request->resume || refuse(path.text, "add --overwrite to remove it", error);
}

static bool check_next_shard(struct job *job, struct segment last, samepix_error *error) {
    const bool ends_row =
        last.end == job->dataset.count || (job_names_buckets(job) && !segment_of(job, last.end).number);
    last.number++;
    return !job->request.shard_size || !ends_row || job_check_stray(job, segment_path(job, last).text, error);
}

static bool check_neighbours(struct job *job, samepix_error *error) {
    const bool is_stack = job_holds(job, HOLDS_ROWS);
    for (size_t index = job->first; index < job->end; index = next_output(job, index)) {
        const struct segment segment = segment_of(job, index);
        if ((is_stack && !segment_may_have_labels(job, segment) &&
             !job_check_stray(job, labels_path(segment_path(job, segment).text).text, error)) ||
            (is_stack && !job->request.whole.masks_output && !job->stacks_masks &&
             !job_check_stray(job, mask_stack_path(job, segment).text, error)) ||
            !check_next_shard(job, segment, error))
            return false;
    }
    for (int bucket = 0; job_names_buckets(job) && bucket < job->buckets.count; bucket++) {
        const struct segment first = {job->request.shard_size ? 0 : job->request.part.index,
                                      .bucket = job->buckets.at[bucket].size};
        if (job->buckets.at[bucket].end == (bucket ? job->buckets.at[bucket - 1].end : 0) &&
            !job_check_stray(job, segment_path(job, first).text, error))
            return false;
    }
    return true;
}

bool leftovers_check(struct job *job, samepix_error *error) {
    size_t count;
    for (const struct earlier_file *file = earlier_files(&job->earlier, &count); count--; file++)
        if (!file->is_planned && may_be_stale(job, file) &&
            !(job_find_input_inodes(job, error) && check_stale(job, file, error)))
            return false;
    return job->writes_stream || !job_holds(job, IN_SEGMENTS) || check_neighbours(job, error);
}

static void renew(struct job *job, const char *name) {
    struct earlier_file *file = earlier_find(&job->earlier, name);
    if (file)
        file->is_current = true;
}

void leftovers_renew(struct job *job, const char *name, const struct outcome *outcome) {
    size_t index;
    const json_t *file;
    if (!job->earlier.files.size)
        return;
    if (name)
        renew(job, name);
    json_array_foreach (json_object_get(outcome ? outcome->more : NULL, SIDE_FILES), index, file)
        renew(job, name_in_state(job, side_file_path(job, file).text).text);
}

static void spare(struct earlier *earlier, struct earlier_file *file) {
    size_t count;
    const struct earlier_file *first = earlier_files(earlier, &count);
    do
        file->is_spared = true;
    while (++file < first + count && file->kind == OWNS_SIDE);
}

void leftovers_spare(struct job *job, const char *name) {
    struct earlier_file *file = earlier_find(&job->earlier, name);
    if (file)
        spare(&job->earlier, file);
}

static uint64_t hash_stem(const char *name) {
    return hash_bytes(name, (size_t)(extension_of(name) - name), 0);
}

bool leftovers_note_sample(struct job *job, const char *name, samepix_error *error) {
    return !job->earlier.files.size || !job_holds(job, MIRRORS) ||
           hash_map_set(&job->earlier.stems, hash_stem(name), 0, error);
}

/* A folder that is left empty would be a class with no images. */
static bool remove_file(struct job *job, const char *path, samepix_error *error) {
    if (unlink(path) && errno != ENOENT)
        return fail_file(error, path, "cannot remove this output of an earlier run");
    job->totals.removed++;
    struct path folder = path_of("%s", path);
    for (char *slash; job_holds(job, MIRRORS) && !strncmp(path, job->prefix.text, strlen(job->prefix.text)) &&
                      (slash = strrchr(folder.text + strlen(job->prefix.text), '/')) &&
                      (*slash = '\0', !rmdir(folder.text));)
        continue;
    return true;
}

bool leftovers_remove(struct job *job, samepix_error *error) {
    struct earlier *earlier = &job->earlier;
    const samepix_totals *totals = &job->totals.shown;
    const bool spares_all =
        (!totals->done && totals->skipped) || !(job->request.overwrite || job->request.resume);
    /* What seems to be gone may lie in a folder or an archive that could not be read. */
    const bool spares_unmet = job_holds(job, MIRRORS) && (totals->skipped || job->dataset.ledger.skipped);
    size_t count;
    for (struct earlier_file *file = earlier_files(earlier, &count); count--; file++) {
        const char *name = earlier_name(earlier, file);
        struct stat status;
        if (!may_be_stale(job, file))
            continue;
        const struct path path = path_from_state(job, name);
        if (spares_unmet && file->kind == OWNS_SAMPLES && hash_map_get(&earlier->stems, hash_stem(name)) < 0)
            spare(earlier, file);
        if (!job_find_input_inodes(job, error))
            return false;
        if (!is_there(job, path.text, &status))
            file->is_spared = false;
        else if (!(file->is_spared |= (file->is_disowned = is_touched(file, &status)) || spares_all) &&
                 !remove_file(job, path.text, error))
            return false;
        if (file->is_spared && (job_holds(job, MIRRORS) || file->kind != OWNS_SAMPLES))
            job_tell(job, SAMEPIX_EVENT_WARNING, path.text,
                     "left by an earlier run, and no part of this one");
    }
    return true;
}
