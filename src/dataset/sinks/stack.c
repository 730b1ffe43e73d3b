#include "dataset/sinks/stack.h"

struct outputs row_of_tensor(struct tensor tensor) {
    struct outputs row = {1, {{tensor.type, tensor.rank + 1, {1}}}};
    memcpy(row.at->dims + 1, tensor.dims, (MAX_RANK - 1) * sizeof *tensor.dims);
    return row;
}

struct outputs row_of_result(const struct result *result) {
    struct image image = result->image;
    image.rank = 3;
    return result->outputs.count ? result->outputs : row_of_tensor(image_tensor(&image));
}

static struct tensor without_first_axis(const struct tensor *tensor) {
    struct tensor row = {tensor->type, tensor->rank - 1};
    memcpy(row.dims, tensor->dims + 1, (MAX_RANK - 1) * sizeof *row.dims);
    return row;
}

bool stack_admit(struct stack *stack, const struct outputs *row, const char *subject, samepix_error *error) {
    if (stack->model)
        return outputs_join(stack->model, &stack->shapes, row, error);
    if (!stack->shapes.count) {
        stack->shapes = *row;
        return true;
    }
    const struct tensor own = without_first_axis(row->at), others = without_first_axis(stack->shapes.at);
    if (own.type != others.type || !same_shape(&own, &others))
        return fail(error, SAMEPIX_BAD_INPUT,
                    "%s is %s %s, and the rows before it are %s %s; a stack needs one shape, so give --size "
                    "or --crop, "
                    "and --color for one type and number of channels",
                    subject, name_of(type_names, (int)own.type), shape_text(&own).text,
                    name_of(type_names, (int)others.type), shape_text(&others).text);
    stack->shapes.at->dims[0] += row->at->dims[0];
    return true;
}

bool stack_header(struct tensor row, int64_t count, enum format format, struct buffer *header,
                  samepix_error *error) {
    struct tensor stack = *row_of_tensor(row).at;
    size_t bytes;
    stack.dims[0] = count;
    return (tensor_bytes(&stack, &bytes) || fail(error, SAMEPIX_TOO_LARGE, "the result is too large")) &&
           codec_of(format)->write_header(&stack, header, error);
}

/* With no row to give it a shape, a stack is an empty list. */
static bool make_header(struct stack_file *stack, int64_t count, samepix_error *error) {
    const struct outputs *shapes = &stack->stack.shapes;
    stack->header.size = 0;
    return stack_header(shapes->count ? without_first_axis(shapes->at) : (struct tensor){SAMEPIX_U8}, count,
                        stack->format, &stack->header, error);
}

bool stack_file_open(struct stack_file *stack, const char *path, enum format format, int64_t planned,
                     int64_t kept, struct tensor row, samepix_error *error) {
    stack->stack = (struct stack){0};
    stack->format = format;
    stack->promised = kept ? -1 : planned;
    if (!kept)
        return partial_open(&stack->file, path, 0, error);
    stack->stack.shapes = row_of_tensor(row);
    stack->stack.shapes.at->dims[0] = kept;
    return make_header(stack, kept, error) &&
           partial_open(&stack->file, path,
                        (int64_t)(stack->header.size + bytes_of_tensor(stack->stack.shapes.at)), error);
}

bool stack_file_append(struct stack_file *stack, struct bytes values, samepix_error *error) {
    return (stack->file.size || (make_header(stack, stack->promised, error) &&
                                 output_file_write(&stack->file, bytes_of_buffer(&stack->header), error))) &&
           output_file_write(&stack->file, values, error);
}

bool stack_file_end(struct stack_file *stack, samepix_error *error) {
    const int64_t rows = stack->stack.shapes.at->dims[0];
    return (!*stack->file.temporary.text || (rows == stack->promised && rows) ||
            (make_header(stack, rows, error) &&
             partial_rewrite_start(&stack->file, bytes_of_buffer(&stack->header), error))) &&
           output_file_end(&stack->file, error);
}

void stack_file_free(struct stack_file *stack, bool keeps_partial) {
    output_file_abandon(&stack->file, keeps_partial);
    buffer_free(&stack->header);
}
