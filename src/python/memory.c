/* Lends memory to Python without a copy: a result's to NumPy, and an Arrow column's to a batch. */
#include "python/binding.h"

struct memory {
    PyObject base;
    PyObject *owner;
    const void *data;
    size_t size;
    bool is_writable;
};

static PyTypeObject *memory_type;

static int lend(PyObject *self, Py_buffer *view, int flags) {
    const struct memory *memory = (struct memory *)self;
    return PyBuffer_FillInfo(view, self, (void *)memory->data, (Py_ssize_t)memory->size, !memory->is_writable,
                             flags);
}

static void destroy(PyObject *self) {
    PyObject *type = (PyObject *)Py_TYPE(self);
    Py_DECREF(((struct memory *)self)->owner);
    PyObject_Free(self);
    Py_DECREF(type);
}

PyObject *memory_new(PyObject *owner, const void *data, size_t size, bool is_writable) {
    struct memory *memory = PyObject_New(struct memory, memory_type);
    if (memory)
        *memory = (struct memory){memory->base, Py_NewRef(owner), size ? data : "", size, is_writable};
    return (PyObject *)memory;
}

bool memory_type_create(void) {
    static PyType_Slot slots[] = {{Py_bf_getbuffer, lend}, {Py_tp_dealloc, destroy}, {0}};
    static PyType_Spec spec = {"samepix._core.Memory", sizeof(struct memory), 0,
                               Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
    memory_type = (PyTypeObject *)PyType_FromSpec(&spec);
    return memory_type;
}
