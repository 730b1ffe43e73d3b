/* samepix resize: a client of samepix_convert(). */
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "dataset/options.h"
#include "tools/resize/audience.h"
#include "tools/resize/endings.h"

struct settings {
    const char *output;
    bool json;
    struct audience audience;
};

static int should_stop(void *context) {
    return is_interrupted;
}

static bool shares_standard_output(const samepix_job *job) {
    bool is_taken = !job->output || !strcmp(job->output, "-");
    for (const samepix_option *option = job->options; option < job->options + job->option_count; option++)
        is_taken |= !strcmp(option->name, "manifest") && !strcmp(option->value, "-");
    return is_taken;
}

static int convert(struct settings *settings, const struct operands *operands) {
    const samepix_job job = {sizeof job,
                             (const char *const *)operands->at,
                             (size_t)operands->count,
                             settings->output,
                             operands->options,
                             operands->option_count,
                             audience_hear,
                             should_stop,
                             &settings->audience,
                             .is_command = SAMEPIX_ON,
                             .parquet = command_parquet,
                             .times_steps = settings->audience.running.timings ? SAMEPIX_ON : SAMEPIX_OFF};
    samepix_report *made;
    samepix_error error;
    if (settings->json && shares_standard_output(&job))
        return report_usage("only one of the output, --manifest and --json can have standard output");
    const bool done = !samepix_convert(&job, &made, &error);
    const int status = audience_part(&settings->audience, made, done ? NULL : &error, settings->json);
    samepix_report_free(made);
    if (!done)
        endings_raise();
    return status;
}

static int run(const struct command *command, int argc, char **argv) {
    struct settings settings = {.audience.running.start_ms = clock_ms()};
    struct operands operands;
    int status = command_parse(command, argc, argv, &settings, &operands);
    if (status == KEEP_GOING)
        status = convert(&settings, &operands);
    free(operands.options);
    return status;
}

#define AT(field) offsetof(struct settings, field)

static bool parse_output(void *field, const char *text, samepix_error *error) {
    const char **output = field;
    if (*output && strcmp(*output, text) != 0)
        return fail(error, SAMEPIX_BAD_REQUEST,
                    "a run has one output, not '%.150s' and '%.150s'; run it once for each", *output, text);
    *output = text;
    return *text || fail(error, SAMEPIX_BAD_REQUEST, "the value is empty");
}

// clang-format off
static const struct option_group output_options = {"Output", (const struct option_spec[]){
    {"output", 'o', "PATH", "a file, a folder, or - for standard output", OPTION_CUSTOM, AT(output), .parse = parse_output},
    {"json", 0, NULL, "print the totals as JSON on standard output", OPTION_FLAG, AT(json)},
    {0},
}};
// clang-format on

const struct command resize_command = {
    .name = "resize",
    .summary = "Resize images to the same pixels as the library you name",
    .examples =
        "  samepix photo.jpg -o small.jpg --long 512                one image, with Pillow's pixels\n"
        "  samepix photo.jpg -o x.npy --size 640x480 --like torch   another library's pixels\n"
        "  samepix yolo/ -o yolo320/ --long 320                     a dataset, with its labels and masks\n"
        "  samepix val/ -o val.npy --preset imagenet --labels dirs  one tensor, and its labels\n"
        "  samepix train/ -o 'train-%05d.tar' --short 256 --labels dirs --shard-size 10000 --resume\n"
        "  samepix compare photo.jpg theirs.pt --preset imagenet    why two tensors differ\n",
    .usage = "[OPTION]... [INPUT]...",
    .groups = (const struct group_use[]){{&output_options, 0}, {&running_options, AT(audience.running)}, {0}},
    .passed_on = job_groups,
    .run = run,
};
