/* samepix resize. */
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "dataset/inputs/braces.h"
#include "tools/common/option_set.h"
#include "tools/resize/batch.h"
#include "tools/resize/one_image.h"

struct settings {
    struct options recipe;
    struct recipe steps;
    struct running running;
    struct resize_batch batch;
    const char *output;
    struct notices unused_outputs;
    int format; /* an enum format or an enum container_id */
};

static struct path written_extensions(void) {
    struct path list = {""};
    for (int format = FORMAT_UNKNOWN + 1; format < FORMAT_COUNT; format++)
        list = path_of("%s.%s, ", list.text, format_extension((enum format)format));
    return list;
}

static bool check_output_name(const struct settings *settings, samepix_error *error) {
    const char *extension = extension_of(settings->output);
    static const struct name unwritten[] = {{".npz", 0}, {".pt", 0},      {".pdf", 0}, {".zip", 0},
                                            {".pth", 0}, {".pkl", 0},     {".h5", 0},  {".hdf5", 0},
                                            {".mat", 0}, {".parquet", 0}, {NULL, 0}};
    int unused;
    if (!settings->format && !format_of_path(extension) &&
        (is_image_extension(extension) || names_compressed(extension) ||
         name_find(unwritten, extension, &unused)) &&
        !is_folder(settings->output))
        return fail(error, SAMEPIX_BAD_REQUEST,
                    "samepix does not write %s files; use %s.tar or .tfrecord, or give --format", extension,
                    written_extensions().text);
    if (is_standard_stream(settings->output) && settings->format != FORMAT_TXT &&
        !settings->batch.request.whole.preview && isatty(STDOUT_FILENO))
        return fail(error, SAMEPIX_BAD_REQUEST,
                    "binary data is not written to a terminal; give -o FILE, a pipe, or --format txt");
    return true;
}

/* Compressed data may need a block to show what they are. */
static struct file_kind kind_of_input(const char *input, struct source *source) {
    enum { COMPRESSED_BLOCK_BYTES = 1 << 18 };
    samepix_error unread;
    if (compression_of_content((struct bytes){source->next, source->available}))
        source_fill(source, COMPRESSED_BLOCK_BYTES, &unread);
    struct stream start = {source->next, .size = (int64_t)source->available};
    return kind_of_stream(input, &start);
}

/* `source` is open if there is one input and it is no folder. */
static int route(struct settings *settings, const char *input, struct source *source) {
    struct resize_batch *batch = &settings->batch;
    const struct file_kind kind = source ? kind_of_input(input, source) : (struct file_kind){0};
    const bool is_one_image = source && !kind.container;
    samepix_error error;
    if (!check_output_name(settings, &error) ||
        !resize_batch_choose_output(batch, settings->format, is_one_image, &error))
        return report_error(is_standard_stream(settings->output) ? NULL : settings->output, &error);
    if (source && output_is_input(settings->output, input))
        return report_usage("%s: the output is the input; choose another name", settings->output);
    if (resize_batch_is_needed(batch)) {
        struct resize_batch reading = *batch;
        reading.request.reading.inputs.opened =
            source && (is_standard_stream(input) || file_size(input) < 0) ? source : NULL;
        return resize_batch_run(&reading, &settings->running, is_one_image);
    }
    /* The decoder names unread formats of images itself. */
    if (source && kind.unread && !is_image_extension(extension_of(input)) &&
        !unread_image_of_content(source->next, source->available)) {
        error_set(&error, SAMEPIX_BAD_INPUT, "it is %s, which samepix does not read", kind.unread);
        return report_error(input, &error);
    }
    return resize_one_image(&batch->request, &settings->running, input, source);
}

/* A word that names nothing is mostly a slip, as in "--size 64 48", and the rest is then misread too. */
static bool check_operands(const struct input_request *inputs) {
    for (int index = 0; index < inputs->operand_count; index++) {
        const char *operand = inputs->operands[index];
        struct stat status;
        if (is_standard_stream(operand) || !lstat(operand, &status) || errno != ENOENT)
            continue;
        const bool is_word = !strchr(operand, '/') && !is_image_extension(extension_of(operand));
        report(operand, "cannot open: %s%s", strerror(ENOENT),
               is_word ? "; if it is not meant as an input, see 'samepix --help'" : "");
        return false;
    }
    return true;
}

/* Whether an input is an image or a shard shows only in its first bytes, and a pipe gives those just once. */
static int peek_and_route(struct settings *settings) {
    const struct input_request *inputs = &settings->batch.request.reading.inputs;
    if (inputs->list || inputs->operand_count > 1 || is_folder(inputs->operands[0]))
        return route(settings, NULL, NULL);
    const char *input = inputs->operands[0];
    struct source source = {0};
    samepix_error error;
    const int result = source_open(&source, input, &error) && source_fill(&source, PROBE_BYTES, &error)
                           ? route(settings, input, &source)
                           : report_error(input_name(input), &error);
    source_free(&source);
    return result;
}

static int expand_and_route(struct settings *settings, struct operands operands) {
    struct batch_request *request = &settings->batch.request;
    struct input_request *inputs = &request->reading.inputs;
    struct expansion expansion;
    samepix_error error;
    int status = expansion_init(&expansion, operands.at, operands.count, &error) ? KEEP_GOING
                                                                                 : report_error(NULL, &error);
    inputs->operands = expansion.at;
    inputs->operand_count = expansion.count;
    if (status == KEEP_GOING)
        status = request->on_error == ON_ERROR_SKIP || check_operands(inputs) ? peek_and_route(settings)
                                                                              : EXIT_FAILED;
    expansion_free(&expansion);
    return status;
}

static int run(const struct command *command, int argc, char **argv) {
    struct settings settings = {0};
    struct batch_request *request = &settings.batch.request;
    struct operands operands;
    samepix_error error;
    options_init(&settings.recipe);
    running_init(&settings.running);
    resize_batch_init(&settings.batch);
    const int status = command_parse(command, argc, argv, &settings, &operands);
    if (status != KEEP_GOING)
        return status;
    /* To ask for an encoding, even the usual one, is to ask that images be encoded again. */
    request->must_encode |= settings.recipe.given.encoding;
    request->times_rows = settings.running.timings;
    if (!options_finish(&settings.recipe, &error) ||
        !recipe_from_options(&settings.steps, &settings.recipe, &error))
        return report_error(NULL, &error);
    for (int index = 0; index < settings.steps.warning_count && !settings.running.quiet; index++)
        report(NULL, "warning: %s", settings.steps.warnings[index]);
    if (!operands.count && !request->reading.inputs.list) {
        static char dash[] = "-", *standard_input[] = {dash};
        if (isatty(STDIN_FILENO))
            return report_usage("no input; name a file or pipe one in, or see 'samepix --help'");
        operands = (struct operands){standard_input, 1};
    }
    request->options = &settings.recipe;
    request->recipe = &settings.steps;
    request->output = settings.output = settings.output ? settings.output : "-";
    for (int index = 0; index < settings.unused_outputs.count && !settings.running.quiet; index++)
        if (strcmp(settings.unused_outputs.texts[index], settings.output) != 0)
            report(settings.unused_outputs.texts[index],
                   "warning: not written, as a run has one output and the last -o counts");
    return expand_and_route(&settings, operands);
}

#define AT(field) offsetof(struct settings, field)

static bool parse_output(void *field, const char *text, samepix_error *error) {
    struct settings *settings = field;
    notices_add(&settings->unused_outputs, settings->output);
    settings->output = text;
    return true;
}

// clang-format off
static const struct option_group output_options = {"Output", (const struct option_spec[]){
    {"output", 'o', "PATH", "a file, a folder, or - for standard output", OPTION_CUSTOM, 0, .parse = parse_output},
    {"format", 'f', "FORMAT", "default: the extension's, else the input's", OPTION_CHOICE, AT(format),
     (const struct name[]){NAMES_OF(EACH_FORMAT) NAMES_OF(EACH_WRITTEN_CONTAINER){NULL, 0}}},
    {0},
}};
// clang-format on

const struct command resize_command = {
    .name = "resize",
    .summary = "Resize images to the same pixels as the library you name",
    .examples =
        "  samepix in.jpg -o out.png --size 640x480\n"
        "  samepix in.jpg -o out.npy --size h=480,w=640 --like torch --mode bicubic --antialias\n"
        "  samepix --short 256 --format png < in.jpg > out.png\n"
        "  samepix train/ -o train256/ --short 256 --resume --manifest run.jsonl\n"
        "  samepix val/ -o val.npy --preset imagenet --labels dirs\n"
        "  samepix train/ -o 'train-%05d.tar' --short 256 --shard-size 10000 --shuffle 42 --part 3/8\n",
    .usage = "[OPTION]... [INPUT]...",
    .groups = (const struct group_use[]){{&output_options, 0},
                                         RECIPE_GROUPS(AT(recipe)),
                                         {&resize_batch_options, AT(batch)},
                                         {&whole_input_options, AT(batch.request.whole)},
                                         {&whole_output_options, AT(batch.request.whole)},
                                         {&running_options, AT(running)},
                                         {0}},
    .run = run,
};
