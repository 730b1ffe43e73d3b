#include "dataset/run/siblings.h"

#include <dirent.h>

#include "dataset/run/old_files.h"

/* Starts as zeros. */
struct siblings {
    DIR *stream;
    struct path start, path;
    bool is_fellow; /* another of the same parts */
};

/* "state", or "K-of-N.state". */
static bool is_state_suffix(const char *suffix) {
    const char *middle = suffix + strspn(suffix, "0123456789");
    return !strcmp(suffix, "state") ||
           (!strncmp(middle, "-of-", 4) && !strcmp(middle + 4 + strspn(middle + 4, "0123456789"), ".state"));
}

static void siblings_open(struct siblings *siblings, const struct job *job) {
    siblings->start = job_hidden_file(job, "");
    siblings->stream = *job->state.text ? opendir(folder_of(siblings->start.text).text) : NULL;
}

static bool siblings_next(struct siblings *siblings, const struct job *job) {
    const char *name = base_name(siblings->start.text);
    for (const struct dirent *entry; siblings->stream && (entry = readdir(siblings->stream));) {
        const char *suffix =
            strncmp(entry->d_name, name, strlen(name)) != 0 ? "" : entry->d_name + strlen(name);
        if (!is_state_suffix(suffix) || !strcmp(entry->d_name, base_name(job->state.text)))
            continue;
        siblings->path = path_of("%s%s", siblings->start.text, suffix);
        siblings->is_fellow = !strcmp(suffix + strspn(suffix, "0123456789"),
                                      path_of("-of-%d.state", job->request.part.count).text);
        return true;
    }
    return false;
}

static void siblings_close(struct siblings *siblings) {
    if (siblings->stream)
        closedir(siblings->stream);
}

static bool shares_outputs(const struct job *job) {
    return job_holds(job, MIRRORS) || job->request.shard_size;
}

json_t *siblings_find_header(const struct job *job) {
    json_t *header = job->request.resume && *job->state.text ? journal_read_header(job->state.text) : NULL;
    struct siblings siblings = {0};
    if (!header)
        siblings_open(&siblings, job);
    while (!header && siblings_next(&siblings, job))
        if (siblings.is_fellow || (job->request.resume && shares_outputs(job)))
            header = journal_read_header(siblings.path.text);
    siblings_close(&siblings);
    return header;
}

static bool check_fellow(const struct job *job, const struct siblings *sibling, json_t *settings,
                         samepix_error *error) {
    const json_t *listing = json_object_get(settings, LISTING_SETTING);
    const char *name = settings_difference(settings, job_settings(job));
    if (!name && (!listing || json_object_get(settings, OLD_DEFAULTS_SETTING) ||
                  json_equal(listing, json_object_get(job_settings(job), LISTING_SETTING))))
        return true;
    return fail(error, SAMEPIX_BAD_REQUEST,
                "%.150s: that part %s%.40s, so samples would be unlike, doubled or missing; to start afresh, "
                "remove the "
                "files '%.100s*.state' and run every part with --overwrite",
                sibling->path.text, name ? "ran with another --" : "saw other inputs",
                !name                        ? ""
                : strcmp(name, "steps") != 0 ? name
                                             : "model",
                sibling->start.text);
}

static bool check_sibling(struct job *job, const struct siblings *sibling, samepix_error *error) {
    struct journal state = journal_peek(sibling->path.text);
    samepix_error unread;
    json_t *header;
    journal_header(&state, &header, &unread);
    json_t *settings = json_object_get(header, "settings");
    const bool is_strict = job->request.resume && !job->journal.size && shares_outputs(job);
    const bool done =
        !header ||
        (sibling->is_fellow ? check_fellow(job, sibling, settings, error)
                            : (!is_strict || settings_agree(settings, job_settings(job), error) ||
                               fail_in(error, sibling->path.text)) &&
                                  old_files_take(job, &state, header, &(struct hash_map){0}, error));
    json_decref(header);
    journal_close(&state);
    return done;
}

bool siblings_check(struct job *job, samepix_error *error) {
    struct siblings siblings = {0};
    bool done = true;
    for (siblings_open(&siblings, job); done && siblings_next(&siblings, job);)
        done = check_sibling(job, &siblings, error);
    siblings_close(&siblings);
    return done;
}
