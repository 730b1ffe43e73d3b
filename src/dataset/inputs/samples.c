/* The list of a job's samples: their labels, their order and their bytes. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "codecs/tensor/npy.h"
#include "dataset/containers/fields.h"
#include "dataset/inputs/labels.h"
#include "dataset/job/job.h"

/* SplitMix64 and Fisher-Yates. The manual gives both, so a seed's order never changes. */
static uint64_t next_random(uint64_t *state) {
    uint64_t bits = *state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

static void shuffle(struct sample *samples, size_t count, uint64_t seed) {
    for (; count > 1; count--) {
        struct sample *other = &samples[next_random(&seed) % count];
        const struct sample last = samples[count - 1];
        samples[count - 1] = *other;
        *other = last;
    }
}

static bool label_from_file(struct job *job, const char *path, samepix_error *error) {
    struct source source = {0};
    struct buffer labels = {0};
    bool done = source_open(&source, path, error) && source_fill(&source, SIZE_MAX, error) &&
                labels_parse((struct bytes){source.next, source.available}, &labels, error);
    if (done && labels.size != job->count * sizeof(int64_t))
        done = fail(error, SAMEPIX_BAD_INPUT, "there are %zu labels for %zu samples",
                    labels.size / sizeof(int64_t), job->count);
    for (size_t index = 0; done && index < job->count; index++)
        job->samples[index].label = ((const int64_t *)labels.data)[index];
    buffer_free(&labels);
    source_free(&source);
    return done || fail_in(error, path);
}

bool job_list_samples(struct job *job, samepix_error *error) {
    const struct batch_request *request = job->request;
    struct buffer samples = {0};
    job->containers = calloc(job->inputs.count + 1, sizeof(struct container *));
    bool done = job->containers ? buffer_reserve(&samples, job->inputs.count * sizeof *job->samples, error)
                                : fail_memory(error);
    for (size_t input = 0; done && input < job->inputs.count; input++)
        done = list_input(job, input, &samples, error);
    job->samples = (struct sample *)samples.data;
    job->count = samples.size / sizeof *job->samples;
    for (size_t index = 0; request->inputs.with_classes && index < job->count; index++)
        job->samples[index].label = job->inputs.at[job->samples[index].input].label;
    done = done && (!request->labels_file || label_from_file(job, request->labels_file, error));
    if (done && request->shuffle != NO_SHUFFLE)
        shuffle(job->samples, job->count, (uint64_t)request->shuffle);
    return done;
}

void job_free(struct job *job) {
    for (size_t index = 0; index < job->count; index++)
        free(job->samples[index].text);
    for (size_t index = 0; job->containers && index < job->inputs.count; index++)
        free(job->containers[index]);
    if (job->spool >= 0)
        close(job->spool);
    free(job->samples);
    free(job->containers);
    inputs_free(&job->inputs);
}

static bool read_bytes(const struct job *job, const struct sample *sample, struct buffer *output,
                       samepix_error *error) {
    const struct container *container = job->containers[sample->input];
    if (sample->kind == SAMPLE_DAMAGE)
        return fail(error, SAMEPIX_BAD_INPUT, "%s", sample->text);
    if (sample->size > MAX_SAMPLE_BYTES)
        return fail(error, SAMEPIX_TOO_LARGE, "the sample is larger than the limit of %d MiB",
                    MAX_SAMPLE_BYTES >> 20);
    const int descriptor =
        container->is_spooled ? job->spool : open(job->inputs.at[sample->input].path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return fail_errno(error, "cannot open");
    const bool done =
        (sample->kind != SAMPLE_ROW ||
         npy_write_header_as(container->descr, &container->row, output, error)) &&
        read_range(descriptor, container->start + sample->offset, (size_t)sample->size, output, error);
    if (!container->is_spooled)
        close(descriptor);
    return done;
}

bool sample_load(const struct job *job, const struct sample *sample, struct buffer *storage,
                 struct fields *fields, samepix_error *error) {
    fields_clear(fields);
    storage->size = 0;
    if (!read_bytes(job, sample, storage, error))
        return false;
    const struct bytes bytes = fields->image = bytes_of_buffer(storage);
    return sample->kind == SAMPLE_MEMBERS
               ? fields_from_members(job->request, bytes, fields, error)
               : sample->kind != SAMPLE_RECORD || fields_from_record(job->request, bytes, fields, error);
}

struct path sample_description(const struct job *job, const struct sample *sample) {
    const char *path = input_name(job->inputs.at[sample->input].path);
    switch (sample->kind) {
    case SAMPLE_MEMBERS: return path_of("%s: %s", path, sample->text);
    case SAMPLE_RECORD: return path_of("%s: record %" PRId64, path, sample->number);
    case SAMPLE_ROW: return path_of("%s: row %" PRId64, path, sample->number);
    default: return path_of("%s", path);
    }
}
