/* What explain says, as text or JSON. */
#ifndef DIAGNOSE_EXPLAIN_REPORT_H
#define DIAGNOSE_EXPLAIN_REPORT_H

#include "base/io/json.h"
#include "diagnose/explain/explanation.h"
#include "recipe/options.h"

struct explain_request {
    struct options options;
    struct extent input_size;
    const char *output;
    enum format format;
    bool python;
};

/* Fills a struct explain_request. */
extern const struct option_group explain_options;

struct explain_report {
    struct model model;
    struct recipe recipe;
    struct explanation explanation;
    struct step_list steps;
    struct text program;
};

void explain_request_init(struct explain_request *request);
/* Once the options are finished. `file` may be NULL. Call explain_report_free() either way. */
bool explain_report_init(struct explain_report *report, const struct explain_request *request,
                         const struct source *file, samepix_error *error);
void explain_report_free(struct explain_report *report);

void explain_report_text(const struct explain_report *report, bool with_stages, struct text *text);
/* NULL for lack of memory. */
json_t *explain_report_json(const struct explain_report *report);

#endif
