#include "dataset/run/manifest.h"

#include "recipe/releases.h"

enum { MANIFEST_VERSION = 1, CHUNK_BYTES = 1 << 16 };

static bool set_integer(json_t *object, const char *key, int64_t value) {
    return !json_object_set_new(object, key, json_integer(value));
}

static bool describe_input(json_t *line, const struct dataset *dataset, size_t index, int64_t label) {
    const struct item *sample = &dataset->items[index];
    const struct input *input = dataset_input(dataset, index);
    const struct inputs *inputs = &dataset->inputs;
    const char *member = dataset_member(dataset, index);
    const int64_t class = inputs->names_labels ? label : input->label;
    return json_set_text(line, "input", input_file(input)) &&
           (!member || json_set_text(line, "member", member)) &&
           ((sample->kind != ENTRY_RECORD && sample->kind != ENTRY_ROW) ||
            set_integer(line, "record", sample->entry->number)) &&
           (label == NO_LABEL || set_integer(line, "label", label)) &&
           ((uint64_t) class >= inputs->class_count || json_set_text(line, "class", inputs->classes[class]));
}

static bool describe_output(json_t *line, const struct job *job, size_t index,
                            const struct outcome *outcome) {
    const struct mapping *mapping = &outcome->mapping;
    if (!json_set_text(line, "output", output_path(job, index).text) ||
        (job_holds(job, IN_SEGMENTS) && !set_integer(line, "row", outcome->row)) ||
        (job_has_keys(job) && !json_set_text(line, "key", sample_key(job, index).text)))
        return false;
    return !outcome->size.width ||
           (!json_object_update_new(line, json_pack("{s:i,s:i,s:i,s:i,s:f,s:f,s:f,s:f}", "input_width",
                                                    mapping->input.width, "input_height",
                                                    mapping->input.height, "width", outcome->size.width,
                                                    "height", outcome->size.height, "scale_x",
                                                    mapping->scale_x, "scale_y", mapping->scale_y, "offset_x",
                                                    mapping->offset_x, "offset_y", mapping->offset_y)) &&
            (outcome->orientation <= 1 || set_integer(line, "orientation", outcome->orientation)));
}

static bool describe_release(json_t *line, const struct recipe *recipe) {
    const struct step *step = recipe_find(recipe, STEP_RESIZE);
    return !step || json_set_text(line, "like", like_of(&step->resize.method).text);
}

static json_t *start_line(size_t index, enum outcome_status status) {
    static const char *const statuses[] = {"done", "skipped", "filtered"};
    return json_pack("{s:i,s:I,s:s}", "version", MANIFEST_VERSION, "index", (json_int_t)index, "status",
                     statuses[status]);
}

static bool end_line(struct buffer *output, json_t *line, bool is_whole, samepix_error *error) {
    if (is_whole)
        return json_append_line(output, line, error);
    json_decref(line);
    return fail_memory(error);
}

static bool describe_more(json_t *line, json_t *more) {
    const char *key;
    json_t *value;
    json_object_foreach (more, key, value)
        if (*key != '_' && json_object_set(line, key, value))
            return false;
    /* A matrix takes their place. */
    static const char *const axes[] = {"scale_x", "scale_y", "offset_x", "offset_y"};
    for (size_t index = 0; json_object_get(more, "matrix") && index < COUNT_OF(axes); index++)
        json_object_del(line, axes[index]);
    return true;
}

/* An image beside the sample's own has a line with the sample's index. */
static bool append_sample(struct buffer *output, const struct job *job, size_t index,
                          const struct outcome *outcome, samepix_error *error) {
    static const char *const message_keys[] = {"warning", "error", "reason"};
    json_t *line = start_line(index, outcome->status), *skipped;
    sample_tally_put_bucket(&job->totals.tally, outcome, &line);
    if (!end_line(output, line,
                  line && describe_input(line, &job->dataset, index, outcome->label) &&
                      (outcome->status != OUTCOME_DONE || (describe_output(line, job, index, outcome) &&
                                                           describe_release(line, &job->recipe))) &&
                      describe_more(line, outcome->more) &&
                      (!*outcome->message || !json_object_set_new(line, message_keys[outcome->status],
                                                                  json_text(outcome->message))),
                  error))
        return false;
    size_t place;
    json_array_foreach (json_object_get(outcome->more, SKIPPED_FIELDS), place, skipped) {
        line = start_line(index, OUTCOME_SKIPPED);
        const bool is_begun = line && describe_input(line, &job->dataset, index, NO_LABEL);
        json_object_del(line, "member_hex");
        if (!end_line(output, line, is_begun && !json_object_update(line, skipped), error))
            return false;
    }
    return true;
}

/* What is no sample is numbered on from the last one. */
static bool append_ledger(struct buffer *output, const struct dataset *dataset, samepix_error *error) {
    size_t index = dataset->count;
    for (size_t place = 0; place < dataset->ledger.count; place++) {
        const struct ledger_line *entry = &dataset->ledger.lines[place];
        if (entry->kind == LEDGER_WARNING)
            continue;
        json_t *line = start_line(index++, OUTCOME_SKIPPED);
        if (!end_line(output, line,
                      line && json_set_text(line, "input", entry->path) &&
                          (!entry->member || json_set_text(line, "member", entry->member)) &&
                          !json_object_set_new(line, "error", json_text(entry->text)),
                      error))
            return false;
    }
    return true;
}

static bool flush(struct output_file *file, struct buffer *text, samepix_error *error) {
    const struct bytes lines = bytes_of_buffer(text);
    text->size = 0;
    return output_file_write(file, lines, error);
}

bool manifest_write(struct output_file *file, struct job *job, samepix_error *error) {
    struct buffer text = {0};
    struct outcome outcome;
    bool done = true;
    for (size_t index = job->first; done && index < job->end; index++)
        done = job_recall(job, index, &outcome, error) && append_sample(&text, job, index, &outcome, error) &&
               (text.size < CHUNK_BYTES || flush(file, &text, error));
    done = done && (!job_tells_ledger(job) || append_ledger(&text, &job->dataset, error)) &&
           flush(file, &text, error);
    buffer_free(&text);
    return done && output_file_commit(file, error);
}
