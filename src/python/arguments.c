/* Python's tuples as the structs of the C API. */
#include "python/binding.h"

/* Any other kind is the samepix_type of an array. */
enum { KIND_PATH = -1, KIND_BYTES };

samepix_option *options_borrow(PyObject *pairs, size_t *count) {
    const Py_ssize_t length = PyTuple_Size(pairs);
    if (length < 0)
        return NULL;
    *count = (size_t)length;
    samepix_option *options = PyMem_Calloc(*count, sizeof *options);
    if (!options)
        PyErr_NoMemory();
    for (Py_ssize_t index = 0; options && index < length; index++)
        if (!PyArg_ParseTuple(PyTuple_GetItem(pairs, index), "yy", &options[index].name,
                              &options[index].value)) {
            PyMem_Free(options);
            return NULL;
        }
    return options;
}

static bool borrow_data(samepix_input *input, Py_buffer *view, int kind, PyObject *data) {
    if (kind == KIND_PATH)
        return PyArg_Parse(data, "y", &input->path);
    if (PyObject_GetBuffer(data, view, kind == KIND_BYTES ? PyBUF_SIMPLE : PyBUF_STRIDES))
        return false;
    if (kind == KIND_BYTES) {
        input->bytes = view->len ? view->buf : "";
        input->size = (size_t)view->len;
        return true;
    }
    input->array = view->buf;
    input->type = (samepix_type)kind;
    input->rank = view->ndim;
    input->has_strides = SAMEPIX_ON;
    for (int axis = 0; axis < MIN(view->ndim, (int)COUNT_OF(input->dims)); axis++) {
        input->dims[axis] = view->shape[axis];
        input->strides[axis] = view->strides[axis];
    }
    return true;
}

static bool borrow_picture(samepix_input *input, PyObject *picture) {
    Py_ssize_t palette_bytes, profile_size;
    if (!PyArg_ParseTuple(picture, "iy#iy#", &input->color, &input->palette, &palette_bytes,
                          &input->orientation, &input->profile, &profile_size))
        return false;
    input->palette_size = (int32_t)(palette_bytes / 4);
    input->profile_size = (size_t)profile_size;
    return true;
}

static bool read_draws(samepix_input *input, PyObject *draws) {
    samepix_window *region = &input->region;
    int has_seed;
    unsigned long long seed, sample;
    if (!PyArg_ParseTuple(draws, "(iiii)ipKK", &region->x, &region->y, &region->width, &region->height,
                          &input->flip, &has_seed, &seed, &sample))
        return false;
    input->has_seed = has_seed ? SAMEPIX_ON : SAMEPIX_OFF;
    input->seed = seed;
    input->sample = sample;
    return true;
}

bool inputs_borrow(struct inputs *inputs, PyObject *list) {
    *inputs = (struct inputs){0};
    const Py_ssize_t length = PyList_Size(list);
    if (length < 0)
        return false;
    inputs->at = PyMem_Calloc((size_t)length, sizeof *inputs->at);
    inputs->views = PyMem_Calloc((size_t)length, sizeof *inputs->views);
    if (!inputs->at || !inputs->views)
        return PyErr_NoMemory();
    inputs->count = (size_t)length;
    for (Py_ssize_t index = 0; index < length; index++) {
        samepix_input *input = &inputs->at[index];
        int kind;
        PyObject *data, *picture, *draws;
        SAMEPIX_INPUT_INIT(input);
        if (!PyArg_ParseTuple(PyList_GetItem(list, index), "(iOO)O", &kind, &data, &picture, &draws) ||
            !borrow_data(input, &inputs->views[index], kind, data) ||
            (picture != Py_None && !borrow_picture(input, picture)) ||
            (draws != Py_None && !read_draws(input, draws)))
            return false;
    }
    return true;
}

void inputs_release(struct inputs *inputs) {
    for (size_t index = 0; index < inputs->count; index++)
        PyBuffer_Release(&inputs->views[index]);
    PyMem_Free(inputs->at);
    PyMem_Free(inputs->views);
}
