/* tensor_near ACTUAL EXPECTED TOLERANCE [absolute]: fails unless two .npy files have one shape and type, and
 * differ by at most TOLERANCE, as a share of the largest expected value unless `absolute`. */
#include <stdio.h>
#include <stdlib.h>

#include "codecs/tensor/npy.h"
#include "engine/ops/operand.h"

static double element(const struct tensor *tensor, size_t index) {
    return load_sample(tensor->type, (const uint8_t *)tensor->data + index * type_size(tensor->type));
}

static bool compare(const struct tensor *actual, const struct tensor *expected, double tolerance,
                    bool absolute, samepix_error *error) {
    if (!same_shape(actual, expected) || actual->type != expected->type)
        return fail(error, SAMEPIX_BAD_INPUT, "%s of type %d is not %s of type %d", shape_text(actual).text,
                    actual->type, shape_text(expected).text, expected->type);
    double largest = 0;
    for (size_t index = 0; index < tensor_count(expected); index++)
        largest = fmax(largest, fabs(element(expected, index)));
    for (size_t index = 0; index < tensor_count(expected); index++)
        if (!(fabs(element(actual, index) - element(expected, index)) <=
              tolerance * (absolute ? 1 : largest)))
            return fail(error, SAMEPIX_BAD_INPUT, "element %zu is %.17g, not %.17g", index,
                        element(actual, index), element(expected, index));
    return true;
}

struct loaded {
    struct source source;
    struct buffer storage;
    struct tensor tensor;
};

static bool load(const char *path, struct loaded *file, samepix_error *error) {
    struct npy_header header;
    return source_open(&file->source, path, error) && npy_read_header(&file->source, &header, error) &&
           npy_read_data(&file->source, &header, &file->storage, &file->tensor, error);
}

static void release(struct loaded *file) {
    source_free(&file->source);
    buffer_free(&file->storage);
}

int main(int argc, char **argv) {
    struct loaded actual = {0}, expected = {0};
    samepix_error error = {.message = "usage: tensor_near ACTUAL EXPECTED TOLERANCE [absolute]"};
    const bool near = argc >= 4 && load(argv[1], &actual, &error) && load(argv[2], &expected, &error) &&
                      compare(&actual.tensor, &expected.tensor, strtod(argv[3], NULL), argc > 4, &error);
    if (!near)
        fprintf(stderr, "%s\n", error.message);
    release(&actual);
    release(&expected);
    return !near;
}
