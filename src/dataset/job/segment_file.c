#include "dataset/job/segment_file.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/io/output_file.h"
#include "dataset/inputs/labels.h"

static bool is_plain_stack(const struct job *job) {
    return job->request->kind == OUTPUT_STACK && !job->request->container;
}

static bool is_joined(const struct job *job) {
    return job->request->container && job->request->container->join;
}

static int64_t planned_rows(const struct segment_file *file) {
    return (int64_t)(file->segment.end - file->segment.first);
}

static bool open_stream(const struct segment_file *file, int *descriptor, samepix_error *error) {
    struct output_file stream;
    if (!output_file_open(&stream, file->path.text, error))
        return fail_in(error, output_name(file->path.text));
    *descriptor = stream.descriptor;
    return true;
}

bool segment_open(struct segment_file *file, struct segment segment, samepix_error *error) {
    const struct job *job = file->job;
    const struct sample *samples = job->dataset.samples;
    file->segment = segment;
    file->path = segment_path(job, segment.number);
    file->partial = hidden_beside(file->path.text, "partial");
    file->size = file->rows = file->unlabelled_rows = 0;
    file->labels.size = 0;
    file->has_labels = false;
    file->shapes.count = 0;
    file->is_kept = samples[segment.first].is_kept && file_size(file->partial.text) < 0;
    if (job->writes_stream)
        return is_joined(job) ? (file->descriptor = create_scratch_file(error)) >= 0
                              : open_stream(file, &file->descriptor, error);
    if (file->is_kept)
        return true;
    size_t kept_end = segment.first;
    while (kept_end < segment.end && samples[kept_end].is_kept)
        kept_end++;
    struct outcome last = {0};
    if (kept_end > segment.first && !job_recall(job, kept_end - 1, &last, error))
        return false;
    if (last.end && is_model_stack(job->request) &&
        !model_stack_measure(job->request->recipe, file->partial.text, last.end, &file->shapes, error))
        return fail_in(error, file->path.text);
    /* ext4 flushes a file at its closing if it was ever cut to nothing, so it is made anew. */
    if (!last.end)
        unlink(file->partial.text);
    return (file->descriptor = create_file(file->partial.text, O_WRONLY, error)) >= 0 &&
           (!last.end ||
            (!ftruncate(file->descriptor, last.end) && lseek(file->descriptor, last.end, SEEK_SET) >= 0) ||
            fail_file(error, file->path.text, "cannot write"));
}

bool segment_takes(struct segment_file *file, const struct tensor *tensor, struct bytes bytes,
                   samepix_error *error) {
    const struct tensor *row = &file->row;
    if (is_model_stack(file->job->request))
        return spool_admit(file->job->request->recipe, bytes.data, &file->shapes, error);
    return !is_plain_stack(file->job) || !file->rows ||
           (tensor->type == row->type && same_shape(tensor, row)) ||
           fail(error, SAMEPIX_BAD_INPUT,
                "its result is %s %s, and the rows before it are %s %s; a stack needs one shape, so give "
                "--size or --crop",
                name_of(type_names, (int)tensor->type), shape_text(tensor).text,
                name_of(type_names, (int)row->type), shape_text(row).text);
}

bool segment_may_lack_row(const struct segment_file *file, samepix_error *error) {
    const struct job *job = file->job;
    return !is_plain_stack(job) || job->request->format == FORMAT_RAW ||
           (job->abilities.seeks && !job->writes_stream) ||
           fail(error, SAMEPIX_IO_ERROR,
                "%.300s: a row is left out, and the header cannot be corrected %s; write it elsewhere, or as "
                "--format raw",
                output_name(file->path.text), job->writes_stream ? "in a pipe" : "where files only grow");
}

static bool write_bytes(struct segment_file *file, struct bytes bytes, samepix_error *error) {
    file->size += (int64_t)bytes.size;
    return write_all(file->descriptor, bytes.data, bytes.size, error) ||
           fail_in(error, output_name(file->path.text));
}

/* A header's length does not depend on the number of rows, so the last one fits in the place of the first. */
static bool make_header(struct segment_file *file, int64_t rows, samepix_error *error) {
    struct tensor stack = {file->row.type, file->row.rank + 1, {rows}};
    memcpy(stack.dims + 1, file->row.dims, (MAX_RANK - 1) * sizeof *stack.dims);
    file->header.size = 0;
    return codec_of(file->job->request->format)->write_header(&stack, &file->header, error);
}

bool segment_append(struct segment_file *file, const struct tensor *tensor, struct bytes bytes,
                    samepix_error *error) {
    if (is_plain_stack(file->job) && !file->rows) {
        file->row = *tensor;
        if (!make_header(file, planned_rows(file), error) ||
            !write_bytes(file, bytes_of_buffer(&file->header), error))
            return false;
    }
    return write_bytes(file, bytes, error);
}

bool segment_count(struct segment_file *file, const struct outcome *outcome, samepix_error *error) {
    const int64_t label = outcome->label == NO_LABEL ? -1 : outcome->label;
    file->size = outcome->end;
    if (outcome->status != OUTCOME_DONE)
        return true;
    file->rows++;
    file->unlabelled_rows += outcome->label == NO_LABEL;
    file->row = outcome->tensor;
    file->has_labels |= outcome->label != NO_LABEL && file->job->request->kind == OUTPUT_STACK;
    return buffer_append(&file->labels, &label, sizeof label, error);
}

/* A run that was killed here may have left another count in the header. */
static bool correct_header(struct segment_file *file, samepix_error *error) {
    const struct job *job = file->job;
    if (job->writes_stream ||
        (file->rows == planned_rows(file) && !job->dataset.samples[file->segment.first].is_kept))
        return true;
    /* With no row to give it a shape, a stack is an empty list. */
    if (!file->rows)
        file->row = (struct tensor){SAMEPIX_U8};
    return make_header(file, file->rows, error) &&
           (!file->header.size ||
            (!lseek(file->descriptor, 0, SEEK_SET) &&
             write_all(file->descriptor, file->header.data, file->header.size, error)) ||
            fail_file(error, file->path.text, "cannot write"));
}

static bool close_descriptor(const struct segment_file *file, int *descriptor, samepix_error *error) {
    const bool is_closed = !close(*descriptor);
    *descriptor = -1;
    return is_closed || fail_file(error, output_name(file->path.text), "cannot write");
}

/* Leaves the joined file in `whole`, or in the stream. */
static bool join(struct segment_file *file, const char *whole, samepix_error *error) {
    const struct job *job = file->job;
    int output = -1;
    bool done =
        job->writes_stream || (close_descriptor(file, &file->descriptor, error) &&
                               ((file->descriptor = open(file->partial.text, O_RDONLY | O_CLOEXEC)) >= 0 ||
                                fail_file(error, file->partial.text, "cannot read")));
    done = done && (job->writes_stream ? open_stream(file, &output, error)
                                       : (output = create_file(whole, O_WRONLY | O_TRUNC, error)) >= 0);
    struct stream packed = {NULL, file->descriptor, 0, file->size};
    done = done && (job->request->container->join(&packed, output, job->request, error) ||
                    fail_in(error, output_name(file->path.text)));
    samepix_error unread;
    if (output >= 0)
        done = close_descriptor(file, &output, done ? error : &unread) && done;
    if (!done && !job->writes_stream)
        unlink(whole);
    return done;
}

static bool finish(struct segment_file *file, const char *whole, samepix_error *error) {
    static const uint8_t zeros[1024];
    const struct job *job = file->job;
    if (is_plain_stack(job))
        return correct_header(file, error);
    for (size_t left = job->request->container->closing_zeros; left; left -= MIN(left, sizeof zeros))
        if (!write_bytes(file, (struct bytes){zeros, MIN(left, sizeof zeros)}, error))
            return false;
    return !is_joined(job) || join(file, whole, error);
}

static bool write_labels(const struct segment_file *file, bool *is_same, samepix_error *error) {
    const struct path path = labels_path(file->path.text);
    if (!file->has_labels) {
        job_warn_if_left(file->job, path.text);
        return true;
    }
    const struct batch_observer *observer = &file->job->request->observer;
    if (file->unlabelled_rows)
        observer->warning(observer->context, path.text,
                          path_of("%" PRId64 " of %" PRId64
                                  " rows have the label -1, as their samples have no class that is a whole "
                                  "number; see --label-key and --labels",
                                  file->unlabelled_rows, file->rows)
                              .text);
    struct buffer before = {0};
    samepix_error unread;
    *is_same = *is_same && read_whole_file(path.text, &before, &unread);
    const bool done = labels_write(path.text, &file->labels, error);
    *is_same = *is_same && file_holds(path.text, bytes_of_buffer(&before));
    buffer_free(&before);
    return done;
}

bool segment_close(struct segment_file *file, struct outcome *closing, bool *is_same, samepix_error *error) {
    const struct job *job = file->job;
    const struct path whole = is_joined(job) ? hidden_beside(file->path.text, "joined") : file->partial;
    *is_same = false;
    if (!finish(file, whole.text, error) || !close_descriptor(file, &file->descriptor, error))
        return false;
    if (job->writes_stream)
        return true;
    closing->end = file_size(whole.text);
    closing->row = file->rows;
    closing->label = file->has_labels ? 0 : NO_LABEL;
    *is_same =
        job->dataset.samples[file->segment.first].is_doubted && files_are_equal(whole.text, file->path.text);
    if (job->request->kind == OUTPUT_STACK && !write_labels(file, is_same, error))
        return false;
    if (rename(whole.text, file->path.text))
        return fail_file(error, file->path.text, "cannot write");
    if (is_joined(job))
        unlink(file->partial.text);
    return true;
}

void segment_free(struct segment_file *file, bool keeps_partial) {
    if (file->descriptor >= 0)
        close(file->descriptor);
    if (*file->partial.text && !file->job->writes_stream && !keeps_partial)
        unlink(file->partial.text);
    buffer_free(&file->labels);
    buffer_free(&file->header);
}
