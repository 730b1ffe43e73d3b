#include "diagnose/compare/report.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/number.h"
#include "diagnose/option_set.h"

enum { WIDEST_LABEL = 40, VALUES_LINE_WIDTH = 120, TABLE_GAP = 4 };

bool compare_report_exceeds(const struct compare_report *report) {
    for (int index = 0; report->tolerance >= 0 && index < report->count; index++)
        if (tally_exceeds(&report->tallies[index], report->tolerance))
            return true;
    return false;
}

/* The characters that text_add_name() prints. */
static int name_width(const char *name) {
    struct text text = {0};
    int width = 0;
    text_add_name(&text, name);
    for (const char *byte = text_string(&text); *byte; byte++)
        width += (*byte & 0xc0) != 0x80;
    text_free(&text);
    return width;
}

/* A name that is too wide gets a line of its own. */
static void add_padded(struct text *text, const char *name, int width) {
    const int length = name_width(name);
    text_add_name(text, name);
    text_add(text, "%s%*s", length > width ? "\n" : "", length > width ? width : width - length, "");
}

static void add_figures(struct text *text, const struct difference *difference) {
    if (!difference->samples)
        text_add(text, "  %8s %9s %9s %8s", "-", "-", "-", "-");
    else
        text_add(text, "  %8s %9.4g %9.3g %8.1f", difference_percentage(difference).text, difference->largest,
                 difference_mean(difference), difference_psnr(difference));
}

static void add_row(struct text *text, const struct compare_report *report, int index, int label_width) {
    const struct tally *tally = &report->tallies[index];
    char identical[48];
    if (report->single)
        snprintf(identical, sizeof identical, "%s", tally->differing_files ? "no" : "yes");
    else
        snprintf(identical, sizeof identical, "%" PRId64 "/%" PRId64, tally->files - tally->differing_files,
                 tally->files);
    add_padded(text, report->labels[index], label_width);
    const size_t start = text->bytes.size;
    text_add(text, "  %9s", index ? identical : "(first)");
    if (tally->differing_files)
        add_figures(text, &tally->difference);
    const int indent = label_width + (int)(text->bytes.size - start);
    for (int cause = 0; cause < tally->cause_count; cause++) {
        text_add(text, "%s%*s  %s", cause ? "\n" : "", cause ? indent : 0, "",
                 tally->causes[cause].cause.text);
        if (tally->causes[cause].cause.hint)
            text_add(text, " (%s)", tally->causes[cause].cause.hint);
        if (!report->single)
            text_add(text, ", in %" PRId64 " file%s%s", tally->causes[cause].files,
                     tally->causes[cause].files > 1 ? "s" : "",
                     tally->causes[cause].varies ? " (details vary)" : "");
    }
    text_add(text,
             !tally->differing_files || tally->cause_count ? "\n"
             : report->contenders[0].is_file
                 ? "  unknown; give the photo and its --preset, --model or --recipe in place of the first\n"
                 : "  unknown; if it is of this photo, 'samepix identify' tries other recipes\n");
}

static void add_mend(struct text *text, const struct mend *mend) {
    if (*mend->options.text)
        text_add(text, "\n%s, %s:\n  %s\n",
                 mend->stands_alone ? "In place of the recipe" : "On top of the recipe",
                 mend->reproduces ? "these options reproduce the file"
                                  : "these options come nearest, but do not reproduce the file",
                 mend->options.text);
}

static void add_worst_files(struct text *text, const struct compare_report *report, int index) {
    const struct tally *tally = &report->tallies[index];
    if (!tally->worst_count)
        return;
    text_add(text, "\nWorst files for ");
    text_add_name(text, report->labels[index]);
    text_add(text, ":\n  %8s %9s %9s %8s\n", "differ", "largest", "mean", "PSNR dB");
    for (const struct worst_file *file = tally->worst; file < tally->worst + tally->worst_count; file++) {
        add_figures(text, &file->difference);
        text_add(text, "  ");
        text_add_name(text, report->name_sample(report->samples, file->sample).text);
        text_add(text, file->comparable ? "\n" : " (another size)\n");
    }
}

static const char *sample_text(const struct image *image, size_t index, char text[REAL_TEXT_SIZE]) {
    const double value = image_sample(image, index);
    snprintf(text, REAL_TEXT_SIZE, type_is_integer(image->picture.shape.type) ? "%.0f" : "%.6g", value);
    return text;
}

static int cell_width(const struct image *image) {
    char number[REAL_TEXT_SIZE];
    int width = 0;
    for (size_t index = 0; index < image_sample_count(image); index++)
        width = MAX(width, (int)strlen(sample_text(image, index, number)));
    return width + 1;
}

/* One channel of images [start, end) side by side. A batch runs on downwards. */
static void add_value_rows(struct text *text, const struct compare_report *report, int start, int end,
                           int32_t channel, const int *cells, const int *widths) {
    char number[REAL_TEXT_SIZE];
    int64_t rows = 0;
    for (int index = start; index < end; index++) {
        const struct image *image = report->single->images[index];
        rows = MAX(rows, image->count * image->picture.shape.height);
        add_padded(text, report->labels[index],
                   index + 1 < end ? widths[index] : name_width(report->labels[index]));
    }
    for (int64_t y = 0; y < rows; y++) {
        text_add(text, "\n");
        int owed = 0;
        for (int index = start; index < end; owed += widths[index++]) {
            const struct image *image = report->single->images[index];
            const samepix_shape shape = image->picture.shape;
            if (y >= image->count * shape.height || channel >= shape.channels)
                continue;
            for (int32_t x = 0; x < shape.width; x++, owed = 0) {
                const int64_t sample = (y * shape.width + x) * shape.channels + channel;
                text_add(text, "%*s", owed + cells[index] - !x, sample_text(image, (size_t)sample, number));
            }
            owed = 1 - cells[index] * shape.width;
        }
    }
    text_add(text, "\n");
}

static void add_values(struct text *text, const struct compare_report *report) {
    int cells[MAX_CONTENDERS], widths[MAX_CONTENDERS];
    int32_t channels = 0;
    for (int index = 0; index < report->count; index++) {
        const struct image *image = report->single->images[index];
        cells[index] = cell_width(image);
        widths[index] =
            MAX(cells[index] * image->picture.shape.width, name_width(report->labels[index])) + TABLE_GAP;
        channels = MAX(channels, image->picture.shape.channels);
    }
    for (int32_t channel = 0; channel < channels; channel++) {
        text_add(text, "\nChannel %d\n", channel);
        for (int start = 0, end = 0; start < report->count; start = end) {
            for (int used = 0; end < report->count && (!used || used + widths[end] <= VALUES_LINE_WIDTH);)
                used += widths[end++];
            add_value_rows(text, report, start, end, channel, cells, widths);
        }
    }
}

void compare_report_text(const struct compare_report *report, struct text *text) {
    int width = 0;
    for (int index = 0; index < report->count; index++)
        width = MAX(width, MIN(name_width(report->labels[index]), WIDEST_LABEL));
    text_add(text, "%*s  %9s  %8s %9s %9s %8s  cause\n", width, "", "identical", "differ", "largest", "mean",
             "PSNR dB");
    for (int index = 0; index < report->count; index++)
        add_row(text, report, index, width);
    add_mend(text, &report->mend);
    for (int index = 0; !report->single && index < report->count; index++)
        add_worst_files(text, report, index);
    if (report->with_values)
        add_values(text, report);
}

static json_t *difference_json(const struct difference *difference) {
    const double unknown = difference->samples ? 0 : NAN;
    return json_pack("{sI sI so so so so so}", "samples", (json_int_t)difference->samples,
                     "differing_samples", (json_int_t)difference->differing, "differing_share",
                     json_finite(unknown + difference_share(difference)), "max_error",
                     json_finite(unknown + difference->largest), "mean_error",
                     json_finite(unknown + difference_mean(difference)), "psnr",
                     json_finite(difference_psnr(difference)), "peak",
                     json_finite(unknown + difference->peak));
}

static void put_image(json_t **entry, const struct image *image, bool with_values) {
    const samepix_shape shape = image->picture.shape;
    json_put(entry, "width", json_integer(shape.width));
    json_put(entry, "height", json_integer(shape.height));
    json_put(entry, "channels", json_integer(shape.channels));
    json_put(entry, "dtype", json_string(name_of(type_names, (int)shape.type)));
    if (!with_values)
        return;
    json_t *values = json_array();
    for (size_t index = 0; index < image_sample_count(image); index++) {
        const double value = image_sample(image, index);
        json_push(&values,
                  type_is_integer(shape.type) ? json_integer((json_int_t)value) : json_finite(value));
    }
    json_put(entry, "values", values);
}

static json_t *result_json(const struct compare_report *report, int index) {
    const struct tally *tally = &report->tallies[index];
    json_t *entry = difference_json(&tally->difference), *causes = json_array(), *worst = json_array();
    for (const struct counted_cause *cause = tally->causes; cause < tally->causes + tally->cause_count;
         cause++)
        json_push(&causes, json_pack("{ss ss ss* sI}", "kind", cause->cause.kind, "text", cause->cause.text,
                                     "hint", cause->cause.hint, "files", (json_int_t)cause->files));
    for (const struct worst_file *file = tally->worst; file < tally->worst + tally->worst_count; file++)
        json_push(&worst, json_with_path(difference_json(&file->difference),
                                         report->name_sample(report->samples, file->sample).text));
    if (!report->contenders[index].is_file) {
        json_put(&entry, "label", json_text(report->labels[index]));
        json_put(&entry, "method",
                 json_words(method_text(contender_method(&report->contenders[index])).text));
    } else {
        entry = json_with_path(entry, report->labels[index]);
    }
    json_put(&entry, "identical", json_boolean(!tally->differing_files));
    json_put(&entry, "differing_files", json_integer(tally->differing_files));
    json_put(&entry, "other_size_files", json_integer(tally->incomparable_files));
    json_put(&entry, "causes", causes);
    json_put(&entry, "worst", worst);
    if (index && *report->mend.options.text)
        json_put(&entry, "mend",
                 json_pack("{so sb sb}", "options", json_words(report->mend.options.text), "reproduces",
                           report->mend.reproduces, "stands_alone", report->mend.stands_alone));
    if (report->single)
        put_image(&entry, report->single->images[index], report->with_values);
    return entry;
}

json_t *compare_report_json(const struct compare_report *report) {
    json_t *results = json_array();
    bool identical = true;
    for (int index = 0; index < report->count; index++) {
        json_push(&results, result_json(report, index));
        identical = identical && !report->tallies[index].differing_files;
    }
    return json_pack(
        "{si sb so sI sI so}", "version", REPORT_VERSION, "identical", identical, "within_tolerance",
        report->tolerance < 0 ? json_null() : json_boolean(!compare_report_exceeds(report)), "files",
        (json_int_t)report->tallies[0].files, "skipped", (json_int_t)report->skipped, "results", results);
}
