#include "dataset/sinks/sink.h"

/* The first that fits is taken. */
static const struct sink_type *const sinks[] = {&sheet_sink, &tree_sink, &shard_sink, &stack_sink,
                                                &file_sink};

/* With a shard's name, --format png is the format of its images. */
const struct container *container_asked(const struct job *job) {
    const struct container *named = container_of_path(job->output);
    const bool goes_by_name = !job->request.format || format_is_image(format_asked(job));
    return goes_by_name && named && named->pack && !names_compressed(job->output)
               ? named
               : container_of_id(job->request.format);
}

enum format format_asked(const struct job *job) {
    return container_of_id(job->request.format) ? FORMAT_UNKNOWN : (enum format)job->request.format;
}

static struct path written_extensions(void) {
    struct path list = {""};
    for (int format = FORMAT_UNKNOWN + 1; format < FORMAT_COUNT; format++)
        if (format_for_writing((enum format)format) == (enum format)format)
            list = path_of("%s.%s, ", list.text, format_extension((enum format)format));
    return list;
}

static bool check_extension(const struct job *job, samepix_error *error) {
    static const char *const unwritten[] = {".npz", ".pt", ".pdf",  ".zip", ".pth",
                                            ".pkl", ".h5", ".hdf5", ".mat", NULL};
    const char *extension = extension_of(job->output);
    return job->request.format || format_of_path(extension) || container_asked(job) ||
           is_folder(job->output) ||
           !(is_image_extension(extension) || names_compressed(extension) ||
             has_extension_among(extension, unwritten)) ||
           fail(error, SAMEPIX_BAD_REQUEST,
                "samepix does not write %s files; use %s.tar or .tfrecord, or give --format", extension,
                written_extensions().text);
}

bool sink_choose(struct job *job, bool is_one_image, samepix_error *error) {
    if (!check_extension(job, error))
        return false;
    if (container_of_id(job->request.format) && names_folder(job->output, false))
        return fail(error, SAMEPIX_BAD_REQUEST, "name the shards, as in -o 'FOLDER/train-%%05d.tar'");
    for (size_t row = 0; row < COUNT_OF(sinks); row++) {
        if (!sinks[row]->fits(job, is_one_image))
            continue;
        job->sink = sinks[row];
        job->writes_stream = !(job->sink->holds & MIRRORS) && is_stream(job->output);
        job->holds = job->sink->holds & ~(job->writes_stream ? HOLDS_FILES : 0U);
        if (!job_holds(job, HOLDS_ROWS) && format_asked(job))
            job->request.image_format = format_asked(job);
        return true;
    }
    return fail(error, SAMEPIX_BAD_REQUEST,
                "many images need -o FOLDER/, or a .npy, .safetensors, .raw, .tar or .tfrecord output");
}
