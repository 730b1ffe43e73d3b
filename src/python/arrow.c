/* The cells of a binary column, where they lie, through Arrow's C data interface. No Arrow library is needed.
 */
#include "python/binding.h"

#include "base/io/arrow.h"

static const char ARRAY[] = "arrow_array";

static bool is_binary(const struct ArrowSchema *schema) {
    return arrow_type_of(schema->format).kind == ARROW_BLOB;
}

static PyObject *cell_of(PyObject *owner, struct arrow_cell cell) {
    return cell.type.kind == ARROW_NULLS
               ? Py_NewRef(Py_None)
               : memory_new(owner, arrow_bytes(cell).data, arrow_bytes(cell).size, false);
}

static bool add_cells(PyObject *cells, PyObject *capsule, const struct ArrowSchema *schema) {
    const struct ArrowArray *array = PyCapsule_GetPointer(capsule, ARRAY);
    for (int64_t row = 0; array && row < array->length; row++)
        if (!list_push(cells, cell_of(capsule, arrow_cell_at(schema, array, row))))
            return false;
    return array;
}

PyObject *core_arrow_array(PyObject *module, PyObject *arguments) {
    PyObject *schema_capsule, *array_capsule;
    if (!PyArg_ParseTuple(arguments, "OO", &schema_capsule, &array_capsule))
        return NULL;
    const struct ArrowSchema *schema = PyCapsule_GetPointer(schema_capsule, "arrow_schema");
    if (!schema)
        return NULL;
    PyObject *cells = is_binary(schema) ? PyList_New(0) : Py_NewRef(Py_None);
    if (cells && is_binary(schema) && !add_cells(cells, array_capsule, schema))
        Py_CLEAR(cells);
    return cells;
}

static void release_chunk(PyObject *capsule) {
    struct ArrowArray *array = PyCapsule_GetPointer(capsule, ARRAY);
    if (array->release)
        array->release(array);
    PyMem_Free(array);
}

static PyObject *raise_stream_error(struct ArrowArrayStream *stream) {
    const char *cause = stream->get_last_error(stream);
    return PyErr_Format(PyExc_OSError, "cannot read the Arrow column: %s", cause ? cause : "no cause given");
}

/* A capsule with the next chunk, or None after the last. */
static PyObject *next_chunk(struct ArrowArrayStream *stream) {
    struct ArrowArray *array = PyMem_Calloc(1, sizeof *array);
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
    struct ArrowArrayStream *stream = PyCapsule_GetPointer(capsule, "arrow_array_stream");
    struct ArrowSchema schema;
    if (!stream)
        return NULL;
    if (stream->get_schema(stream, &schema))
        return raise_stream_error(stream);
    PyObject *cells = is_binary(&schema) ? PyList_New(0) : Py_NewRef(Py_None);
    for (bool has_more = is_binary(&schema); cells && has_more;) {
        PyObject *chunk = next_chunk(stream);
        has_more = chunk != Py_None;
        if (!chunk || (has_more && !add_cells(cells, chunk, &schema)))
            Py_CLEAR(cells);
        Py_XDECREF(chunk);
    }
    schema.release(&schema);
    return cells;
}
