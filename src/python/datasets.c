/* samepix_convert() and loaders. Their events wait in a queue, since the library's threads take no GIL. */
#include "python/binding.h"

#include <pthread.h>

#include "base/clock.h"
#include "base/io/event_queue.h"

static const char LOADER[] = "samepix.loader", BATCH[] = "samepix.batch";

struct listener {
    struct away away;
    PyObject *listen; /* takes the events and the totals */
    bool may_take_gil;
    pthread_mutex_t mutex;
    struct buffer events;
    samepix_totals totals;
};

static void hear(void *context, const samepix_event *event) {
    struct listener *listener = context;
    pthread_mutex_lock(&listener->mutex);
    event_queue_add(&listener->events, event);
    listener->totals = *event->totals;
    pthread_mutex_unlock(&listener->mutex);
}

/* With the GIL. */
static bool pass_events(struct listener *listener) {
    pthread_mutex_lock(&listener->mutex);
    struct buffer events = listener->events;
    const samepix_totals totals = listener->totals;
    listener->events = (struct buffer){0};
    pthread_mutex_unlock(&listener->mutex);
    PyObject *list = PyList_New(0);
    samepix_event event;
    for (size_t at = 0; list && event_queue_next(&events, &at, &event);)
        if (!list_push(list, Py_BuildValue("(iNN)", event.kind, message_text(event.file ? event.file : ""),
                                           message_text(event.text))))
            Py_CLEAR(list);
    buffer_free(&events);
    PyObject *answer = list ? PyObject_CallFunction(listener->listen, "NLL", list,
                                                    (long long)totals.done + totals.skipped + totals.filtered,
                                                    (long long)totals.samples)
                            : NULL;
    Py_XDECREF(answer);
    return answer;
}

static int look_up(void *context) {
    struct listener *listener = context;
    struct away *away = &listener->away;
    if (listener->may_take_gil && !away->has_raised && clock_ms() - away->last_check_ms >= SIGNAL_CHECK_MS) {
        PyEval_RestoreThread(away->thread);
        away->has_raised = PyErr_CheckSignals() || !pass_events(listener);
        away->thread = PyEval_SaveThread();
        away->last_check_ms = clock_ms();
    }
    return away->has_raised;
}

static void leave(struct listener *listener) {
    listener->away = (struct away){PyEval_SaveThread(), clock_ms()};
}

static bool come_back(struct listener *listener, samepix_status status, const samepix_error *error) {
    PyEval_RestoreThread(listener->away.thread);
    return !listener->away.has_raised && pass_events(listener) && (!status || raise_failure(error, NO_INPUT));
}

static void job_release(samepix_job *job) {
    PyMem_Free((void *)job->inputs);
    PyMem_Free((void *)job->options);
}

/* A tuple of bytes. Free the list with PyMem_Free(); it is NULL after a failure. */
static const char **texts_borrow(PyObject *tuple, size_t *count) {
    const Py_ssize_t size = PyTuple_Size(tuple);
    const char **texts = size < 0 ? NULL : PyMem_Calloc((size_t)size + 1, sizeof *texts);
    bool done = texts || (size >= 0 && PyErr_NoMemory());
    for (*count = 0; texts && done && *count < (size_t)size; ++*count)
        done = PyArg_Parse(PyTuple_GetItem(tuple, (Py_ssize_t)*count), "y", &texts[*count]);
    if (!done)
        PyMem_Free(texts);
    return done ? texts : NULL;
}

/* Release it after a failure too. */
static bool job_borrow(samepix_job *job, PyObject *paths, PyObject *pairs, struct listener *listener) {
    *job = (samepix_job){sizeof *job, .on_event = hear, look_up, listener};
    if (!(job->inputs = texts_borrow(paths, &job->input_count)))
        return false;
    job->options = options_borrow(pairs, &job->option_count);
    return job->options && parquet_find(&job->parquet);
}

PyObject *core_convert(PyObject *module, PyObject *arguments) {
    struct listener listener = {.mutex = PTHREAD_MUTEX_INITIALIZER};
    PyObject *paths, *pairs, *totals = NULL;
    const char *output;
    int may_take_gil;
    samepix_job job;
    if (!PyArg_ParseTuple(arguments, "OyOOp", &paths, &output, &pairs, &listener.listen, &may_take_gil))
        return NULL;
    listener.may_take_gil = may_take_gil;
    if (job_borrow(&job, paths, pairs, &listener)) {
        samepix_report *report;
        samepix_error error;
        job.output = output;
        leave(&listener);
        const samepix_status status = samepix_convert(&job, &report, &error);
        totals = come_back(&listener, status, &error) ? PyUnicode_FromString(report->json) : NULL;
        samepix_report_free(report);
    }
    job_release(&job);
    buffer_free(&listener.events);
    return totals;
}

struct held_loader {
    samepix_loader *loader;
    struct listener listener;
};

static void free_held(struct held_loader *held) {
    PyThreadState *thread = PyEval_SaveThread();
    samepix_loader_free(held->loader);
    PyEval_RestoreThread(thread);
    buffer_free(&held->listener.events);
    PyMem_Free(held);
}

static void free_loader(PyObject *capsule) {
    free_held(PyCapsule_GetPointer(capsule, LOADER));
}

static void free_batch(PyObject *capsule) {
    samepix_batch_free(PyCapsule_GetPointer(capsule, BATCH));
}

static bool read_feed(PyObject *tuple, samepix_feed *feed) {
    int shuffles, drops_last, skips_bad;
    unsigned long long seed;
    SAMEPIX_FEED_INIT(feed);
    if (!PyArg_ParseTuple(tuple, "ipppKiiIiiz", &feed->batch_size, &shuffles, &drops_last, &skips_bad, &seed,
                          &feed->rank, &feed->world_size, &feed->parts, &feed->shuffle_buffer,
                          &feed->batches_ahead, &feed->caption_key))
        return false;
    feed->shuffle = shuffles ? SAMEPIX_ON : SAMEPIX_OFF;
    feed->drop_last = drops_last ? SAMEPIX_ON : SAMEPIX_OFF;
    feed->skip_bad = skips_bad ? SAMEPIX_ON : SAMEPIX_OFF;
    feed->seed = seed;
    return true;
}

static PyObject *list_names(const samepix_loader *loader,
                            const char *(*name_of)(const samepix_loader *, size_t)) {
    PyObject *names = PyList_New(0);
    const char *name;
    for (size_t number = 0; names && (name = name_of(loader, number)); number++)
        if (!list_push(names, PyUnicode_DecodeFSDefault(name)))
            Py_CLEAR(names);
    return names;
}

/* Takes over `held`. */
static PyObject *loader_tuple(struct held_loader *held) {
    const samepix_loader *loader = held->loader;
    PyObject *capsule = PyCapsule_New(held, LOADER, free_loader);
    if (!capsule) {
        free_held(held);
        return NULL;
    }
    return Py_BuildValue("(NLLNN)", capsule, (long long)samepix_loader_length(loader),
                         (long long)samepix_loader_samples(loader), list_names(loader, samepix_loader_class),
                         list_names(loader, samepix_loader_box_class));
}

PyObject *core_loader(PyObject *module, PyObject *arguments) {
    PyObject *paths, *pairs, *settings, *classes, *box_classes, *listen;
    int may_take_gil;
    samepix_feed feed;
    samepix_job job;
    samepix_error error;
    if (!PyArg_ParseTuple(arguments, "OOOOOOp", &paths, &pairs, &settings, &classes, &box_classes, &listen,
                          &may_take_gil) ||
        !read_feed(settings, &feed))
        return NULL;
    struct held_loader *held = PyMem_Malloc(sizeof *held);
    if (!held)
        return PyErr_NoMemory();
    *held = (struct held_loader){.listener = {.listen = listen, may_take_gil, PTHREAD_MUTEX_INITIALIZER}};
    bool done = job_borrow(&job, paths, pairs, &held->listener) &&
                (feed.classes = texts_borrow(classes, &feed.class_count)) &&
                (feed.box_classes = texts_borrow(box_classes, &feed.box_class_count));
    if (done) {
        leave(&held->listener);
        done = come_back(&held->listener, samepix_loader_create(&job, &feed, &held->loader, &error), &error);
    }
    job_release(&job);
    PyMem_Free((void *)feed.classes);
    PyMem_Free((void *)feed.box_classes);
    if (!done)
        free_held(held);
    return done ? loader_tuple(held) : NULL;
}

/* With a negative batch, it only stops. */
PyObject *core_loader_start(PyObject *module, PyObject *arguments) {
    PyObject *capsule;
    long long epoch, first_batch;
    samepix_error error;
    const struct held_loader *held = PyArg_ParseTuple(arguments, "OLL", &capsule, &epoch, &first_batch)
                                         ? PyCapsule_GetPointer(capsule, LOADER)
                                         : NULL;
    if (!held)
        return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    samepix_loader_stop(held->loader);
    const bool done = first_batch < 0 || !samepix_loader_start(held->loader, epoch, first_batch, &error);
    PyEval_RestoreThread(thread);
    return done ? Py_NewRef(Py_None) : raise_failure(&error, NO_INPUT);
}

/* Takes over `batch`, which then lasts until Python lets go of all its tensors. */
static PyObject *batch_tuple(samepix_batch *batch) {
    PyObject *owner = PyCapsule_New(batch, BATCH, free_batch), *tensors = owner ? PyList_New(0) : NULL;
    if (!owner)
        samepix_batch_free(batch);
    for (size_t index = 0; tensors && index < batch->tensor_count; index++)
        if (!list_push(tensors, tensor_tuple(&batch->tensors[index], owner)))
            Py_CLEAR(tensors);
    PyObject *tuple = tensors ? Py_BuildValue("(NL)", tensors, (long long)batch->skipped) : NULL;
    Py_XDECREF(owner);
    return tuple;
}

PyObject *core_loader_next(PyObject *module, PyObject *arguments) {
    PyObject *capsule, *listen;
    int may_take_gil;
    samepix_batch *batch;
    samepix_error error;
    struct held_loader *held = PyArg_ParseTuple(arguments, "OOp", &capsule, &listen, &may_take_gil)
                                   ? PyCapsule_GetPointer(capsule, LOADER)
                                   : NULL;
    if (!held)
        return NULL;
    held->listener.listen = listen;
    held->listener.may_take_gil = may_take_gil;
    leave(&held->listener);
    if (come_back(&held->listener, samepix_loader_next(held->loader, &batch, &error), &error))
        return batch ? batch_tuple(batch) : Py_NewRef(Py_None);
    samepix_batch_free(batch);
    return NULL;
}
