/* Writing lines, and moving the image between Pillow and NumPy. */
#include "steps/python.h"

void python_line(struct python *python, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_add(&python->body, "    ");
    text_add_list(&python->body, format, arguments);
    text_add(&python->body, "\n");
    va_end(arguments);
}

void python_list_line(struct python *python, const char *before, const double *values, int count,
                      const char *after) {
    text_add(&python->body, "    %s", before);
    text_add_reals(&python->body, values, count, ", ");
    text_add(&python->body, "%s\n", after);
}

void python_lines(struct python *python, const struct text *lines) {
    for (const char *line = text_string(lines); *line; line += *line == '\n') {
        const size_t length = strcspn(line, "\n");
        python_line(python, "%.*s", (int)length, line);
        line += length;
    }
    python->body.failed |= lines->failed;
}

void python_import(struct python *python, enum python_import import) {
    python->imports |= 1U << import;
}

const char *python_type(samepix_type type) {
    static const char *const names[] = {
        [SAMEPIX_U8] = "np.uint8",    [SAMEPIX_U16] = "np.uint16",   [SAMEPIX_I32] = "np.int32",
        [SAMEPIX_F16] = "np.float16", [SAMEPIX_BF16] = "np.float32", [SAMEPIX_F32] = "np.float32",
        [SAMEPIX_F64] = "np.float64", [SAMEPIX_I64] = "np.int64",    [SAMEPIX_BOOL] = "np.bool_",
        [SAMEPIX_I8] = "np.int8",     [SAMEPIX_I16] = "np.int16",    [SAMEPIX_U32] = "np.uint32"};
    return names[type];
}

void python_use_array(struct python *python) {
    python_import(python, IMPORT_NUMPY);
    if (python->in_pillow)
        python_line(python, "pixels = np.atleast_3d(np.array(image))");
    python->in_pillow = false;
}

void python_use_pillow(struct python *python) {
    const enum color_model model = python->picture.model;
    python_import(python, IMPORT_PILLOW);
    if (python->in_pillow)
        return;
    if (model == MODEL_PALETTE || model == MODEL_CMYK) {
        python_line(python, "image = image.resize(pixels.shape[1::-1])  # for its mode and palette alone");
        python_line(python, "image.frombytes(pixels.tobytes())");
    } else {
        python_line(python, "image = Image.fromarray(pixels%s)",
                    python->picture.shape.channels == 1 ? "[..., 0]" : "");
    }
    python->in_pillow = true;
}

void python_cast(struct python *python, samepix_type type) {
    const samepix_type own = python->picture.shape.type;
    if (!type || type == own)
        return;
    python_use_array(python);
    if (type_is_integer(type) && type != SAMEPIX_BOOL && (own != SAMEPIX_U8 || type == SAMEPIX_I8))
        python_line(python, "pixels = np.nan_to_num(pixels.astype(np.float64)).round().clip(%s).astype(%s)",
                    type == SAMEPIX_U8    ? "0, 255"
                    : type == SAMEPIX_U16 ? "0, 65535"
                    : type == SAMEPIX_I8  ? "-128, 127"
                    : type == SAMEPIX_I16 ? "-32768, 32767"
                    : type == SAMEPIX_U32 ? "0, 2**32 - 1"
                    : type == SAMEPIX_I32 ? "-(2**31), 2**31 - 1"
                                          : "-(2**63), 2**63 - 1024",
                    python_type(type));
    else
        python_line(python, "pixels = pixels.astype(%s)", python_type(type));
    python->picture.shape.type = type;
}

void python_pillow(struct python *python, const char *format, ...) {
    va_list arguments;
    python_use_pillow(python);
    python->imports |= (strstr(format, "ImageEnhance") ? 1U << IMPORT_IMAGE_ENHANCE : 0) |
                       (strstr(format, "ImageFilter") ? 1U << IMPORT_IMAGE_FILTER : 0) |
                       (strstr(format, "ImageOps") ? 1U << IMPORT_IMAGE_OPS : 0);
    va_start(arguments, format);
    text_add(&python->body, "    image = ");
    text_add_list(&python->body, format, arguments);
    text_add(&python->body, "\n");
    va_end(arguments);
}

void python_torchvision(struct python *python, const char *function, const char *format, ...) {
    va_list arguments;
    python_use_array(python);
    python_import(python, IMPORT_TORCHVISION);
    va_start(arguments, format);
    text_add(&python->body, "    pixels = transforms.%s(torch.from_numpy(pixels.copy()).permute(2, 0, 1)",
             function);
    text_add_list(&python->body, format, arguments);
    text_add(&python->body, ").permute(1, 2, 0).numpy()\n");
    va_end(arguments);
}
