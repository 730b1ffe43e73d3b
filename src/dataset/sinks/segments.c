#include "dataset/sinks/segments.h"

#include <unistd.h>

#include "codecs/tensor/npy.h"

/* When a bad sample stops a job that has made less than this, nothing is left behind. */
enum { WORTH_KEEPING_BYTES = 16 << 20 };

/* A run that was killed just after it named the masks has left their rows under that name. */
static bool find_mask_row(const char *path, struct tensor *row, samepix_error *error) {
    const struct path partial = partial_path(path);
    struct source source = {0};
    struct npy_header header;
    if (file_size(partial.text) < 0)
        partial_reclaim(path);
    const bool is_read =
        source_open(&source, partial.text, error) && npy_read_header(&source, &header, error);
    source_free(&source);
    if (!is_read)
        return error->status != SAMEPIX_NO_MEMORY &&
               fail(error, SAMEPIX_IO_ERROR,
                    "%.300s: the rows of an earlier run are gone; start again with --overwrite", path);
    *row = (struct tensor){header.tensor.type, header.tensor.rank - 1};
    memcpy(row->dims, header.tensor.dims + 1, (MAX_RANK - 1) * sizeof *row->dims);
    return true;
}

static bool open_masks(struct segments *segments, samepix_error *error) {
    const struct path path = mask_stack_path(segments->sink.job, segments->segment);
    struct tensor row = {0};
    return (!segments->last.row || find_mask_row(path.text, &row, error)) &&
           stack_file_open(&segments->masks, path.text, FORMAT_NPY,
                           (int64_t)(segments->segment.end - segments->segment.first), segments->last.row,
                           row, error);
}

static bool recall_last(struct segments *segments, samepix_error *error) {
    struct job *job = segments->sink.job;
    size_t end = segments->segment.first;
    while (end < segments->segment.end && job->dataset.items[end].is_kept)
        end++;
    while (end > segments->segment.first) {
        if (!job_recall(job, --end, &segments->last, error))
            return false;
        segments->last.more = NULL;
        if (segments->last.status == OUTCOME_DONE) {
            segments->last.row++;
            return true;
        }
    }
    segments->last = (struct outcome){0};
    return true;
}

bool segments_open(struct segments *segments, struct segment segment, samepix_error *error) {
    const struct job *job = segments->sink.job;
    segments->segment = segment;
    segments->path = segment_path(job, segment);
    segments->rows = 0;
    segments->has_skips = false;
    segments->sink.is_finished =
        job->dataset.items[segment.first].is_kept && file_size(partial_path(segments->path.text).text) < 0;
    return segments->sink.is_finished ||
           (recall_last(segments, error) && (!job->stacks_masks || open_masks(segments, error)));
}

bool segments_append(struct segments *segments, const struct product *product, struct outcome *outcome,
                     samepix_error *error) {
    outcome->row = segments->rows;
    segments->has_skips |= outcome->status == OUTCOME_SKIPPED;
    segments->rows += outcome->status == OUTCOME_DONE;
    segments->sink.has_work_to_keep |= !product || segments->last.end >= WORTH_KEEPING_BYTES;
    if (!product || outcome->status != OUTCOME_DONE)
        return true;
    segments->last.end += (int64_t)product->bytes.size;
    segments->has_unsynced_files |= product->files.size > 0;
    return product_write(product, NULL, (struct bytes){0}, error) &&
           (!segments->sink.job->stacks_masks ||
            stack_file_append(&segments->masks, bytes_of_buffer(&product->mask_row), error));
}

static bool publish_side(const struct job *job, struct output_file *file, struct closing *closing,
                         samepix_error *error) {
    closing->is_same = closing->is_same && files_are_equal(file->temporary.text, file->path.text);
    return outcome_note_file(&closing->outcome, name_in_state(job, file->path.text).text, file->size,
                             error) &&
           output_file_publish(file, error);
}

/* Its samples' lines come before its name, so that a state answers for every segment that a kill leaves. */
bool segments_publish(struct segments *segments, struct output_file *file, struct output_file *labels,
                      struct closing *closing, samepix_error *error) {
    struct job *job = segments->sink.job;
    if (job->writes_stream)
        return true;
    if ((job->stacks_masks && !stack_file_end(&segments->masks, error)) ||
        !journal_settle(&job->journal, segments->has_unsynced_files ? NEEDS_SYNC : ON_DISK, error))
        return false;
    segments->has_unsynced_files = false;
    if ((closing->is_spared = !segments->rows && segments->has_skips && file_size(file->path.text) > 0)) {
        output_file_abandon(&segments->masks.file, false);
        output_file_abandon(file, false);
        return true;
    }
    closing->outcome.end = file->size;
    closing->outcome.row = segments->rows;
    closing->outcome.label = labels ? 0 : NO_LABEL;
    closing->is_same = job->dataset.items[segments->segment.first].is_doubted &&
                       files_are_equal(file->temporary.text, file->path.text);
    segments->sink.has_work_to_keep = true;
    /* The images of another run must not stand beside these masks or labels. */
    if ((job->stacks_masks || labels) && !closing->is_same)
        unlink(file->path.text);
    return (!job->stacks_masks || publish_side(job, &segments->masks.file, closing, error)) &&
           (!labels || publish_side(job, labels, closing, error)) && output_file_publish(file, error);
}

void segments_free(struct segments *segments) {
    stack_file_free(&segments->masks, segments->sink.job->totals.can_resume);
}
