/* What a job says at its end. */
#include <inttypes.h>
#include <stdlib.h>

#include "dataset/run/run.h"

enum { TOTALS_VERSION = 1 };

static void add_note(struct text *notes, int64_t count, const char *text) {
    if (count > 0)
        text_add(notes, "; %" PRId64 " %s", count, text);
}

static void write_notes(const struct job *job, bool is_finished, struct text *notes) {
    const struct totals *totals = &job->totals;
    add_note(notes, totals->shown.filtered, "left out by --min-size");
    sample_tally_summarise(&totals->tally, notes);
    add_note(notes, totals->shown.resumed, "kept from an earlier run");
    add_note(notes, totals->removed, "files of an earlier run removed");
    add_note(notes, totals->passed_over, "passed over as not images");
    if (job->dataset.ledger.companions)
        text_add(notes, ", of which %" PRId64 " share an image's name", job->dataset.ledger.companions);
    add_note(notes, totals->left_fields,
             job_holds(job, HOLDS_ROWS)
                 ? "captions, labels or other fields left behind, as a stack has no place for them"
                 : "captions, labels or other fields left behind");
    add_note(notes, totals->rotated,
             job->recipe.exif != EXIF_IGNORE ? "rotated by EXIF tags"
                                             : "with an EXIF rotation that was ignored (see --exif)");
    if (is_finished && job->request.whole.preview)
        text_add(notes, "; drawn on %s, and nothing else was written", job->request.whole.preview);
    if (!is_finished && totals->can_resume)
        text_add(notes, "; --resume goes on from here");
    if (!is_finished && job_holds(job, HOLDS_ROWS) && !job->request.on_error && totals->met_bad_input)
        text_add(notes, "; --on-error skip leaves bad inputs out");
}

static bool has_summary(const struct job *job, bool is_finished) {
    const samepix_totals *shown = &job->totals.shown;
    return !job->request.is_dry && (!job->is_lone || shown->filtered || job->totals.tally.objects.dropped) &&
           (is_finished || shown->done || shown->skipped || shown->failed);
}

static json_t *totals_json(const struct job *job) {
    const struct totals *totals = &job->totals;
    const struct {
        const char *key;
        int64_t count;
        bool is_rare;
    } counts[] = {
        {"version", TOTALS_VERSION},
        {"samples", totals->shown.samples},
        {"done", totals->shown.done},
        {"skipped", totals->shown.skipped},
        {"failed", totals->shown.failed},
        {"resumed", totals->shown.resumed},
        {"passed_over", totals->passed_over},
        {"rotated", totals->rotated},
        {"filtered", totals->shown.filtered, true},
        {"companions", job->dataset.ledger.companions, true},
        {"left_fields", totals->left_fields, true},
        {"removed", totals->removed, true},
    };
    json_t *object = json_object();
    for (size_t index = 0; index < COUNT_OF(counts); index++)
        if (counts[index].count || !counts[index].is_rare)
            json_put(&object, counts[index].key, json_integer(counts[index].count));
    sample_tally_put_totals(&totals->tally, &object);
    return object;
}

samepix_report *job_report(const struct job *job, bool is_finished) {
    const struct path timings =
        timings_text(&job->totals.timings, job->start_ms, job->request.options.method.isa,
                     job->request.workers.device.on_cuda);
    struct buffer json = {0};
    struct text notes = {0};
    samepix_error unread;
    write_notes(job, is_finished, &notes);
    const size_t notes_size = strlen(text_string(&notes)) + 1;
    samepix_report *report = json_append_line(&json, totals_json(job), &unread) && text_check(&notes, &unread)
                                 ? malloc(sizeof *report + json.size + strlen(timings.text) + 1 + notes_size)
                                 : NULL;
    if (report) {
        char *at = (char *)(report + 1);
        json.data[json.size - 1] = '\0';
        *report =
            (samepix_report){job->totals.shown, memcpy(at, json.data, json.size),
                             memcpy(at + json.size, text_string(&notes), notes_size),
                             memcpy(at + json.size + notes_size, timings.text, strlen(timings.text) + 1)};
        report->can_resume = !is_finished && job->totals.can_resume ? SAMEPIX_ON : SAMEPIX_OFF;
        report->notes = has_summary(job, is_finished) ? report->notes : NULL;
    }
    buffer_free(&json);
    text_free(&notes);
    return report;
}
