/* A progress bar on standard error, if that is a terminal. */
#ifndef TOOLS_COMMON_PROGRESS_H
#define TOOLS_COMMON_PROGRESS_H

#include "dataset/job/batch.h"

struct progress {
    bool is_wanted, is_shown;
    double start_ms, drawn_ms;
};

void progress_init(struct progress *progress, bool quiet);
void progress_update(struct progress *progress, const struct batch_totals *totals);
/* Call before printing anything else. */
void progress_clear(struct progress *progress);

#endif
