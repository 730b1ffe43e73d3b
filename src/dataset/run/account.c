#include "dataset/run/account.h"

#include <stdio.h>

#include "dataset/run/leftovers.h"
#include "dataset/run/set_files.h"
#include "dataset/run/stamps.h"

static bool close_segment(struct account *account, struct segment segment, samepix_error *error) {
    struct job *job = account->job;
    const struct path path = segment_path(job, segment), name = name_in_state(job, path.text);
    struct closing closing = {{.stamp = closing_stamp(job, segment)}};
    int64_t line;
    if (account->sink->is_finished) {
        leftovers_renew(job, name.text, NULL);
        leftovers_renew(job, name_in_state(job, labels_path(path.text).text).text, NULL);
        leftovers_renew(job, name_in_state(job, mask_stack_path(job, segment).text).text, NULL);
        return true;
    }
    bool done = job->sink->close(account->sink, &closing, error);
    if (done && closing.is_spared) {
        leftovers_spare(job, name.text);
        job_tell(job, SAMEPIX_EVENT_WARNING, path.text,
                 "it stays as it was, as none of its samples could be made");
    } else if (done && !job->writes_stream) {
        leftovers_renew(job, name.text, &closing.outcome);
        done = journal_append(&job->journal, &closing.outcome, name.text, &line, error) &&
               journal_settle(&job->journal, ON_DISK, error);
        if (closing.is_same)
            job->totals.shown.resumed += (int64_t)(segment.end - segment.first);
        else if (job->dataset.items[segment.first].is_doubted)
            job_tell(job, SAMEPIX_EVENT_WARNING, path.text, CHANGED_OUTPUT_WARNING);
    }
    json_decref(closing.outcome.more);
    return done;
}

static bool stop_at(struct account *account, size_t index, const struct product *product,
                    samepix_error *error) {
    struct job *job = account->job;
    *error = product->error;
    job->totals.shown.failed += error->status != SAMEPIX_STOPPED;
    if (product->fate == FATE_FATAL)
        return false;
    if (job_holds(job, IN_SEGMENTS) && !account->sink->has_work_to_keep)
        job->totals.can_resume = false;
    return fail_in(error, dataset_describe(&job->dataset, index).text);
}

static bool note_skip(struct product *product, samepix_error *error) {
    struct outcome *outcome = &product->outcome;
    const char *key;
    json_t *value, *more = outcome->more;
    void *next;
    json_object_foreach_safe(more, next, key, value) {
        if (strcmp(key, SKIPPED_FIELDS) != 0 && strcmp(key, LEFT_FIELDS) != 0)
            json_object_del(more, key);
    }
    *outcome = (struct outcome){
        .stamp = outcome->stamp, .status = OUTCOME_SKIPPED, .label = outcome->label, .more = more};
    snprintf(outcome->message, sizeof outcome->message, "%s", product->error.message);
    return product->error.status != SAMEPIX_IO_ERROR ||
           outcome_note(outcome, WAS_UNREADABLE, json_true(), error);
}

static bool judge(struct account *account, size_t index, struct product *product, samepix_error *error) {
    struct job *job = account->job;
    job->totals.met_bad_input |= product->fate == FATE_BAD_SAMPLE;
    if (!product->fate && product->outcome.status == OUTCOME_DONE && job->sink->admit &&
        !job->sink->admit(account->sink, product))
        product->fate = FATE_BAD_SAMPLE;
    if (product->fate == FATE_FATAL || (product->fate && job->stops))
        return stop_at(account, index, product, error);
    if (!product->fate && !account->has_written && !product->is_confirmed && !job_holds(job, ONLY_DRAWS))
        set_files_withdraw(job);
    account->has_written |= !product->fate && !product->is_confirmed;
    return !product->fate || note_skip(product, error);
}

static void tell_skipped_fields(struct job *job, size_t index, const struct outcome *outcome) {
    size_t place;
    const json_t *skipped;
    json_array_foreach (json_object_get(outcome->more, SKIPPED_FIELDS), place, skipped) {
        const char *cause = json_string_value(json_object_get(skipped, "error"));
        job->totals.shown.samples++;
        job->totals.shown.skipped++;
        job_tell(job, SAMEPIX_EVENT_SKIPPED, skipped_field_place(&job->dataset, index, skipped).text,
                 cause ? cause : "");
    }
}

static void tell_product(struct job *job, size_t index, const struct product *product, const char *output) {
    const struct path input = dataset_describe(&job->dataset, index);
    const struct outcome *outcome = &product->outcome;
    if (product->is_damaged)
        job_tell(job, SAMEPIX_EVENT_WARNING, input.text, outcome->message);
    for (int notice = 0; notice < product->notices.count; notice++)
        job_tell(job, SAMEPIX_EVENT_NOTICE, input.text, product->notices.texts[notice]);
    if (!job_holds(job, IN_SEGMENTS) && job->dataset.items[index].is_doubted)
        job_tell(job, SAMEPIX_EVENT_WARNING, output, CHANGED_OUTPUT_WARNING);
    if (job->is_lone)
        job_tell(job, SAMEPIX_EVENT_DETAIL, input.text,
                 path_of("%dx%d to %dx%d with %s", outcome->mapping.input.width,
                         outcome->mapping.input.height, outcome->size.width, outcome->size.height,
                         method_text(&job->request.options.method).text)
                     .text);
    job_tell(job, SAMEPIX_EVENT_SAMPLE, input.text, job_holds(job, ONLY_DRAWS) ? NULL : output);
}

/* `product` is NULL unless something new was made. */
static void tell(struct job *job, size_t index, const struct outcome *outcome, const struct product *product,
                 const char *output) {
    struct totals *totals = &job->totals;
    totals->shown.done += outcome->status == OUTCOME_DONE;
    totals->shown.skipped += outcome->status == OUTCOME_SKIPPED;
    totals->shown.filtered += outcome->status == OUTCOME_FILTERED;
    totals->shown.resumed += !product;
    sample_tally_add(&totals->tally, outcome);
    totals->rotated += outcome->orientation > 1;
    totals->left_fields += json_integer_value(json_object_get(outcome->more, LEFT_FIELDS));
    if (outcome->status == OUTCOME_SKIPPED)
        job_tell(job, SAMEPIX_EVENT_SKIPPED, dataset_describe(&job->dataset, index).text, outcome->message);
    tell_skipped_fields(job, index, outcome);
    if (product && outcome->status == OUTCOME_DONE)
        tell_product(job, index, product, output);
    else
        job_tell(job, SAMEPIX_EVENT_SAMPLE, NULL, NULL);
}

bool account_add(struct account *account, size_t index, struct product *product, samepix_error *error) {
    struct job *job = account->job;
    struct item *item = &job->dataset.items[index];
    const bool has_segments = job_holds(job, IN_SEGMENTS);
    const struct segment segment = segment_of(job, index);
    struct outcome recalled, *outcome = product ? &product->outcome : &recalled;
    if ((has_segments && index == segment.first && !job->sink->open(account->sink, segment, error)) ||
        !(product ? judge(account, index, product, error)
                  : journal_read(&job->journal, item->line, WITHOUT_MAPPING, &recalled, error)) ||
        (job->sink->append && !job->sink->append(account->sink, product, outcome, error)))
        return false;
    item->has_output = outcome->status == OUTCOME_DONE;
    const bool needs_path = product || job->earlier.files.size;
    const struct path output = needs_path ? output_path(job, index) : path_of("%s", "");
    const char *in_tree = output.text + (needs_path ? folder_bytes(job->prefix.text).size : 0);
    const char *name = item->has_output && !has_segments ? in_tree : NULL;
    if (needs_path && item->has_output)
        leftovers_renew(job, name, outcome);
    if ((needs_path && outcome->status != OUTCOME_SKIPPED && !leftovers_note_sample(job, in_tree, error)) ||
        (product && !journal_append(&job->journal, outcome, name, &item->line, error)))
        return false;
    tell(job, index, outcome, product && !product->is_confirmed ? product : NULL, output.text);
    return !has_segments || index + 1 < segment.end || close_segment(account, segment, error);
}
