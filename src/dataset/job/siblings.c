#include "dataset/job/siblings.h"

#include <dirent.h>
#include <inttypes.h>

/* Names below their folders, as machines may mount those in different places. */
static bool describe_listing(const struct dataset *dataset, json_t *settings, samepix_error *error) {
    uint64_t hash = 0;
    for (size_t index = 0; index < dataset->count; index++) {
        const struct entry *entry = dataset->samples[index].entry;
        hash = hash_number(entry ? entry->offset : 0, hash_text(dataset_input(dataset, index)->name, hash));
    }
    return json_set_text(settings, LISTING_SETTING, path_of("%016" PRIx64, hash).text) || fail_memory(error);
}

/* "state", or "K-of-N.state". */
static bool is_state_suffix(const char *suffix) {
    const char *middle = suffix + strspn(suffix, "0123456789");
    return !strcmp(suffix, "state") ||
           (!strncmp(middle, "-of-", 4) && !strcmp(middle + 4 + strspn(middle + 4, "0123456789"), ".state"));
}

static bool is_fellow_part(const struct job *job, const char *suffix) {
    const struct part part = job->request->part;
    return !strcmp(suffix + strspn(suffix, "0123456789"), path_of("-of-%d.state", part.count).text) &&
           strcmp(suffix, path_of("%d-of-%d.state", part.index, part.count).text) != 0;
}

static void warn_of(const struct job *job, const char *path, enum agreement agreement) {
    const struct batch_observer *observer = &job->request->observer;
    observer->notice(
        observer->context, path,
        agreement == JOURNAL_OTHER_SETTINGS
            ? "that part ran with other settings, so samples may be unlike, doubled or missing; run every "
              "part again with the same ones"
            : "that part saw other inputs, so samples may be doubled or missing; run every part again");
}

bool siblings_check(const struct job *job, json_t *settings, samepix_error *error) {
    const struct batch_request *request = job->request;
    const bool has_fellows = request->part.count > 1, is_strict = request->resume && !job->journal->size;
    const bool shares_outputs = request->kind == OUTPUT_TREE || request->shard_size;
    if (!*job->state.text || !(has_fellows || (is_strict && shares_outputs)))
        return true;
    if (has_fellows && !describe_listing(&job->dataset, settings, error))
        return false;
    const struct path start = job_hidden_file(job, "");
    const char *name = base_name(start.text);
    DIR *stream = opendir(folder_of(start.text).text);
    bool is_refused = false;
    for (const struct dirent *entry; stream && !is_refused && (entry = readdir(stream));) {
        const char *suffix =
            strncmp(entry->d_name, name, strlen(name)) != 0 ? "" : entry->d_name + strlen(name);
        const bool is_fellow = is_fellow_part(job, suffix);
        if (!is_fellow && !(is_strict && shares_outputs && is_state_suffix(suffix)))
            continue;
        const struct path path = path_of("%s%s", start.text, suffix);
        const enum agreement agreement = journal_compare_other(path.text, settings, error);
        is_refused = is_strict && agreement == JOURNAL_OTHER_SETTINGS;
        if (!is_refused && is_fellow && agreement)
            warn_of(job, path.text, agreement);
    }
    if (stream)
        closedir(stream);
    return !is_refused;
}
