#include "tools/resize/one_image.h"

#include "base/io/output_file.h"
#include "dataset/job/array_stream.h"
#include "tools/common/option_set.h"
#include "tools/resize/endings.h"

static void tell(const struct batch_request *request, const struct running *running, const char *name,
                 const struct result *result) {
    if (result->warning && !running->quiet)
        report(name, "warning: %s", result->warning);
    for (int index = 0; index < result->notices.count && !running->quiet; index++)
        report(name, "warning: %s", result->notices.texts[index]);
    if (running->verbose)
        report(name, "%dx%d to %dx%d with %s", result->mapping.input.width, result->mapping.input.height,
               result->image.picture.shape.width, result->image.picture.shape.height,
               method_text(&request->options->method).text);
}

static int resize_whole(const struct batch_request *request, const struct running *running, const char *name,
                        struct pipeline *pipeline, struct source *source) {
    struct buffer encoded = {0};
    struct result result;
    samepix_error error;
    bool done = pipeline_run(pipeline, source, request->image_format, &result, &error) &&
                pipeline_encode(pipeline, &result, &encoded, &error);
    if (done) {
        tell(request, running, name, &result);
        name = output_name(request->output);
        done = write_whole_file(request->output, encoded.data, encoded.size, &error);
    }
    buffer_free(&encoded);
    return done ? EXIT_DONE : report_error(name, &error);
}

static int resize_in_pieces(const struct batch_request *request, const struct running *running,
                            const char *name, struct array_stream *stream) {
    struct output_file file;
    samepix_error error;
    if (!output_file_open(&file, request->output, &error))
        return report_error(output_name(request->output), &error);
    if (file.temporary)
        endings_catch();
    const bool is_made = array_stream_run(stream, file.descriptor, &error);
    const bool done = is_made && output_file_commit(&file, &error);
    output_file_abandon(&file);
    endings_raise();
    if (!done)
        return report_error(is_made || stream->output_failed ? output_name(request->output) : name, &error);
    tell(request, running, name, &stream->result);
    return EXIT_DONE;
}

int resize_one_image(const struct batch_request *request, const struct running *running, const char *input,
                     struct source *source) {
    samepix_error error;
    struct device *device = running_open_device(running, &error);
    if (!device)
        return report_error(NULL, &error);
    struct pipeline pipeline;
    pipeline_init(&pipeline, request->recipe, device);
    pipeline.times_rows = running->timings;
    /* To ask for the memory limit would slow every small picture down. */
    const bool is_array = format_of_content(source->next, source->available) == FORMAT_NPY;
    struct array_stream stream = {
        &pipeline, source,         request->image_format, is_array ? dataset_memory(&request->reading) : 0,
        NULL,      &is_interrupted};
    const int status = is_array && array_stream_applies(&stream)
                           ? resize_in_pieces(request, running, input_name(input), &stream)
                           : resize_whole(request, running, input_name(input), &pipeline, source);
    if (status == EXIT_DONE)
        running_print_timings(running, &pipeline.timings, request->options->method.isa);
    pipeline_free(&pipeline);
    device_close(device);
    return status;
}
