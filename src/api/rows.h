/* A batch in the making. */
#ifndef API_ROWS_H
#define API_ROWS_H

#include "api/objects.h"
#include "api/result.h"

struct rows {
    samepix_pipeline *pipeline;
    const samepix_input *inputs;
    const samepix_call *call;
    samepix_result *made;
    bool is_dry;
    /* Tells a prepared result where in the batch it goes. It may run on any thread. */
    bool (*place)(struct rows *rows, size_t index, struct result *result, samepix_error *error);
    void *context;
    /* Inputs before the first failure still run, so that the same one is blamed on any number of threads. */
    atomic_size_t first_failure;
    atomic_bool is_stopped;
    atomic_bool has_misfits; /* inputs that failed for their shape alone */
};

/* The shapes for an ordinary photo, from which a batch that keeps nothing takes its type and other axes. */
bool rows_prepare_example(const struct rows *rows, struct result *result);
/* Runs each input that has not failed yet. */
void rows_run(struct rows *rows);
/* `may_skip` lets the batch go on without the input. */
void rows_note_failure(struct rows *rows, size_t index, const samepix_error *error, bool may_skip);
/* Fails if the batch was stopped, or cannot go on. */
bool rows_check(const struct rows *rows, samepix_error *error);

/* A model's outputs, joined as its processor joins them. */
bool run_model_rows(struct rows *rows, samepix_error *error);

#endif
