/* What compare is asked, and its work on one input or one pair. Nothing here prints. */
#ifndef DIAGNOSE_COMPARE_REQUEST_H
#define DIAGNOSE_COMPARE_REQUEST_H

#include "diagnose/compare/patterns.h"
#include "diagnose/compare/report.h"
#include "diagnose/compare/sets.h"

enum { NO_CULPRIT = -1 };

struct compare_request {
    struct compare_sets sets;
    struct options common;
    enum pattern pattern;
    struct extent pattern_size;
    const char *sheet, *tensor_name;
    bool takes_no_dataset; /* so that two inputs are a pair, whatever their names */

    bool pairs; /* the second of two inputs is a result */
    struct contender contenders[MAX_CONTENDERS];
    struct compare_report report;
    struct comparison *comparison;
    struct held_image input;
};

/* These fill a struct compare_request. */
extern const struct option_group compare_input_options, compare_report_options;
#define COMPARE_GROUPS                                                                                       \
    {&compare_set_options, offsetof(struct compare_request, sets)}, {&compare_input_options, 0}, {           \
        &compare_report_options, 0                                                                           \
    }
#define COMPARE_AT_COMMON(group)                                                                             \
    { &(group), offsetof(struct compare_request, common) }
#define COMPARE_RECIPE_GROUPS                                                                                \
    COMPARE_AT_COMMON(resampling_options), COMPARE_AT_COMMON(geometry_options),                              \
        COMPARE_AT_COMMON(region_options), COMPARE_AT_COMMON(decoding_options),                              \
        COMPARE_AT_COMMON(value_options), COMPARE_AT_COMMON(model_options)

/* On zeros. */
void compare_request_init(struct compare_request *request);
void compare_request_free(struct compare_request *request);

/* Once the options are in. `names` are those of the inputs, and a list of further ones may come with them. */
bool compare_request_prepare(struct compare_request *request, const char *const *names, int count,
                             bool has_list, samepix_error *error);
/* Fills the report from the pattern, one input or a pair, and writes the sheet. `culprit` gets the index of
 * the input that failed. */
bool compare_request_run(struct compare_request *request, const samepix_input *inputs, const char *title,
                         int *culprit, samepix_error *error);

/* Calls `say` with each thing that the user should hear beside the report. */
void compare_request_tell(const struct compare_request *request,
                          void (*say)(void *context, const char *kind, const char *text), void *context);

#endif
