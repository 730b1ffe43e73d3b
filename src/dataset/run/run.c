#include "dataset/run/run.h"

#include <stdlib.h>
#include <unistd.h>

#include "dataset/run/checks.h"
#include "dataset/run/claim.h"
#include "dataset/run/leftovers.h"
#include "dataset/run/manifest.h"
#include "dataset/run/rehearsal.h"
#include "dataset/run/resume.h"
#include "dataset/run/set_files.h"
#include "dataset/run/settings.h"
#include "dataset/run/siblings.h"
#include "dataset/run/work.h"

struct progression {
    struct job *job;
    struct sink *sink;
    struct claim claim;
    struct resumer resumer;
    bool is_claimed, has_begun;
};

static bool claim(struct progression *run, samepix_error *error) {
    struct job *job = run->job;
    const bool may_correct_header = job_has_header(job) && !job->stops;
    if (!job->writes_stream && (*job->state.text || may_correct_header) &&
        !probe_abilities(job->prefix.text, &job->abilities, error))
        return false;
    if (may_correct_header && !job->abilities.seeks)
        job_tell(job, SAMEPIX_EVENT_WARNING, job->output,
                 "this file system only appends, so a skipped row will stop the run");
    return run->is_claimed = claim_outputs(&run->claim, job, error);
}

static bool check(struct progression *run, samepix_error *error) {
    struct job *job = run->job;
    return resume_examine(&run->resumer, error) && siblings_check(job, error) &&
           job_check_outputs(job, error) && leftovers_check(job, error) &&
           (job->request.is_dry || rehearse_unaccounted(run->sink, error));
}

/* A refusal leaves no folder behind, so a new one is claimed last. Another run may have been there by then.
 */
static bool examine(struct progression *run, samepix_error *error) {
    struct job *job = run->job;
    const bool is_dry = job->request.is_dry;
    if (is_dry && *job->state.text)
        job->journal = journal_peek(job->state.text);
    if (!settings_describe(job, error) ||
        (!is_dry && *job->state.text && is_folder(folder_of(job->state.text).text) && !claim(run, error)) ||
        !check(run, error) || !rehearse_labels(job, error) || !rehearse_shapes(job, error))
        return false;
    return is_dry || run->is_claimed ||
           (claim(run, error) && (job->journal.size ? check(run, error) : siblings_check(job, error)));
}

static void tell_plan(struct job *job) {
    const size_t count = job->end - job->first;
    size_t kept = 0;
    for (size_t index = job->first; index < job->end; index++)
        kept += job->dataset.items[index].is_kept;
    struct path where = path_of(
        "%s", output_name(job->request.whole.preview ? job->request.whole.preview : job->prefix.text));
    if (job_holds(job, IN_SEGMENTS) && count && !job->writes_stream) {
        const struct path first = output_path(job, job->first);
        size_t files = 0;
        for (size_t index = job->first; index < job->end; index = next_output(job, index))
            files++;
        where = files == 1
                    ? first
                    : path_of("%zu files, %s to %s", files, first.text, output_path(job, job->end - 1).text);
    }
    job_tell(job, SAMEPIX_EVENT_NOTE, NULL,
             path_of("would write %zu sample%s to %s%s; nothing was written", count - kept,
                     count - kept == 1 ? "" : "s", where.text,
                     kept ? path_of(", and keep %zu from an earlier run", kept).text : "")
                 .text);
}

static bool finish_sink(struct sink *sink, samepix_error *error) {
    return !sink->job->sink->finish || sink->job->sink->finish(sink, error);
}

static bool write_outputs(struct progression *run, samepix_error *error) {
    struct job *job = run->job;
    const char *const folders[SYNCED_FOLDERS] = {job->request.whole.masks_output,
                                                 job->request.whole.annotations_output};
    struct output_file manifest = {0};
    samepix_error unread;
    if (!job->dataset.request.inputs.is_lone)
        job_tell_writing(job, work_reused_bytes(job));
    run->has_begun = (!*job->manifest.text || partial_open_locked(&manifest, job->manifest.text, error)) &&
                     resume_begin(&run->resumer, error);
    job->totals.can_resume = run->has_begun && *job->state.text;
    const bool is_made = run->has_begun && journal_begin_syncing(&job->journal, folders, error) &&
                         work_convert(run->sink, error);
    if (run->has_begun && !is_made)
        journal_settle(&job->journal, NEEDS_SYNC, &unread);
    const bool done =
        is_made && journal_settle(&job->journal, NEEDS_SYNC, error) && job_check_written(job, error) &&
        finish_sink(run->sink, error) && set_files_write(job, error) && leftovers_remove(job, error) &&
        resume_tidy(&run->resumer, error) && (!*job->manifest.text || manifest_write(&manifest, job, error));
    output_file_abandon(&manifest, false);
    return done;
}

static void end_state(const struct progression *run) {
    const struct job *job = run->job;
    const bool is_worthless =
        run->has_begun ? !job->totals.can_resume && !job->earlier.files.size : !job->journal.size;
    if (run->is_claimed && *job->state.text && is_worthless)
        unlink(job->state.text);
    else if (run->has_begun)
        journal_seal(&job->journal);
}

bool job_run(struct job *job, samepix_error *error) {
    struct progression run = {job, calloc(1, job->sink->bytes), {.descriptor = -1}, {job}};
    const bool draws = job_holds(job, ONLY_DRAWS);
    if (!run.sink)
        return fail_memory(error);
    run.sink->job = job;
    job->abilities = (struct abilities){true, true};
    if (!job->is_lone)
        job_tell(job, SAMEPIX_EVENT_DETAIL, NULL,
                 path_of("resizing with %s", method_text(&job->request.options.method).text).text);
    bool done = draws ? job_check_unread(job, job->request.whole.preview, error) : examine(&run, error);
    if (done && job->request.is_dry)
        tell_plan(job);
    else if (done)
        done = job_tell_recognised(job, error) &&
               (draws ? work_convert(run.sink, error) && finish_sink(run.sink, error)
                      : write_outputs(&run, error));
    if (job->sink->free)
        job->sink->free(run.sink);
    end_state(&run);
    claim_release(&run.claim, job, done);
    resumer_free(&run.resumer);
    free(run.sink);
    return done;
}
