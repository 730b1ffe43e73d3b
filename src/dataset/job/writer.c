#include "dataset/job/writer.h"

#include <stdio.h>

#include "dataset/job/mask_stack.h"
#include "dataset/job/resume.h"
#include "dataset/job/stamps.h"

/* When a bad sample stops a job that has made less than this, nothing is left behind. */
enum { WORTH_KEEPING_BYTES = 16 << 20 };

void writer_init(struct writer *writer, struct job *job) {
    *writer = (struct writer){job, {job, .descriptor = -1}};
}

void writer_free(struct writer *writer) {
    const bool has_opened_segment = *writer->file.partial.text;
    if (has_opened_segment && !writer->job->totals->can_resume)
        mask_stack_abandon(writer->job, writer->file.segment);
    segment_free(&writer->file, writer->job->totals->can_resume);
}

static bool close_segment(struct writer *writer, samepix_error *error) {
    const struct job *job = writer->job;
    const struct batch_observer *observer = &job->request->observer;
    struct segment_file *file = &writer->file;
    struct outcome closing = {.stamp = closing_stamp(job, file->segment)};
    bool is_same;
    int64_t unread;
    if (file->is_kept)
        return true;
    if (!mask_stack_close(job, file->segment, file->rows, &closing, error) ||
        !segment_close(file, &closing, &is_same, error)) {
        json_decref(closing.more);
        return false;
    }
    writer->has_published = true;
    if (is_same)
        job->totals->resumed += (int64_t)(file->segment.end - file->segment.first);
    else if (job->dataset.samples[file->segment.first].is_doubted)
        observer->warning(observer->context, file->path.text, CHANGED_OUTPUT_WARNING);
    const bool done = job->writes_stream || journal_append(job->journal, &closing, &unread, error);
    json_decref(closing.more);
    return done;
}

static bool stop_at(struct writer *writer, size_t index, const struct product *product,
                    samepix_error *error) {
    const struct job *job = writer->job;
    *error = product->error;
    job->totals->failed++;
    if (product->fate == FATE_FATAL)
        return false;
    if (job_has_segments(job) && !writer->has_published && !job->totals->resumed &&
        writer->file.size < WORTH_KEEPING_BYTES)
        job->totals->can_resume = false;
    return fail_in(error, dataset_describe(&job->dataset, index).text);
}

static bool add_to_segment(struct segment_file *file, struct product *product, samepix_error *error) {
    struct outcome *outcome = &product->outcome;
    const bool done =
        outcome->status != OUTCOME_DONE
            ? segment_may_lack_row(file, error)
            : product_write(product, NULL, (struct bytes){0}, error) &&
                  segment_append(file, &outcome->tensor, bytes_of_buffer(&product->bytes), error);
    outcome->end = file->size;
    outcome->row = file->rows;
    return done;
}

static void keep_only_account(json_t *more) {
    const char *key;
    json_t *value;
    void *next;
    json_object_foreach_safe(more, next, key, value) {
        if (strcmp(key, SKIPPED_FIELDS) != 0 && strcmp(key, LEFT_FIELDS) != 0)
            json_object_del(more, key);
    }
}

static bool add_product(struct writer *writer, size_t index, struct product *product, samepix_error *error) {
    const struct job *job = writer->job;
    struct outcome *outcome = &product->outcome;
    job->totals->met_bad_input |= product->fate == FATE_BAD_SAMPLE;
    if (!product->fate && outcome->status == OUTCOME_DONE &&
        !segment_takes(&writer->file, &outcome->tensor, bytes_of_buffer(&product->bytes), &product->error))
        product->fate = FATE_BAD_SAMPLE;
    if (!product->fate && outcome->status == OUTCOME_DONE &&
        !mask_stack_put(job, writer->file.segment, writer->file.rows, bytes_of_buffer(&product->mask_row),
                        &product->error))
        product->fate = product->error.status == SAMEPIX_BAD_INPUT ? FATE_BAD_SAMPLE : FATE_FATAL;
    if (product->fate)
        keep_only_account(outcome->more);
    if (product->fate == FATE_FATAL || (product->fate && job->stops))
        return stop_at(writer, index, product, error);
    if (product->fate) {
        json_t *more = outcome->more;
        *outcome = (struct outcome){
            .stamp = outcome->stamp, .status = OUTCOME_SKIPPED, .label = outcome->label, .more = more};
        snprintf(outcome->message, sizeof outcome->message, "%s", product->error.message);
        if (product->error.status == SAMEPIX_IO_ERROR &&
            !outcome_note(outcome, WAS_UNREADABLE, json_true(), error))
            return false;
    }
    writer->has_written = true;
    return (!job_has_segments(job) || add_to_segment(&writer->file, product, error)) &&
           journal_append(job->journal, outcome, &job->dataset.samples[index].line, error);
}

static void tell_skipped_fields(const struct job *job, size_t index, const struct outcome *outcome) {
    const struct batch_observer *observer = &job->request->observer;
    size_t place;
    const json_t *skipped;
    json_array_foreach (json_object_get(outcome->more, SKIPPED_FIELDS), place, skipped) {
        const char *cause = json_string_value(json_object_get(skipped, "error"));
        job->totals->samples++;
        job->totals->skipped++;
        observer->skipped(observer->context, skipped_field_place(&job->dataset, index, skipped).text,
                          cause ? cause : "");
    }
}

static void tell_product(const struct job *job, size_t index, const struct product *product) {
    const struct batch_observer *observer = &job->request->observer;
    const struct path input = dataset_describe(&job->dataset, index), output = output_path(job, index);
    if (product->is_damaged)
        observer->warning(observer->context, input.text, product->outcome.message);
    for (int notice = 0; notice < product->notices.count; notice++)
        observer->notice(observer->context, input.text, product->notices.texts[notice]);
    if (!job_has_segments(job) && job->dataset.samples[index].is_doubted)
        observer->warning(observer->context, output.text, CHANGED_OUTPUT_WARNING);
    observer->progress(observer->context, job->totals, input.text, output.text);
}

/* `product` is NULL unless something new was made. */
static void tell(const struct job *job, size_t index, const struct outcome *outcome,
                 const struct product *product) {
    const struct batch_observer *observer = &job->request->observer;
    struct batch_totals *totals = job->totals;
    totals->done += outcome->status == OUTCOME_DONE;
    totals->skipped += outcome->status == OUTCOME_SKIPPED;
    totals->filtered += outcome->status == OUTCOME_FILTERED;
    totals->resumed += !product;
    sample_tally_add(&totals->tally, outcome);
    totals->rotated += outcome->orientation > 1;
    totals->left_fields += json_integer_value(json_object_get(outcome->more, LEFT_FIELDS));
    if (outcome->status == OUTCOME_SKIPPED)
        observer->skipped(observer->context, dataset_describe(&job->dataset, index).text, outcome->message);
    tell_skipped_fields(job, index, outcome);
    if (product && outcome->status == OUTCOME_DONE)
        tell_product(job, index, product);
    else
        observer->progress(observer->context, totals, NULL, NULL);
}

bool writer_add(struct writer *writer, size_t index, struct product *product, samepix_error *error) {
    const struct job *job = writer->job;
    const bool has_segments = job_has_segments(job);
    const struct segment segment = segment_of(job, index);
    struct outcome recalled;
    const struct outcome *outcome = product ? &product->outcome : &recalled;
    if (has_segments && index == segment.first && !segment_open(&writer->file, segment, error))
        return false;
    if (!(product ? add_product(writer, index, product, error)
                  : journal_read(job->journal, job->dataset.samples[index].line, WITHOUT_MAPPING, &recalled,
                                 error)) ||
        (has_segments && !segment_count(&writer->file, outcome, error)))
        return false;
    job->dataset.samples[index].has_output = outcome->status == OUTCOME_DONE;
    tell(job, index, outcome, product && !product->is_confirmed ? product : NULL);
    return !has_segments || index + 1 < segment.end || close_segment(writer, error);
}
