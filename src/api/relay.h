/* A caller's job, as the library's own code sees it. */
#ifndef API_RELAY_H
#define API_RELAY_H

#include "base/error.h"
#include "samepix_pipeline.h"

/* `own` has both callbacks, and passes each call on to `host`, with its words respelt. */
bool relay_open(const samepix_job *given, samepix_job *host, samepix_job *own, samepix_error *error);

#endif
