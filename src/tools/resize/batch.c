/* Running a batch, and telling the user how it goes. */
#include "tools/resize/batch.h"

#include <inttypes.h>
#include <signal.h>

#include "base/clock.h"
#include "base/io/path.h"
#include "tools/common/option_set.h"
#include "tools/common/print.h"
#include "tools/common/progress.h"

/* A dataset of masks would otherwise draw the same warning a million times. */
enum { SHOWN_WARNINGS = 10 };

static atomic_bool interrupted;
static atomic_int ending_signal;

struct audience {
    const struct running *running;
    struct progress progress;
    int64_t warnings;
};

static void note_signal(int number) {
    ending_signal = number;
    interrupted = true;
}

/* The first signal lets the images in hand finish. A second one ends the program at once. */
static void begin(void *context) {
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP};
    struct audience *audience = context;
    const struct sigaction action = {.sa_handler = note_signal, .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
    struct sigaction before;
    for (size_t index = 0; index < COUNT_OF(endings); index++)
        if (!sigaction(endings[index], NULL, &before) && before.sa_handler != SIG_IGN)
            sigaction(endings[index], &action, NULL);
    progress_init(&audience->progress, audience->running->quiet);
}

static void show_skipped(void *context, const char *input, const char *cause) {
    progress_clear(&((struct audience *)context)->progress);
    report(input, "skipped: %s", cause);
}

static void show_warning(void *context, const char *file, const char *text) {
    struct audience *audience = context;
    if (audience->running->quiet || (++audience->warnings > SHOWN_WARNINGS && !audience->running->verbose))
        return;
    progress_clear(&audience->progress);
    report(file, "warning: %s", text);
}

static void show_progress(void *context, const struct batch_totals *totals, const char *input,
                          const char *output) {
    struct audience *audience = context;
    if (audience->running->verbose && output) {
        progress_clear(&audience->progress);
        report(input, "to %s", output);
    }
    progress_update(&audience->progress, totals);
}

static void add_note(struct path *notes, int64_t count, const char *text) {
    if (count > 0)
        *notes = path_of("%s; %" PRId64 " %s", notes->text, count, text);
}

static void print_summary(const struct batch_request *request, const struct batch_totals *totals,
                          const struct audience *audience, bool is_finished) {
    struct path notes = {""};
    add_note(&notes, totals->resumed, "kept from an earlier run");
    add_note(&notes, totals->passed_over, "passed over as not images");
    add_note(&notes, totals->rotated,
             request->recipe->exif == EXIF_APPLY ? "rotated by EXIF tags"
                                                 : "with an EXIF rotation that was ignored (see --exif)");
    add_note(&notes, audience->running->verbose ? 0 : audience->warnings - SHOWN_WARNINGS,
             "more warnings (see -v)");
    report(NULL, "%" PRId64 " done, %" PRId64 " skipped, %" PRId64 " failed in %.1f s%s%s%s", totals->done,
           totals->skipped, totals->failed, (clock_ms() - audience->running->start_ms) / 1000, notes.text,
           !is_finished && totals->can_resume ? "; --resume goes on from here" : "",
           !is_finished && request->kind == OUTPUT_STACK && !request->on_error && totals->met_bad_input
               ? "; --on-error skip leaves bad inputs out"
               : "");
}

static json_t *totals_json(const struct batch_totals *totals) {
    return json_pack("{si sI sI sI sI sI sI sI}", "version", REPORT_VERSION, "samples",
                     (json_int_t)totals->samples, "done", (json_int_t)totals->done, "skipped",
                     (json_int_t)totals->skipped, "failed", (json_int_t)totals->failed, "resumed",
                     (json_int_t)totals->resumed, "passed_over", (json_int_t)totals->passed_over, "rotated",
                     (json_int_t)totals->rotated);
}

int resize_batch_run(struct resize_batch *batch, const struct running *running, bool is_one_image) {
    struct batch_request *request = &batch->request;
    struct audience audience = {running};
    struct batch_totals totals;
    samepix_error error;
    request->observer =
        (struct batch_observer){&audience, begin, show_skipped, show_warning, show_progress, &interrupted};
    request->threads = running->threads;
    request->memory = (size_t)batch->memory_mib << 20;
    /* One image behaves here as it does anywhere: its output is replaced, and its failure is the run's. */
    const bool is_lone = is_one_image && !request->shard_size && !request->part.count && !request->embedding;
    request->keeps_state = !is_lone || request->resume;
    request->overwrite |= is_lone;
    if (is_lone && !request->on_error)
        request->on_error = ON_ERROR_STOP;
    if (running->device.on_cuda && !(request->device = running_open_device(running, &error)))
        return report_error(NULL, &error);
    if (running->verbose)
        report(NULL, "resizing with %s", method_text(&request->options->method).text);

    const bool is_finished = batch_run(request, &totals, &error);
    device_close(request->device);
    progress_clear(&audience.progress);
    int status = !is_finished ? report_error(NULL, &error) : totals.skipped ? EXIT_SKIPPED : EXIT_DONE;
    if (!running->quiet && !is_lone && (is_finished || totals.done || totals.skipped || totals.failed))
        print_summary(request, &totals, &audience, is_finished);
    if (batch->json && status != EXIT_USAGE)
        status = print_json_line(totals_json(&totals), status);
    if (is_finished)
        running_print_timings(running, &totals.timings, request->options->method.isa);
    if (!is_finished && ending_signal)
        raise(ending_signal);
    return status;
}
