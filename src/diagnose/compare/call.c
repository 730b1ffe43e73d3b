#include "diagnose/compare/call.h"

#include <stdlib.h>

#include "diagnose/compare/request.h"

static const struct group_use groups[] = {COMPARE_GROUPS, COMPARE_RECIPE_GROUPS, {0}};

static void add_warning(void *warnings, const char *kind, const char *text) {
    const bool is_plain = !strchr(kind, ' ');
    json_push(warnings, json_text(path_of("%s%s%s", is_plain ? "" : kind, is_plain ? "" : ": ", text).text));
}

static bool run(struct compare_request *request, const samepix_input *inputs, size_t count, json_t **report,
                samepix_error *error) {
    const char *names[] = {"input 0", "input 1"};
    int culprit;
    for (size_t index = 0; index < MIN(count, 2); index++)
        names[index] = inputs[index].path ? inputs[index].path : names[index];
    if (!compare_request_prepare(request, names, (int)MIN(count, 2), false, error))
        return false;
    if (count > (request->pairs ? 2 : 1))
        return fail(error, SAMEPIX_BAD_REQUEST,
                    "give one input for several recipes, or two for one recipe or none");
    if (!compare_request_run(request, inputs, "samepix compare", &culprit, error)) {
        if (culprit >= 0 && count && error->status != SAMEPIX_BAD_REQUEST)
            error_prefix(error, "input %d", culprit);
        return false;
    }
    json_t *warnings = json_array();
    for (int index = 0; index < 2; index++)
        if (request->comparison->damage[index])
            json_push(&warnings, json_text(request->comparison->damage[index]));
    compare_request_tell(request, add_warning, &warnings);
    *report = compare_report_json(&request->report);
    json_put(report, "warnings", warnings);
    return *report || fail_memory(error);
}

bool compare_json(const samepix_option *options, size_t option_count, const samepix_input *inputs,
                  size_t input_count, json_t **report, samepix_error *error) {
    struct compare_request *request = calloc(1, sizeof *request);
    if (!request)
        return fail_memory(error);
    compare_request_init(request);
    request->takes_no_dataset = true;
    const bool done = option_list_check(groups, options, option_count, error) &&
                      option_list_apply(groups, request, options, option_count, error) &&
                      run(request, inputs, input_count, report, error);
    compare_request_free(request);
    free(request);
    return done;
}
