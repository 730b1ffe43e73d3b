/* Telling the user how a job goes. */
#ifndef TOOLS_RESIZE_AUDIENCE_H
#define TOOLS_RESIZE_AUDIENCE_H

#include "tools/common/progress.h"
#include "tools/common/running.h"

/* Fill `running`, and leave the rest zeros. */
struct audience {
    struct running running;
    struct progress progress;
    int64_t warnings;
    struct buffer unsaid; /* for each notice, its file and its text, each with a NUL */
};

/* A job's `on_event`. */
void audience_hear(void *audience, const samepix_event *event);
/* Says how the job ended, and returns the exit status. `error` is NULL if it is finished. */
int audience_part(struct audience *audience, const samepix_report *totals, const samepix_error *error,
                  bool prints_json);

#endif
