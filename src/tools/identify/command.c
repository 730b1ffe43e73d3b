/* samepix identify. */
#include <stdlib.h>

#include "base/io/path.h"
#include "diagnose/identify/report.h"
#include "tools/common/print.h"

struct settings {
    struct identify_request request;
    bool json;
};

static int identify(struct settings *settings, char *const *paths) {
    const samepix_input inputs[] = {{.path = paths[0]}, {.path = paths[1]}};
    samepix_error error;
    int culprit;
    if (!identify_request_run(&settings->request, inputs, &culprit, &error))
        return report_error(culprit < 0 ? NULL : input_name(paths[culprit]), &error);
    if (settings->json)
        return print_json_line(identify_report_json(&settings->request), EXIT_DONE);
    struct text text = {0};
    identify_report_text(&settings->request, paths[0], &text);
    return print_text(&text, EXIT_DONE);
}

static int run(const struct command *command, int argc, char **argv) {
    struct settings *settings = calloc(1, sizeof *settings);
    if (!settings) {
        report(NULL, "out of memory");
        return EXIT_FAILED;
    }
    identify_request_init(&settings->request);
    struct operands operands;
    int status = command_parse(command, argc, argv, settings, &operands);
    if (status == KEEP_GOING)
        status = operands.count == 2 ? identify(settings, operands.at)
                                     : report_usage("give two files: the original, then the resized one");
    identify_request_free(&settings->request);
    free(settings);
    return status;
}

static const struct option_group report_options = {
    "Report", (const struct option_spec[]){{"json", 0, NULL, "print JSON", OPTION_FLAG, 0}, {0}}};

const struct command identify_command = {
    .name = "identify",
    .summary = "Find the library and settings that made a resized image or tensor",
    .examples = "  samepix identify original.jpg mystery.png\n"
                "  samepix identify original.jpg model-input.npy --json\n"
                "  samepix identify original.jpg my-port.npy --model ./siglip2\n",
    .usage = "[OPTION]... ORIGINAL RESIZED",
    .groups = (const struct group_use[]){{&identify_options, offsetof(struct settings, request)},
                                         {&report_options, offsetof(struct settings, json)},
                                         {0}},
    .run = run,
};
