#include "dataset/run/claim.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

#include "base/io/output_file.h"
#include "base/sample.h"
#include "dataset/common/file_reading.h"

/* A run that looks at a dead claim, or removes the empty folder, is in the way for a moment. */
enum { TRIES = 20, PAUSE_NS = 2000000 };

/* From the folder that holds the claims, however that was spelt. */
static uint64_t hash_output(const struct job *job, size_t index) {
    return hash_text(output_path(job, index).text + (base_name(job->prefix.text) - job->prefix.text), 0);
}

static bool publish(struct claim *claim, const struct buffer *hashes, samepix_error *error) {
    for (int tries = 1; (claim->descriptor = create_locked_empty_file(claim->path.text, O_WRONLY, error)) < 0;
         tries++) {
        if (tries == TRIES)
            return false;
        nanosleep(&(struct timespec){.tv_nsec = PAUSE_NS}, NULL);
    }
    return write_all(claim->descriptor, hashes->data, hashes->size, error) ||
           fail_in(error, claim->path.text);
}

/* A claim that nobody holds is a killed run's. */
static bool read_if_held(const char *path, struct hash_map *taken, samepix_error *error) {
    struct buffer hashes = {0};
    samepix_error unread;
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return true;
    if (!flock(descriptor, LOCK_SH | LOCK_NB))
        unlink(path);
    else if (errno == EWOULDBLOCK)
        read_range(descriptor, 0, (size_t)MAX(file_size(path), 1), &hashes, &unread);
    close(descriptor);
    bool done = true;
    for (size_t at = 0; done && at + sizeof(uint64_t) <= hashes.size; at += sizeof(uint64_t))
        done = hash_map_set(taken, READ_AS(uint64_t, hashes.data + at), 0, error);
    buffer_free(&hashes);
    return done;
}

static bool fail_taken(const struct job *job, size_t index, samepix_error *error) {
    return fail(error, SAMEPIX_IO_ERROR, "%.300s: another samepix is writing this output; wait for it to end",
                output_path(job, index).text);
}

/* Of two runs that start together, the later to publish its claim sees the other's whole. */
static bool check_others(const struct claim *claim, const struct job *job, samepix_error *error) {
    const struct path folder = folder_of(claim->path.text);
    struct hash_map taken = {0};
    DIR *stream = opendir(folder.text);
    if (!stream)
        return fail_file(error, folder.text, "cannot read");
    bool done = true;
    for (const struct dirent *entry; done && (entry = readdir(stream));)
        if (is_litter(entry->d_name) && strcmp(entry->d_name, base_name(claim->path.text)) != 0)
            done = read_if_held(path_of("%s/%s", folder.text, entry->d_name).text, &taken, error);
    closedir(stream);
    for (size_t index = job->first; done && taken.count && index < job->end; index = next_output(job, index))
        done = hash_map_get(&taken, hash_output(job, index)) < 0 || fail_taken(job, index, error);
    hash_map_free(&taken);
    return done;
}

static bool take_claim(struct claim *claim, const struct job *job, uint64_t *name, samepix_error *error) {
    struct buffer hashes = {0};
    bool done = true;
    for (size_t index = job->first; done && index < job->end; index = next_output(job, index))
        done = buffer_append(&hashes, &(uint64_t){hash_output(job, index)}, sizeof(uint64_t), error);
    *name = hash_bytes(hashes.data, hashes.size, 0);
    const char *prefix = job->prefix.text;
    claim->path = path_of("%.*s" TEMPORARY_PREFIX "claims/" TEMPORARY_PREFIX "%016" PRIx64,
                          (int)(base_name(prefix) - prefix), prefix, *name);
    if (done && !(done = publish(claim, &hashes, error)) && errno == EWOULDBLOCK)
        fail_taken(job, job->first, error);
    buffer_free(&hashes);
    return done && check_others(claim, job, error);
}

bool claim_outputs(struct claim *claim, struct job *job, samepix_error *error) {
    const bool is_tree = job_holds(job, MIRRORS), reads_back = job->abilities.reads_back;
    uint64_t name;
    /* The journal's own lock is enough for one file. */
    if (!*job->state.text || job->first == job->end || (!is_tree && job->digits < 0))
        return journal_open(&job->journal, job->state.text, reads_back, error);
    if (!take_claim(claim, job, &name, error))
        return false;
    char suffix[32];
    snprintf(suffix, sizeof suffix, "%016" PRIx64 ".state", name);
    const struct path own = job_hidden_file(job, suffix);
    if (!is_tree || file_size(own.text) < 0) {
        if (journal_open(&job->journal, job->state.text, reads_back, error))
            return true;
        if (!is_tree || errno != EWOULDBLOCK)
            return false;
    }
    claim->has_own_state = true;
    job->state = own;
    return journal_open(&job->journal, job->state.text, reads_back, error);
}

void claim_release(struct claim *claim, const struct job *job, bool is_finished) {
    if (claim->has_own_state && is_finished && !job->request.resume)
        unlink(job->state.text);
    if (claim->descriptor < 0)
        return;
    unlink(claim->path.text);
    close(claim->descriptor);
    rmdir(path_of("%.*s", (int)(base_name(claim->path.text) - claim->path.text), claim->path.text).text);
}
