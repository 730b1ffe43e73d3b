#include "diagnose/compare/tensor_files/pickle.h"

#include <stdio.h>

#include "base/names.h"

enum value_kind { VALUE_OTHER, VALUE_MARK, VALUE_NUMBER, VALUE_TEXT, VALUE_TUPLE, VALUE_TENSOR };

/* A global is the text of its name. `number` is also where a tuple's items start, or a tensor's index. */
struct value {
    enum value_kind kind;
    uint32_t size;
    union {
        int64_t number;
        const uint8_t *text;
    };
};

struct machine {
    struct bytes rest;
    struct buffer stack, memo, items, *tensors;
    samepix_error *error;
};

static bool fail_damaged(struct machine *machine) {
    return fail(machine->error, SAMEPIX_BAD_INPUT, "its pickle is damaged");
}

static size_t count_of(const struct buffer *values) {
    return values->size / sizeof(struct value);
}

static struct value *value_at(const struct buffer *values, size_t index) {
    return (struct value *)(void *)values->data + index;
}

static struct bytes text_of(struct value value) {
    return value.kind == VALUE_TEXT ? (struct bytes){value.text, value.size} : (struct bytes){0};
}

static bool is_text(struct value value, const char *text) {
    return bytes_equal(text_of(value), bytes_of_text(text));
}

static struct value item_of(const struct machine *machine, struct value tuple, size_t index) {
    return tuple.kind == VALUE_TUPLE && index < tuple.size
               ? *value_at(&machine->items, (size_t)tuple.number + index)
               : (struct value){0};
}

static bool push(struct machine *machine, struct value value) {
    return buffer_append(&machine->stack, &value, sizeof value, machine->error);
}

/* They stay where they are until the next push. */
static bool pop(struct machine *machine, size_t count, const struct value **values) {
    if (count > count_of(&machine->stack) || !machine->stack.data)
        return fail_damaged(machine);
    machine->stack.size -= count * sizeof **values;
    *values = value_at(&machine->stack, count_of(&machine->stack));
    return true;
}

static bool pop_to_mark(struct machine *machine, size_t *count, const struct value **values) {
    const size_t depth = count_of(&machine->stack);
    for (*count = 0; *count < depth && value_at(&machine->stack, depth - 1 - *count)->kind != VALUE_MARK;)
        ++*count;
    if (!pop(machine, *count + 1, values))
        return false;
    ++*values;
    return true;
}

static bool take(struct machine *machine, uint64_t size, struct value *text) {
    if (size > machine->rest.size)
        return fail_damaged(machine);
    *text = (struct value){VALUE_TEXT, (uint32_t)size, .text = machine->rest.data};
    machine->rest = (struct bytes){machine->rest.data + size, machine->rest.size - size};
    return true;
}

static bool take_number(struct machine *machine, size_t size, uint64_t *number) {
    struct value bytes;
    *number = 0;
    if (!take(machine, size, &bytes))
        return false;
    for (size_t index = MIN(size, sizeof *number); index-- > 0;)
        *number = *number << 8 | bytes.text[index];
    return true;
}

static bool take_line(struct machine *machine, struct value *line) {
    const uint8_t *end = memchr(machine->rest.data, '\n', machine->rest.size);
    if (!take(machine, end ? (uint64_t)(end - machine->rest.data) + 1 : UINT64_MAX, line))
        return false;
    line->size--;
    return true;
}

/* No shape, stride or offset is negative or huge, so such a number is of no interest. */
static bool push_number(struct machine *machine, size_t size, bool is_signed) {
    uint64_t number;
    if (!take_number(machine, size, &number))
        return false;
    const bool is_plain = size <= sizeof number && !(is_signed && size && number >> (8 * size - 1));
    return push(machine, (struct value){is_plain ? VALUE_NUMBER : VALUE_OTHER, .number = (int64_t)number});
}

static bool push_text(struct machine *machine, size_t length_bytes) {
    uint64_t length;
    struct value text;
    return take_number(machine, length_bytes, &length) && take(machine, length, &text) && push(machine, text);
}

static bool push_tuple(struct machine *machine, const struct value *values, size_t count) {
    const struct value tuple = {VALUE_TUPLE, (uint32_t)count, .number = (int64_t)count_of(&machine->items)};
    return (!count || buffer_append(&machine->items, values, count * sizeof *values, machine->error)) &&
           push(machine, tuple);
}

static bool remember(struct machine *machine, uint64_t index) {
    if (!machine->stack.size || index > count_of(&machine->memo))
        return fail_damaged(machine);
    const struct value *top = value_at(&machine->stack, count_of(&machine->stack) - 1);
    if (index == count_of(&machine->memo))
        return buffer_append(&machine->memo, top, sizeof *top, machine->error);
    *value_at(&machine->memo, index) = *top;
    return true;
}

static bool recall(struct machine *machine, uint64_t index) {
    return index < count_of(&machine->memo) ? push(machine, *value_at(&machine->memo, index))
                                            : fail_damaged(machine);
}

/* From the class of a storage, or from a dtype. */
static samepix_type type_named(struct value name) {
    static const struct name storages[] = {{"ByteStorage", SAMEPIX_U8},
                                           {"BoolStorage", SAMEPIX_U8},
                                           {"CharStorage", SAMEPIX_I8},
                                           {"ShortStorage", SAMEPIX_I16},
                                           {"IntStorage", SAMEPIX_I32},
                                           {"LongStorage", SAMEPIX_I64},
                                           {"HalfStorage", SAMEPIX_F16},
                                           {"BFloat16Storage", SAMEPIX_BF16},
                                           {"FloatStorage", SAMEPIX_F32},
                                           {"DoubleStorage", SAMEPIX_F64},
                                           {NULL, 0}};
    char text[24];
    int type;
    if (name.kind != VALUE_TEXT)
        return SAMEPIX_TYPE_DEFAULT;
    snprintf(text, sizeof text, "%.*s", (int)name.size, name.text);
    return name_find(storages, text, &type) || name_find(type_names, text, &type) ? (samepix_type)type
                                                                                  : SAMEPIX_TYPE_DEFAULT;
}

/* The arguments are (("storage", class, key, ...), offset, shape, strides, _, _, dtype). */
static bool push_tensor(struct machine *machine, struct value arguments, bool has_dtype) {
    const struct value storage = item_of(machine, arguments, 0), offset = item_of(machine, arguments, 1),
                       shape = item_of(machine, arguments, 2), strides = item_of(machine, arguments, 3);
    if (shape.kind == VALUE_TUPLE && shape.size > MAX_RANK)
        return push(machine, (struct value){0});
    struct pickled_tensor found = {
        .storage = text_of(item_of(machine, storage, 2)),
        .tensor = {type_named(has_dtype ? item_of(machine, arguments, 6) : item_of(machine, storage, 1)),
                   (int)shape.size},
        .offset = offset.number};
    bool is_sound = found.storage.size && offset.kind == VALUE_NUMBER && shape.kind == VALUE_TUPLE;
    for (size_t axis = 0; is_sound && axis < shape.size; axis++) {
        const struct value length = item_of(machine, shape, axis), stride = item_of(machine, strides, axis);
        is_sound = length.kind == VALUE_NUMBER && stride.kind == VALUE_NUMBER;
        found.tensor.dims[axis] = length.number;
        found.strides[axis] = stride.number;
    }
    const struct value tensor = {VALUE_TENSOR, .number = (int64_t)(machine->tensors->size / sizeof found)};
    return is_sound ? buffer_append(machine->tensors, &found, sizeof found, machine->error) &&
                          push(machine, tensor)
                    : fail_damaged(machine);
}

/* What a call would have made, as far as that is a tensor. */
static bool push_result(struct machine *machine, struct value function, struct value arguments) {
    if (is_text(function, "_rebuild_from_type_v2")) { /* a subclass, such as torchvision's Image */
        function = item_of(machine, arguments, 0);
        arguments = item_of(machine, arguments, 2);
    }
    if (is_text(function, "_rebuild_tensor_v2") || is_text(function, "_rebuild_tensor_v3"))
        return push_tensor(machine, arguments, is_text(function, "_rebuild_tensor_v3"));
    return push(machine,
                is_text(function, "_rebuild_parameter") ? item_of(machine, arguments, 0) : (struct value){0});
}

static bool name_tensors(struct machine *machine, const struct value *pairs, size_t count) {
    struct pickled_tensor *tensors = (struct pickled_tensor *)(void *)machine->tensors->data;
    for (size_t index = 1; index < count; index += 2)
        if (pairs[index].kind == VALUE_TENSOR)
            tensors[pairs[index].number].name = text_of(pairs[index - 1]);
    return true;
}

/* The names are those of Python's pickletools. */
static bool follow(struct machine *machine, uint64_t opcode) {
    const struct value *values, other = {0};
    struct value line;
    uint64_t number;
    size_t count;
    switch (opcode) {
    case 0x80: /* PROTO */ return take_number(machine, 1, &number);
    case 0x95: /* FRAME */ return take_number(machine, 8, &number);
    case '(': /* MARK */ return push(machine, (struct value){VALUE_MARK});
    case 'K': /* BININT1 */ return push_number(machine, 1, false);
    case 'M': /* BININT2 */ return push_number(machine, 2, false);
    case 'J': /* BININT */ return push_number(machine, 4, true);
    case 0x8a: /* LONG1 */ return take_number(machine, 1, &number) && push_number(machine, number, true);
    case 'G': /* BINFLOAT */ return take_number(machine, 8, &number) && push(machine, other);
    case 'N':  /* NONE */
    case 0x88: /* NEWTRUE */
    case 0x89: /* NEWFALSE */
    case '}':  /* EMPTY_DICT */
    case ']':  /* EMPTY_LIST */
    case 0x8f: /* EMPTY_SET */ return push(machine, other);
    case 'C': /* SHORT_BINBYTES */
    case 0x8c: /* SHORT_BINUNICODE */ return push_text(machine, 1);
    case 'B': /* BINBYTES */
    case 'X': /* BINUNICODE */ return push_text(machine, 4);
    case 0x96: /* BYTEARRAY8 */ return push_text(machine, 8);
    case 'c': /* GLOBAL */
        return take_line(machine, &(struct value){0}) && take_line(machine, &line) && push(machine, line);
    case 0x93: /* STACK_GLOBAL */ return pop(machine, 2, &values) && push(machine, values[1]);
    case ')': /* EMPTY_TUPLE */ return push_tuple(machine, NULL, 0);
    case 0x85: /* TUPLE1 */
    case 0x86: /* TUPLE2 */
    case 0x87: /* TUPLE3 */
        return pop(machine, opcode - 0x84, &values) && push_tuple(machine, values, opcode - 0x84);
    case 't': /* TUPLE */ return pop_to_mark(machine, &count, &values) && push_tuple(machine, values, count);
    case 'q': /* BINPUT */ return take_number(machine, 1, &number) && remember(machine, number);
    case 'r': /* LONG_BINPUT */ return take_number(machine, 4, &number) && remember(machine, number);
    case 0x94: /* MEMOIZE */ return remember(machine, count_of(&machine->memo));
    case 'h': /* BINGET */ return take_number(machine, 1, &number) && recall(machine, number);
    case 'j': /* LONG_BINGET */ return take_number(machine, 4, &number) && recall(machine, number);
    case 'Q': /* BINPERSID: the tuple stands for its storage */ return true;
    case 'R': /* REDUCE */ return pop(machine, 2, &values) && push_result(machine, values[0], values[1]);
    case 0x81: /* NEWOBJ */ return pop(machine, 2, &values) && push(machine, other);
    case 0x92: /* NEWOBJ_EX */ return pop(machine, 3, &values) && push(machine, other);
    case '0': /* POP */
    case 'a': /* APPEND */
    case 'b': /* BUILD */ return pop(machine, 1, &values);
    case '1': /* POP_MARK */
    case 'e': /* APPENDS */
    case 0x90: /* ADDITEMS */ return pop_to_mark(machine, &count, &values);
    case 0x91: /* FROZENSET */ return pop_to_mark(machine, &count, &values) && push(machine, other);
    case 's': /* SETITEM */ return pop(machine, 2, &values) && name_tensors(machine, values, 2);
    case 'u': /* SETITEMS */
        return pop_to_mark(machine, &count, &values) && name_tensors(machine, values, count);
    default:
        return fail(machine->error, SAMEPIX_BAD_INPUT,
                    "its pickle has the opcode 0x%02x, which torch.save() does not write by default",
                    (unsigned)opcode);
    }
}

bool pickle_find_tensors(struct bytes pickle, struct buffer *tensors, samepix_error *error) {
    struct machine machine = {pickle, .tensors = tensors, .error = error};
    uint64_t opcode;
    bool done = pickle.size <= MAX_PICKLE_BYTES ||
                fail(error, SAMEPIX_TOO_LARGE, "its pickle is larger than %d MiB; save the tensor by itself",
                     MAX_PICKLE_BYTES >> 20);
    while (done && (done = take_number(&machine, 1, &opcode)) && opcode != '.')
        done = follow(&machine, opcode);
    buffer_free(&machine.stack);
    buffer_free(&machine.memo);
    buffer_free(&machine.items);
    return done;
}
