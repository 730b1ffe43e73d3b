/* Pipelines and pools, which Python holds as capsules, and the calls that run them. */
#include "python/binding.h"

#include "base/clock.h"

static const char PIPELINE[] = "samepix.pipeline", POOL[] = "samepix.pool", RESULT[] = "samepix.result";

static void free_pipeline(PyObject *capsule) {
    samepix_pipeline_free(PyCapsule_GetPointer(capsule, PIPELINE));
}

static void free_pool(PyObject *capsule) {
    samepix_pool_free(PyCapsule_GetPointer(capsule, POOL));
}

static void free_result(PyObject *capsule) {
    samepix_result_free(PyCapsule_GetPointer(capsule, RESULT));
}

PyObject *core_pipeline(PyObject *module, PyObject *arguments) {
    PyObject *pairs;
    const char *device;
    size_t count;
    samepix_option *options =
        PyArg_ParseTuple(arguments, "Oz", &pairs, &device) ? options_borrow(pairs, &count) : NULL;
    if (!options)
        return NULL;
    samepix_recipe *recipe = NULL;
    samepix_pipeline *pipeline = NULL;
    samepix_error error;
    PyThreadState *thread = PyEval_SaveThread();
    const bool done = !samepix_recipe_create(options, count, &recipe, &error) &&
                      !samepix_pipeline_create(recipe, device, &pipeline, &error);
    samepix_recipe_free(recipe);
    PyEval_RestoreThread(thread);
    PyMem_Free(options);
    PyObject *capsule =
        done ? PyCapsule_New(pipeline, PIPELINE, free_pipeline) : raise_failure(&error, NO_INPUT);
    if (!capsule)
        samepix_pipeline_free(pipeline);
    return capsule;
}

PyObject *core_pool(PyObject *module, PyObject *arguments) {
    int threads;
    if (!PyArg_ParseTuple(arguments, "i", &threads))
        return NULL;
    samepix_pool *pool = NULL;
    samepix_error error;
    PyObject *capsule = samepix_pool_create(threads, &pool, &error) ? raise_failure(&error, NO_INPUT)
                                                                    : PyCapsule_New(pool, POOL, free_pool);
    if (!capsule)
        samepix_pool_free(pool);
    return capsule;
}

PyObject *tensor_tuple(const samepix_output *tensor, PyObject *owner) {
    PyObject *shape = PyList_New(0);
    for (int axis = 0; shape && axis < tensor->rank; axis++)
        if (!list_push(shape, PyLong_FromLongLong(tensor->dims[axis])))
            Py_CLEAR(shape);
    return shape ? Py_BuildValue("(siNN)", tensor->name, tensor->type, shape,
                                 memory_new(owner, tensor->data, tensor->data ? tensor->size : 0, true))
                 : NULL;
}

static PyObject *item_tuple(const samepix_item *item) {
    const samepix_window region = item->region;
    return Py_BuildValue("(iN(ii(iiii)idddd))", item->error ? item->error->status : SAMEPIX_OK,
                         message_text(item->error    ? item->error->message
                                      : item->damage ? item->damage
                                                     : ""),
                         item->width, item->height, region.x, region.y, region.width, region.height,
                         item->flip, item->scale_x, item->scale_y, item->offset_x, item->offset_y);
}

/* Takes over `result`, which then lasts until Python lets go of all its tensors. */
static PyObject *result_tuple(samepix_result *result) {
    PyObject *owner = PyCapsule_New(result, RESULT, free_result);
    if (!owner) {
        samepix_result_free(result);
        return NULL;
    }
    PyObject *lists = Py_BuildValue("([][][])");
    const samepix_output *tensor;
    const samepix_item *item;
    const char *warning;
    for (size_t index = 0; lists && (tensor = samepix_result_tensor(result, index)); index++)
        if (!list_push(PyTuple_GetItem(lists, 0), tensor_tuple(tensor, owner)))
            Py_CLEAR(lists);
    for (size_t index = 0; lists && (item = samepix_result_item(result, index)); index++)
        if (!list_push(PyTuple_GetItem(lists, 1), item_tuple(item)))
            Py_CLEAR(lists);
    for (size_t index = 0; lists && (warning = samepix_result_warning(result, index)); index++)
        if (!list_push(PyTuple_GetItem(lists, 2), message_text(warning)))
            Py_CLEAR(lists);
    Py_DECREF(owner);
    return lists;
}

static int run_signal_handlers(void *context) {
    struct away *away = context;
    if (!away->has_raised && clock_ms() - away->last_check_ms >= SIGNAL_CHECK_MS) {
        PyEval_RestoreThread(away->thread);
        away->has_raised = PyErr_CheckSignals();
        away->thread = PyEval_SaveThread();
        away->last_check_ms = clock_ms();
    }
    return away->has_raised;
}

static PyObject *run_without_gil(samepix_pipeline *pipeline, const struct inputs *inputs, samepix_call call,
                                 bool is_batch) {
    samepix_result *result = NULL;
    samepix_error error;
    size_t culprit = SIZE_MAX;
    struct away away = {PyEval_SaveThread(), clock_ms()};
    call.context = &away;
    call.failed_input = &culprit;
    const samepix_status status =
        is_batch ? samepix_run_batch(pipeline, inputs->at, inputs->count, &call, &result, &error)
                 : samepix_run(pipeline, inputs->at, &call, &result, &error);
    PyEval_RestoreThread(away.thread);
    if (away.has_raised) {
        samepix_result_free(result);
        return NULL;
    }
    return status ? raise_failure(&error, culprit < inputs->count ? (Py_ssize_t)culprit : NO_INPUT)
                  : result_tuple(result);
}

static PyObject *run(PyObject *capsule, PyObject *list, PyObject *out, samepix_call call, bool is_batch) {
    samepix_pipeline *pipeline = PyCapsule_GetPointer(capsule, PIPELINE);
    Py_buffer view = {0};
    if (!pipeline || (out != Py_None && PyObject_GetBuffer(out, &view, PyBUF_WRITABLE)))
        return NULL;
    call.data = view.buf;
    call.capacity = (size_t)view.len;
    struct inputs inputs;
    PyObject *result =
        inputs_borrow(&inputs, list) ? run_without_gil(pipeline, &inputs, call, is_batch) : NULL;
    inputs_release(&inputs);
    PyBuffer_Release(&view);
    return result;
}

PyObject *core_run(PyObject *module, PyObject *arguments) {
    PyObject *pipeline, *list, *out, *pool;
    int is_dry;
    samepix_call call;
    SAMEPIX_CALL_INIT(&call);
    if (!PyArg_ParseTuple(arguments, "OOOOzp", &pipeline, &list, &out, &pool, &call.format, &is_dry))
        return NULL;
    call.dry_run = is_dry ? SAMEPIX_ON : SAMEPIX_OFF;
    call.pool = pool == Py_None ? NULL : PyCapsule_GetPointer(pool, POOL);
    return call.pool || pool == Py_None ? run(pipeline, list, out, call, false) : NULL;
}

PyObject *core_run_batch(PyObject *module, PyObject *arguments) {
    PyObject *pipeline, *list, *out, *pool;
    int skips_bad, handles_signals;
    if (!PyArg_ParseTuple(arguments, "OOOOpp", &pipeline, &list, &out, &pool, &skips_bad, &handles_signals))
        return NULL;
    samepix_call call;
    SAMEPIX_CALL_INIT(&call);
    call.skip_bad = skips_bad ? SAMEPIX_ON : SAMEPIX_OFF;
    /* Any thread but the main one may be ended as it takes the GIL, while the pool still uses its stack. */
    call.should_stop = handles_signals ? run_signal_handlers : NULL;
    call.pool = PyCapsule_GetPointer(pool, POOL);
    return call.pool ? run(pipeline, list, out, call, true) : NULL;
}

static PyObject *probe_without_gil(const samepix_input *input) {
    samepix_header header = {.struct_size = sizeof header};
    samepix_error error;
    PyThreadState *thread = PyEval_SaveThread();
    const samepix_status status = samepix_probe(input, &header, &error);
    PyEval_RestoreThread(thread);
    const samepix_shape shape = header.shape;
    return status ? raise_failure(&error, 0)
                  : Py_BuildValue("(siiiiiiLO)", header.format, shape.width, shape.height, shape.channels,
                                  shape.type, header.color, header.orientation, (long long)header.count,
                                  header.profile_size ? Py_True : Py_False);
}

PyObject *core_probe(PyObject *module, PyObject *list) {
    struct inputs inputs;
    PyObject *header = inputs_borrow(&inputs, list) ? probe_without_gil(inputs.at) : NULL;
    inputs_release(&inputs);
    return header;
}
