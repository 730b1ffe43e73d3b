#include "tools/common/operator.h"

#include <stdio.h>

#include <unistd.h>

#include "base/clock.h"
#include "base/io/output_file.h"
#include "codecs/tensor/npy.h"
#include "entry.h"

#define AT(field) offsetof(struct operator_run, field)

// clang-format off
const struct option_group result_options = {"Output", (const struct option_spec[]){
    {"output", 'o', "PATH", "a file, or - for standard output", OPTION_TEXT, AT(output)},
    {"format", 'f', "FORMAT", "default: the extension's, else npy", OPTION_CHOICE, AT(format),
     (const struct name[]){{"npy", FORMAT_NPY}, {"raw", FORMAT_RAW}, {"txt", FORMAT_TXT}, {NULL, 0}}},
    {"dtype", 0, "TYPE", "cast the result", OPTION_CHOICE, AT(dtype), type_names},
    {"max-elements", 0, "N", "the largest result (2^30)", OPTION_INT64, AT(max_elements), .low = 1,
     .high = INT64_C(1) << 40},
    {0},
}};

const struct option_group work_options = {"Computing", (const struct option_spec[]){
    {"max-work", 0, "N", "the most samples or multiplications", OPTION_INT64, AT(max_work), .low = 1,
     .high = INT64_MAX},
    {"isa", 0, "LEVEL", "the CPU level; never changes a byte", OPTION_CHOICE, AT(isa), isa_names},
    {0},
}};
// clang-format on

void operator_init(struct operator_run *run) {
    *run = (struct operator_run){.output = "-"};
    run->running.start_ms = clock_ms();
    run->workers.threads = available_cpus();
}

bool operator_blame(struct operator_run *run, const char *input) {
    run->culprit = input ? input_name(input) : NULL;
    return true;
}

void operator_blame_output(struct operator_run *run) {
    run->culprit = output_name(run->output);
}

void operator_warn(struct operator_run *run, const struct notices *notices) {
    for (int index = 0; index < notices->count; index++)
        if (notices_add(&run->said, notices->texts[index]) && !run->running.quiet)
            report(input_name(run->input), "warning: %s", notices->texts[index]);
}

static bool check_inputs(struct operator_run *run, const char *const inputs[3]) {
    int piped = 0;
    for (int index = 0; index < 3; index++) {
        piped += inputs[index] && is_standard_stream(inputs[index]);
        if (inputs[index] && output_is_input(run->output, inputs[index])) {
            operator_blame_output(run);
            return fail(&run->error, SAMEPIX_BAD_REQUEST, "the output is an input; choose another name");
        }
    }
    return piped < 2 || fail(&run->error, SAMEPIX_BAD_REQUEST, "only one file can come from standard input");
}

bool operator_start(struct operator_run *run, struct operands operands, const char *const other_inputs[2]) {
    if (operands.count > 1 || (!operands.count && isatty(STDIN_FILENO)))
        return fail(&run->error, SAMEPIX_BAD_REQUEST, "give one input, and name the output with -o");
    run->input = operands.count ? operands.at[0] : "-";
    if (!check_inputs(run, (const char *[]){run->input, other_inputs[0], other_inputs[1]}) ||
        !isa_resolve(&run->isa, &run->error))
        return false;
    run->runner = (struct op_runner){run->workers.device.on_cuda ? op_run_on_cuda : op_run_on_cpu, run->isa,
                                     run->workers.threads, workers_open_device(&run->workers, &run->error)};
    return run->runner.device;
}

int operator_finish(struct operator_run *run, bool done) {
    device_close(run->runner.device);
    if (!done)
        return report_error(run->culprit, &run->error);
    if (run->running.timings)
        fprintf(
            stderr, "%s\n",
            timings_text(&run->timings, run->running.start_ms, run->isa, run->workers.device.on_cuda).text);
    return EXIT_DONE;
}

bool operand_open(struct operator_run *run, struct operand *operand, const char *path) {
    return operator_blame(run, path) && source_open(&operand->source, path, &run->error);
}

bool operand_read(struct operator_run *run, struct operand *operand) {
    const double start = clock_ms();
    struct tensor *tensor = &operand->tensor;
    struct npy_header header;
    if (!npy_read_header(&operand->source, &header, &run->error) ||
        !npy_read_data(&operand->source, &header, &operand->storage, tensor, &run->error))
        return false;
    /* NumPy aligns the data, but other writers may not. */
    if ((uintptr_t)tensor->data % type_size(tensor->type)) {
        if (!buffer_append(&operand->storage, tensor->data, header.data_bytes, &run->error))
            return false;
        tensor->data = operand->storage.data;
    }
    run->timings.decode_ms += clock_ms() - start;
    return true;
}

bool operand_load(struct operator_run *run, struct operand *operand, const char *path) {
    return operand_open(run, operand, path) && operand_read(run, operand);
}

void operand_free(struct operand *operand) {
    source_free(&operand->source);
    buffer_free(&operand->storage);
}

bool operator_expect_tensor(struct operator_run *run) {
    run->format = run->format ? run->format : format_of_path(run->output);
    run->format = run->format ? run->format : FORMAT_NPY;
    run->culprit = is_standard_stream(run->output) ? NULL : run->output;
    if (run->format != FORMAT_NPY && run->format != FORMAT_RAW && run->format != FORMAT_TXT)
        return fail(&run->error, SAMEPIX_BAD_REQUEST, "the result is a tensor; write .npy, raw or txt");
    if (run->dtype && !format_holds(run->format, run->dtype))
        return fail(&run->error, SAMEPIX_BAD_REQUEST, "NumPy has no bf16; write raw instead");
    return !is_standard_stream(run->output) || run->format == FORMAT_TXT || !isatty(STDOUT_FILENO) ||
           fail(&run->error, SAMEPIX_BAD_REQUEST,
                "binary data is not written to a terminal; give -o FILE, a pipe, or --format txt");
}

bool operator_allocate(struct operator_run *run, struct tensor *result) {
    result->type = run->dtype ? run->dtype : result->type;
    return check_elements(result, run->max_elements, "the result", &run->error) &&
           op_allocate_tensor(result, &run->error);
}

/* All but the raw elements, which are written from where they lie. */
static bool encode(const struct tensor *tensor, int32_t channels, enum format format, struct buffer *output,
                   samepix_error *error) {
    const size_t count = tensor_count(tensor);
    if (format != FORMAT_TXT)
        return format == FORMAT_RAW || npy_write_header(tensor, output, error);
    const int64_t *sides = tensor->dims + tensor->rank - (channels ? 3 : 2);
    if (MAX(sides[0], sides[1]) > INT32_MAX)
        return fail(error, SAMEPIX_TOO_LARGE, "the result is too large for text");
    struct image image = {
        .picture.shape = {(int32_t)sides[1], (int32_t)sides[0], MAX(channels, 1), tensor->type},
        .pixels = tensor->data};
    image.count = count ? (int64_t)count / (sides[0] * sides[1] * MAX(channels, 1)) : 0;
    return text_encode(&image, output, error);
}

bool operator_write(struct operator_run *run, const struct tensor *result, int32_t channels,
                    double start_ms) {
    const double computed_ms = clock_ms();
    struct buffer encoded = {0};
    operator_blame_output(run);
    bool done = encode(result, channels, run->format, &encoded, &run->error);
    run->timings.resize_ms += computed_ms - start_ms;
    run->timings.encode_ms += clock_ms() - computed_ms;
    const size_t raw_bytes = run->format == FORMAT_TXT ? 0 : tensor_count(result) * type_size(result->type);
    done = done && operator_blame(run, NULL) &&
           write_whole_file(run->output, bytes_of_buffer(&encoded), (struct bytes){result->data, raw_bytes},
                            false, &run->error);
    buffer_free(&encoded);
    if (done && run->running.verbose)
        report(output_name(run->output), "wrote %s of %s", shape_text(result).text,
               name_of(type_names, (int)result->type));
    return done;
}
