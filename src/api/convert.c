/* A whole job in one call. */
#include <stdio.h>
#include <stdlib.h>

#include "api/guest.h"
#include "base/clock.h"
#include "base/sized_struct.h"
#include "dataset/run/run.h"

/* The end of the struct in its first release. */
#define OLDEST_JOB_SIZE (offsetof(samepix_job, times_steps) + sizeof(samepix_switch))

/* The job calls `own`, which passes each call on to `host`. */
struct relay {
    samepix_job host, own;
    struct job job;
};

void samepix_job_init(samepix_job *job, size_t struct_size) {
    sized_struct_init(job, struct_size);
}

static void pass_event(void *context, const samepix_event *event) {
    const samepix_job *host = context;
    samepix_event respelt = *event;
    char text[2 * sizeof(samepix_error)];
    if (host->is_command != SAMEPIX_ON && event->text && event->kind != SAMEPIX_EVENT_SAMPLE) {
        snprintf(text, sizeof text, "%s", event->text);
        respell_for_caller(text, sizeof text);
        respelt.text = text;
    }
    if (host->on_event)
        host->on_event(host->context, &respelt);
}

static int pass_question(void *context) {
    const samepix_job *host = context;
    return host->should_stop && host->should_stop(host->context);
}

static bool has_pointers(const samepix_job *job) {
    for (size_t index = 0; index < job->input_count; index++)
        if (!job->inputs || !job->inputs[index])
            return false;
    return job->options || !job->option_count;
}

static bool convert(struct relay *relay, const samepix_job *given, samepix_report **report, samepix_error *error) {
    struct job *job = &relay->job;
    if (!sized_struct_copy(&relay->host, sizeof relay->host, OLDEST_JOB_SIZE, given, error))
        return false;
    if (!has_pointers(&relay->host))
        return fail(error, SAMEPIX_BAD_REQUEST, "a pointer is NULL");
    relay->own = relay->host;
    relay->own.on_event = pass_event;
    relay->own.should_stop = pass_question;
    relay->own.context = &relay->host;
    job->call = &relay->own;
    job->start_ms = clock_ms();
    const bool done = job_open(job, error) && job_plan(job, error) && job_run(job, error);
    const bool is_reported = !report || (*report = job_report(job, done));
    job_free(job);
    return done && (is_reported || fail_memory(error));
}

samepix_status samepix_convert(const samepix_job *job, samepix_report **report, samepix_error *error) {
    struct relay *relay = calloc(1, sizeof *relay);
    struct visit visit;
    if (report)
        *report = NULL;
    const bool done =
        visit_begin(&visit) && (relay || fail_memory(&visit.error)) && convert(relay, job, report, &visit.error);
    visit.keeps_dashes = relay && relay->host.is_command == SAMEPIX_ON;
    free(relay);
    return visit_end(&visit, done, error);
}

void samepix_report_free(samepix_report *report) {
    free(report);
}
