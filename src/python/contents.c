/* What the files behind an option hold, as a value of that option, so that a pickle needs no files. */
#include "python/binding.h"

#include "pipeline/api/guest.h"
#include "recipe/models/folder.h"
#include "recipe/releases.h"

static bool pack_releases(const char *path, struct buffer *text, samepix_error *error) {
    struct releases releases;
    if (!releases_parse(&releases, path, error))
        return false;
    return releases.transformers == SAMEPIX_LATEST_RELEASE ? buffer_printf(text, error, "%s", path)
                                                           : releases_write(&releases, text, error);
}

static PyObject *contents_of(bool (*pack)(const char *, struct buffer *, samepix_error *),
                             PyObject *argument) {
    const char *value;
    if (!PyArg_Parse(argument, "y", &value))
        return NULL;
    struct visit visit;
    struct buffer text = {0};
    samepix_error error;
    const bool done = visit_begin(&visit) && pack(value, &text, &visit.error);
    visit_end(&visit, done, &error);
    PyObject *result = done ? PyBytes_FromStringAndSize((const char *)text.data, (Py_ssize_t)text.size)
                            : raise_failure(&error, NO_INPUT);
    buffer_free(&text);
    return result;
}

PyObject *core_model_text(PyObject *module, PyObject *source) {
    return contents_of(model_files_pack, source);
}

PyObject *core_releases_text(PyObject *module, PyObject *path) {
    return contents_of(pack_releases, path);
}
