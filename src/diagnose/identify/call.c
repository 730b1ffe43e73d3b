#include "diagnose/identify/call.h"

#include <stdlib.h>

#include "diagnose/identify/report.h"

bool identify_json(const samepix_option *options, size_t option_count, const samepix_input *inputs,
                   size_t input_count, json_t **report, samepix_error *error) {
    static const struct group_use groups[] = {{&identify_options, 0}, {0}};
    if (input_count != 2)
        return fail(error, SAMEPIX_BAD_REQUEST, "give two inputs: the original, then the resized one");
    struct identify_request *request = calloc(1, sizeof *request);
    if (!request)
        return fail_memory(error);
    int culprit = -1;
    identify_request_init(request);
    bool done = option_list_apply(groups, request, options, option_count, error) &&
                identify_request_run(request, inputs, &culprit, error);
    if (done) {
        *report = identify_report_json(request);
        json_put(report, "warnings", json_array());
        done = *report || fail_memory(error);
    } else if (culprit >= 0) {
        error_prefix(error, "input %d", culprit);
    }
    identify_request_free(request);
    free(request);
    return done;
}
