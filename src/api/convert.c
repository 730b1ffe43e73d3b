/* A whole job in one call. */
#include <stdlib.h>

#include "api/guest.h"
#include "api/relay.h"
#include "base/clock.h"
#include "dataset/run/run.h"

static bool convert(const samepix_job *call, samepix_report **report, samepix_error *error) {
    struct job *job = calloc(1, sizeof *job);
    if (!job)
        return fail_memory(error);
    job->call = call;
    job->start_ms = clock_ms();
    const bool done = job_open(job, error) && job_plan(job, error) && job_run(job, error);
    const bool is_reported = !report || (*report = job_report(job, done));
    job_free(job);
    free(job);
    return done && (is_reported || fail_memory(error));
}

samepix_status samepix_convert(const samepix_job *job, samepix_report **report, samepix_error *error) {
    samepix_job host = {0}, own;
    struct visit visit;
    if (report)
        *report = NULL;
    const bool done = visit_begin(&visit) && relay_open(job, &host, &own, &visit.error) &&
                      convert(&own, report, &visit.error);
    visit.keeps_dashes = host.is_command == SAMEPIX_ON;
    return visit_end(&visit, done, error);
}

void samepix_report_free(samepix_report *report) {
    free(report);
}
