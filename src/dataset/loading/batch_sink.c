#include "dataset/loading/batch_sink.h"

#include "dataset/loading/captions.h"

static bool wants(const struct sink *sink, unsigned part) {
    return ((const struct batch_line *)sink)->feed->parts & part;
}

static enum format format_of(const struct job *job, size_t index) {
    return job->format;
}

static bool pack(struct sink *sink, struct conversion *conversion, struct product *product) {
    const struct fields *fields = &conversion->reader.fields;
    const struct caption_search search = {
        &sink->job->pairing, conversion->index, fields, ((struct batch_line *)sink)->feed->caption_key,
        &product->caption,   &product->error};
    return (wants(sink, SAMEPIX_PART_FILES)
                ? buffer_append(&product->bytes, fields->image.data, fields->image.size, &product->error)
                : conversion_pack_row(conversion, product)) &&
           (!wants(sink, SAMEPIX_PART_CAPTIONS) || find_caption(&search)) &&
           deliver_parts(conversion, product);
}

static bool have_batch(struct batch_line *line, samepix_error *error) {
    const struct job *job = line->sink.job;
    if (!line->in_hand && (line->in_hand = batch_take(line->store)))
        line->in_hand->rows.model = job_spools(job) ? &job->recipe : NULL;
    return line->in_hand || fail_memory(error);
}

/* A lack of memory shows when the sample is appended. */
static bool admit(struct sink *sink, struct product *product) {
    struct batch_line *line = (struct batch_line *)sink;
    if (wants(sink, SAMEPIX_PART_FILES) || !have_batch(line, &product->error))
        return true;
    return product_admit(product, &line->in_hand->rows,
                         sink->job->stacks_masks ? &line->in_hand->masks : NULL);
}

static bool add(struct batch *batch, enum batch_column column, struct bytes bytes, size_t unit,
                samepix_error *error) {
    struct buffer *data = &batch->columns[column];
    return buffer_append(data, bytes.data, bytes.size, error) &&
           buffer_append(&batch->ends[column], &(int64_t){(int64_t)(data->size / unit)}, sizeof(int64_t),
                         error);
}

static bool add_row(struct batch_line *line, const struct product *product, size_t rows_left,
                    samepix_error *error) {
    struct batch *batch = line->in_hand;
    const int64_t label = product->outcome.label == NO_LABEL ? -1 : product->outcome.label;
    const bool is_first = !batch->shown.rows++;
    return (!is_first || wants(&line->sink, SAMEPIX_PART_FILES) ||
            buffer_reserve(&batch->columns[COLUMN_ROWS], rows_left * product->bytes.size, error)) &&
           add(batch, COLUMN_ROWS, bytes_of_buffer(&product->bytes), 1, error) &&
           add(batch, COLUMN_LABELS, (struct bytes){(const uint8_t *)&label, sizeof label}, sizeof label,
               error) &&
           add(batch, COLUMN_MASKS, bytes_of_buffer(&product->mask_row), 1, error) &&
           add(batch, COLUMN_BOXES, bytes_of_buffer(&product->boxes), sizeof(float), error) &&
           add(batch, COLUMN_CAPTIONS, bytes_of_buffer(&product->caption), 1, error) &&
           (!wants(&line->sink, SAMEPIX_PART_NAMES) ||
            add(batch, COLUMN_NAMES,
                bytes_of_text(dataset_describe(&line->sink.job->dataset, line->next_item).text), 1, error));
}

/* A sample that is left out makes its batch shorter, so that no rank gets fewer batches. */
static bool append(struct sink *sink, const struct product *product, struct outcome *outcome,
                   samepix_error *error) {
    struct batch_line *line = (struct batch_line *)sink;
    const size_t end = epoch_batch_start(line->order, line->number + 1);
    if (!have_batch(line, error) ||
        (outcome->status == OUTCOME_DONE && !add_row(line, product, end - line->next_item, error)))
        return false;
    line->in_hand->shown.skipped += outcome->status == OUTCOME_SKIPPED;
    return ++line->next_item < end || batch_show(line->in_hand, line->feed->parts, error);
}

void batch_line_advance(struct batch_line *line) {
    struct batch *batch = line->in_hand;
    if (!batch || !batch->shown.tensor_count)
        return;
    const struct buffer empty = batch->events;
    batch->events = line->events;
    line->events = empty;
    line->in_hand = NULL;
    line->number++;
    pthread_mutex_lock(&line->mutex);
    *(line->first ? &line->last->next : &line->first) = batch;
    line->last = batch;
    line->waiting++;
    pthread_cond_broadcast(&line->changed);
    while (line->waiting >= line->feed->batches_ahead && !line->is_stopped)
        pthread_cond_wait(&line->changed, &line->mutex);
    pthread_mutex_unlock(&line->mutex);
}

struct batch *batch_line_pop(struct batch_line *line) {
    struct batch *batch = line->first;
    if (batch) {
        line->first = batch->next;
        line->waiting--;
        pthread_cond_broadcast(&line->changed);
    }
    return batch;
}

const struct sink_type batch_sink = {
    .holds = HOLDS_ROWS, sizeof(struct batch_line), format_of, .pack = pack, .admit = admit, append};
