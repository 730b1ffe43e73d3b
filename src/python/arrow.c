/* The cells of a binary column, where they lie, through Arrow's C data interface. No Arrow library is needed.
 */
#include "python/binding.h"

/* The interface fixes the layout of these three. */
struct arrow_schema {
    const char *format, *name, *metadata;
    int64_t flags, child_count;
    struct arrow_schema **children, *dictionary;
    void (*release)(struct arrow_schema *);
    void *private_data;
};

struct arrow_array {
    int64_t length, null_count, offset, buffer_count, child_count;
    const void **buffers;
    struct arrow_array **children, *dictionary;
    void (*release)(struct arrow_array *);
    void *private_data;
};

struct arrow_stream {
    int (*get_schema)(struct arrow_stream *, struct arrow_schema *);
    int (*get_next)(struct arrow_stream *, struct arrow_array *);
    const char *(*get_last_error)(struct arrow_stream *);
    void (*release)(struct arrow_stream *);
    void *private_data;
};

/* A cell of a binary_view column. One of up to 12 bytes lies here, from `prefix` on. */
struct arrow_view {
    int32_t size, prefix, buffer, offset;
};

enum column_type { COLUMN_OTHER, COLUMN_BINARY, COLUMN_LARGE_BINARY, COLUMN_BINARY_VIEW };
enum { BUFFER_VALIDITY, BUFFER_PLACES, BUFFER_DATA };

static const char ARRAY[] = "arrow_array";

static enum column_type column_type_of(const struct arrow_schema *schema) {
    return !strcmp(schema->format, "z")    ? COLUMN_BINARY
           : !strcmp(schema->format, "Z")  ? COLUMN_LARGE_BINARY
           : !strcmp(schema->format, "vz") ? COLUMN_BINARY_VIEW
                                           : COLUMN_OTHER;
}

static int64_t start_of(const struct arrow_array *array, enum column_type type, int64_t row) {
    const void *places = array->buffers[BUFFER_PLACES];
    return type == COLUMN_BINARY ? ((const int32_t *)places)[row] : ((const int64_t *)places)[row];
}

static PyObject *cell_of(PyObject *owner, const struct arrow_array *array, enum column_type type,
                         int64_t row) {
    const uint8_t *validity = array->buffers[BUFFER_VALIDITY];
    if (validity && !(validity[row / 8] >> row % 8 & 1))
        return Py_NewRef(Py_None);
    if (type == COLUMN_BINARY_VIEW) {
        const struct arrow_view *view = (const struct arrow_view *)array->buffers[BUFFER_PLACES] + row;
        const char *data = view->size <= 12
                               ? (const char *)view + offsetof(struct arrow_view, prefix)
                               : (const char *)array->buffers[BUFFER_DATA + view->buffer] + view->offset;
        return memory_new(owner, data, (size_t)view->size, false);
    }
    const int64_t start = start_of(array, type, row), size = start_of(array, type, row + 1) - start;
    return memory_new(owner, size ? (const char *)array->buffers[BUFFER_DATA] + start : NULL, (size_t)size,
                      false);
}

static bool add_cells(PyObject *cells, PyObject *capsule, enum column_type type) {
    const struct arrow_array *array = PyCapsule_GetPointer(capsule, ARRAY);
    for (int64_t row = 0; array && row < array->length; row++)
        if (!list_push(cells, cell_of(capsule, array, type, array->offset + row)))
            return false;
    return array;
}

PyObject *core_arrow_array(PyObject *module, PyObject *arguments) {
    PyObject *schema_capsule, *array_capsule;
    if (!PyArg_ParseTuple(arguments, "OO", &schema_capsule, &array_capsule))
        return NULL;
    const struct arrow_schema *schema = PyCapsule_GetPointer(schema_capsule, "arrow_schema");
    if (!schema)
        return NULL;
    const enum column_type type = column_type_of(schema);
    PyObject *cells = type ? PyList_New(0) : Py_NewRef(Py_None);
    if (cells && type && !add_cells(cells, array_capsule, type))
        Py_CLEAR(cells);
    return cells;
}

static void release_chunk(PyObject *capsule) {
    struct arrow_array *array = PyCapsule_GetPointer(capsule, ARRAY);
    if (array->release)
        array->release(array);
    PyMem_Free(array);
}

static PyObject *raise_stream_error(struct arrow_stream *stream) {
    const char *cause = stream->get_last_error(stream);
    return PyErr_Format(PyExc_OSError, "cannot read the Arrow column: %s", cause ? cause : "no cause given");
}

/* A capsule with the next chunk, or None after the last. */
static PyObject *next_chunk(struct arrow_stream *stream) {
    struct arrow_array *array = PyMem_Calloc(1, sizeof *array);
    PyObject *capsule = array ? PyCapsule_New(array, ARRAY, release_chunk) : PyErr_NoMemory();
    if (!array || !capsule) {
        PyMem_Free(array);
        return NULL;
    }
    PyObject *chunk = stream->get_next(stream, array) ? raise_stream_error(stream)
                      : array->release                ? capsule
                                                      : Py_None;
    Py_XINCREF(chunk);
    Py_DECREF(capsule);
    return chunk;
}

PyObject *core_arrow_stream(PyObject *module, PyObject *capsule) {
    struct arrow_stream *stream = PyCapsule_GetPointer(capsule, "arrow_array_stream");
    struct arrow_schema schema;
    if (!stream)
        return NULL;
    if (stream->get_schema(stream, &schema))
        return raise_stream_error(stream);
    const enum column_type type = column_type_of(&schema);
    schema.release(&schema);
    if (!type)
        return Py_NewRef(Py_None);
    PyObject *cells = PyList_New(0);
    for (bool has_more = true; cells && has_more;) {
        PyObject *chunk = next_chunk(stream);
        has_more = chunk != Py_None;
        if (!chunk || (has_more && !add_cells(cells, chunk, type)))
            Py_CLEAR(cells);
        Py_XDECREF(chunk);
    }
    return cells;
}
