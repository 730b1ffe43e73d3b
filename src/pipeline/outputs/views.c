#include "pipeline/outputs/views.h"

#include <inttypes.h>

#include "pipeline/outputs/facts.h"
#include "pipeline/outputs/margin.h"
#include "steps/bench.h"

/* The first output, for callers that know only images. Patches are the rows of one grey picture. */
static struct image as_image(const struct output *output, const struct tensor *tensor, bool interleaved,
                             int32_t channels) {
    const int64_t *end = tensor->dims + tensor->rank, count = (int64_t)tensor_count(tensor);
    if (!holds_whole_views(output))
        return (struct image){
            {{(int32_t)end[-1], (int32_t)(count / end[-1]), 1, tensor->type}, MODEL_GRAY}, 1, 2};
    const samepix_shape shape = {(int32_t)end[-1 - interleaved], (int32_t)end[-2 - interleaved], channels,
                                 tensor->type};
    const int64_t views = count / channels / shape.width / shape.height;
    return (struct image){{shape, channels == 1      ? MODEL_GRAY
                                  : output->reversed ? MODEL_BGR
                                                     : MODEL_RGB},
                          views,
                          views > 1 ? 4 : 3,
                          !interleaved};
}

bool describe_outputs(const struct pipeline *pipeline, const struct image *input, struct result *result,
                      samepix_error *error) {
    const struct recipe *recipe = pipeline->recipe;
    const struct resolved *resolved = &pipeline->resolved;
    const bool interleaved = is_interleaved(recipe, result->format);
    if (input->count > 1)
        return fail(error, SAMEPIX_BAD_INPUT,
                    "a model takes one image from each input, and this is a batch of %" PRId64, input->count);
    result->outputs.count = outputs_in_format(recipe, result->format);
    if (result->outputs.count < recipe->output_count)
        notices_add(&result->notices,
                    "only the model's first output is taken; .safetensors holds all of them");
    for (int index = 0; index < result->outputs.count; index++)
        if (!output_shape(resolved, &recipe->outputs[index], interleaved, &result->outputs.at[index], error))
            return false;
    int first = 0;
    while (!makes_views(resolved, first, recipe->outputs))
        first++;
    result->plan = pipeline->plans->branches[first].plan;
    result->placement = resolved->branches[first].placement;
    result->mapping = resolved->branches[first].mapping;
    result->image =
        as_image(recipe->outputs, result->outputs.at, interleaved, channels_of_view(resolved, first));
    return result->image.count == 1 || !format_is_picture(result->format) ||
           fail(error, SAMEPIX_BAD_INPUT,
                "%s holds one image, and the model makes %" PRId64 "; write .safetensors",
                codec_of(result->format)->title, result->image.count);
}

/* The output that a branch is for, or -1 if it has none, or the result leaves that out. */
static int output_of(const struct computation *work, int branch) {
    const struct pipeline *pipeline = work->pipeline;
    for (int index = 0; index < work->result->outputs.count; index++)
        if (makes_views(&pipeline->resolved, branch, &pipeline->recipe->outputs[index]))
            return index;
    return -1;
}

static bool views_fill(const struct computation *work, int output) {
    const struct pipeline *pipeline = work->pipeline;
    size_t samples = 0;
    for (int branch = 0; branch < pipeline->recipe->branch_count; branch++) {
        const samepix_window cells = pipeline->resolved.branches[branch].cells;
        if (output_of(work, branch) == output)
            samples += (size_t)channels_of_view(&pipeline->resolved, branch) *
                       (size_t)plan_of(work, branch)->chain.output.width *
                       (size_t)plan_of(work, branch)->chain.output.height * (size_t)cells.width *
                       (size_t)cells.height;
    }
    return samples * (size_t)pipeline->recipe->outputs[output].copies ==
           tensor_count(&work->result->outputs.at[output]);
}

static bool start_outputs(struct computation *work) {
    struct pipeline *pipeline = work->pipeline;
    for (int index = 0; index < work->result->outputs.count; index++) {
        const struct output *output = &pipeline->recipe->outputs[index];
        struct tensor *tensor = &work->result->outputs.at[index];
        if (!tensor_count(tensor))
            continue;
        if (!tensor->data && !buffer_reserve(&pipeline->outputs[index], bytes_of_tensor(tensor), work->error))
            return false;
        tensor->data = tensor->data ? tensor->data : pipeline->outputs[index].data;
        if (output->kind == HOLDS_PIXELS && !views_fill(work, index))
            memset(tensor->data, 0, bytes_of_tensor(tensor));
        if (output->rule)
            output->rule->fill(&pipeline->resolved, output, tensor);
        else if (output->kind != HOLDS_PIXELS)
            fill_facts(&pipeline->resolved, output, tensor);
    }
    work->result->image.pixels = work->result->outputs.at[0].data;
    return true;
}

/* For the rows of `columns` of the branch's views side by side, from that of one cell on. */
static bool add_scatter(struct computation *work, int branch, int32_t column, int32_t row, int32_t columns) {
    const struct resolved *resolved = &work->pipeline->resolved;
    const struct branch_plan *planned = &work->pipeline->plans->branches[branch];
    const struct output *output = &resolved->recipe->outputs[output_of(work, branch)];
    const struct tensor *tensor = &work->result->outputs.at[output_of(work, branch)];
    const samepix_shape shape = planned->plan->chain.output;
    struct scatter *scatter = &work->destination.scatters[work->destination.count++];
    *scatter = (struct scatter){
        tensor->data,
        tensor->type,
        shape,
        planned->table,
        arrange(resolved, output, is_interleaved(resolved->recipe, work->result->format), branch, tensor),
        output->reversed,
        columns,
        planned->left,
        planned->top};
    scatter->view += type_size(tensor->type) * (size_t)view_start(resolved, output, branch, column, row,
                                                                  scatter->arrangement.stride[OF_VIEW]);
    struct buffer *strip = &work->pipeline->strips[branch];
    if (output->patch && !buffer_reserve(strip, scatter_strip_bytes(scatter), work->error))
        return false;
    scatter->strip = output->patch ? strip->data : NULL;
    return true;
}

/* The steps at the end of a branch that need its whole image. */
static struct step_span applied_steps(const struct computation *work, int branch) {
    const struct resolved *resolved = &work->pipeline->resolved;
    struct step_span span = {resolved->steps + resolved->branches[branch].first_step +
                             resolved->branches[branch].step_count};
    for (; span.count < resolved->branches[branch].step_count && step_applies(span.steps - 1); span.steps--)
        span.count++;
    return span;
}

/* Leaves the result where the branch's own rows were held. */
static bool apply_steps(struct computation *work, int branch) {
    struct pipeline *pipeline = work->pipeline;
    const struct step_span span = applied_steps(work, branch);
    const struct bench bench = {&pipeline->resolved, pipeline->recipe->isa, false, &pipeline->scratch,
                                work->error};
    struct buffer *held = &pipeline->pixels[branch], *spares = pipeline->between + 1;
    struct raster image = {plan_of(work, branch)->chain.output, false, held->data};
    if (!bench_apply(&bench, span.steps, span.count, &image, spares))
        return false;
    if (image.pixels != held->data) {
        struct buffer *filled = spares + (image.pixels != spares->data), emptied = *held;
        *held = *filled;
        *filled = emptied;
    }
    return true;
}

/* Of a branch's result, once those steps are done. */
static samepix_shape held_shape(const struct computation *work, int branch) {
    const struct step_span span = applied_steps(work, branch);
    samepix_shape shape = plan_of(work, branch)->chain.output;
    if (span.count) {
        shape.width = span.steps[span.count - 1].size.width;
        shape.height = span.steps[span.count - 1].size.height;
    }
    return shape;
}

/* Whether a branch only stores its parent's rows, all of them, which it can do as they are made. */
static bool only_stores(const struct computation *work, int branch) {
    const struct resolved *resolved = &work->pipeline->resolved;
    const samepix_window cells = resolved->branches[branch].cells;
    if (!branch || output_of(work, branch) < 0 ||
        applied_steps(work, resolved->recipe->branches[branch].parent).count ||
        (resolved->recipe->branches[branch].cells && resolved->cells.overlap.width))
        return false;
    const struct chain *chain = &plan_of(work, branch)->chain;
    const samepix_shape parent = plan_of(work, resolved->recipe->branches[branch].parent)->chain.output;
    return !chain->length && (int64_t)chain->output.width * cells.width == parent.width &&
           (int64_t)chain->output.height * cells.height == parent.height;
}

static bool is_needed(const struct computation *work, int branch) {
    const struct recipe *recipe = work->pipeline->recipe;
    for (int child = branch + 1; child < recipe->branch_count; child++)
        if (recipe->branches[child].parent == branch && is_needed(work, child))
            return true;
    return output_of(work, branch) >= 0;
}

/* Its rows are held only for a device, or for a child that has work of its own. */
static bool set_destination(struct computation *work, int branch) {
    struct pipeline *pipeline = work->pipeline;
    const samepix_plan *plan = plan_of(work, branch);
    struct device *device = pipeline->device;
    const bool helps =
        device && plan->chain.length &&
        (device->functions->run_rows || device->functions->wants_whole_image(device, &plan->chain));
    bool is_held = helps;
    work->device = helps ? device : NULL;
    work->destination.count = 0;
    for (int child = branch + 1; child < pipeline->recipe->branch_count; child++) {
        if (pipeline->recipe->branches[child].parent != branch || !is_needed(work, child))
            continue;
        if (!only_stores(work, child))
            is_held = true;
        else if (!add_scatter(work, child, 0, 0, pipeline->resolved.branches[child].cells.width))
            return false;
    }
    const bool done =
        buffer_reserve(&pipeline->scratch, plan->scratch_bytes, work->error) &&
        (!is_held || buffer_reserve(&pipeline->pixels[branch], image_bytes(plan->chain.output) + RASTER_SLACK,
                                    work->error));
    work->destination.pixels = is_held ? pipeline->pixels[branch].data : NULL;
    return done;
}

static bool run_cell(struct computation *work, int branch, int32_t column, int32_t row) {
    const struct pipeline *pipeline = work->pipeline;
    if (!set_destination(work, branch) ||
        (output_of(work, branch) >= 0 && !add_scatter(work, branch, column, row, 1)))
        return false;
    if (!branch)
        return run_first_branch(work);
    const int parent = pipeline->recipe->branches[branch].parent;
    const samepix_shape whole = held_shape(work, parent);
    const struct extent pitch = cells_pitch(pipeline->resolved.cells);
    return run_in_memory(work, plan_of(work, branch),
                         pipeline->pixels[parent].data + (size_t)(row * pitch.height) * row_bytes(whole) +
                             (size_t)(column * pitch.width) * pixel_bytes(whole),
                         row_bytes(whole));
}

bool compute_outputs(struct computation *work) {
    if ((work->pipeline->recipe->outputs->crops_margin && !crop_margin(work)) || !start_outputs(work))
        return false;
    for (int branch = 0; branch < work->pipeline->recipe->branch_count; branch++) {
        const samepix_window cells = work->pipeline->resolved.branches[branch].cells;
        if (!is_needed(work, branch) || only_stores(work, branch))
            continue;
        for (int32_t row = cells.y; row < cells.y + cells.height; row++)
            for (int32_t column = cells.x; column < cells.x + cells.width; column++)
                if (!run_cell(work, branch, column, row))
                    return false;
        if (!apply_steps(work, branch))
            return false;
    }
    return true;
}
