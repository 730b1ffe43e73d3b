#include "dataset/inputs/dataset.h"

bool dataset_open(struct dataset *dataset, samepix_error *error) {
    /* As for a tree of PNG files, every shard is opened up into its samples. */
    dataset->request.kind = OUTPUT_TREE;
    dataset->request.image_format = FORMAT_PNG;
    dataset->request.shuffle = NO_SHUFFLE;
    dataset->job = (struct job){.request = &dataset->request, .spool = -1, .totals = &dataset->totals};
    if (!inputs_find(&dataset->request.inputs, &dataset->job.inputs, error))
        return false;
    dataset->totals.passed_over = dataset->job.inputs.passed_over;
    return job_list_samples(&dataset->job, error) &&
           (dataset->job.count || fail(error, SAMEPIX_BAD_INPUT, "found no image"));
}

void dataset_close(struct dataset *dataset) {
    job_free(&dataset->job);
}

bool is_container_file(const char *path) {
    return format_is_shard(format_of_path(path));
}

struct path dataset_describe(const struct dataset *dataset, size_t index) {
    return sample_description(&dataset->job, &dataset->job.samples[index]);
}

/* An array that could not be listed is opened again, so that its error keeps its status. */
static bool is_whole_file(const struct job *job, const struct sample *sample) {
    return sample->kind == SAMPLE_FILE ||
           (sample->kind == SAMPLE_DAMAGE && job->inputs.at[sample->input].format == FORMAT_NPY);
}

const char *dataset_file_name(const struct dataset *dataset, size_t index) {
    const struct sample *sample = &dataset->job.samples[index];
    return is_whole_file(&dataset->job, sample) ? dataset->job.inputs.at[sample->input].path
           : sample->kind == SAMPLE_MEMBERS     ? sample->text
                                                : "";
}

bool dataset_read(const struct dataset *dataset, size_t index, struct dataset_reader *reader,
                  samepix_error *error) {
    const struct sample *sample = &dataset->job.samples[index];
    const struct container *container = dataset->job.containers[sample->input];
    struct fields *fields = &reader->fields;
    if (is_whole_file(&dataset->job, sample) && !(container && container->is_spooled))
        return source_open(&reader->source, dataset_file_name(dataset, index), error);
    if (!sample_load(&dataset->job, sample, &reader->bytes, fields, error))
        return false;
    source_open_memory(&reader->source, fields->image.data, fields->image.size);
    return !fields->embedding ||
           fail(error, SAMEPIX_BAD_INPUT, "the record holds an embedding, not an image");
}

void dataset_reader_free(struct dataset_reader *reader) {
    source_free(&reader->source);
    buffer_free(&reader->bytes);
    fields_free(&reader->fields);
}
