/* compare on folders and lists of files. */
#ifndef CLI_COMPARE_MANY_H
#define CLI_COMPARE_MANY_H

#include "batch/inputs.h"
#include "cli/compare_report.h"

struct compare_many {
    const struct contender *contenders;
    const struct inputs *inputs;
    const char *twin_folder; /* if set, each input is compared with the file of its name in there */
    int threads, worst_kept;
};

/* Reports and counts the inputs that fail. The tallies do not depend on the number of threads. */
bool compare_many_run(const struct compare_many *job, struct compare_report *totals, samepix_error *error);

#endif
