/* What the files behind an option hold, as a value of that option, so that a pickle needs no files. */
#include "python/binding.h"

#include "api/guest.h"
#include "recipe/given_steps.h"
#include "recipe/models/folder.h"
#include "recipe/options.h"

static bool pack_releases(const char *path, struct buffer *text, samepix_error *error) {
    struct releases releases;
    if (!releases_parse(&releases, path, error))
        return false;
    return releases.transformers == SAMEPIX_LATEST_RELEASE ? buffer_printf(text, error, "%s", path)
                                                           : releases_write(&releases, text, error);
}

static bool pack_installed(const char *folders, struct buffer *text, samepix_error *error) {
    struct releases releases;
    releases_on_path(&releases, folders);
    return releases_write(&releases, text, error);
}

static PyObject *bytes_or_failure(struct visit *visit, bool done, struct buffer *text) {
    samepix_error error;
    visit_end(visit, done, &error);
    PyObject *result = done ? PyBytes_FromStringAndSize((const char *)text->data, (Py_ssize_t)text->size)
                            : raise_failure(&error, NO_INPUT);
    buffer_free(text);
    return result;
}

static PyObject *contents_of(bool (*pack)(const char *, struct buffer *, samepix_error *),
                             PyObject *argument) {
    const char *value;
    if (!PyArg_Parse(argument, "y", &value))
        return NULL;
    struct visit visit;
    struct buffer text = {0};
    return bytes_or_failure(&visit, visit_begin(&visit) && pack(value, &text, &visit.error), &text);
}

PyObject *core_model_text(PyObject *module, PyObject *source) {
    return contents_of(model_files_pack, source);
}

PyObject *core_recipe_text(PyObject *module, PyObject *path) {
    return contents_of(recipe_file_read, path);
}

PyObject *core_releases_text(PyObject *module, PyObject *path) {
    return contents_of(pack_releases, path);
}

PyObject *core_installed_releases(PyObject *module, PyObject *folders) {
    return contents_of(pack_installed, folders);
}

static bool pin_releases(const samepix_option *list, size_t count, struct buffer *text,
                         samepix_error *error) {
    struct options options;
    options_init(&options);
    if (!options_apply(&options, list, count, error) || !options_finish(&options, error))
        return false;
    struct releases pinned = options.releases;
    if (pinned.transformers == SAMEPIX_LATEST_RELEASE)
        pinned = (struct releases){0};
    /* A model's back end depends on which libraries are absent. */
    if (!options.model.class || !options.given.like)
        releases_note(&pinned, &options.method);
    return buffer_printf(text, error, "%s\n%s", like_of(&options.method).text,
                         pinned.is_frozen ? "# frozen\n" : "") &&
           releases_write(&pinned, text, error);
}

PyObject *core_pinned_releases(PyObject *module, PyObject *pairs) {
    size_t count;
    samepix_option *options = options_borrow(pairs, &count);
    if (!options)
        return NULL;
    struct visit visit;
    struct buffer text = {0};
    const bool done = visit_begin(&visit) && pin_releases(options, count, &text, &visit.error);
    PyMem_Free(options);
    return bytes_or_failure(&visit, done, &text);
}
