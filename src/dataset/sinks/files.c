/* A file for each sample: in a folder that mirrors the input, or one that the user has named. */
#include "dataset/job/replacing.h"
#include "dataset/sinks/array_stream.h"
#include "dataset/sinks/sink.h"

static enum format format_of(const struct job *job, size_t index) {
    return item_format(job, &job->dataset.items[index]);
}

static bool fail_fatally(struct product *product) {
    product->fate = FATE_FATAL;
    return false;
}

static bool open_output(const struct job *job, const char *path, struct output_file *file,
                        samepix_error *error) {
    const bool done = (job_holds(job, MIRRORS) ? partial_open_locked : output_file_open)(file, path, error);
    file->skips_sync = job_holds(job, MIRRORS) && *job->state.text;
    return done;
}

static bool should_stop(void *turn) {
    return turn_should_stop(turn);
}

static bool commit_array(const struct conversion *conversion, struct output_file *file, const char *path,
                         struct product *product) {
    const struct job *job = conversion->job;
    product->is_confirmed = job->dataset.items[conversion->index].is_doubted && *file->temporary.text &&
                            files_are_equal(file->temporary.text, path);
    if (conversion->only_compares)
        return job_may_write(job, conversion->index, &(struct product_file){path, file->temporary.text},
                             &product->error);
    return output_file_commit(file, &product->error);
}

/* A large batch of images goes a few at a time. */
static bool stream_array(struct sink *sink, struct conversion *conversion, struct product *product,
                         bool *is_taken) {
    const struct job *job = sink->job;
    size_t sides;
    dataset_sides(&job->dataset, conversion->index, &sides);
    if (conversion->pipeline != &conversion->sample.plain || job->recipe.min_size || sides ||
        conversion->reader.fields.others.size || whole_options_are_used(&job->request.whole))
        return true;
    struct array_stream stream = {conversion->pipeline,
                                  &conversion->reader.source,
                                  conversion->format,
                                  dataset_memory(&job->dataset.request),
                                  job_draws(job, conversion->index),
                                  should_stop,
                                  conversion->turn};
    if (!(*is_taken = array_stream_applies(&stream)))
        return true;
    const struct path path = output_path(job, conversion->index);
    struct output_file file = {0};
    turn_take_pixels(conversion->turn, &(struct image){0}, array_stream_bytes(stream.memory) / 2);
    const bool is_open = open_output(job, path.text, &file, &product->error);
    if (job->is_lone && *file.temporary.text)
        job_tell_writing(sink->job, 0);
    const bool is_made = is_open && array_stream_run(&stream, &file, &product->error);
    const bool done = is_made && commit_array(conversion, &file, path.text, product);
    output_file_abandon(&file, false);
    product->outcome.end = file.size;
    if (!done && (!is_open || is_made || stream.output_failed || stream.result.device_failed ||
                  product->error.status == SAMEPIX_STOPPED))
        return fail_fatally(product);
    return done && product_describe(product, &stream.result);
}

/* One name that no folder can hold must not end a job. */
static bool check_name(const struct job *job, const char *path, samepix_error *error) {
    for (const char *at = path + strlen(job->prefix.text); *at; at += strcspn(at, "/"), at += *at == '/')
        if (strcspn(at, "/") > NAME_MAX)
            return fail(error, SAMEPIX_BAD_INPUT, "the name is too long for a file");
    return true;
}

static bool is_written(const struct product *product, const struct product_file *own) {
    for (struct product_file file = {0}; product_next_file(product, &file);)
        if (!product_file_is_written(&file))
            return false;
    return product_file_is_written(own);
}

static bool pack(struct sink *sink, struct conversion *conversion, struct product *product) {
    const struct job *job = sink->job;
    samepix_error *error = &product->error;
    if (!conversion_encode(conversion, &conversion->encoded, product) || !deliver_parts(conversion, product))
        return false;
    const struct path path = output_path(job, conversion->index);
    const struct product_file own = {path.text, "", conversion->reader.fields.image};
    product->outcome.end = (int64_t)own.content.size;
    if (conversion->only_compares)
        return job_may_write(job, conversion->index, &own, error) || fail_fatally(product);
    product->is_confirmed = job->dataset.items[conversion->index].is_doubted && is_written(product, &own);
    if (product->is_confirmed)
        return true;
    if (job_holds(job, MIRRORS))
        return check_name(job, path.text, error) &&
               (product_write(product, path.text, own.content, error) || fail_fatally(product));
    return (product_write(product, NULL, (struct bytes){0}, error) &&
            write_whole_file(path.text, (struct bytes){0}, own.content, false, error)) ||
           fail_fatally(product);
}

static bool make_folder(const char *path, samepix_error *error) {
    return make_folders_above(path) || fail_file(error, folder_of(path).text, "cannot create");
}

/* A class keeps its folder, and so its number, even if none of its images is written. */
static bool keep_folders(struct sink *sink, samepix_error *error) {
    const struct job *job = sink->job;
    const struct buffer *classes = &job->dataset.inputs.class_folders;
    samepix_error unread;
    for (size_t index = job->first; index < job->end; index++) {
        const struct item *item = &job->dataset.items[index];
        if (!item->has_output && dataset_is_file(&job->dataset, index) &&
            check_name(job, output_path(job, index).text, &unread) &&
            !make_folder(output_path(job, index).text, error))
            return false;
    }
    for (size_t at = 0; at < classes->size; at += strlen((const char *)classes->data + at) + 1)
        if (!make_folder(
                path_of("%s%s/.", job->prefix.text, confined_name((const char *)classes->data + at).text)
                    .text,
                error))
            return false;
    return true;
}

static bool names_tree(struct job *job, bool is_one_image) {
    const int format = job->request.format;
    return names_folder(job->output, !is_one_image && (!format || format_is_picture(format_asked(job))));
}

static bool names_file(struct job *job, bool is_one_image) {
    if (is_one_image && !format_asked(job) && format_of_path(job->output))
        job->request.image_format = format_of_path(job->output);
    return is_one_image;
}

const struct sink_type tree_sink = {
    names_tree, HOLDS_FILES | MIRRORS, sizeof(struct sink), format_of, stream_array,
    pack,       .finish = keep_folders};
const struct sink_type file_sink = {
    names_file, HOLDS_FILES | ONE_SAMPLE, sizeof(struct sink), format_of, stream_array, pack};
