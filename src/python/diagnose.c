/* compare, identify and explain, each of which returns the command's JSON as text. */
#include "python/binding.h"

#include "api/guest.h"
#include "diagnose/compare/call.h"
#include "diagnose/explain/call.h"
#include "diagnose/identify/call.h"

typedef bool reporter(const samepix_option *options, size_t option_count, const samepix_input *inputs,
                      size_t input_count, json_t **report, samepix_error *error);

static bool respell_warnings(json_t *report, samepix_error *error) {
    const json_t *warnings = json_object_get(report, "warnings");
    for (size_t index = 0; index < json_array_size(warnings); index++) {
        json_t *warning = json_array_get(warnings, index);
        char text[sizeof error->message];
        snprintf(text, sizeof text, "%s", json_string_value(warning));
        respell_for_caller(text, sizeof text);
        if (json_string_set_nocheck(warning, text))
            return fail_memory(error);
    }
    return true;
}

static PyObject *report_without_gil(reporter *make, const samepix_option *options, size_t count,
                                    const struct inputs *inputs) {
    struct visit visit;
    struct buffer text = {0};
    json_t *report = NULL;
    samepix_error error;
    PyThreadState *thread = PyEval_SaveThread();
    const bool done =
        visit_begin(&visit) && make(options, count, inputs->at, inputs->count, &report, &visit.error) &&
        respell_warnings(report, &visit.error) && json_append_line(&text, json_incref(report), &visit.error);
    json_decref(report);
    visit_end(&visit, done, &error);
    PyEval_RestoreThread(thread);
    PyObject *result = done ? PyUnicode_DecodeUTF8((const char *)text.data, (Py_ssize_t)text.size, "replace")
                            : raise_failure(&error, NO_INPUT);
    buffer_free(&text);
    return result;
}

static PyObject *report_of(reporter *make, PyObject *arguments) {
    PyObject *pairs, *list;
    size_t count;
    samepix_option *options =
        PyArg_ParseTuple(arguments, "OO", &pairs, &list) ? options_borrow(pairs, &count) : NULL;
    if (!options)
        return NULL;
    struct inputs inputs;
    PyObject *text = inputs_borrow(&inputs, list) ? report_without_gil(make, options, count, &inputs) : NULL;
    inputs_release(&inputs);
    PyMem_Free(options);
    return text;
}

PyObject *core_compare(PyObject *module, PyObject *arguments) {
    return report_of(compare_json, arguments);
}

PyObject *core_identify(PyObject *module, PyObject *arguments) {
    return report_of(identify_json, arguments);
}

PyObject *core_explain(PyObject *module, PyObject *arguments) {
    return report_of(explain_json, arguments);
}
