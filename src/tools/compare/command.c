/* samepix compare. */
#include <stdlib.h>
#include <unistd.h>

#include "base/parallel.h"
#include "diagnose/compare/request.h"
#include "tools/common/print.h"
#include "tools/common/shared_options.h"
#include "tools/compare/many.h"

enum { DEFAULT_WORST_FILES = 5 };

struct settings {
    struct compare_request request; /* first, as its groups assume */
    struct dataset dataset;
    bool json, quiet;
    int32_t worst, threads;
    struct operands operands;
};

static void say(void *context, const char *kind, const char *text) {
    report(NULL, "%s: %s", kind, text);
}

static int print_report(const struct settings *settings) {
    const struct compare_report *totals = &settings->request.report;
    const bool exceeds = compare_report_exceeds(totals);
    int status = exceeds ? EXIT_FAILED : totals->skipped ? EXIT_SKIPPED : EXIT_DONE;
    struct text text = {0};
    if (!settings->quiet)
        compare_request_tell(&settings->request, say, NULL);
    if (!settings->json)
        compare_report_text(totals, &text);
    status =
        settings->json ? print_json_line(compare_report_json(totals), status) : print_text(&text, status);
    if (exceeds)
        report(NULL, "the results differ by more than the tolerance of %g", totals->tolerance);
    return status;
}

/* The command, less the name of the sheet itself. */
static void add_title(struct text *title, int argc, char *const *argv) {
    text_add(title, "samepix");
    for (int index = 0; index < argc; index++) {
        if (!strncmp(argv[index], "--sheet", strlen("--sheet"))) {
            index += !strchr(argv[index], '=');
            continue;
        }
        text_add(title, " ");
        text_add_shell_word(title, argv[index]);
    }
}

static int compare_single(struct settings *settings, const char *title) {
    struct compare_request *request = &settings->request;
    samepix_input inputs[2] = {{.path = name_of(pattern_names, (int)request->pattern)}};
    for (int index = 0; index < settings->operands.count; index++)
        inputs[index].path = settings->operands.at[index];
    samepix_error error;
    int culprit;
    if (!compare_request_run(request, inputs, title, &culprit, &error))
        return report_error(culprit >= 0 ? input_name(inputs[culprit].path) : NULL, &error);
    for (int index = 0; index < 2 && !settings->quiet; index++)
        if (request->comparison->damage[index])
            report(input_name(inputs[index].path), "warning: %s", request->comparison->damage[index]);
    return print_report(settings);
}

static int compare_many(struct settings *settings) {
    struct compare_request *request = &settings->request;
    if (request->sheet || request->report.with_values)
        return report_usage("--sheet and --values show one image; run them on one of the worst files");
    const struct operands *operands = &settings->operands;
    struct dataset *dataset = &settings->dataset;
    const struct compare_many job = {dataset, request->pairs ? operands->at[1] : NULL, settings->threads,
                                     settings->worst, settings->quiet};
    samepix_error error;
    dataset->request.inputs.operands = operands->at;
    dataset->request.inputs.operand_count = request->pairs ? 1 : operands->count;
    dataset->request.takes_whole_files = request->pairs;
    const bool done = dataset_open(dataset, &error) && compare_many_run(&job, &request->report, &error) &&
                      (request->report.tallies[0].files ||
                       fail(&error, SAMEPIX_BAD_INPUT, "found no image that could be compared"));
    const int status = done ? print_report(settings) : report_error(NULL, &error);
    dataset_close(dataset);
    return status;
}

static int compare(struct settings *settings, const char *title) {
    struct compare_request *request = &settings->request;
    char *const *paths = settings->operands.at;
    const int count = settings->operands.count;
    const bool has_list = settings->dataset.request.inputs.list;
    samepix_error error;
    if (!compare_request_prepare(request, (const char *const *)paths, count, has_list, &error))
        return report_error(NULL, &error);
    if (request->pairs && is_folder(paths[0]) != is_folder(paths[1]) && !access(paths[0], F_OK) &&
        !access(paths[1], F_OK))
        return report_usage("compare a file with a file, or a folder with a folder");
    const bool many = has_list || count > (request->pairs ? 2 : 1) ||
                      (count && (is_folder(paths[0]) || (!request->pairs && is_container_file(paths[0]))));
    return many ? compare_many(settings) : compare_single(settings, title);
}

static int run(const struct command *command, int argc, char **argv) {
    struct settings *settings = calloc(1, sizeof *settings);
    struct text title = {0};
    add_title(&title, argc, argv); /* before parsing, which reorders the words */
    int status = EXIT_FAILED;
    if (settings && !title.failed) {
        compare_request_init(&settings->request);
        settings->worst = DEFAULT_WORST_FILES;
        settings->threads = available_cpus();
        status = command_parse(command, argc, argv, settings, &settings->operands);
        status = status == KEEP_GOING ? compare(settings, text_string(&title)) : status;
        compare_request_free(&settings->request);
    } else {
        report(NULL, "out of memory");
    }
    text_free(&title);
    free(settings);
    return status;
}

#define AT(field) offsetof(struct settings, field)

// clang-format off
static const struct option_group command_options = {"Running", (const struct option_spec[]){
    {"worst", 0, "N", "how many of a folder's worst files to list (5)", OPTION_INT32, AT(worst),
     .low = 0, .high = MAX_WORST_FILES},
    THREADS_OPTION(AT(threads)),
    {"quiet", 'q', NULL, "print no warnings", OPTION_FLAG, AT(quiet)},
    {"json", 0, NULL, "print JSON", OPTION_FLAG, AT(json)},
    {0},
}};
// clang-format on

const struct command compare_command = {
    .name = "compare",
    .summary = "Show how and why resizes differ",
    .examples =
        "  samepix compare in.png --size 84 --mode bilinear --like pillow,torch,tf1 --sheet diff.png\n"
        "  samepix compare --pattern ramp --size 4 --mode bilinear --like pillow,torch --values\n"
        "  samepix compare val/ --with imagenet --with 'imagenet --like opencv'\n"
        "  samepix compare in.png --size 224 --like pillow@12.3,pillow@13\n"
        "  samepix compare photo.jpg theirs.pt --preset imagenet\n"
        "  samepix compare photo.jpg my-port.npy --model ./siglip2\n"
        "  samepix compare expected.npy actual.npy --tolerance 1e-6\n",
    .usage = "[OPTION]... INPUT... | FILE1 FILE2 | FOLDER1 FOLDER2",
    .groups = (const struct group_use[]){COMPARE_GROUPS,
                                         {&dataset_reading_options, AT(dataset.request)},
                                         {&command_options, 0},
                                         COMPARE_RECIPE_GROUPS,
                                         {0}},
    .run = run,
};
