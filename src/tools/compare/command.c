/* samepix compare. */
#include <stdlib.h>
#include <unistd.h>

#include "base/io/output_file.h"
#include "base/io/path.h"
#include "base/number.h"
#include "base/parallel.h"
#include "tools/common/shared_options.h"
#include "tools/compare/many.h"
#include "tools/compare/patterns.h"
#include "tools/compare/sets.h"
#include "tools/compare/sheet.h"

enum { MAX_VALUES_SHOWN = 4096, DEFAULT_WORST_FILES = 5 };

struct settings {
    struct compare_sets sets;
    struct options common;
    enum pattern pattern;
    struct extent pattern_size;
    const char *sheet;
    struct dataset dataset;
    bool json, quiet;
    int32_t worst, threads;

    struct operands operands;
    bool pairs; /* the two operands are the results */
    struct contender contenders[MAX_CONTENDERS];
    struct compare_report report;
};

static int print_report(const struct settings *settings) {
    const struct compare_report *totals = &settings->report;
    const bool exceeds = compare_report_exceeds(totals);
    int status = exceeds ? EXIT_FAILED : totals->skipped ? EXIT_SKIPPED : EXIT_DONE;
    struct text text = {0};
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

static bool write_sheet(const struct settings *settings, const char *title, struct held_image *input,
                        samepix_error *error) {
    const struct comparison *comparison = settings->report.single;
    if (!settings->pairs && !settings->pattern &&
        !(held_decode(input, &comparison->source, settings->contenders[0].recipe.decode, 1, error) &&
          (input->image.picture.model != MODEL_CMYK || held_convert_color(input, COLOR_RGB, error))))
        return false;
    const struct sheet sheet = {title, comparison, settings->report.labels,
                                settings->pairs ? NULL : &input->image};
    struct buffer png = {0};
    const bool done =
        sheet_encode(&sheet, &png, error) && write_whole_file(settings->sheet, png.data, png.size, error);
    buffer_free(&png);
    return done;
}

static bool run_single(const struct settings *settings, struct comparison *comparison,
                       struct held_image *input, const char **culprit, samepix_error *error) {
    char *const *paths = settings->operands.at;
    *culprit = settings->pattern ? name_of(pattern_names, (int)settings->pattern) : paths[0];
    if (settings->pairs)
        return comparison_run_pair(comparison, (const char *const[]){paths[0], paths[1]}, culprit, error);
    if (!settings->pattern)
        return source_open(&comparison->source, paths[0], error) &&
               comparison_run_source(comparison, &comparison->source, error);
    return pattern_draw(settings->pattern, settings->pattern_size, settings->common.decode.max_pixels, input,
                        error) &&
           comparison_run_image(comparison, &input->image, error);
}

static int compare_single(struct settings *settings, const char *title) {
    struct compare_report *totals = &settings->report;
    struct held_image input = {0};
    samepix_error error;
    const char *culprit = NULL;
    struct comparison *comparison = comparison_create(settings->contenders, totals->count, &error);
    bool done = comparison && run_single(settings, comparison, &input, &culprit, &error);
    totals->single = comparison;
    for (int index = 0; done && index < totals->count; index++) {
        tally_add(&totals->tallies[index], 0, &comparison->verdicts[index], 0);
        if (totals->with_values && image_sample_count(comparison->images[index]) > MAX_VALUES_SHOWN)
            done = fail(&error, SAMEPIX_BAD_REQUEST,
                        "--values shows results of up to %d samples; choose a smaller size, or --crop 8",
                        MAX_VALUES_SHOWN);
    }
    if (done && comparison->warning && !settings->quiet)
        report(input_name(culprit), "warning: %s", comparison->warning);
    if (done && settings->sheet) {
        culprit = settings->sheet;
        done = write_sheet(settings, title, &input, &error);
    }
    const int status =
        done ? print_report(settings) : report_error(culprit ? input_name(culprit) : NULL, &error);
    comparison_free(comparison);
    held_free(&input);
    return status;
}

static int compare_many(struct settings *settings) {
    if (settings->sheet || settings->report.with_values)
        return report_usage("--sheet and --values show one image; run them on one of the worst files");
    const struct operands *operands = &settings->operands;
    const struct compare_many job = {settings->contenders, settings->pairs ? operands->at[1] : NULL,
                                     settings->threads, settings->worst};
    struct dataset *dataset = &settings->dataset;
    samepix_error error;
    dataset->request.inputs.operands = operands->at;
    dataset->request.inputs.operand_count = settings->pairs ? 1 : operands->count;
    dataset->request.takes_whole_files = settings->pairs;
    settings->report.dataset = dataset;
    const bool done = dataset_open(dataset, &error) && compare_many_run(&job, &settings->report, &error) &&
                      (settings->report.tallies[0].files ||
                       fail(&error, SAMEPIX_BAD_INPUT, "found no image that could be compared"));
    const int status = done ? print_report(settings) : report_error(NULL, &error);
    dataset_close(dataset);
    return status;
}

static bool prepare_contenders(struct settings *settings, samepix_error *error) {
    struct compare_report *totals = &settings->report;
    if (!settings->pairs &&
        !compare_sets_resolve(&settings->sets, &settings->common, settings->contenders, error))
        return false;
    if (*settings->sets.left_out.text && !settings->quiet)
        report(NULL, "left out, for lack of this combination: %s", settings->sets.left_out.text);
    totals->count = settings->pairs ? 2 : settings->sets.count;
    totals->contenders = settings->pairs ? NULL : settings->contenders;
    bool resizes = false;
    for (int index = 0; index < totals->count; index++) {
        totals->labels[index] =
            settings->pairs ? settings->operands.at[index] : settings->sets.at[index].text;
        if (settings->pairs && !contender_init(&settings->contenders[index], "", &settings->common, error))
            return false;
        resizes |= settings->contenders[index].recipe.geometry.sizing != SIZING_NONE ||
                   strchr(totals->labels[index], ' ');
    }
    return settings->pairs || resizes ||
           fail(error, SAMEPIX_BAD_REQUEST, "with no size the libraries have nothing to do; give --size");
}

static int check_sheet_name(const struct settings *settings) {
    if (format_of_path(settings->sheet) != FORMAT_PNG)
        return report_usage("%s: a sheet is a PNG file; end its name with .png", settings->sheet);
    for (int index = 0; index < settings->operands.count; index++)
        if (output_is_input(settings->sheet, settings->operands.at[index]))
            return report_usage("%s: the sheet is an input; choose another name", settings->sheet);
    return KEEP_GOING;
}

static int compare(struct settings *settings, const char *title) {
    const struct operands *operands = &settings->operands;
    const bool has_files = operands->count || settings->dataset.request.inputs.list;
    if (has_files == (settings->pattern != PATTERN_NONE))
        return report_usage(has_files ? "--pattern takes the place of a file; give one or the other"
                                      : "no input; name a file or a folder, or give --pattern");
    if (settings->pattern_size.width && !settings->pattern)
        return report_usage("--pattern-size needs --pattern");
    settings->pairs = operands->count == 2 && !settings->dataset.request.inputs.list &&
                      !settings->sets.count && settings->common.geometry.sizing == SIZING_NONE;
    if (settings->pairs && is_folder(operands->at[0]) != is_folder(operands->at[1]) &&
        !access(operands->at[0], F_OK) && !access(operands->at[1], F_OK))
        return report_usage("compare a file with a file, or a folder with a folder");
    const int status = settings->sheet ? check_sheet_name(settings) : KEEP_GOING;
    if (status != KEEP_GOING)
        return status;
    if (settings->pairs &&
        (settings->common.method.mode || settings->common.method.antialias ||
         settings->common.method.align_corners || settings->common.method.half_pixel_centers))
        return report_usage(
            "two files are compared as they are; to resize them with several libraries, give --size");
    samepix_error error;
    if (!prepare_contenders(settings, &error))
        return report_error(NULL, &error);
    const bool many = settings->dataset.request.inputs.list || operands->count > (settings->pairs ? 2 : 1) ||
                      (operands->count && (is_folder(operands->at[0]) ||
                                           (!settings->pairs && is_container_file(operands->at[0]))));
    return many ? compare_many(settings) : compare_single(settings, title);
}

static int run(const struct command *command, int argc, char **argv) {
    struct settings *settings = calloc(1, sizeof *settings);
    struct text title = {0};
    add_title(&title, argc, argv); /* before parsing, which reorders the words */
    int status = EXIT_FAILED;
    if (settings && !title.failed) {
        options_init(&settings->common);
        settings->worst = DEFAULT_WORST_FILES;
        settings->threads = available_cpus();
        settings->report.tolerance = -1;
        status = command_parse(command, argc, argv, settings, &settings->operands);
        status = status == KEEP_GOING ? compare(settings, text_string(&title)) : status;
    } else {
        report(NULL, "out of memory");
    }
    text_free(&title);
    free(settings);
    return status;
}

static bool parse_tolerance(void *field, const char *text, samepix_error *error) {
    return (parse_real(text, field, error) && *(double *)field >= 0) ||
           fail(error, SAMEPIX_BAD_REQUEST, "'%.80s' is not a number from 0 up", text);
}

#define AT(field) offsetof(struct settings, field)

// clang-format off
static const struct option_group input_options = {"Input", (const struct option_spec[]){
    {"pattern", 0, "NAME", "a built-in image in place of a file", OPTION_CHOICE, AT(pattern), pattern_names},
    {"pattern-size", 0, "SIZE", "its size", OPTION_CUSTOM, AT(pattern_size), .parse = parse_both_sides},
    THREADS_OPTION(AT(threads)),
    {0},
}};

static const struct option_group report_options = {"Report", (const struct option_spec[]){
    {"values", 0, NULL, "print small results side by side", OPTION_FLAG, AT(report.with_values)},
    {"sheet", 0, "FILE.png", "draw the results and their differences", OPTION_TEXT, AT(sheet)},
    {"tolerance", 't', "T", "exit with 1 if any sample differs by more than T", OPTION_CUSTOM, AT(report.tolerance),
     .parse = parse_tolerance},
    {"worst", 0, "N", "how many of a folder's worst files to list (5)", OPTION_INT32, AT(worst),
     .low = 0, .high = MAX_WORST_FILES},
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
        "  samepix compare expected.npy actual.npy --tolerance 1e-6\n",
    .usage = "[OPTION]... INPUT... | FILE1 FILE2 | FOLDER1 FOLDER2",
    .groups = (const struct group_use[]){{&compare_set_options, AT(sets)},
                                         {&input_options, 0},
                                         {&dataset_reading_options, AT(dataset)},
                                         {&report_options, 0},
                                         {&resampling_options, AT(common)},
                                         {&geometry_options, AT(common)},
                                         {&decoding_options, AT(common)},
                                         {&value_options, AT(common)},
                                         {&region_options, AT(common)},
                                         {0}},
    .run = run,
};
