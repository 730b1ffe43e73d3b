#include "dataset/job/writer.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "codecs/tensor/npy.h"
#include "codecs/tensor/safetensors.h"
#include "dataset/inputs/labels.h"
#include "dataset/resume/resume.h"

/* When a bad sample stops a job that has made less than this, nothing is left behind. */
enum { WORTH_KEEPING_BYTES = 16 << 20 };

void writer_init(struct writer *writer, struct job *job, struct journal *journal) {
    *writer = (struct writer){.job = job, .journal = journal, .descriptor = -1};
}

void writer_free(struct writer *writer) {
    if (writer->descriptor >= 0)
        close(writer->descriptor);
    if (writer->descriptor >= 0 && !writer->job->writes_stream && !writer->job->totals->can_resume)
        unlink(writer->partial.text);
    buffer_free(&writer->labels);
    buffer_free(&writer->header);
}

static bool open_stream(struct writer *writer, samepix_error *error) {
    struct output_file file;
    if (!output_file_open(&file, writer->path.text, error))
        return fail_in(error, output_name(writer->path.text));
    writer->descriptor = file.descriptor;
    return true;
}

static bool open_segment(struct writer *writer, size_t index, samepix_error *error) {
    const struct job *job = writer->job;
    writer->segment = segment_of(job, index);
    writer->path = segment_path(job, writer->segment.number);
    writer->partial = hidden_beside(writer->path.text, "partial");
    writer->size = writer->rows = 0;
    writer->labels.size = 0;
    writer->has_labels = false;
    writer->is_kept = job->samples[index].entry && file_size(writer->partial.text) < 0;
    if (job->writes_stream)
        return open_stream(writer, error);
    if (writer->is_kept)
        return true;
    struct outcome last = {0};
    while (index < writer->segment.end && job->samples[index].entry)
        index++;
    if ((index > writer->segment.first &&
         !journal_read(writer->journal, job->samples[index - 1].entry, &last, error)) ||
        (writer->descriptor = create_file(writer->partial.text, O_WRONLY, error)) < 0)
        return false;
    /* ext4 flushes a file at its closing if it was ever cut to nothing, so a new one is not cut. */
    return ((lseek(writer->descriptor, 0, SEEK_END) == last.end ||
             !ftruncate(writer->descriptor, last.end)) &&
            lseek(writer->descriptor, last.end, SEEK_SET) >= 0) ||
           fail_file(error, writer->path.text, "cannot write");
}

static bool write_bytes(struct writer *writer, const void *bytes, size_t size, samepix_error *error) {
    writer->size += (int64_t)size;
    return write_all(writer->descriptor, bytes, size, error) ||
           fail_in(error, output_name(writer->path.text));
}

/* A header's length does not depend on the number of rows, so the last one fits in the place of the first. */
static bool make_header(struct writer *writer, int64_t rows, samepix_error *error) {
    const enum format format = writer->job->request->format;
    struct tensor stack = {writer->row.type, writer->row.rank + 1, {rows}};
    memcpy(stack.dims + 1, writer->row.dims, (MAX_RANK - 1) * sizeof *stack.dims);
    writer->header.size = 0;
    return format == FORMAT_NPY           ? npy_write_header(&stack, &writer->header, error)
           : format == FORMAT_SAFETENSORS ? safetensors_write_header(&stack, &writer->header, error)
                                          : true;
}

static bool finish_stack(struct writer *writer, samepix_error *error) {
    if (writer->job->writes_stream)
        return true;
    if (!make_header(writer, writer->rows, error))
        return false;
    if (lseek(writer->descriptor, 0, SEEK_SET) ||
        !write_all(writer->descriptor, writer->header.data, writer->header.size, error))
        return fail_file(error, writer->path.text, "cannot write");
    const struct path labels = labels_path(writer->path.text);
    if (writer->has_labels)
        return labels_write(labels.text, &writer->labels, error);
    job_warn_if_left(writer->job, labels.text);
    return true;
}

static bool close_segment(struct writer *writer, samepix_error *error) {
    static const uint8_t zeros[TAR_END_BYTES];
    const struct job *job = writer->job;
    const bool is_stack = job->request->kind == OUTPUT_STACK;
    if (writer->is_kept)
        return true;
    /* With no row to give it a shape, a stack is an empty list. */
    if (!writer->rows)
        writer->row = (struct tensor){SAMEPIX_U8};
    if (!(is_stack ? finish_stack(writer, error)
                   : job->request->format != FORMAT_TAR || write_bytes(writer, zeros, sizeof zeros, error)))
        return false;
    const int descriptor = writer->descriptor;
    writer->descriptor = -1;
    if (job->writes_stream)
        return !close(descriptor) || fail_file(error, output_name(writer->path.text), "cannot write");
    const struct outcome closing = {.stamp = closing_stamp(job, writer->segment),
                                    .end = MAX(writer->size, (int64_t)writer->header.size),
                                    .row = writer->rows,
                                    .label = is_stack && writer->has_labels ? 0 : NO_LABEL};
    int64_t unread;
    writer->has_published = true;
    return publish_file(descriptor, writer->partial.text, writer->path.text, error) &&
           journal_append(writer->journal, &closing, &unread, error);
}

static bool fits_stack(const struct writer *writer, const struct tensor *tensor, samepix_error *error) {
    const struct tensor *row = &writer->row;
    return !writer->rows || (tensor->type == row->type && same_shape(tensor, row)) ||
           fail(error, SAMEPIX_BAD_INPUT,
                "its result is %s %s, and the rows before it are %s %s; a stack needs one shape, so give "
                "--size or --crop",
                name_of(type_names, (int)tensor->type), shape_text(tensor).text,
                name_of(type_names, (int)row->type), shape_text(row).text);
}

static bool append_bytes(struct writer *writer, const struct product *product, samepix_error *error) {
    if (writer->job->request->kind == OUTPUT_STACK && !writer->rows) {
        writer->row = product->outcome.tensor;
        if (!make_header(writer, (int64_t)(writer->segment.end - writer->segment.first), error) ||
            !write_bytes(writer, writer->header.data, writer->header.size, error))
            return false;
    }
    return write_bytes(writer, product->bytes.data, product->bytes.size, error);
}

static bool stop_at(struct writer *writer, size_t index, const struct product *product,
                    samepix_error *error) {
    const struct job *job = writer->job;
    *error = product->error;
    job->totals->failed++;
    if (product->fate == FATE_FATAL)
        return false;
    if (job_has_segments(job) && !writer->has_published && !job->totals->resumed &&
        writer->size < WORTH_KEEPING_BYTES)
        job->totals->can_resume = false;
    return fail_in(error, sample_description(job, &job->samples[index]).text);
}

static bool add_product(struct writer *writer, size_t index, struct product *product, samepix_error *error) {
    const struct job *job = writer->job;
    struct outcome *outcome = &product->outcome;
    job->totals->met_bad_input |= product->fate == FATE_BAD_SAMPLE;
    if (!product->fate && job->request->kind == OUTPUT_STACK &&
        !fits_stack(writer, &outcome->tensor, &product->error))
        product->fate = FATE_BAD_SAMPLE;
    if (product->fate == FATE_FATAL || (product->fate && job->stops))
        return stop_at(writer, index, product, error);
    if (product->fate) {
        *outcome = (struct outcome){.stamp = outcome->stamp, .is_skipped = true, .label = outcome->label};
        snprintf(outcome->message, sizeof outcome->message, "%s", product->error.message);
    }
    if (job_has_segments(job)) {
        if (!outcome->is_skipped && !append_bytes(writer, product, error))
            return false;
        outcome->end = writer->size;
        outcome->row = writer->rows;
    }
    return journal_append(writer->journal, outcome, &job->samples[index].entry, error);
}

static bool count_row(struct writer *writer, const struct outcome *outcome, samepix_error *error) {
    const int64_t label = outcome->label == NO_LABEL ? -1 : outcome->label;
    writer->size = outcome->end;
    if (outcome->is_skipped)
        return true;
    writer->rows++;
    writer->row = outcome->tensor;
    writer->has_labels |= outcome->label != NO_LABEL;
    return buffer_append(&writer->labels, &label, sizeof label, error);
}

static void tell(const struct job *job, size_t index, const struct outcome *outcome, bool is_resumed) {
    const struct batch_observer *observer = &job->request->observer;
    struct batch_totals *totals = job->totals;
    const struct path input = sample_description(job, &job->samples[index]);
    totals->done += !outcome->is_skipped;
    totals->skipped += outcome->is_skipped;
    totals->resumed += is_resumed;
    totals->rotated += outcome->orientation > 1;
    if (outcome->is_skipped)
        observer->skipped(observer->context, input.text, outcome->message);
    else if (*outcome->message && !is_resumed)
        observer->warning(observer->context, input.text, outcome->message);
    observer->progress(observer->context, totals, input.text,
                       outcome->is_skipped || is_resumed ? NULL : output_path(job, index).text);
}

bool writer_add(struct writer *writer, size_t index, struct product *product, samepix_error *error) {
    const struct job *job = writer->job;
    const bool has_segments = job_has_segments(job);
    struct outcome recalled;
    const struct outcome *outcome = product ? &product->outcome : &recalled;
    if (has_segments && index == segment_of(job, index).first && !open_segment(writer, index, error))
        return false;
    if (!(product ? add_product(writer, index, product, error)
                  : journal_read(writer->journal, job->samples[index].entry, &recalled, error)) ||
        (has_segments && !count_row(writer, outcome, error)))
        return false;
    tell(job, index, outcome, !product);
    return !has_segments || index + 1 < writer->segment.end || close_segment(writer, error);
}
