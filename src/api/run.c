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

static bool compute_file(struct pipeline *pipeline, struct decoder *decoder, struct result *result,
                         const samepix_call *call, samepix_result *made, samepix_error *error) {
    struct buffer file = {0};
    bool done =
        pipeline_compute(pipeline, decoder, result, error) && pipeline_encode(pipeline, result, &file, error);
    made->tensor_count = 1;
    made->tensors[0] = (samepix_output){"file", SAMEPIX_U8, 1, {(int64_t)file.size}, .size = file.size};
    if ((done = done && result_allocate(made, call, error)))
        memcpy(made->tensors->data, file.data, file.size);
    buffer_free(&file);
    return done;
}

static bool compute_tensors(struct pipeline *pipeline, struct decoder *decoder, struct result *result,
                            const samepix_call *call, samepix_result *made, samepix_error *error) {
    if (result->outputs.count)
        return result_take_outputs(made, pipeline->recipe, &result->outputs, call, error) &&
               (call->dry_run == SAMEPIX_ON || pipeline_compute(pipeline, decoder, result, error));
    if (!result_shape(made, result, -1, error))
        return false;
    if (call->dry_run == SAMEPIX_ON)
        return true;
    if (!result_allocate(made, call, error))
        return false;
    result->image.pixels = made->tensors->data;
    return pipeline_compute(pipeline, decoder, result, error);
}

static bool run_one(samepix_pipeline *shared, const samepix_input *input, const samepix_call *call,
                    samepix_result *made, samepix_error *error) {
    enum format format;
    struct result result;
    struct workspace *workspace =
        find_format(&shared->recipe->plain, call, &format, error) ? workspace_take(shared, error) : NULL;
    struct pipeline *pipeline = workspace ? input_prepare(workspace, input, format, false,
                                                          call->dry_run == SAMEPIX_ON, &result, error)
                                          : NULL;
    const bool done = pipeline && (call->format ? compute_file : compute_tensors)(
                                      pipeline, workspace->decoder, &result, call, made, error);
    if (done)
        item_describe(made->items, &result);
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

typedef bool runner(samepix_pipeline *pipeline, const samepix_input *inputs, const samepix_call *call,
                    samepix_result *made, samepix_error *error);

static samepix_status visit_to_run(runner *run, samepix_pipeline *pipeline, const samepix_input *inputs,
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
