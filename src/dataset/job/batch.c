#include "dataset/job/batch.h"

#include <unistd.h>

#include "dataset/job/manifest.h"
#include "dataset/job/queue.h"
#include "dataset/resume/resume.h"
#include "dataset/resume/settings.h"

static bool check_request(const struct job *job, samepix_error *error) {
    const struct batch_request *request = job->request;
    struct stat output, input;
    const bool has_folder = request->kind == OUTPUT_TREE && !stat(request->output, &output);
    for (int index = 0; has_folder && index < request->inputs.operand_count; index++)
        if (!stat(request->inputs.operands[index], &input) && is_same_inode(&input, &output))
            return fail(error, SAMEPIX_BAD_REQUEST, "%.300s: the output is the input; choose another folder",
                        request->output);
    if (job->writes_stream && (request->resume || request->shard_size))
        return fail(error, SAMEPIX_BAD_REQUEST, "--%s needs files to write; give -o",
                    request->resume ? "resume" : "shard-size");
    if (job->writes_stream && request->kind == OUTPUT_STACK && request->format != FORMAT_RAW && !job->stops)
        return fail(error, SAMEPIX_BAD_REQUEST,
                    "a header in a pipe cannot be corrected after a skip; write a file, or --format raw");
    return true;
}

static bool plan(struct job *job, samepix_error *error) {
    const struct batch_request *request = job->request;
    struct input_request inputs = request->inputs;
    inputs.excludes = job_excludes;
    inputs.context = job;
    job_name_outputs(job);
    if (!check_request(job, error) || !inputs_find(&inputs, &job->inputs, error))
        return false;
    job->totals->passed_over = job->inputs.passed_over;
    if (!job_list_samples(job, error))
        return false;
    if (!job->count)
        return fail(error, SAMEPIX_BAD_INPUT, "%.300s: no images found%s",
                    input_name(inputs.list ? inputs.list : inputs.operands[0]),
                    inputs.with_classes ? " in class folders, which --labels dirs needs" : "");
    /* Every sample would get label 0, in the place of any that it has. */
    if (job->inputs.class_count == 1 && format_is_shard(job->inputs.at->format))
        return fail(
            error, SAMEPIX_BAD_REQUEST,
            "%.300s: --labels dirs does not look inside shards; leave it out to keep their own labels",
            job->inputs.at->path);
    job_choose_part(job);
    job->totals->samples = (int64_t)(job->end - job->first);
    return job_check_outputs(job, error);
}

/* Whoever reads these shards by a wildcard would get the old one too. */
static void warn_of_leftover(const struct job *job) {
    if (job->request->shard_size && job->end == job->count)
        job_warn_if_left(job, segment_path(job, segment_of(job, job->count - 1).number + 1).text);
}

static bool write_outputs(struct job *job, struct journal *journal, json_t *settings, samepix_error *error) {
    const struct batch_observer *observer = &job->request->observer;
    const char *manifest_path = job->manifest.text;
    struct output_file manifest = {.descriptor = -1};
    struct writer writer;
    writer_init(&writer, job, journal);
    if (!job->writes_stream)
        observer->begin(observer->context);
    bool done = (!*manifest_path || manifest_open(&manifest, manifest_path, error)) &&
                resume_begin(job, journal, settings, error);
    job->totals->can_resume = done && *job->state.text;
    const bool has_begun = done;
    done = done && queue_run(&writer, error) && resume_tidy(job, journal, settings, error) &&
           (!*manifest_path || manifest_write(&manifest, job, journal, error));
    if (done)
        warn_of_leftover(job);
    if (*job->state.text && (has_begun ? !job->totals->can_resume : !journal->size))
        unlink(job->state.text);
    output_file_abandon(&manifest);
    writer_free(&writer);
    return done;
}

bool batch_run(const struct batch_request *request, struct batch_totals *totals, samepix_error *error) {
    *totals = (struct batch_totals){0};
    struct job job = {.request = request, .spool = -1, .totals = totals};
    job.stops = request->on_error ? request->on_error == ON_ERROR_STOP : request->kind == OUTPUT_STACK;
    struct journal journal = {.descriptor = -1};
    json_t *settings = settings_describe(request, error);
    const bool done = settings && plan(&job, error) && journal_open(&journal, job.state.text, error) &&
                      write_outputs(&job, &journal, settings, error);
    journal_close(&journal);
    json_decref(settings);
    job_free(&job);
    return done;
}
