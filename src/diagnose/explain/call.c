#include "diagnose/explain/call.h"

#include <stdlib.h>

#include "diagnose/explain/report.h"
#include "diagnose/held_image.h"

static const struct group_use groups[] = {
    {&explain_options, 0}, RECIPE_GROUPS(offsetof(struct explain_request, options)), {0}};

struct work {
    struct explain_request request;
    struct source file;
    struct explain_report found;
};

static bool explain_input(struct work *work, const samepix_input *input, samepix_error *error) {
    if (work->request.input_size.width)
        return fail(error, SAMEPIX_BAD_REQUEST, "give a source or --input-size, not both");
    if (input->bytes)
        source_open_memory(&work->file, input->bytes, input->size);
    if ((input->bytes || read_whole_source(&work->file, input->path, error)) &&
        explain_report_init(&work->found, &work->request, &work->file, error))
        return true;
    if (error->status != SAMEPIX_BAD_REQUEST)
        error_prefix(error, "input 0");
    return false;
}

bool explain_json(const samepix_option *options, size_t option_count, const samepix_input *inputs,
                  size_t input_count, json_t **report, samepix_error *error) {
    struct work *work = calloc(1, sizeof *work);
    if (!work)
        return fail_memory(error);
    explain_request_init(&work->request);
    const bool done = option_list_check(groups, options, option_count, error) &&
                      option_list_apply(groups, &work->request, options, option_count, error) &&
                      options_finish(&work->request.options, error) &&
                      (input_count ? explain_input(work, inputs, error)
                                   : explain_report_init(&work->found, &work->request, NULL, error)) &&
                      ((*report = explain_report_json(&work->found)) || fail_memory(error));
    explain_report_free(&work->found);
    source_free(&work->file);
    free(work);
    return done;
}
