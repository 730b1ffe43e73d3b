#include "tools/compare/many.h"

#include "base/limits.h"
#include "dataset/runner/runner.h"
#include "tools/common/progress.h"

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
    struct progress progress;
};

struct comparer {
    struct comparison *comparison;
    struct dataset_reader reader;
};

static struct path twin_of(const struct round *round, size_t index) {
    const char *folder = round->job->twin_folder;
    return path_of("%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/",
                   dataset_input(round->job->dataset, index)->name);
}

/* Waits until the image fits in the memory. One that cannot be read takes none, and fails later. */
static void take_memory(struct turn *turn, struct source *source) {
    struct source header = {0};
    samepix_error unread;
    if (source_fill(source, SIZE_MAX, &unread))
        source_open_memory(&header, source->next, source->available);
    struct decoder *decoder =
        decoder_open(&header, &(struct decode_options){.max_pixels = HIGHEST_MAX_PIXELS}, &unread);
    if (decoder)
        turn_take_pixels(turn, &decoder->image, image_total_bytes(&decoder->image));
    decoder_close(decoder);
}

static bool compare_sample(const struct round *round, struct turn *turn, struct file_verdicts *file) {
    struct comparison *comparison = ((struct comparer *)turn->worker)->comparison;
    struct dataset_reader *reader = &((struct comparer *)turn->worker)->reader;
    const size_t index = turn->index;
    turn_take_file(turn, dataset_sample_bytes(round->job->dataset, index));
    if (!dataset_read(round->job->dataset, index, reader, &file->error))
        return false;
    if (!dataset_note_fields(round->job->dataset, index, &reader->fields, (struct carriage){0}, &file->notes,
                             &file->error))
        return false;
    take_memory(turn, &reader->source);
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

static size_t compare_one(void *context, struct turn *turn) {
    const struct round *round = context;
    struct file_verdicts *file = turn->product;
    struct comparison **comparison = &((struct comparer *)turn->worker)->comparison;
    file->twin_failed = false;
    if (!*comparison)
        *comparison = comparison_create(round->totals->contenders, round->totals->count, &file->error);
    file->done = *comparison && compare_sample(round, turn, file);
    if (file->done) {
        memcpy(file->at, (*comparison)->verdicts, (size_t)round->totals->count * sizeof *file->at);
        memcpy(file->damage, (*comparison)->damage, sizeof file->damage);
        file->notices = (*comparison)->notices;
    }
    return sizeof *file;
}

static void free_comparer(void *context, void *worker, bool is_last) {
    struct comparer *comparer = worker;
    comparison_free(comparer->comparison);
    comparer->comparison = NULL;
    dataset_reader_free(&comparer->reader);
}

static void forget_notes(void *product) {
    struct file_verdicts *file = product;
    json_decref(file->notes);
    file->notes = NULL;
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

static bool take(void *context, size_t sample, void *product, samepix_error *error) {
    struct round *round = context;
    const struct file_verdicts *file = product;
    if (!file->done || file->damage[0] || file->damage[1] || file->notes)
        progress_clear(&round->progress);
    if (file->done)
        take_verdicts(round, sample, file);
    const bool done = file->done || take_failure(round, sample, file, error);
    forget_notes(product);
    progress_update(&round->progress, (int64_t)sample + 1, (int64_t)dataset_count(round->job->dataset), 0);
    return done;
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
    struct round round = {job, totals};
    const struct runner runner = {0,
                                  dataset_count(job->dataset),
                                  job->threads,
                                  dataset_memory(&job->dataset->request),
                                  sizeof(struct comparer),
                                  sizeof(struct file_verdicts),
                                  &round,
                                  .make = compare_one,
                                  take,
                                  free_comparer,
                                  forget_notes};
    totals->samples = job->dataset;
    totals->name_sample = name_sample;
    progress_init(&round.progress, false);
    report_ledger(&job->dataset->ledger, totals);
    const bool done = runner_run(&runner, error);
    progress_clear(&round.progress);
    return done && (!job->twin_folder || report_lone_twins(job, totals, error));
}
