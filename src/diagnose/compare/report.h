/* What compare prints. */
#ifndef DIAGNOSE_COMPARE_REPORT_H
#define DIAGNOSE_COMPARE_REPORT_H

#include "base/io/path.h"
#include "diagnose/compare/mend/mend.h"
#include "diagnose/compare/tally.h"
#include "diagnose/option_set.h"

struct compare_report {
    int count;
    const char *labels[MAX_CONTENDERS];
    const struct contender *contenders;
    const struct comparison *single; /* NULL if there are many inputs */
    const void *samples;             /* those inputs */
    struct path (*name_sample)(const void *samples, size_t index);
    struct notices notices;
    int64_t skipped;
    double tolerance; /* below 0 for none */
    bool with_values;
    struct mend mend;
    struct tally tallies[MAX_CONTENDERS];
};

bool compare_report_exceeds(const struct compare_report *report);
void compare_report_text(const struct compare_report *report, struct text *text);
json_t *compare_report_json(const struct compare_report *report);

#endif
