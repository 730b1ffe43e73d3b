/* samepix._core: the C API as Python functions. The package around it checks and spells the arguments, and
 * samepix/_core.pyi describes them. As in Python's own API, a failure leaves an exception set. */
#ifndef PYTHON_BINDING_H
#define PYTHON_BINDING_H

#define Py_LIMITED_API 0x030b0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <string.h>

#include "base/common.h"
#include "samepix_pipeline.h"

enum { NO_INPUT = -1 };
/* Raises _core.Failure, and returns NULL. `input` is the index of the one to blame. */
PyObject *raise_failure(const samepix_error *error, Py_ssize_t input);
/* A message may quote a name that is not UTF-8, or be cut short inside a character. */
PyObject *message_text(const char *message);
/* Takes over `item`, which is NULL after a failure. */
bool list_push(PyObject *list, PyObject *item);

/* The texts are borrowed from `pairs`. Free the array with PyMem_Free(). */
samepix_option *options_borrow(PyObject *pairs, size_t *count);

/* Inputs, and the buffers that stay locked while the library reads them without the GIL. */
struct inputs {
    size_t count;
    samepix_input *at;
    Py_buffer *views;
};

/* Release them after a failure too. */
bool inputs_borrow(struct inputs *inputs, PyObject *list);
void inputs_release(struct inputs *inputs);

/* Leaves NULL if pyarrow is not installed. */
bool parquet_find(const samepix_parquet **parquet);

/* An object with the buffer protocol, over bytes that last as long as `owner`. */
PyObject *memory_new(PyObject *owner, const void *data, size_t size, bool is_writable);
bool memory_type_create(void);

PyObject *tensor_tuple(const samepix_output *tensor, PyObject *owner);

/* Taking the GIL can mean waiting for another thread, so long calls look for Ctrl-C only this often. */
enum { SIGNAL_CHECK_MS = 50 };

/* A thread that has let go of the GIL. */
struct away {
    PyThreadState *thread;
    double last_check_ms;
    bool has_raised;
};

PyObject *core_convert(PyObject *module, PyObject *arguments);
PyObject *core_loader(PyObject *module, PyObject *arguments);
PyObject *core_loader_start(PyObject *module, PyObject *arguments);
PyObject *core_loader_next(PyObject *module, PyObject *arguments);
PyObject *core_pipeline(PyObject *module, PyObject *arguments);
PyObject *core_option_contents(PyObject *module, PyObject *arguments);
PyObject *core_installed_releases(PyObject *module, PyObject *folders);
PyObject *core_pinned_releases(PyObject *module, PyObject *pairs);
PyObject *core_pool(PyObject *module, PyObject *arguments);
PyObject *core_run(PyObject *module, PyObject *arguments);
PyObject *core_run_batch(PyObject *module, PyObject *arguments);
PyObject *core_run_steps(PyObject *module, PyObject *arguments);
PyObject *core_recipe_file(PyObject *module, PyObject *pairs);
PyObject *core_probe(PyObject *module, PyObject *list);
PyObject *core_compare(PyObject *module, PyObject *arguments);
PyObject *core_identify(PyObject *module, PyObject *arguments);
PyObject *core_explain(PyObject *module, PyObject *arguments);
PyObject *core_command(PyObject *module, PyObject *words);
PyObject *core_end_parquet(PyObject *module, PyObject *unused);
PyObject *core_arrow_array(PyObject *module, PyObject *arguments);
PyObject *core_arrow_stream(PyObject *module, PyObject *capsule);

#endif
