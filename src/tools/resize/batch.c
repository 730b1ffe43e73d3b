/* Running a batch, and telling the user how it goes. */
#include "tools/resize/batch.h"

#include <inttypes.h>

#include "base/clock.h"
#include "dataset/common/hash_map.h"
#include "tools/common/option_set.h"
#include "tools/common/print.h"
#include "tools/common/progress.h"
#include "tools/resize/endings.h"

/* Damage may be common in a large dataset. */
enum { SHOWN_WARNINGS = 10 };
/* A short run gives its notices with its summary. A long one gives them while it can still be stopped. */
enum { SHORT_RUN_MS = 2000 };

struct audience {
    const struct running *running;
    struct progress progress;
    int64_t warnings;
    struct hash_map notices; /* that have come */
    struct buffer unsaid;    /* for each, its file and its text, each with a NUL */
};

/* The first signal lets the images in hand finish. */
static void begin(void *context) {
    struct audience *audience = context;
    endings_catch();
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

static void take_notice(void *context, const char *file, const char *text) {
    struct audience *audience = context;
    samepix_error unread;
    if (audience->running->quiet || hash_map_get(&audience->notices, hash_text(text, 0)) >= 0)
        return;
    if (!hash_map_set(&audience->notices, hash_text(text, 0), 0, &unread) ||
        !buffer_printf(&audience->unsaid, &unread, "%s%c%s%c", file ? file : "", 0, text, 0))
        report(file, "warning: %s", text);
}

static void say_notices(struct audience *audience) {
    for (size_t at = 0; at < audience->unsaid.size;) {
        const char *file = (const char *)audience->unsaid.data + at, *text = file + strlen(file) + 1;
        progress_clear(&audience->progress);
        report(*file ? file : NULL, "%s: %s", *file ? "warning" : "note", text);
        at += strlen(file) + strlen(text) + 2;
    }
    audience->unsaid.size = 0;
}

static void show_progress(void *context, const struct batch_totals *totals, const char *input,
                          const char *output) {
    struct audience *audience = context;
    if (audience->running->verbose && output) {
        progress_clear(&audience->progress);
        report(input, "to %s", output);
    }
    if (audience->unsaid.size && clock_ms() - audience->running->start_ms > SHORT_RUN_MS)
        say_notices(audience);
    progress_update(&audience->progress, totals->done + totals->skipped + totals->filtered, totals->samples,
                    totals->resumed);
}

static void add_note(struct text *notes, int64_t count, const char *text) {
    if (count > 0)
        text_add(notes, "; %" PRId64 " %s", count, text);
}

static void print_summary(const struct batch_request *request, const struct batch_totals *totals,
                          const struct audience *audience, bool is_finished) {
    struct text notes = {0};
    add_note(&notes, totals->filtered, "left out by --min-size");
    sample_tally_summarise(&totals->tally, &notes);
    add_note(&notes, totals->resumed, "kept from an earlier run");
    add_note(&notes, totals->passed_over, "passed over as not images");
    if (totals->companions)
        text_add(&notes, ", of which %" PRId64 " share an image's name (see --companions)",
                 totals->companions);
    add_note(&notes, totals->left_fields,
             request->kind == OUTPUT_STACK
                 ? "captions, labels or other fields left behind, as a stack has no place for them"
                 : "captions, labels or other fields left behind (see --companions)");
    add_note(&notes, totals->rotated,
             request->recipe->exif == EXIF_APPLY ? "rotated by EXIF tags"
                                                 : "with an EXIF rotation that was ignored (see --exif)");
    add_note(&notes, audience->running->verbose ? 0 : audience->warnings - SHOWN_WARNINGS,
             "more warnings (see -v)");
    if (is_finished && request->whole.preview)
        text_add(&notes, "; drawn on %s, and nothing else was written", request->whole.preview);
    if (!is_finished && totals->can_resume)
        text_add(&notes, "; --resume goes on from here");
    if (!is_finished && request->kind == OUTPUT_STACK && !request->on_error && totals->met_bad_input)
        text_add(&notes, "; --on-error skip leaves bad inputs out");
    report(NULL, "%" PRId64 " done, %" PRId64 " skipped, %" PRId64 " failed in %.1f s%s", totals->done,
           totals->skipped, totals->failed, (clock_ms() - audience->running->start_ms) / 1000,
           text_string(&notes));
    text_free(&notes);
}

static json_t *totals_json(const struct batch_totals *totals) {
    const struct {
        const char *key;
        int64_t count;
        bool is_rare;
    } counts[] = {
        {"version", REPORT_VERSION},
        {"samples", totals->samples},
        {"done", totals->done},
        {"skipped", totals->skipped},
        {"failed", totals->failed},
        {"resumed", totals->resumed},
        {"passed_over", totals->passed_over},
        {"rotated", totals->rotated},
        {"filtered", totals->filtered, true},
        {"companions", totals->companions, true},
        {"left_fields", totals->left_fields, true},
    };
    json_t *object = json_object();
    for (size_t index = 0; index < COUNT_OF(counts); index++)
        if (counts[index].count || !counts[index].is_rare)
            json_put(&object, counts[index].key, json_integer(counts[index].count));
    sample_tally_put_totals(&totals->tally, &object);
    return object;
}

int resize_batch_run(struct resize_batch *batch, const struct running *running, bool is_one_image) {
    struct batch_request *request = &batch->request;
    struct audience audience = {running};
    struct batch_totals totals;
    samepix_error error;
    request->observer = (struct batch_observer){&audience,   begin,         show_skipped,   show_warning,
                                                take_notice, show_progress, &is_interrupted};
    request->threads = running->threads;
    /* One image behaves here as it does anywhere: its output is replaced, and its failure is the run's. */
    const bool is_lone = is_one_image && !request->shard_size && !request->part.count &&
                         !request->reading.inputs.shards.embedding;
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
    if (is_finished || totals.can_resume)
        say_notices(&audience);
    if (!running->quiet && (!is_lone || totals.filtered || totals.tally.objects.dropped) &&
        (is_finished || totals.done || totals.skipped || totals.failed))
        print_summary(request, &totals, &audience, is_finished);
    if (batch->json && status != EXIT_USAGE)
        status = print_json_line(totals_json(&totals), status);
    if (is_finished)
        running_print_timings(running, &totals.timings, request->options->method.isa);
    hash_map_free(&audience.notices);
    buffer_free(&audience.unsaid);
    if (!is_finished)
        endings_raise();
    return status;
}
