/* samepix explain. */
#include "tools/common/command.h"
#include "base/io/output_file.h"
#include "base/io/path.h"
#include "diagnose/explain/report.h"
#include "diagnose/held_image.h"
#include "steps/arguments.h"
#include "tools/common/print.h"

struct settings {
    struct explain_request request;
    const char *recipe_output;
    bool json, verbose, quiet, lists_steps;
};

static int print_report(const struct settings *settings, const char *name, struct explain_report *found) {
    const struct notices *notices = &found->explanation.notices;
    for (int index = 0; index < notices->count && !settings->quiet; index++)
        report(name, "warning: %s", notices->texts[index]);
    if (settings->json)
        return print_json_line(explain_report_json(found), EXIT_DONE);
    if (!settings->request.python)
        explain_report_text(found, settings->verbose, &found->program);
    return print_text(&found->program, EXIT_DONE);
}

static int write_recipe(const struct settings *settings) {
    struct buffer file = {0};
    samepix_error error;
    const bool done =
        recipe_file_write(&settings->request.options, &file, &error) &&
        write_whole_file(settings->recipe_output, (struct bytes){0}, bytes_of_buffer(&file), false, &error);
    buffer_free(&file);
    return done ? EXIT_DONE : report_error(NULL, &error);
}

static int list_steps(void) {
    struct text text = {0};
    steps_list(&text);
    const int status = print_text(&text, EXIT_DONE);
    text_free(&text);
    return status;
}

static int run(const struct command *command, int argc, char **argv) {
    struct settings settings = {0};
    struct operands operands;
    samepix_error error;
    explain_request_init(&settings.request);
    int status = command_parse(command, argc, argv, &settings, &operands);
    if (status != KEEP_GOING)
        return status;
    if (settings.lists_steps)
        return list_steps();
    if (operands.count + (settings.request.input_size.width > 0) > 1)
        return report_usage("give one input file, or --input-size, or neither");
    if (settings.recipe_output)
        return write_recipe(&settings);
    if (!options_finish(&settings.request.options, &error))
        return report_error(NULL, &error);

    const char *name = operands.count ? input_name(operands.at[0]) : NULL;
    struct source file = {0};
    struct explain_report found = {0};
    const bool done = (!name || read_whole_source(&file, operands.at[0], &error)) &&
                      explain_report_init(&found, &settings.request, name ? &file : NULL, &error);
    status = done ? print_report(&settings, name, &found)
                  : report_error(error.status == SAMEPIX_BAD_REQUEST ? NULL : name, &error);
    explain_report_free(&found);
    source_free(&file);
    return status;
}

#define AT(field) offsetof(struct settings, field)

// clang-format off
static const struct option_group printing_options = {"Printing", (const struct option_spec[]){
    {"json", 0, NULL, "print JSON", OPTION_FLAG, AT(json)},
    {"recipe-output", 0, "FILE", "only write the options as a file for --recipe; - prints it", OPTION_TEXT, AT(recipe_output)},
    {"list-steps", 0, NULL, "only list what --step takes", OPTION_FLAG, AT(lists_steps)},
    {"verbose", 'v', NULL, "also list the stages of the plan", OPTION_FLAG, AT(verbose)},
    {"quiet", 'q', NULL, "print no warnings", OPTION_FLAG, AT(quiet)},
    {0},
}};
// clang-format on

const struct command explain_command = {
    .name = "explain",
    .summary = "Show the steps that options stand for, in words or in Python",
    .examples = "  samepix explain --preset imagenet in.jpg\n"
                "  samepix explain --size 84 --mode bilinear --align-corners --input-size 640x480 -v\n"
                "  samepix explain --preset clip --python > preprocess.py\n",
    .usage = "[OPTION]... [INPUT]",
    .groups =
        (const struct group_use[]){
            {&explain_options, AT(request)}, {&printing_options, 0}, RECIPE_GROUPS(AT(request.options)), {0}},
    .run = run,
};
