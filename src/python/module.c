#include "python/binding.h"

static PyObject *failure_type;

PyObject *message_text(const char *message) {
    return PyUnicode_DecodeUTF8(message, (Py_ssize_t)strlen(message), "backslashreplace");
}

PyObject *raise_failure(const samepix_error *error, Py_ssize_t input) {
    PyObject *arguments = Py_BuildValue("(iNn)", error->status, message_text(error->message), input);
    if (arguments)
        PyErr_SetObject(failure_type, arguments);
    Py_XDECREF(arguments);
    return NULL;
}

bool list_push(PyObject *list, PyObject *item) {
    const bool done = item && !PyList_Append(list, item);
    Py_XDECREF(item);
    return done;
}

static PyMethodDef functions[] = {
    {"pipeline", core_pipeline, METH_VARARGS},
    {"option_contents", core_option_contents, METH_VARARGS},
    {"installed_releases", core_installed_releases, METH_O},
    {"pinned_releases", core_pinned_releases, METH_O},
    {"pool", core_pool, METH_VARARGS},
    {"run", core_run, METH_VARARGS},
    {"run_batch", core_run_batch, METH_VARARGS},
    {"run_steps", core_run_steps, METH_VARARGS},
    {"recipe_file", core_recipe_file, METH_O},
    {"convert", core_convert, METH_VARARGS},
    {"loader", core_loader, METH_VARARGS},
    {"loader_start", core_loader_start, METH_VARARGS},
    {"loader_next", core_loader_next, METH_VARARGS},
    {"probe", core_probe, METH_O},
    {"compare", core_compare, METH_VARARGS},
    {"identify", core_identify, METH_VARARGS},
    {"explain", core_explain, METH_VARARGS},
    {"command", core_command, METH_O},
    {"end_parquet", core_end_parquet, METH_NOARGS},
    {"arrow_array", core_arrow_array, METH_VARARGS},
    {"arrow_stream", core_arrow_stream, METH_O},
    {0},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "samepix._core", .m_size = -1,
                                 .m_methods = functions};

PyMODINIT_FUNC PyInit__core(void);
PyMODINIT_FUNC PyInit__core(void) {
    failure_type = PyErr_NewException("samepix._core.Failure", NULL, NULL);
    PyObject *module = failure_type && memory_type_create() ? PyModule_Create(&definition) : NULL;
    if (module && (PyModule_AddObjectRef(module, "Failure", failure_type) ||
                   PyModule_AddStringConstant(module, "VERSION", samepix_version())))
        Py_CLEAR(module);
    return module;
}
