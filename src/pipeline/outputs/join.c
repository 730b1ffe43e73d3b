#include "pipeline/outputs/join.h"

#include <inttypes.h>

#include "codecs/table.h"
#include "recipe/shapes.h"

/* No processor pads one channel to three. */
static bool can_pad(const struct recipe *recipe, const struct output *output, const struct tensor *batch,
                    const struct tensor *part) {
    const int axis = part->rank - (is_interleaved(recipe, FORMAT_SAFETENSORS) ? 1 : 3);
    return output->pads && (!holds_whole_views(output) || batch->dims[axis] == part->dims[axis]);
}

static bool join_one(const struct recipe *recipe, const struct output *output, struct tensor *batch,
                     const struct tensor *part, samepix_error *error) {
    struct tensor alike = *part;
    size_t bytes;
    if (output->is_alone)
        return fail(error, SAMEPIX_BAD_INPUT,
                    "the model's %s for a batch is not that of each input in turn; take the inputs one at a "
                    "time, as with a folder for the output",
                    output->name);
    if (!part->rank || !part->dims[0])
        return true;
    alike.dims[0] = batch->dims[0];
    if (batch->dims[0] && !can_pad(recipe, output, batch, part) && !same_shape(&alike, batch))
        return fail(error, SAMEPIX_BAD_INPUT,
                    "its %s is %s, and those before it make %s; the model does not pad them to one shape",
                    output->name, shape_text(part).text, shape_text(batch).text);
    for (int axis = 1; axis < part->rank; axis++)
        batch->dims[axis] = MAX(batch->dims[axis], part->dims[axis]);
    batch->dims[0] += part->dims[0];
    return tensor_bytes(batch, &bytes) ||
           fail(error, SAMEPIX_TOO_LARGE, "the batch's %s is too large", output->name);
}

bool outputs_join(const struct recipe *recipe, struct outputs *batch, const struct outputs *part,
                  samepix_error *error) {
    struct outputs joined = batch->count ? *batch : *part;
    for (int index = 0; index < joined.count; index++) {
        joined.at[index].data = NULL;
        if (batch->count &&
            !join_one(recipe, &recipe->outputs[index], &joined.at[index], &part->at[index], error))
            return false;
    }
    *batch = joined;
    return true;
}

static size_t bytes_from_axis(const struct tensor *tensor, int axis) {
    size_t bytes = type_size(tensor->type);
    while (axis < tensor->rank)
        bytes *= (size_t)tensor->dims[axis++];
    return bytes;
}

size_t padded_bytes(const struct tensor *batch, const struct tensor *part) {
    return part->rank ? (size_t)part->dims[0] * bytes_from_axis(batch, 1) : 0;
}

static void copy_axis(const struct tensor *batch, const struct tensor *part, int axis, const uint8_t *source,
                      uint8_t *target) {
    const size_t own = bytes_from_axis(part, axis + 1), padded = bytes_from_axis(batch, axis + 1);
    const size_t count = (size_t)part->dims[axis];
    if (own == padded)
        memcpy(target, source, count * own);
    for (size_t index = 0; own != padded && index < count; index++)
        copy_axis(batch, part, axis + 1, source + index * own, target + index * padded);
    if (axis)
        memset(target + count * padded, 0, ((size_t)batch->dims[axis] - count) * padded);
}

void copy_padded(const struct output *output, const struct tensor *batch, const struct tensor *part,
                 void *target) {
    int64_t numbers[2];
    if (part->rank && part->dims[0])
        copy_axis(batch, part, 0, part->data, target);
    if (output->rule && output->rule->pads_with_ones)
        for (size_t at = bytes_of_tensor(part); at < padded_bytes(batch, part); at += type_size(part->type))
            store_sample(part->type, (uint8_t *)target + at, 1, ROUND_HALF_EVEN);
    if (part->rank)
        return;
    memcpy(&numbers[0], target, sizeof *numbers);
    memcpy(&numbers[1], part->data, sizeof *numbers);
    memcpy(target, &numbers[numbers[1] > numbers[0]], sizeof *numbers);
}

bool pair_off(const struct output *output, struct tensor *batch, samepix_error *error) {
    if (!output->is_paired || batch->dims[0] < 2)
        return true;
    if (batch->dims[0] % 2)
        return fail(error, SAMEPIX_BAD_INPUT, "the model takes images in pairs, and there are %" PRId64,
                    batch->dims[0]);
    batch->dims[0] /= 2;
    batch->dims[1] = 2;
    return true;
}

bool is_returned(const struct output *output, const struct tensor *tensor) {
    return !output->is_optional || tensor_count(tensor);
}

bool gives_plain_rows(const struct recipe *recipe) {
    return recipe->branch_count == 1 && !recipe->outputs[0].pads &&
           !strcmp(recipe->outputs[0].axes, "n c y x");
}

size_t outputs_bytes(const struct outputs *outputs) {
    size_t bytes = 0;
    for (int index = 0; index < outputs->count; index++)
        bytes += bytes_of_tensor(&outputs->at[index]);
    return bytes;
}

int outputs_in_format(const struct recipe *recipe, enum format format) {
    return format == FORMAT_SAFETENSORS ? recipe->output_count : 1;
}

int outputs_write_header(const struct recipe *recipe, const struct outputs *outputs, enum format format,
                         int order[MAX_OUTPUTS], struct buffer *file, samepix_error *error) {
    struct named_tensor named[MAX_OUTPUTS];
    int count = 0;
    struct outputs returned = *outputs;
    order[0] = 0;
    if (!pair_off(recipe->outputs, returned.at, error))
        return -1;
    if (format != FORMAT_SAFETENSORS)
        return codec_of(format)->write_header(returned.at, file, error) ? 1 : -1;
    for (int index = 0; index < outputs->count; index++)
        if (is_returned(&recipe->outputs[index], &outputs->at[index]))
            named[count++] = (struct named_tensor){recipe->outputs[index].name, returned.at[index]};
    if (!safetensors_write_named_header(named, count, file, error))
        return -1;
    for (int place = 0; place < count; place++)
        for (order[place] = 0; recipe->outputs[order[place]].name != named[place].name;)
            order[place]++;
    return count;
}

bool outputs_encode(const struct recipe *recipe, const struct outputs *outputs, enum format format,
                    struct buffer *file, samepix_error *error) {
    int order[MAX_OUTPUTS];
    const int count = outputs_write_header(recipe, outputs, format, order, file, error);
    for (int place = 0; place < count; place++)
        if (!buffer_append(file, outputs->at[order[place]].data, bytes_of_tensor(&outputs->at[order[place]]),
                           error))
            return false;
    return count >= 0;
}
