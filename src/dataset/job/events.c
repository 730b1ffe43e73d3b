/* Telling the caller how a job goes. */
#include "dataset/job/job.h"

void job_tell(struct job *job, samepix_event_kind kind, const char *file, const char *text) {
    samepix_error unread;
    if (kind == SAMEPIX_EVENT_NOTICE && hash_map_get(&job->notices, hash_text(text, 0)) >= 0)
        return;
    if (kind == SAMEPIX_EVENT_NOTICE)
        hash_map_set(&job->notices, hash_text(text, 0), 0, &unread);
    job->call->on_event(job->call->context, &(samepix_event){kind, file, text, &job->totals.shown});
}

void job_tell_writing(struct job *job, size_t reused_bytes) {
    job->call->on_event(job->call->context,
                        &(samepix_event){SAMEPIX_EVENT_WRITING, NULL, NULL, &job->totals.shown, reused_bytes,
                                         job->writes_stream ? SAMEPIX_ON : SAMEPIX_OFF});
}
