/* Progress on standard error: a bar on a terminal, and else a line now and then. */
#ifndef TOOLS_COMMON_PROGRESS_H
#define TOOLS_COMMON_PROGRESS_H

#include "base/common.h"

struct progress {
    bool is_wanted, is_terminal, is_shown;
    double start_ms, drawn_ms, pause_ms;
};

void progress_init(struct progress *progress, bool quiet);
/* `kept` of the finished ones are an earlier run's, and say nothing of the rate. */
void progress_update(struct progress *progress, int64_t finished, int64_t total, int64_t kept);
/* Call before printing anything else. */
void progress_clear(struct progress *progress);

#endif
