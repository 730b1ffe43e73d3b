#include "dataset/job/batch.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "dataset/inputs/feeder.h"
#include "dataset/job/claim.h"
#include "dataset/job/leftovers.h"
#include "dataset/job/manifest.h"
#include "dataset/job/queue.h"
#include "dataset/job/resume.h"
#include "dataset/job/settings.h"
#include "dataset/job/stamps.h"
#include "dataset/job/whole.h"

static bool has_header(const struct batch_request *request) {
    return request->kind == OUTPUT_STACK && !request->container && request->format != FORMAT_RAW;
}

static bool check_request(const struct job *job, samepix_error *error) {
    const struct batch_request *request = job->request;
    const struct input_request *inputs = &request->reading.inputs;
    struct stat output, input;
    const bool has_folder = request->kind == OUTPUT_TREE && !stat(request->output, &output);
    for (int index = 0; has_folder && index < inputs->operand_count; index++)
        if (!stat(inputs->operands[index], &input) && is_same_inode(&input, &output))
            return fail(error, SAMEPIX_BAD_REQUEST, "%.300s: the output is the input; choose another folder",
                        request->output);
    if (job->writes_stream && (request->resume || request->shard_size))
        return fail(error, SAMEPIX_BAD_REQUEST, "--%s needs files to write; give -o",
                    request->resume ? "resume" : "shard-size");
    if (job->writes_stream && has_header(request) && !job->stops)
        return fail(error, SAMEPIX_BAD_REQUEST,
                    "a header in a pipe cannot be corrected after a skip; write a file, or --format raw");
    return true;
}

static struct dataset_request request_reading(const struct job *job) {
    const struct batch_request *request = job->request;
    struct dataset_request reading = request->reading;
    const bool is_tree = request->kind == OUTPUT_TREE;
    /* In a tree an array stays one file, unless its rows are to become pictures. */
    reading.keeps_arrays_whole =
        !job_has_segments(job) && !(is_tree && format_is_picture(request->image_format));
    reading.writes_image_key = request->container && request->container->names_by_image_key;
    /* A file in a tree needs its extension before anything is written. */
    reading.inputs.shards.needs_formats = is_tree && !request->image_format;
    reading.inputs.excludes = job_excludes;
    reading.inputs.context = job;
    reading.inputs.listing = *job->listing.text ? job->listing.text : NULL;
    reading.inputs.threads = request->threads;
    return reading;
}

/* Every sample would get label 0, in the place of any that it has. */
static bool check_classes(const struct inputs *inputs, samepix_error *error) {
    const struct input *first = inputs->at;
    return inputs->class_count != 1 || inputs->names_labels || !first->shard || first->member ||
           first->format || !first->shard->kind.container ||
           fail(error, SAMEPIX_BAD_REQUEST, "%.300s: " LABELS_IN_SHARD_MESSAGE, first->path);
}

static bool are_splits(const struct inputs *inputs) {
    static const struct name splits[] = {{"train", 0},      {"training", 0}, {"val", 0},     {"valid", 0},
                                         {"validation", 0}, {"test", 0},     {"testing", 0}, {NULL, 0}};
    int unused;
    for (size_t index = 0; index < inputs->class_count; index++)
        if (!name_find(splits, inputs->classes[index], &unused))
            return false;
    return inputs->class_count && !inputs->names_labels;
}

static bool plan(struct job *job, samepix_error *error) {
    const struct batch_request *request = job->request;
    const struct input_request *inputs = &request->reading.inputs;
    struct dataset *dataset = &job->dataset;
    job_name_outputs(job);
    dataset->request = request_reading(job);
    if (!check_request(job, error) || !dataset_list(dataset, error) || !whole_open(job, error) ||
        !dataset_apply_label_array(dataset, error))
        return false;
    if (request->shuffle != NO_SHUFFLE)
        dataset_shuffle(dataset, (uint64_t)request->shuffle);
    if (job->whole && !whole_pair(job, error))
        return false;
    job_choose_part(job);
    char none[sizeof error->message];
    snprintf(none, sizeof none, "%.300s: no images found%s",
             input_name(inputs->list ? inputs->list : inputs->operands[0]),
             inputs->with_classes ? " in class folders, which --labels dirs needs" : "");
    if (!dataset_account(dataset, none, error) || !check_classes(&dataset->inputs, error))
        return false;
    if (are_splits(&dataset->inputs))
        request->observer.notice(request->observer.context,
                                 input_name(inputs->list ? inputs->list : inputs->operands[0]),
                                 "its top folders are named as splits, and --labels dirs makes them the "
                                 "classes; give one split's folder as the input");
    job->totals->samples = (int64_t)(job->end - job->first);
    job->totals->passed_over = dataset->ledger.passed_over;
    job->totals->companions = dataset->ledger.companions;
    if (request->whole.preview)
        return true;
    if (!job_make_keys_unique(job, error))
        return false;
    stamp_samples(job);
    return job_check_outputs(job, error);
}

/* What is skipped here takes no row, so only a wish to stop stops a stack. */
static bool tell_ledger(const struct job *job, samepix_error *error) {
    const struct batch_observer *observer = &job->request->observer;
    const struct ledger *ledger = &job->dataset.ledger;
    for (size_t index = 0; index < ledger->count; index++) {
        const struct ledger_line *line = &ledger->lines[index];
        if (line->kind != LEDGER_WARNING && job->request->on_error == ON_ERROR_STOP)
            return fail(error, SAMEPIX_BAD_INPUT, "%.250s: %s", ledger_place(line).text, line->text);
        if (job_tells_ledger(job))
            (line->kind == LEDGER_WARNING ? observer->warning : observer->skipped)(
                observer->context, ledger_place(line).text, line->text);
    }
    job->totals->skipped = job_tells_ledger(job) ? ledger->skipped : 0;
    job->totals->samples += job->totals->skipped;
    return true;
}

static bool probe_output(struct job *job, samepix_error *error) {
    const struct batch_observer *observer = &job->request->observer;
    const bool may_correct_header = has_header(job->request) && !job->stops;
    job->abilities = (struct abilities){true, true};
    if (!job->writes_stream && (*job->state.text || may_correct_header) &&
        !probe_abilities(job->prefix.text, &job->abilities, error))
        return false;
    if (may_correct_header && !job->abilities.seeks)
        observer->warning(observer->context, job->request->output,
                          "this file system only appends, so a skipped row will stop the run");
    return true;
}

static bool begin_reading(struct job *job, samepix_error *error) {
    const struct batch_observer *observer = &job->request->observer;
    if (!dataset_begin_reading(&job->dataset, job->first, job->end, error))
        return false;
    const int64_t passes = job->dataset.feeder ? feeder_passes(job->dataset.feeder) : 1;
    char text[200];
    snprintf(text, sizeof text,
             "in this order the compressed inputs are read about %" PRId64
             " times; more --memory makes that fewer",
             passes);
    if (passes > 2)
        observer->notice(observer->context, NULL, text);
    return true;
}

static bool write_outputs(struct job *job, json_t *settings, samepix_error *error) {
    const struct batch_observer *observer = &job->request->observer;
    const char *manifest_path = job->manifest.text;
    struct output_file manifest = {.descriptor = -1};
    struct writer writer;
    writer_init(&writer, job);
    if (!job->writes_stream)
        observer->begin(observer->context);
    bool done = (!*manifest_path || manifest_open(&manifest, manifest_path, error)) &&
                resume_begin(job, settings, error);
    job->totals->can_resume = done && *job->state.text;
    const bool has_begun = done;
    if (done)
        coco_output_begin(job);
    done = done && begin_reading(job, error) && queue_run(&writer, error) &&
           (!writer.has_written || job_check_written(job, error)) && resume_tidy(job, settings, error) &&
           coco_output_write(job, error) && (!*manifest_path || manifest_write(&manifest, job, error));
    done = done && leftovers_tell(job, error);
    if (*job->state.text && (has_begun ? !job->totals->can_resume : !job->journal->size))
        unlink(job->state.text);
    else if (has_begun)
        journal_seal(job->journal);
    output_file_abandon(&manifest);
    writer_free(&writer);
    return done;
}

bool batch_run(const struct batch_request *request, struct batch_totals *totals, samepix_error *error) {
    *totals = (struct batch_totals){0};
    sample_tally_init(&totals->tally, request->recipe);
    struct journal journal = NO_JOURNAL;
    struct claim claim = {.descriptor = -1};
    struct job job = {.request = request, .journal = &journal, .totals = totals};
    job.stops = request->on_error ? request->on_error == ON_ERROR_STOP : request->kind == OUTPUT_STACK;
    json_t *settings = settings_describe(request, error);
    const bool done =
        settings && plan(&job, error) && tell_ledger(&job, error) &&
        (request->whole.preview ? preview_write(&job, error)
                                : probe_output(&job, error) && claim_outputs(&claim, &job, error) &&
                                      write_outputs(&job, settings, error));
    claim_release(&claim, &job, done);
    journal_close(&journal);
    json_decref(settings);
    hash_map_free(&job.input_inodes);
    whole_close(&job);
    dataset_close(&job.dataset);
    return done;
}
