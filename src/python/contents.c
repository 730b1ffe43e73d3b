/* Options as text that needs no file and no environment, for pickles. */
#include "python/binding.h"

#include <stdlib.h>

/* Takes over `text`, which is NULL after a failure. */
static PyObject *bytes_or_failure(char *text, const samepix_error *error) {
    PyObject *result = text ? PyBytes_FromString(text) : raise_failure(error, NO_INPUT);
    free(text);
    return result;
}

PyObject *core_option_contents(PyObject *module, PyObject *arguments) {
    samepix_option option;
    samepix_error error;
    char *text;
    if (!PyArg_ParseTuple(arguments, "yy", &option.name, &option.value))
        return NULL;
    samepix_option_contents(option, &text, &error);
    return bytes_or_failure(text, &error);
}

PyObject *core_installed_releases(PyObject *module, PyObject *argument) {
    const char *folders;
    samepix_error error;
    char *text;
    if (!PyArg_Parse(argument, "y", &folders))
        return NULL;
    samepix_installed_releases(folders, &text, &error);
    return bytes_or_failure(text, &error);
}

typedef samepix_status describer(const samepix_option *options, size_t count, char **text,
                                 samepix_error *error);

static PyObject *text_of_options(describer *describe, PyObject *pairs) {
    size_t count;
    samepix_option *options = options_borrow(pairs, &count);
    samepix_error error;
    char *text;
    if (!options)
        return NULL;
    describe(options, count, &text, &error);
    PyMem_Free(options);
    return bytes_or_failure(text, &error);
}

PyObject *core_pinned_releases(PyObject *module, PyObject *pairs) {
    return text_of_options(samepix_pinned_releases, pairs);
}

PyObject *core_recipe_file(PyObject *module, PyObject *pairs) {
    return text_of_options(samepix_recipe_text, pairs);
}
