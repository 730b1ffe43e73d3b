/* samepix check. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/limits.h"
#include "base/parallel.h"
#include "tools/check/inspection.h"
#include "tools/common/print.h"
#include "tools/common/progress.h"
#include "tools/common/shared_options.h"

struct settings {
    struct decode_options decode;
    struct dataset dataset;
    struct whole_options whole;
    struct survey survey;
    bool json, strict, quiet;
    unsigned ignored;
    int32_t threads;
};

struct scan {
    const struct settings *settings;
    int64_t listed, counts[FINDING_KINDS];
    json_t *files;
    struct progress progress;
};

static size_t inspect_one(void *context, struct turn *turn) {
    const struct settings *settings = ((struct scan *)context)->settings;
    inspect_sample(turn, &settings->survey, &settings->decode);
    return sizeof(struct inspection);
}

static void free_inspector(void *context, void *inspector, bool is_last) {
    inspector_free(inspector);
}

static void forget_notes(void *product) {
    struct inspection *inspection = product;
    json_decref(inspection->notes);
    inspection->notes = NULL;
}

/* `details` has a text for each of the findings. */
static bool list_file(struct scan *scan, const char *path, unsigned findings, const char *const *details,
                      samepix_error *error) {
    if (!(findings &= ~scan->settings->ignored))
        return true;
    const bool as_json = scan->settings->json;
    json_t *entries = as_json ? json_array() : NULL;
    struct text lines = {0};
    for (int finding = 0; finding < FINDING_KINDS; finding++) {
        if (!(findings & FINDING_BIT(finding)))
            continue;
        const char *kind = name_of(finding_names, finding);
        scan->counts[finding]++;
        if (as_json) {
            json_push(&entries, json_pack("{ss so}", "kind", kind, "text", json_text(details[finding])));
            continue;
        }
        text_add_name(&lines, path);
        text_add(&lines, ": %s: ", kind);
        text_add_name(&lines, details[finding]);
        text_add(&lines, "\n");
    }
    if (as_json)
        json_push(&scan->files, json_with_path(json_pack("{so}", "findings", entries), path));
    scan->listed++;
    progress_clear(&scan->progress);
    fputs(text_string(&lines), stdout);
    fflush(stdout);
    const bool done = text_check(&lines, error);
    text_free(&lines);
    return done;
}

static bool list_one(struct scan *scan, const char *path, enum finding finding, const char *detail,
                     samepix_error *error) {
    const char *details[FINDING_KINDS] = {0};
    details[finding] = detail ? detail : "";
    return list_file(scan, path, FINDING_BIT(finding), details, error);
}

static bool list_sample(struct scan *scan, size_t sample, const struct inspection *inspection,
                        samepix_error *error) {
    const struct dataset *dataset = &scan->settings->dataset;
    char texts[FINDING_KINDS][FINDING_TEXT_SIZE];
    const char *details[FINDING_KINDS] = {0};
    for (int finding = 0; finding < FINDING_KINDS; finding++)
        if (inspection->findings & FINDING_BIT(finding))
            details[finding] = finding_text(inspection, (enum finding)finding, texts[finding]);
    if (inspection->findings &&
        !list_file(scan, dataset_describe(dataset, sample).text, inspection->findings, details, error))
        return false;
    size_t place;
    const json_t *skipped;
    json_array_foreach (json_object_get(inspection->notes, SKIPPED_FIELDS), place, skipped)
        if (!list_one(scan, skipped_field_place(dataset, sample, skipped).text, FINDING_UNCHECKED,
                      json_string_value(json_object_get(skipped, "error")), error))
            return false;
    return true;
}

static bool list_ledger(struct scan *scan, samepix_error *error) {
    static const enum finding findings[] = {[LEDGER_UNREAD] = FINDING_UNCHECKED,
                                            [LEDGER_BROKEN] = FINDING_BROKEN,
                                            [LEDGER_WARNING] = FINDING_PACKING};
    const struct ledger *ledger = &scan->settings->dataset.ledger;
    for (size_t index = 0; index < ledger->count; index++) {
        const struct ledger_line *line = &ledger->lines[index];
        if (!list_one(scan, ledger_place(line).text, findings[line->kind], line->text, error))
            return false;
    }
    return true;
}

static bool list_unpaired(void *scan, const struct unpaired *unpaired, samepix_error *error) {
    const struct ledger_line line = {.path = (char *)unpaired->path, .member = (char *)unpaired->member};
    return list_one(scan, ledger_place(&line).text, FINDING_UNPAIRED, unpaired->cause, error);
}

static bool take(void *context, size_t sample, void *inspection, samepix_error *error) {
    struct scan *scan = context;
    const bool done = list_sample(scan, sample, inspection, error);
    forget_notes(inspection);
    progress_update(&scan->progress, (int64_t)sample + 1, (int64_t)scan->settings->dataset.count, 0);
    return done;
}

static bool has_lost_output(void *context) {
    return ferror(stdout);
}

static bool scan_inputs(struct scan *scan, samepix_error *error) {
    const struct dataset *dataset = &scan->settings->dataset;
    const struct runner runner = {0,
                                  dataset->count,
                                  scan->settings->threads,
                                  dataset_memory(&dataset->request),
                                  sizeof(struct inspector),
                                  sizeof(struct inspection),
                                  scan,
                                  NULL,
                                  has_lost_output,
                                  inspect_one,
                                  take,
                                  free_inspector,
                                  forget_notes};
    const bool done = runner_run(&runner, error) || error->status == SAMEPIX_STOPPED;
    progress_clear(&scan->progress);
    return done && list_ledger(scan, error) &&
           pairing_each_unpaired(&scan->settings->survey.pairing, list_unpaired, scan, error);
}

static int summarise(struct scan *scan) {
    const struct settings *settings = scan->settings;
    const size_t samples = settings->dataset.count;
    const int64_t passed_over =
        settings->dataset.ledger.passed_over + set_files_count_plain(&settings->survey.pairing.set_files);
    const int64_t broken = scan->counts[FINDING_BROKEN], unread = broken + scan->counts[FINDING_UNCHECKED] +
                                                                  scan->counts[FINDING_UNPAIRED] +
                                                                  scan->counts[FINDING_BAD_PART];
    const int status = settings->strict && scan->listed ? EXIT_FAILED : unread ? EXIT_SKIPPED : EXIT_DONE;
    if (settings->json) {
        json_t *counts = json_object();
        for (int finding = 0; finding < FINDING_KINDS; finding++)
            json_put(&counts, name_of(finding_names, finding), json_integer(scan->counts[finding]));
        return print_json_line(json_pack("{si sI sI so sO}", "version", REPORT_VERSION, "checked",
                                         (json_int_t)samples, "passed_over", (json_int_t)passed_over,
                                         "counts", counts, "files", scan->files),
                               status);
    }
    if (settings->quiet)
        return finish_output(status);
    report(NULL, "checked %zu image%s: %" PRId64 " broken, %" PRId64 " that loaders read differently",
           samples, samples > 1 ? "s" : "", broken,
           MAX(scan->listed - unread - scan->counts[FINDING_BARE], 0));
    for (int finding = 0; finding < FINDING_KINDS; finding++)
        if (scan->counts[finding])
            report(NULL, "%6" PRId64 " %s: %s", scan->counts[finding], name_of(finding_names, finding),
                   finding_consequences[finding]);
    if (passed_over)
        report(NULL, "%6" PRId64 " more passed over, as plainly not images", passed_over);
    return finish_output(status);
}

static int check(const struct settings *settings) {
    samepix_error error;
    struct scan scan = {settings, .files = json_array()};
    progress_init(&scan.progress, settings->quiet);
    const int status = scan_inputs(&scan, &error) ? summarise(&scan) : report_error(NULL, &error);
    json_decref(scan.files);
    return status;
}

static bool excludes(const void *whole, const struct stat *folder, const char *name) {
    return !name && pairing_excludes(whole, folder);
}

static bool open_inputs(struct settings *settings, samepix_error *error) {
    struct dataset *dataset = &settings->dataset;
    dataset->request.inputs.excludes = excludes;
    dataset->request.inputs.context = &settings->whole;
    return dataset_list(dataset, error) &&
           survey_open(&settings->survey, dataset, &settings->whole, settings->decode.max_pixels, error) &&
           dataset_account(dataset, "found no image", error) &&
           dataset_begin_reading(dataset, 0, dataset->count, error);
}

static int run(const struct command *command, int argc, char **argv) {
    struct settings settings = {.decode.max_pixels = DEFAULT_MAX_PIXELS, .threads = available_cpus()};
    struct operands operands;
    int status = command_parse(command, argc, argv, &settings, &operands);
    if (status != KEEP_GOING)
        return status;
    if (!operands.count && !settings.dataset.request.inputs.list)
        return report_usage("no input; name files or folders, or give --files-from");
    samepix_error error;
    settings.dataset.request.inputs.operands = operands.at;
    settings.dataset.request.inputs.operand_count = operands.count;
    settings.dataset.request.inputs.threads = settings.threads;
    status = open_inputs(&settings, &error) ? check(&settings) : report_error(NULL, &error);
    pairing_close(&settings.survey.pairing);
    dataset_close(&settings.dataset);
    return status;
}

static bool parse_ignored(void *field, const char *text, samepix_error *error) {
    while (*(text += strspn(text, ", "))) {
        char name[64];
        int finding;
        snprintf(name, sizeof name, "%.*s", (int)strcspn(text, ", "), text);
        if (!name_parse(finding_names, name, &finding, error))
            return false;
        *(unsigned *)field |= FINDING_BIT(finding);
        text += strlen(name);
    }
    return true;
}

#define AT(field) offsetof(struct settings, field)

// clang-format off
static const struct option_group options = {"Options", (const struct option_spec[]){
    {"ignore", 0, "KIND,...", "findings to leave out", OPTION_CUSTOM, AT(ignored), finding_names,
     .parse = parse_ignored},
    {"strict", 0, NULL, "exit with 1 if any file is listed", OPTION_FLAG, AT(strict)},
    {"max-pixels", 0, "N", "a larger image is left unchecked", OPTION_INT64, AT(decode.max_pixels),
     .low = 1, .high = HIGHEST_MAX_PIXELS},
    THREADS_OPTION(AT(threads)),
    {"quiet", 'q', NULL, "print no summary", OPTION_FLAG, AT(quiet)},
    {"json", 0, NULL, "print JSON", OPTION_FLAG, AT(json)},
    {0},
}};
// clang-format on

const struct command check_command = {
    .name = "check",
    .summary = "List broken files, and files that common loaders read differently",
    .examples = "  samepix check train/\n"
                "  samepix check masks/ --ignore palette --strict\n"
                "  samepix check train/ --json | jq .counts\n",
    .usage = "[OPTION]... INPUT...",
    .groups = (const struct group_use[]){{&options, 0},
                                         {&dataset_reading_options, AT(dataset.request)},
                                         {&whole_input_options, AT(whole)},
                                         {0}},
    .run = run,
};
