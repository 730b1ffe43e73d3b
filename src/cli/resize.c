/* samepix resize. */
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/method_text.h"
#include "cli/running.h"
#include "formats/output_file.h"

struct settings {
    struct recipe recipe;
    struct running running;
    const char *output;
    enum format format;
};

static bool is_standard(const char *path) {
    return !strcmp(path, "-");
}

static bool is_same_file(const char *input, const char *output) {
    struct stat a, b;
    return !(is_standard(input) ? fstat(STDIN_FILENO, &a) : stat(input, &a)) && S_ISREG(a.st_mode) &&
           !(is_standard(output) ? fstat(STDOUT_FILENO, &b) : stat(output, &b)) && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static bool choose_format(struct settings *settings, samepix_error *error) {
    static const struct name unwritten[] = {{"webp", 0}, {"gif", 0},  {"bmp", 0}, {"tif", 0}, {"tiff", 0},
                                            {"avif", 0}, {"heic", 0}, {"jxl", 0}, {"ppm", 0}, {"pgm", 0},
                                            {"npz", 0},  {"pt", 0},   {"pdf", 0}, {NULL, 0}};
    const char *dot = strrchr(settings->output, '.');
    int unused;
    if (!settings->format && dot && name_find(unwritten, dot + 1, &unused))
        return fail(error, SAMEPIX_BAD_REQUEST,
                    "samepix does not write %s files; use .png, .jpg or .npy, or give --format", dot);
    if (!settings->format)
        settings->format = format_of_path(settings->output);
    if (is_standard(settings->output) && settings->format != FORMAT_TXT && isatty(STDOUT_FILENO))
        return fail(error, SAMEPIX_BAD_REQUEST,
                    "binary data is not written to a terminal; give -o FILE, a pipe, or --format txt");
    return recipe_check_format(&settings->recipe, settings->format, error);
}

static int resize_one(const struct settings *settings, const char *input, struct device *device) {
    const char *name = is_standard(input) ? "standard input" : input;
    struct pipeline pipeline;
    struct source source = {0};
    struct buffer encoded = {0};
    struct result result;
    samepix_error error;
    pipeline_init(&pipeline, &settings->recipe, device);
    bool done = source_open(&source, input, &error) &&
                pipeline_run(&pipeline, &source, settings->format, &result, &error) &&
                pipeline_encode(&pipeline, &result, &encoded, &error);
    if (done && result.warning && !settings->running.quiet)
        report(name, "warning: %s", result.warning);
    if (done && settings->running.verbose)
        report(name, "%dx%d to %dx%d with %s", result.mapping.input.width, result.mapping.input.height,
               result.image.picture.shape.width, result.image.picture.shape.height,
               method_text(&settings->recipe.method).text);
    if (done) {
        name = is_standard(settings->output) ? "standard output" : settings->output;
        done = write_whole_file(settings->output, encoded.data, encoded.size, &error);
    }
    int status = done ? EXIT_DONE : report_error(name, &error);
    if (done)
        running_print_timings(&settings->running, &pipeline.timings, settings->recipe.method.isa);
    buffer_free(&encoded);
    source_free(&source);
    pipeline_free(&pipeline);
    return status;
}

static int run(const struct command *command, int argc, char **argv) {
    struct settings settings = {.output = "-"};
    struct operands operands;
    samepix_error error;
    recipe_init(&settings.recipe);
    running_init(&settings.running);
    int status = command_parse(command, argc, argv, &settings, &operands);
    if (status != KEEP_GOING)
        return status;
    if (!recipe_finish(&settings.recipe, &error))
        return report_error(NULL, &error);
    if (operands.count > 1)
        return report_usage("give one input, and name the output with -o");
    const char *input = operands.count ? operands.at[0] : "-";
    if (!operands.count && isatty(STDIN_FILENO))
        return report_usage("no input; name a file or pipe one in, or see 'samepix --help'");
    if (!choose_format(&settings, &error))
        return report_error(is_standard(settings.output) ? NULL : settings.output, &error);
    if (is_same_file(input, settings.output))
        return report_usage("%s: the output is the input; choose another name", settings.output);

    struct device *device = running_open_device(&settings.running, &error);
    status = device ? resize_one(&settings, input, device) : report_error(NULL, &error);
    device_close(device);
    return status;
}

#define AT(field) offsetof(struct settings, field)

// clang-format off
static const struct option_group output_options = {"Output", (const struct option_spec[]){
    {"output", 'o', "PATH", "a file, or - for standard output", OPTION_TEXT, AT(output)},
    {"format", 'f', "FORMAT", "default: the extension's, else the input's", OPTION_CHOICE, AT(format), format_names},
    {0},
}};
// clang-format on

const struct command resize_command = {
    .name = "resize",
    .summary = "Resize images to the same pixels as the library you name",
    .examples = "  samepix in.jpg -o out.png --size 640x480\n"
                "  samepix in.jpg -o out.npy --size h=480,w=640 --like torch --mode bicubic --antialias\n"
                "  samepix --short 256 --format png < in.jpg > out.png\n",
    .usage = "[OPTION]... [INPUT]...",
    .groups = (const struct group_use[]){{&output_options, 0},
                                         {&resampling_options, AT(recipe)},
                                         {&geometry_options, AT(recipe)},
                                         {&decoding_options, AT(recipe)},
                                         {&value_options, AT(recipe)},
                                         {&encoding_options, AT(recipe)},
                                         {&running_options, AT(running)},
                                         {0}},
    .run = run,
};
