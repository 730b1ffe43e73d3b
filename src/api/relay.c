#include "api/relay.h"

#include <stdio.h>

#include "api/guest.h"
#include "base/sized_struct.h"

/* The end of the struct in its first release. */
#define OLDEST_JOB_SIZE (offsetof(samepix_job, times_steps) + sizeof(samepix_switch))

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

bool relay_open(const samepix_job *given, samepix_job *host, samepix_job *own, samepix_error *error) {
    if (!sized_struct_copy(host, sizeof *host, OLDEST_JOB_SIZE, given, error))
        return false;
    *own = *host;
    own->on_event = pass_event;
    own->should_stop = pass_question;
    own->context = host;
    return has_pointers(host) || fail(error, SAMEPIX_BAD_REQUEST, "a pointer is NULL");
}
