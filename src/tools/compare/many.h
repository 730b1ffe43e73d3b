/* compare on folders, lists and shards. */
#ifndef TOOLS_COMPARE_MANY_H
#define TOOLS_COMPARE_MANY_H

#include "dataset/inputs/dataset.h"
#include "diagnose/compare/report.h"
#include "tools/common/print.h"

struct compare_many {
    const struct dataset *dataset;
    const char *twin_folder; /* if set, each file is compared with the one of its name in there */
    int threads, worst_kept;
    bool is_quiet;
};

/* Goes through the dataset. Reports and counts the inputs that fail. The tallies do not depend on
 * the number of threads. */
bool compare_many_run(const struct compare_many *job, struct compare_report *totals, samepix_error *error);

#endif
