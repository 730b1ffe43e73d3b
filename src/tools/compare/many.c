#include "tools/compare/many.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/limits.h"
#include "base/parallel.h"
#include "dataset/job/budget.h"
#include "tools/common/progress.h"

enum { FILES_AT_ONCE = 512 };

struct file_verdicts {
    bool done, twin_failed;
    samepix_error error;
    struct verdict at[MAX_CONTENDERS];
    struct notices notices;
    const char *damage[2];
    json_t *notes; /* of the other fields of a sample in a shard */
};

struct round {
    const struct compare_many *job;
    struct compare_report *totals;
    size_t start;
    struct budgets budgets;
    struct progress progress;
    atomic_size_t finished;
    struct comparison *comparisons[MAX_THREADS];
    struct dataset_reader readers[MAX_THREADS];
    struct file_verdicts files[FILES_AT_ONCE];
};

static struct path twin_of(const struct round *round, size_t index) {
    const char *folder = round->job->twin_folder;
    return path_of("%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/",
                   dataset_input(round->job->dataset, index)->name);
}

/* Waits until the image fits in the memory. One that cannot be read takes none, and fails later. */
static void take_memory(struct round *round, struct source *source, struct shares *shares) {
    struct source header = {0};
    samepix_error unread;
    if (source_fill(source, SIZE_MAX, &unread))
        source_open_memory(&header, source->next, source->available);
    struct decoder *decoder =
        decoder_open(&header, &(struct decode_options){.max_pixels = HIGHEST_MAX_PIXELS}, &unread);
    if (decoder)
        budgets_take_pixels(&round->budgets, shares, &decoder->image, image_total_bytes(&decoder->image));
    decoder_close(decoder);
}

static bool compare_sample(struct round *round, size_t index, int thread, struct shares *shares,
                           struct file_verdicts *file) {
    struct comparison *comparison = round->comparisons[thread];
    struct dataset_reader *reader = &round->readers[thread];
    budgets_take_file(&round->budgets, shares, dataset_sample_bytes(round->job->dataset, index));
    if (!dataset_read(round->job->dataset, index, reader, &file->error))
        return false;
    if (!dataset_note_fields(round->job->dataset, index, &reader->fields, (struct carriage){0}, &file->notes,
                             &file->error))
        return false;
    take_memory(round, &reader->source, shares);
    if (!round->job->twin_folder)
        return comparison_run_source(comparison, &reader->source, &file->error);
    const struct path twin = twin_of(round, index);
    const samepix_input inputs[] = {{.path = dataset_input(round->job->dataset, index)->path},
                                    {.path = twin.text}};
    int culprit;
    const bool done = comparison_run_pair(comparison, inputs, &culprit, &file->error);
    file->twin_failed = culprit == 1;
    return done;
}

static void compare_one(void *context, int64_t index, int thread) {
    struct round *round = context;
    struct file_verdicts *file = &round->files[index];
    struct comparison **comparison = &round->comparisons[thread];
    struct shares shares = {0};
    file->twin_failed = false;
    if (!*comparison)
        *comparison = comparison_create(round->totals->contenders, round->totals->count, &file->error);
    file->done = *comparison && compare_sample(round, round->start + (size_t)index, thread, &shares, file);
    if (file->done) {
        memcpy(file->at, (*comparison)->verdicts, (size_t)round->totals->count * sizeof *file->at);
        memcpy(file->damage, (*comparison)->damage, sizeof file->damage);
        file->notices = (*comparison)->notices;
    }
    if (shares_are_large(&round->budgets, &shares)) {
        comparison_free(*comparison);
        *comparison = NULL;
        dataset_reader_free(&round->readers[thread]);
    }
    budgets_give_back(&round->budgets, &shares);
    const size_t finished = ++round->finished;
    if (!thread)
        progress_update(&round->progress, (int64_t)finished, (int64_t)dataset_count(round->job->dataset), 0);
}

static struct path name_of_side(const struct round *round, size_t sample, bool is_twin) {
    return is_twin ? twin_of(round, sample) : dataset_describe(round->job->dataset, sample);
}

static void take_verdicts(const struct round *round, size_t sample, const struct file_verdicts *file) {
    struct compare_report *totals = round->totals;
    for (int index = 0; index < totals->count; index++)
        tally_add(&totals->tallies[index], sample, &file->at[index], round->job->worst_kept);
    notices_add_all(&totals->notices, &file->notices);
    for (int side = 0; side < 2 && !round->job->is_quiet; side++)
        if (file->damage[side])
            report(name_of_side(round, sample, side).text, "warning: %s", file->damage[side]);
    size_t place;
    const json_t *skipped;
    json_array_foreach (json_object_get(file->notes, SKIPPED_FIELDS), place, skipped) {
        report(skipped_field_place(round->job->dataset, sample, skipped).text, "skipped: %s",
               json_string_value(json_object_get(skipped, "error")));
        totals->skipped++;
    }
}

/* A lack of memory ends the run, so that the totals do not depend on the machine. */
static bool take_failure(const struct round *round, size_t sample, const struct file_verdicts *file,
                         samepix_error *error) {
    const struct path name = name_of_side(round, sample, file->twin_failed);
    if (file->error.status == SAMEPIX_NO_MEMORY)
        return fail(error, SAMEPIX_NO_MEMORY, "%.200s: %s", name.text, file->error.message);
    report(name.text, "%s", file->error.message);
    round->totals->skipped++;
    return true;
}

static void report_ledger(const struct ledger *ledger, struct compare_report *totals) {
    for (size_t index = 0; index < ledger->count; index++)
        report(ledger_place(&ledger->lines[index]).text, "%s: %s",
               ledger->lines[index].kind == LEDGER_WARNING ? "warning" : "skipped",
               ledger->lines[index].text);
    totals->skipped += ledger->skipped;
}

/* A file that only the second folder has counts as skipped, like one that only the first has. */
static bool report_lone_twins(const struct compare_many *job, struct compare_report *totals,
                              samepix_error *error) {
    struct path folder = path_of("%s", job->twin_folder);
    struct inputs twins = {0};
    const bool done = inputs_find(&(struct input_request){(char *const[]){folder.text}, 1}, &twins, error);
    const char *first = job->dataset->request.inputs.operands[0];
    for (size_t index = 0; done && index < twins.count; index++)
        if (file_size(path_of("%s/%s", first, twins.at[index].name).text) < 0) {
            report(twins.at[index].path, "%s has no file of this name", first);
            totals->skipped++;
        }
    inputs_free(&twins);
    return done;
}

static struct path name_sample(const void *dataset, size_t index) {
    return dataset_describe(dataset, index);
}

bool compare_many_run(const struct compare_many *job, struct compare_report *totals, samepix_error *error) {
    const size_t samples = dataset_count(job->dataset);
    struct round *round = calloc(1, sizeof *round);
    if (!round)
        return fail_memory(error);
    totals->samples = job->dataset;
    totals->name_sample = name_sample;
    round->job = job;
    round->totals = totals;
    budgets_init(&round->budgets, dataset_memory(&job->dataset->request), job->threads);
    progress_init(&round->progress, false);
    report_ledger(&job->dataset->ledger, totals);
    bool done = true;
    for (; done && round->start < samples; round->start += FILES_AT_ONCE) {
        const size_t count = MIN(samples - round->start, FILES_AT_ONCE);
        parallel_for(job->threads, (int64_t)count, compare_one, round);
        progress_clear(&round->progress);
        for (size_t index = 0; index < count; index++) {
            struct file_verdicts *file = &round->files[index];
            if (file->done)
                take_verdicts(round, round->start + index, file);
            else
                done = done && take_failure(round, round->start + index, file, error);
            json_decref(file->notes);
            file->notes = NULL;
        }
    }
    for (int thread = 0; thread < job->threads; thread++) {
        comparison_free(round->comparisons[thread]);
        dataset_reader_free(&round->readers[thread]);
    }
    budgets_free(&round->budgets);
    free(round);
    return done && (!job->twin_folder || report_lone_twins(job, totals, error));
}
