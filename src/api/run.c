/* The two calls that run a pipeline. */
#include "api/batch.h"
#include "api/guest.h"
#include "api/input.h"
#include "base/parallel.h"
#include "base/sized_struct.h"

/* The end of the struct in its first release. */
#define OLDEST_CALL_SIZE (offsetof(samepix_call, failed_input) + sizeof(size_t *))

void samepix_call_init(samepix_call *call, size_t struct_size) {
    sized_struct_init(call, struct_size);
}

static bool find_format(const struct recipe *recipe, const samepix_call *call, enum format *format,
                        samepix_error *error) {
    int found = (int)format_for_memory(recipe);
    if (call->format && !name_parse(format_names, call->format, &found, error))
        return false;
    *format = (enum format)found;
    return !call->format || call->dry_run != SAMEPIX_ON ||
           fail(error, SAMEPIX_BAD_REQUEST,
                "a dry run cannot tell the size of a file, so it takes no format");
}

struct single {
    const samepix_call *call;
    const struct recipe *recipe;
    samepix_result *made;
};

static bool place(void *context, const struct decoder *decoder, struct result *result, samepix_error *error) {
    const struct single *single = context;
    if (result->outputs.count)
        return result_take_outputs(single->made, single->recipe, &result->outputs, single->call, error);
    struct outputs image;
    image.count = 1;
    *image.at = image_tensor(&result->image);
    const bool done = result_take_outputs(single->made, NULL, &image, single->call, error);
    result->image.pixels = single->made->tensors->data;
    return done;
}

static bool encode(struct workspace *workspace, const samepix_call *call, samepix_result *made,
                   samepix_error *error) {
    struct buffer file = {0};
    bool done = pipeline_encode(workspace->pipeline, &workspace->sample.result, &file, error);
    made->tensor_count = 1;
    made->tensors[0] = (samepix_output){"file", SAMEPIX_U8, 1, {(int64_t)file.size}, .size = file.size};
    if ((done = done && result_allocate(made, call, error)))
        memcpy(made->tensors->data, file.data, file.size);
    buffer_free(&file);
    return done;
}

static bool run_one(samepix_pipeline *shared, const samepix_input *input, const samepix_call *call,
                    samepix_result *made, samepix_error *error) {
    struct single single = {call, &shared->recipe->plain, made};
    struct course course = {.place = call->format ? NULL : place, &single, call->dry_run == SAMEPIX_ON};
    struct workspace *workspace =
        find_format(single.recipe, call, &course.format, error) ? workspace_take(shared, error) : NULL;
    const bool done = workspace && input_make(workspace, input, false, course, error) &&
                      result_check_labels(&workspace->sample.result, error) &&
                      (!call->format || encode(workspace, call, made, error));
    if (done)
        item_describe(made->items, &workspace->sample.result);
    workspace_give_back(shared, workspace);
    return done;
}

struct lone_run {
    samepix_pipeline *pipeline;
    const samepix_input *input;
    const samepix_call *call;
    samepix_result *made;
    samepix_error *error;
    bool is_done;
};

static void run_task(void *context, int64_t index, int thread) {
    struct lone_run *run = context;
    run->is_done = run_one(run->pipeline, run->input, run->call, run->made, run->error);
}

/* The one task stays on this thread, and leaves the pool's others idle for the decoder. */
static bool run_with_helpers(samepix_pipeline *pipeline, const samepix_input *input, const samepix_call *call,
                             samepix_result *made, samepix_error *error) {
    struct lone_run run = {pipeline, input, call, made, error};
    parallel_for(pool_threads(call->pool), 1, run_task, &run);
    return run.is_done;
}

typedef bool maker(samepix_pipeline *pipeline, const samepix_input *inputs, const samepix_call *call,
                   samepix_result *made, samepix_error *error);

static samepix_status visit_to_run(maker *run, samepix_pipeline *pipeline, const samepix_input *inputs,
                                   size_t count, const samepix_call *given, samepix_result **result,
                                   samepix_error *error) {
    struct visit visit;
    samepix_error *cause = &visit.error;
    samepix_call call = {0};
    samepix_result *made = NULL;
    const bool done = visit_begin(&visit) &&
                      (!given || sized_struct_copy(&call, sizeof call, OLDEST_CALL_SIZE, given, cause)) &&
                      ((pipeline && (inputs || !count) && (result || call.data)) ||
                       fail(cause, SAMEPIX_BAD_REQUEST, "a pointer is NULL")) &&
                      (made = result_create(count, cause)) && run(pipeline, inputs, &call, made, cause) &&
                      result_gather_warnings(made, &pipeline->recipe->plain, cause);
    if (result)
        *result = done ? made : NULL;
    if (!result || !done)
        samepix_result_free(made);
    return visit_end(&visit, done, error);
}

samepix_status samepix_run(samepix_pipeline *pipeline, const samepix_input *input, const samepix_call *call,
                           samepix_result **result, samepix_error *error) {
    return visit_to_run(run_with_helpers, pipeline, input, 1, call, result, error);
}

samepix_status samepix_run_batch(samepix_pipeline *pipeline, const samepix_input *inputs, size_t count,
                                 const samepix_call *call, samepix_result **result, samepix_error *error) {
    return visit_to_run(run_rows, pipeline, inputs, count, call, result, error);
}
