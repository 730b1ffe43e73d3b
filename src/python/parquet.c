/* The library's samepix_parquet, as calls of samepix/_parquet.py. They come from any thread. */
#include "python/binding.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/error.h"
#include "base/io/arrow.h"
#include "tools/common/command.h"

/* A thread that asks for the GIL once the interpreter is ending never comes back. */
static atomic_bool has_ended;
static atomic_int calls;

static bool enter(PyGILState_STATE *state) {
    calls++;
    if (has_ended) {
        calls--;
        return false;
    }
    *state = PyGILState_Ensure();
    return true;
}

static samepix_status take_exception(samepix_status usual, samepix_error *error) {
    const bool is_interrupt = PyErr_ExceptionMatches(PyExc_KeyboardInterrupt);
    const samepix_status status = PyErr_ExceptionMatches(PyExc_MemoryError) ? SAMEPIX_NO_MEMORY
                                  : is_interrupt                            ? SAMEPIX_IO_ERROR
                                                                            : usual;
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    PyObject *text = value ? PyObject_Str(value) : NULL;
    const char *cause = text ? PyUnicode_AsUTF8AndSize(text, NULL) : NULL;
    error_set(error, status, "%s: %.*s",
              status == SAMEPIX_BAD_INPUT ? "the Parquet file is damaged" : "pyarrow failed",
              cause ? (int)strcspn(cause, "\n") : 0, cause ? cause : "");
    PyErr_Clear();
    Py_XDECREF(text);
    Py_XDECREF(type);
    Py_XDECREF(value);
    Py_XDECREF(traceback);
    if (is_interrupt)
        PyErr_SetInterrupt();
    return status;
}

static samepix_status leave(PyGILState_STATE state, samepix_status usual, samepix_error *error) {
    const samepix_status status = PyErr_Occurred() ? take_exception(usual, error) : SAMEPIX_OK;
    PyGILState_Release(state);
    calls--;
    return status;
}

static samepix_status fail_ended(samepix_error *error) {
    error_set(error, SAMEPIX_IO_ERROR, "Python is ending");
    return SAMEPIX_IO_ERROR;
}

static samepix_status open_file(void *context, int descriptor, void **file, samepix_error *error) {
    PyGILState_STATE state;
    if (!enter(&state))
        return fail_ended(error);
    *file = PyObject_CallMethod(context, "reader", "i", descriptor);
    return leave(state, SAMEPIX_BAD_INPUT, error);
}

static void close_file(void *file) {
    PyGILState_STATE state;
    samepix_error unread;
    if (!enter(&state))
        return;
    Py_DECREF(file);
    leave(state, SAMEPIX_IO_ERROR, &unread);
}

static samepix_status measure(void *file, int64_t group, int64_t *rows, int64_t *bytes,
                              samepix_error *error) {
    PyGILState_STATE state;
    long long sizes[2] = {0};
    if (!enter(&state))
        return fail_ended(error);
    PyObject *pair = PyObject_CallMethod(file, "measure", "L", (long long)group);
    if (pair)
        PyArg_ParseTuple(pair, "LL", &sizes[0], &sizes[1]);
    Py_XDECREF(pair);
    *rows = sizes[0];
    *bytes = sizes[1];
    return leave(state, SAMEPIX_BAD_INPUT, error);
}

static samepix_status read_group(void *file, int64_t group, struct ArrowArrayStream *stream,
                                 samepix_error *error) {
    PyGILState_STATE state;
    if (!enter(&state))
        return fail_ended(error);
    PyObject *capsule = PyObject_CallMethod(file, "read", "L", (long long)group);
    struct ArrowArrayStream *given = capsule ? PyCapsule_GetPointer(capsule, "arrow_array_stream") : NULL;
    if (given) {
        *stream = *given;
        given->release = NULL;
    }
    Py_XDECREF(capsule);
    return leave(state, SAMEPIX_BAD_INPUT, error);
}

static samepix_status write_file(void *context, struct ArrowArrayStream *stream, int descriptor,
                                 samepix_error *error) {
    PyGILState_STATE state;
    if (!enter(&state))
        return fail_ended(error);
    Py_XDECREF(PyObject_CallMethod(context, "write", "Ni", PyCapsule_New(stream, "arrow_array_stream", NULL),
                                   descriptor));
    return leave(state, SAMEPIX_IO_ERROR, error);
}

/* The child of a fork() lacks the threads that were in a call. */
static void forget_calls(void) {
    calls = 0;
}

bool parquet_find(const samepix_parquet **parquet) {
    static samepix_parquet host = {NULL, open_file, close_file, measure, read_group, write_file};
    if (!host.context) {
        if (!(host.context = PyImport_ImportModule("samepix._parquet")))
            return false;
        pthread_atfork(NULL, NULL, forget_calls);
    }
    PyObject *answer = PyObject_CallMethod(host.context, "is_installed", NULL);
    *parquet = answer == Py_True ? &host : NULL;
    Py_XDECREF(answer);
    return answer;
}

/* The wait has an end, as a daemon thread may be writing a whole shard. */
PyObject *core_end_parquet(PyObject *module, PyObject *unused) {
    enum { MOST_MILLISECONDS = 5000 };
    has_ended = true;
    PyThreadState *thread = PyEval_SaveThread();
    for (int waited = 0; calls && waited < MOST_MILLISECONDS; waited++)
        usleep(1000);
    PyEval_RestoreThread(thread);
    return Py_NewRef(Py_None);
}

PyObject *core_command(PyObject *module, PyObject *words) {
    const Py_ssize_t count = PyTuple_Size(words);
    const samepix_parquet *parquet;
    if (count < 0 || !parquet_find(&parquet))
        return NULL;
    char **argv = PyMem_Calloc((size_t)count + 1, sizeof *argv);
    bool done = argv || PyErr_NoMemory();
    for (Py_ssize_t index = 0; argv && done && index < count; index++)
        done = PyArg_Parse(PyTuple_GetItem(words, index), "y", &argv[index]);
    PyThreadState *thread = PyEval_SaveThread();
    const int status = done ? command_main((int)count, argv, parquet) : EXIT_FAILED;
    PyEval_RestoreThread(thread);
    PyMem_Free(argv);
    return done ? PyLong_FromLong(status) : NULL;
}
