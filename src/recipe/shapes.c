#include "recipe/shapes.h"

#include <inttypes.h>

static const char letters[] = "ncHWhwyxtk1";

const struct output *pixels_of(const struct recipe *recipe, const struct output *output) {
    return output->kind == HOLDS_PIXELS ? output : recipe->outputs;
}

bool makes_views(const struct resolved *resolved, int branch, const struct output *pixels) {
    const char *name = resolved->recipe->branches[branch].name;
    return name && !resolved->branches[branch].is_skipped && !strcmp(name, pixels->name);
}

static int64_t views_before(const struct resolved *resolved, const struct output *pixels, int end) {
    int64_t views = 0;
    for (int branch = 0; branch < end; branch++)
        if (makes_views(resolved, branch, pixels))
            views +=
                (int64_t)resolved->branches[branch].cells.width * resolved->branches[branch].cells.height;
    return views;
}

int64_t count_views(const struct resolved *resolved, const struct output *pixels) {
    return views_before(resolved, pixels, resolved->recipe->branch_count);
}

/* An uncut image is the cell at 0, 0. */
static int64_t view_number(const struct resolved *resolved, int branch, int32_t column, int32_t row) {
    const struct branch *own = &resolved->recipe->branches[branch];
    const int first_of_split = own->cells ? branch - (int)(own->cells - INNER_CELLS) : branch;
    return views_before(resolved, &(struct output){own->name}, first_of_split) +
           (int64_t)row * resolved->cells.columns + column;
}

struct axes axes_of(const struct output *output, bool interleaved) {
    struct axes axes = {0};
    const size_t length = strlen(output->axes);
    memcpy(axes.text, output->axes, length);
    if (interleaved && holds_whole_views(output))
        memcpy(axes.text + length - 5, "y x c", 5);
    return axes;
}

static size_t index_of(char letter) {
    return (size_t)(strchr(letters, letter) - letters);
}

static struct arrangement lengths_of(const struct resolved *resolved, const struct output *output,
                                     int branch) {
    const struct output *pixels = pixels_of(resolved->recipe, output);
    const struct extent view = resolved->branches[branch].placement.output;
    const samepix_window cells = resolved->branches[branch].cells;
    const struct extent patch = pixels->patch ? (struct extent){pixels->patch, pixels->patch} : view;
    return (struct arrangement){
        {[OF_VIEW] = output->is_ragged ? (int64_t)cells.width * cells.height : count_views(resolved, pixels),
         [OF_CHANNEL] = channels_of_view(resolved, branch),
         [OF_BLOCK_ROW] = view.height / patch.height / pixels->merge,
         [OF_BLOCK_COLUMN] = view.width / patch.width / pixels->merge,
         [OF_PATCH_ROW] = pixels->merge,
         [OF_PATCH_COLUMN] = pixels->merge,
         [OF_ROW] = patch.height,
         [OF_COLUMN] = patch.width,
         [OF_COPY] = pixels->copies,
         [OF_NUMBER] = output->kind == HOLDS_POSITIONS ? 2 : output->count,
         [OF_NOTHING] = 1}};
}

static void measure(const struct output *output, const char *axes, const int64_t *lengths,
                    struct tensor *tensor) {
    tensor->rank = 0;
    for (const char *at = axes; *at; at++) {
        if (at == axes || at[-1] == ' ')
            tensor->dims[tensor->rank++] = 1;
        int64_t *dim = &tensor->dims[tensor->rank - 1];
        if (*at != ' ')
            *dim = *at == '+' ? MAX(*dim, output->slots) : *dim * lengths[index_of(*at)];
    }
    if (output->rule && output->rule->lead)
        tensor->dims[tensor->rank - 1] += output->rule->lead;
}

static bool check_blocks(const struct output *pixels, struct extent view, samepix_error *error) {
    const int32_t block = pixels->patch * pixels->merge;
    return !block || (view.width % block == 0 && view.height % block == 0) ||
           fail(error, SAMEPIX_BAD_INPUT,
                "%dx%d pixels do not make whole blocks of %d for the model's patches", view.width,
                view.height, block);
}

static bool check_size(const struct recipe *recipe, const struct output *output, const struct tensor *tensor,
                       samepix_error *error) {
    size_t bytes;
    return (tensor_bytes(tensor, &bytes) && (int64_t)tensor_count(tensor) / 4 <= recipe->decode.max_pixels) ||
           fail(error, SAMEPIX_TOO_LARGE,
                "%s would be %s, past the limit of %" PRId64
                " pixels of 4 channels; raise --max-pixels to allow it",
                output->name, shape_text(tensor).text, recipe->decode.max_pixels);
}

bool output_shape(const struct resolved *resolved, const struct output *output, bool interleaved,
                  struct tensor *tensor, samepix_error *error) {
    const struct output *pixels = pixels_of(resolved->recipe, output);
    const struct axes axes = axes_of(output, interleaved);
    bool is_first = true;
    *tensor = (struct tensor){output->type};
    if (output->rule && output->rule->measure) {
        output->rule->measure(resolved, output, tensor);
        return check_size(resolved->recipe, output, tensor, error);
    }
    measure(output, axes.text, (const int64_t[INDEX_COUNT]){0}, tensor);
    for (int branch = 0; branch < resolved->recipe->branch_count; branch++) {
        struct tensor own = *tensor;
        if (!makes_views(resolved, branch, pixels))
            continue;
        if (!check_blocks(pixels, resolved->branches[branch].placement.output, error))
            return false;
        measure(output, axes.text, lengths_of(resolved, output, branch).length, &own);
        if (output->is_ragged)
            own.dims[own.rank - 1] += tensor->dims[own.rank - 1];
        else if (!is_first && !output->pads && !same_shape(&own, tensor))
            return fail(error, SAMEPIX_BAD_INPUT,
                        "the views of %s differ in size, and the model does not pad them", output->name);
        for (int axis = 0; axis < own.rank; axis++)
            tensor->dims[axis] = MAX(tensor->dims[axis], own.dims[axis]);
        is_first = false;
    }
    return check_size(resolved->recipe, output, tensor, error);
}

struct arrangement arrange(const struct resolved *resolved, const struct output *output, bool interleaved,
                           int branch, const struct tensor *tensor) {
    const struct axes axes = axes_of(output, interleaved);
    struct arrangement arrangement = lengths_of(resolved, output, branch);
    int64_t of_axis = 1, stride = 1;
    int axis = tensor->rank - 1;
    for (size_t at = strlen(axes.text); at--;) {
        const char letter = axes.text[at];
        if (letter == ' ') {
            stride = of_axis *= tensor->dims[axis--];
        } else if (letter != '+') {
            arrangement.stride[index_of(letter)] = stride;
            stride *= arrangement.length[index_of(letter)];
        }
    }
    return arrangement;
}

int64_t view_start(const struct resolved *resolved, const struct output *output, int branch, int32_t column,
                   int32_t row, int64_t view_stride) {
    const struct branch *own = &resolved->recipe->branches[branch];
    int64_t start = output->rule ? output->rule->lead : 0;
    if (!output->is_ragged)
        return start + view_number(resolved, branch, column, row) * view_stride;
    for (int earlier = 0; earlier < branch - (own->cells ? (int)(own->cells - INNER_CELLS) : 0); earlier++) {
        struct tensor views = {0};
        if (!makes_views(resolved, earlier, output))
            continue;
        measure(output, output->axes, lengths_of(resolved, output, earlier).length, &views);
        start += views.dims[MAX(views.rank, 1) - 1];
    }
    return start + ((int64_t)row * resolved->cells.columns + column) * view_stride;
}
