#include "dataset/run/stamps.h"

#include "base/parallel.h"

/* Stamping fewer files than this takes less time than starting a thread. */
enum { STAMPS_PER_TASK = 256 };

static void stamp_sample(const struct job *job, size_t index) {
    struct item *sample = &job->dataset.items[index];
    const struct input *input = dataset_input(&job->dataset, index);
    const struct file_state state = input_state(input);
    const int64_t facts[] = {state.size,
                             state.seconds,
                             state.nanoseconds,
                             state.mode,
                             sample->entry ? sample->entry->offset : 0,
                             sample->label,
                             (int64_t)sample->key_suffix};
    sample->existed = state.mode;
    if (!input->shard)
        job->dataset.inputs.at[sample->input].inode = state.inode;
    sample->stamp = hash_bytes(facts, sizeof facts, hash_text(input->path, hash_text(input->name, 0)));
    sample->stamp = pairing_stamp(&job->pairing, index, sample->stamp);
    if (job_holds(job, MIRRORS))
        sample->stamp = hash_text(output_path(job, index).text + strlen(job->prefix.text), sample->stamp);
}

static void stamp_some(void *context, int64_t task, int thread) {
    const struct job *job = context;
    const size_t first = job->first + (size_t)task * STAMPS_PER_TASK;
    for (size_t index = first; index < MIN(first + STAMPS_PER_TASK, job->end); index++)
        stamp_sample(job, index);
}

/* In a segment, a sample's place depends on all the samples before it. */
void stamp_samples(struct job *job) {
    const int64_t tasks = (int64_t)DIVIDE_UP(job->end - job->first, STAMPS_PER_TASK);
    parallel_for((int)MIN(job->request.workers.threads, tasks), tasks, stamp_some, job);
    for (size_t index = job->first; job_holds(job, IN_SEGMENTS) && index < job->end; index++) {
        const struct segment segment = segment_of(job, index);
        struct item *sample = &job->dataset.items[index];
        sample->stamp = hash_number((int64_t)sample->stamp,
                                    index > segment.first ? sample[-1].stamp : (uint64_t)segment.number);
    }
}
