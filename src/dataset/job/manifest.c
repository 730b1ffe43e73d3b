#include "dataset/job/manifest.h"

enum { MANIFEST_VERSION = 1, CHUNK_BYTES = 1 << 16 };

static bool set_integer(json_t *object, const char *key, int64_t value) {
    return !json_object_set_new(object, key, json_integer(value));
}

static bool describe_input(json_t *line, const struct job *job, const struct sample *sample, int64_t label) {
    const struct input *input = &job->inputs.at[sample->input];
    return json_set_text(line, "input", input->path) &&
           (sample->kind != SAMPLE_MEMBERS || json_set_text(line, "member", sample->text)) &&
           ((sample->kind != SAMPLE_RECORD && sample->kind != SAMPLE_ROW) ||
            set_integer(line, "record", sample->number)) &&
           (label == NO_LABEL || set_integer(line, "label", label)) &&
           (input->label < 0 || json_set_text(line, "class", job->inputs.classes[input->label]));
}

static bool describe_output(json_t *line, const struct job *job, size_t index,
                            const struct outcome *outcome) {
    const struct mapping *mapping = &outcome->mapping;
    if (!json_set_text(line, "output", output_path(job, index).text) ||
        (job_has_segments(job) && !set_integer(line, "row", outcome->row)) ||
        (job->request->format == FORMAT_TAR &&
         !json_set_text(line, "key", sample_key(job, &job->samples[index]).text)))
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

static bool append_line(struct buffer *output, const struct job *job, size_t index,
                        const struct outcome *outcome, samepix_error *error) {
    json_t *line = json_pack("{s:i,s:I,s:s}", "version", MANIFEST_VERSION, "index", (json_int_t)index,
                             "status", outcome->is_skipped ? "skipped" : "done");
    if (line && describe_input(line, job, &job->samples[index], outcome->label) &&
        (outcome->is_skipped || describe_output(line, job, index, outcome)) &&
        (!*outcome->message ||
         !json_object_set_new(line, outcome->is_skipped ? "error" : "warning", json_text(outcome->message))))
        return json_append_line(output, line, error);
    json_decref(line);
    return fail_memory(error);
}

bool manifest_open(struct output_file *file, const char *path, samepix_error *error) {
    if (is_stream(path))
        return output_file_open(file, path, error) || fail_in(error, path);
    const struct path partial = hidden_beside(path, "partial");
    if ((file->descriptor = create_locked_empty_file(partial.text, error)) < 0)
        return false;
    file->path = strdup(path);
    file->temporary = strdup(partial.text);
    return (file->path && file->temporary) || fail_memory(error);
}

bool manifest_write(struct output_file *file, const struct job *job, struct journal *journal,
                    samepix_error *error) {
    struct buffer text = {0};
    struct outcome outcome;
    bool done = true;
    for (size_t index = job->first; done && index < job->end; index++) {
        done = journal_read(journal, job->samples[index].entry, &outcome, error) &&
               append_line(&text, job, index, &outcome, error);
        if (done && (text.size >= CHUNK_BYTES || index + 1 == job->end)) {
            done = write_all(file->descriptor, text.data, text.size, error) ||
                   fail_in(error, output_name(job->manifest.text));
            text.size = 0;
        }
    }
    buffer_free(&text);
    return done && (output_file_commit(file, error) || fail_in(error, output_name(job->manifest.text)));
}
