/* A tensor file with a row for each sample, and their labels beside it. A model's shapes may depend on every
 * input, so its rows wait in a spool and are joined at the end. */
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "dataset/job/replacing.h"
#include "dataset/sinks/segments.h"
#include "dataset/sinks/spool.h"

struct tensors {
    struct segments segments;
    struct stack_file rows; /* or a model's shapes, and its spool */
    struct output_file joined;
    struct stack_file label_file;
    struct buffer labels;
    int64_t unlabelled;
};

static bool names_stack(struct job *job, bool is_one_image) {
    const struct request *request = &job->request;
    const enum format format = request->format ? format_asked(job) : format_of_path(job->output);
    const bool splits = request->shard_size || request->part.count || request->shuffle != NO_SHUFFLE ||
                        request->reading.inputs.shards.embedding || request->labels;
    job->format = format_stacks(format) && (!is_one_image || splits) ? format : FORMAT_UNKNOWN;
    return job->format;
}

static enum format format_of(const struct job *job, size_t index) {
    return job_spools(job) ? job->format : FORMAT_RAW;
}

bool conversion_pack_row(struct conversion *conversion, struct product *product) {
    return product->bytes.size ||
           (job_spools(conversion->job)
                ? spool_pack(&conversion->sample.result.outputs, &product->bytes, &product->error)
                : conversion_encode(conversion, &product->bytes, product));
}

static bool pack(struct sink *sink, struct conversion *conversion, struct product *product) {
    return conversion_pack_row(conversion, product) && deliver_parts(conversion, product);
}

static bool open_spool(struct tensors *tensors, samepix_error *error) {
    const struct job *job = tensors->segments.sink.job;
    const char *path = tensors->segments.path.text;
    const int64_t kept = tensors->segments.last.end;
    struct output_file *spool = &tensors->rows.file;
    tensors->rows.stack = (struct stack){&job->recipe};
    if (!(job->writes_stream ? partial_open_scratch(spool, path, error)
                             : partial_open(spool, path, kept, error)))
        return false;
    const int reader = kept ? partial_reopen(spool, error) : -1;
    const bool done =
        !kept ||
        (reader >= 0 && (spool_measure(&job->recipe, reader, kept, &tensors->rows.stack.shapes, error) ||
                         fail_in(error, path)));
    if (reader >= 0)
        close(reader);
    return done;
}

static bool open_stack(struct sink *sink, struct segment segment, samepix_error *error) {
    struct tensors *tensors = (struct tensors *)sink;
    struct segments *segments = &tensors->segments;
    tensors->labels.size = 0;
    tensors->unlabelled = 0;
    return segments_open(segments, segment, error) &&
           (segments->sink.is_finished ||
            (job_spools(sink->job) ? open_spool(tensors, error)
                                   : stack_file_open(&tensors->rows, segments->path.text, sink->job->format,
                                                     (int64_t)(segment.end - segment.first),
                                                     segments->last.row, segments->last.tensor, error)));
}

bool product_admit(struct product *product, struct stack *rows, struct stack *masks) {
    struct stack stack = rows ? *rows : (struct stack){0};
    struct outputs row = row_of_tensor(product->outcome.tensor);
    const struct outputs mask = row_of_tensor(product->mask);
    if ((stack.model && !spool_shapes(stack.model, product->bytes.data, &row, &product->error)) ||
        !stack_admit(&stack, &row, "its result", &product->error) ||
        (masks && !stack_admit(masks, &mask, "its mask", &product->error)))
        return false;
    if (rows)
        *rows = stack;
    return true;
}

static bool admit(struct sink *sink, struct product *product) {
    struct tensors *tensors = (struct tensors *)sink;
    return product_admit(product, &tensors->rows.stack,
                         sink->job->stacks_masks ? &tensors->segments.masks.stack : NULL);
}

static bool may_lack_row(const struct tensors *tensors, samepix_error *error) {
    const struct job *job = tensors->segments.sink.job;
    return !job_has_header(job) || (job->abilities.seeks && !job->writes_stream) ||
           fail(error, SAMEPIX_IO_ERROR,
                "%.300s: a row is left out, and the header cannot be corrected %s; write it elsewhere, or as "
                "--format raw",
                output_name(tensors->segments.path.text),
                job->writes_stream ? "in a pipe" : "where files only grow");
}

static bool append(struct sink *sink, const struct product *product, struct outcome *outcome,
                   samepix_error *error) {
    struct tensors *tensors = (struct tensors *)sink;
    const bool is_row = outcome->status == OUTCOME_DONE;
    const int64_t label = outcome->label == NO_LABEL ? -1 : outcome->label;
    bool done = segments_append(&tensors->segments, product, outcome, error) &&
                (!is_row || buffer_append(&tensors->labels, &label, sizeof label, error));
    tensors->unlabelled += is_row && outcome->label == NO_LABEL;
    if (done && product)
        done = !is_row ? may_lack_row(tensors, error)
               : tensors->rows.stack.model
                   ? output_file_write(&tensors->rows.file, bytes_of_buffer(&product->bytes), error)
                   : stack_file_append(&tensors->rows, bytes_of_buffer(&product->bytes), error);
    outcome->end = tensors->rows.file.size;
    return done;
}

static bool join_spool(const void *context, int spool, int64_t size, int output, samepix_error *error) {
    const struct job *job = context;
    return spool_join(&job->recipe, spool, size, job->format, output, error);
}

static bool write_labels(struct tensors *tensors, samepix_error *error) {
    const int64_t rows = tensors->segments.rows;
    const struct path path = labels_path(tensors->segments.path.text);
    struct stack_file *file = &tensors->label_file;
    struct outputs all = row_of_tensor((struct tensor){SAMEPIX_I64});
    all.at->dims[0] = rows;
    if (tensors->unlabelled)
        job_tell(
            tensors->segments.sink.job, SAMEPIX_EVENT_WARNING, path.text,
            path_of("%" PRId64 " of %" PRId64
                    " rows have the label -1, as their samples have no class; see --label-key and --labels",
                    tensors->unlabelled, rows)
                .text);
    return stack_file_open(file, path.text, FORMAT_NPY, rows, 0, (struct tensor){0}, error) &&
           stack_admit(&file->stack, &all, "", error) &&
           stack_file_append(file, bytes_of_buffer(&tensors->labels), error) && stack_file_end(file, error);
}

static bool close_stack(struct sink *sink, struct closing *closing, samepix_error *error) {
    struct tensors *tensors = (struct tensors *)sink;
    const bool spools = job_spools(sink->job);
    const bool has_labels = tensors->unlabelled < tensors->segments.rows && !sink->job->writes_stream;
    if ((!has_labels && !job_check_stray(sink->job, labels_path(tensors->segments.path.text).text, error)) ||
        !(spools ? partial_join(&tensors->rows.file, &tensors->joined, join_spool, sink->job, error)
                 : stack_file_end(&tensors->rows, error)) ||
        (has_labels && !write_labels(tensors, error)) ||
        !segments_publish(&tensors->segments, spools ? &tensors->joined : &tensors->rows.file,
                          has_labels ? &tensors->label_file.file : NULL, closing, error))
        return false;
    output_file_abandon(&tensors->rows.file, false);
    return true;
}

static void free_stacks(struct sink *sink) {
    struct tensors *tensors = (struct tensors *)sink;
    stack_file_free(&tensors->rows, sink->job->totals.can_resume);
    stack_file_free(&tensors->label_file, false);
    output_file_abandon(&tensors->joined, false);
    buffer_free(&tensors->labels);
    segments_free(&tensors->segments);
}

const struct sink_type stack_sink = {names_stack,
                                     HOLDS_ROWS | IN_SEGMENTS,
                                     sizeof(struct tensors),
                                     format_of,
                                     NULL,
                                     pack,
                                     open_stack,
                                     admit,
                                     append,
                                     close_stack,
                                     NULL,
                                     free_stacks};
