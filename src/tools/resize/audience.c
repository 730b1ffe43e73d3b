#include "tools/resize/audience.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "tools/resize/allocator.h"
#include "tools/resize/endings.h"

/* Damage may be common in a large dataset. */
enum { SHOWN_WARNINGS = 10 };
/* A short run gives its notices with its summary. A long one gives them while it can still be stopped. */
enum { SHORT_RUN_MS = 2000 };

static void say(struct audience *audience, const char *file, const char *prefix, const char *text) {
    progress_clear(&audience->progress);
    report(file, "%s%s", prefix, text);
}

static void say_notices(struct audience *audience) {
    for (size_t at = 0; at < audience->unsaid.size;) {
        const char *file = (const char *)audience->unsaid.data + at, *text = file + strlen(file) + 1;
        say(audience, *file ? file : NULL, *file ? "warning: " : "note: ", text);
        at += strlen(file) + strlen(text) + 2;
    }
    audience->unsaid.size = 0;
}

/* The first signal lets the images in hand finish. */
static void begin(struct audience *audience, const samepix_event *event) {
    if (event->is_stream != SAMEPIX_ON)
        endings_catch();
    if (event->reused_bytes)
        keep_freed_memory(event->reused_bytes);
    progress_init(&audience->progress, audience->running.quiet || event->totals->is_one_image == SAMEPIX_ON);
}

static void show_progress(struct audience *audience, const samepix_event *event) {
    const samepix_totals *totals = event->totals;
    if (audience->running.verbose && event->text && totals->is_one_image != SAMEPIX_ON)
        say(audience, event->file, "to ", event->text);
    if (audience->unsaid.size && clock_ms() - audience->running.start_ms > SHORT_RUN_MS)
        say_notices(audience);
    progress_update(&audience->progress, totals->done + totals->skipped + totals->filtered, totals->samples,
                    totals->resumed);
}

void audience_hear(void *context, const samepix_event *event) {
    struct audience *audience = context;
    const struct running *running = &audience->running;
    const samepix_event_kind kind = event->kind;
    samepix_error unread;
    if (kind == SAMEPIX_EVENT_SAMPLE)
        show_progress(audience, event);
    else if (kind == SAMEPIX_EVENT_WRITING)
        begin(audience, event);
    else if (kind == SAMEPIX_EVENT_SKIPPED)
        say(audience, event->file, "skipped: ", event->text);
    else if (kind == SAMEPIX_EVENT_DETAIL ? running->verbose : kind == SAMEPIX_EVENT_NOTE && !running->quiet)
        say(audience, event->file, "", event->text);
    else if (!running->quiet && (kind == SAMEPIX_EVENT_WARNING
                                     ? ++audience->warnings <= SHOWN_WARNINGS || running->verbose
                                     : kind == SAMEPIX_EVENT_NOTICE &&
                                           !buffer_printf(&audience->unsaid, &unread, "%s%c%s%c",
                                                          event->file ? event->file : "", 0, event->text, 0)))
        say(audience, event->file, "warning: ", event->text);
}

static void print_summary(const struct audience *audience, const samepix_report *made) {
    const int64_t unshown = audience->running.verbose ? 0 : audience->warnings - SHOWN_WARNINGS;
    char more[64] = "";
    if (unshown > 0)
        snprintf(more, sizeof more, "; %" PRId64 " more warnings (see -v)", unshown);
    report(NULL, "%" PRId64 " done, %" PRId64 " skipped, %" PRId64 " failed in %.1f s%s%s", made->totals.done,
           made->totals.skipped, made->totals.failed, (clock_ms() - audience->running.start_ms) / 1000,
           made->notes, more);
}

int audience_part(struct audience *audience, const samepix_report *made, const samepix_error *error,
                  bool prints_json) {
    progress_clear(&audience->progress);
    int status = error ? report_error(NULL, error) : made->totals.skipped ? EXIT_SKIPPED : EXIT_DONE;
    if (!error || (made && made->can_resume == SAMEPIX_ON))
        say_notices(audience);
    buffer_free(&audience->unsaid);
    if (made && made->notes && !audience->running.quiet)
        print_summary(audience, made);
    if (made && prints_json && status != EXIT_USAGE) {
        puts(made->json);
        status = finish_output(status);
    }
    if (!error && audience->running.timings)
        fprintf(stderr, "%s\n", made->timings);
    return status;
}
