#include "cli/compare_many.h"

#include <stdlib.h>

#include "base/parallel.h"

enum { FILES_AT_ONCE = 512 };

struct outcome {
    bool done, twin_failed;
    samepix_error error;
    struct verdict verdicts[MAX_CONTENDERS];
};

struct round {
    const struct compare_many *job;
    int contender_count;
    const struct input *inputs;
    struct comparison *workers[MAX_THREADS];
    struct outcome outcomes[FILES_AT_ONCE];
};

static void add_twin_path(struct text *path, const struct compare_many *job, const struct input *input) {
    const char *folder = job->twin_folder;
    text_add(path, "%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", input->name);
}

static bool compare_with_twin(const struct compare_many *job, const struct input *input,
                              struct comparison *comparison, struct outcome *outcome) {
    struct text twin = {0};
    const char *culprit = input->path;
    add_twin_path(&twin, job, input);
    const bool done = text_check(&twin, &outcome->error) &&
                      comparison_run_pair(comparison, (const char *const[]){input->path, text_string(&twin)},
                                          &culprit, &outcome->error);
    outcome->twin_failed = culprit != input->path;
    text_free(&twin);
    return done;
}

static void compare_one(void *context, int64_t index, int thread) {
    struct round *round = context;
    const struct input *input = &round->inputs[index];
    struct outcome *outcome = &round->outcomes[index];
    struct comparison **worker = &round->workers[thread];
    outcome->twin_failed = false;
    if (!*worker)
        *worker = comparison_create(round->job->contenders, round->contender_count, &outcome->error);
    outcome->done =
        *worker && (round->job->twin_folder ? compare_with_twin(round->job, input, *worker, outcome)
                                            : comparison_run_file(*worker, input->path, &outcome->error));
    if (outcome->done)
        memcpy(outcome->verdicts, (*worker)->verdicts,
               (size_t)round->contender_count * sizeof(struct verdict));
}

static void take_outcome(const struct compare_many *job, const struct input *input,
                         const struct outcome *outcome, struct compare_report *totals) {
    for (int index = 0; outcome->done && index < totals->count; index++)
        tally_add(&totals->tallies[index], input->path, &outcome->verdicts[index], job->worst_kept);
    if (outcome->done)
        return;
    struct text twin = {0};
    if (outcome->twin_failed)
        add_twin_path(&twin, job, input);
    report(outcome->twin_failed ? text_string(&twin) : input_name(input->path), "%s", outcome->error.message);
    text_free(&twin);
    totals->skipped++;
}

bool compare_many_run(const struct compare_many *job, struct compare_report *totals, samepix_error *error) {
    struct round *round = calloc(1, sizeof *round);
    if (!round)
        return fail_memory(error);
    round->job = job;
    round->contender_count = totals->count;
    for (size_t start = 0; start < job->inputs->count; start += FILES_AT_ONCE) {
        const size_t count = MIN(job->inputs->count - start, FILES_AT_ONCE);
        round->inputs = job->inputs->at + start;
        parallel_for(job->threads, (int64_t)count, compare_one, round);
        for (size_t index = 0; index < count; index++)
            take_outcome(job, &round->inputs[index], &round->outcomes[index], totals);
    }
    for (int thread = 0; thread < job->threads; thread++)
        comparison_free(round->workers[thread]);
    free(round);
    return true;
}
