/* For accelerate(): runs steps that draw from the interpreter's own generators, and leaves those as the
 * original code would. */
#include "python/binding.h"

#include "steps/random.h"

/* What torch.get_rng_state() holds. */
struct torch_state {
    uint64_t seed;
    int32_t left, is_seeded;
    uint64_t next, words[TWISTER_WORDS];
    double unused_x, spare, unused_rho;
    int32_t has_spare;
};

struct numpy_state {
    uint32_t words[TWISTER_WORDS];
    int32_t position;
};

/* The GIL is held from the first draw to the last, so that no other thread draws the same. */
struct host {
    struct generators generators;
    PyThreadState *thread; /* NULL while it is held */
    PyObject *torch, *python, *get_python, *set_python, *numpy_address, *ask;
    bool has_settled;

    /* Where each state lies, and what it was. */
    PyObject *torch_tensor, *python_before, *spare_before;
    struct torch_state *torch_state, torch_before;
    struct numpy_state *numpy_state, numpy_before;
};

static struct host *enter(struct generators *generators) {
    struct host *host = (struct host *)generators;
    if (host->thread)
        PyEval_RestoreThread(host->thread);
    host->thread = NULL;
    return host;
}

/* These two take over an object that may be NULL. */
static void *address_in(PyObject *number) {
    void *address = number ? PyLong_AsVoidPtr(number) : NULL;
    Py_XDECREF(number);
    return address;
}

static bool drop(PyObject *result) {
    Py_XDECREF(result);
    return result;
}

static bool load_torch(struct host *host, struct twister *twister) {
    if (!(host->torch_tensor = PyObject_CallMethod(host->torch, "get_state", NULL)) ||
        !(host->torch_state = address_in(PyObject_CallMethod(host->torch_tensor, "data_ptr", NULL))))
        return false;
    const struct torch_state *state = memcpy(&host->torch_before, host->torch_state, sizeof *state);
    for (int index = 0; index < TWISTER_WORDS; index++)
        twister->words[index] = (uint32_t)state->words[index];
    twister->position = TWISTER_WORDS + 1 - state->left;
    twister->has_spare = state->has_spare;
    twister->spare = state->spare;
    return true;
}

static bool load_python(struct host *host, struct twister *twister) {
    if (!(host->python_before = PyObject_CallNoArgs(host->get_python)) ||
        PyTuple_Size(host->python_before) != TWISTER_WORDS + 1 ||
        !(host->spare_before = PyObject_GetAttrString(host->python, "gauss_next")))
        return false;
    for (int index = 0; index < TWISTER_WORDS; index++)
        twister->words[index] =
            (uint32_t)PyLong_AsUnsignedLongMask(PyTuple_GetItem(host->python_before, index));
    twister->position = (int)PyLong_AsLong(PyTuple_GetItem(host->python_before, TWISTER_WORDS));
    twister->has_spare = host->spare_before != Py_None;
    twister->spare = twister->has_spare ? PyFloat_AsDouble(host->spare_before) : 0;
    return !PyErr_Occurred();
}

static bool load_numpy(struct host *host, struct twister *twister) {
    if (!(host->numpy_state = address_in(PyObject_CallNoArgs(host->numpy_address))))
        return false;
    host->numpy_before = *host->numpy_state;
    memcpy(twister->words, host->numpy_before.words, sizeof twister->words);
    twister->position = host->numpy_before.position;
    return true;
}

static bool load(struct generators *generators, enum generator which) {
    static bool (*const loaders[])(struct host *, struct twister *) = {load_torch, load_python, load_numpy};
    struct host *host = enter(generators);
    struct twister *twister = &generators->of[which];
    twister->taken = 0;
    return !PyErr_Occurred() && loaders[which](host, twister) && twister->position >= 0 &&
           twister->position <= TWISTER_WORDS;
}

static bool ask(struct generators *generators, enum question question, const double *given, double *answer) {
    const struct host *host = enter(generators);
    const size_t count = question == ASK_EXP ? 1 : question == ASK_PERSPECTIVE ? 16 : 2;
    const size_t bytes = sizeof *answer * (question == ASK_EXP           ? 1
                                           : question == ASK_PERSPECTIVE ? 8
                                                                         : (size_t)given[0]);
    PyObject *reply = PyErr_Occurred() ? NULL
                                       : PyObject_CallFunction(host->ask, "iy#", question, given,
                                                               (Py_ssize_t)(count * sizeof *given));
    const bool done = reply && PyBytes_Size(reply) == (Py_ssize_t)bytes;
    if (done)
        memcpy(answer, PyBytes_AsString(reply), bytes);
    Py_XDECREF(reply);
    return done;
}

static bool store_torch(const struct host *host, const struct twister *twister) {
    struct torch_state *state = host->torch_state;
    for (int index = 0; index < TWISTER_WORDS; index++)
        state->words[index] = twister->words[index];
    if (twister->taken) {
        state->left = TWISTER_WORDS + 1 - twister->position;
        state->next = (uint64_t)twister->position;
    }
    state->has_spare = twister->has_spare;
    state->spare = twister->has_spare ? twister->spare : 0;
    return drop(PyObject_CallMethod(host->torch, "set_state", "O", host->torch_tensor));
}

static bool store_python(const struct host *host, const struct twister *twister) {
    PyObject *spare = twister->has_spare ? PyFloat_FromDouble(twister->spare) : Py_NewRef(Py_None);
    const bool done =
        spare && !PyObject_SetAttrString(host->python, "gauss_next", spare) &&
        drop(PyObject_CallMethod(host->python, "getrandbits", "K", 32 * (unsigned long long)twister->taken));
    Py_XDECREF(spare);
    return done;
}

static void settle(struct generators *generators, bool is_resolved) {
    struct host *host = (struct host *)generators;
    if (host->thread)
        return;
    if (is_resolved && host->numpy_state) {
        memcpy(host->numpy_state->words, generators->of[NUMPY_GENERATOR].words,
               sizeof host->numpy_state->words);
        host->numpy_state->position = generators->of[NUMPY_GENERATOR].position;
    }
    host->has_settled = is_resolved;
    generators->has_failed |=
        is_resolved && ((host->torch_state && !store_torch(host, &generators->of[TORCH_GENERATOR])) ||
                        (host->python_before && !store_python(host, &generators->of[PYTHON_GENERATOR])));
    host->thread = PyEval_SaveThread();
}

/* The original code then takes the image, and must meet the same draws. */
static bool take_back_draws(const struct host *host) {
    if (host->numpy_state)
        *host->numpy_state = host->numpy_before;
    if (host->torch_state)
        *host->torch_state = host->torch_before;
    return (!host->torch_state ||
            drop(PyObject_CallMethod(host->torch, "set_state", "O", host->torch_tensor))) &&
           (!host->python_before ||
            (drop(PyObject_CallFunctionObjArgs(host->set_python, host->python_before, NULL)) &&
             !PyObject_SetAttrString(host->python, "gauss_next", host->spare_before)));
}

static const char RESULT[] = "samepix.steps";

static void free_result(PyObject *capsule) {
    samepix_result_free(PyCapsule_GetPointer(capsule, RESULT));
}

/* Takes over `result`. */
static PyObject *tensor_of(samepix_result *result) {
    const samepix_output *tensor = samepix_result_tensor(result, 0);
    PyObject *owner = PyCapsule_New(result, RESULT, free_result);
    if (!owner) {
        samepix_result_free(result);
        return NULL;
    }
    PyObject *made =
        Py_BuildValue("((LLL)N)", (long long)tensor->dims[0], (long long)tensor->dims[1],
                      (long long)tensor->dims[2], memory_new(owner, tensor->data, tensor->size, true));
    Py_DECREF(owner);
    return made;
}

static PyObject *run_for_host(samepix_pipeline *pipeline, samepix_input *input, struct host *host) {
    samepix_result *result = NULL;
    samepix_error error;
    input->generators = (struct samepix_generators *)host;
    host->thread = PyEval_SaveThread();
    const samepix_status status = samepix_run(pipeline, input, NULL, &result, &error);
    enter(&host->generators);
    const char *damage = status ? NULL : samepix_result_item(result, 0)->damage;
    if (!status && !damage)
        return tensor_of(result);
    if (damage)
        error_set(&error, SAMEPIX_BAD_INPUT, "%s", damage);
    samepix_result_free(result);
    return PyErr_Occurred() || (host->has_settled && !take_back_draws(host))
               ? NULL
               : raise_failure(&error, NO_INPUT);
}

PyObject *core_run_steps(PyObject *module, PyObject *arguments) {
    PyObject *capsule, *list, *made = NULL;
    struct host host = {{.load = load, .ask = ask, .settle = settle}};
    struct inputs inputs;
    samepix_pipeline *pipeline =
        PyArg_ParseTuple(arguments, "OO(OOOOOO)", &capsule, &list, &host.torch, &host.python,
                         &host.get_python, &host.set_python, &host.numpy_address, &host.ask)
            ? PyCapsule_GetPointer(capsule, "samepix.pipeline")
            : NULL;
    if (!pipeline)
        return NULL;
    if (inputs_borrow(&inputs, list))
        made = inputs.count == 1 ? run_for_host(pipeline, inputs.at, &host)
                                 : PyErr_Format(PyExc_ValueError, "one input is needed");
    inputs_release(&inputs);
    Py_XDECREF(host.torch_tensor);
    Py_XDECREF(host.python_before);
    Py_XDECREF(host.spare_before);
    return made;
}
