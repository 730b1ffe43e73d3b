/* The frame of the program, and its steps on values. */
#include "tools/explain/python.h"

#include "tools/common/option_set.h"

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

void python_import(struct python *python, enum python_import import) {
    python->imports |= 1U << import;
}

const char *python_type(samepix_type type) {
    static const char *const names[] = {
        [SAMEPIX_U8] = "np.uint8",    [SAMEPIX_U16] = "np.uint16",   [SAMEPIX_I32] = "np.int32",
        [SAMEPIX_F16] = "np.float16", [SAMEPIX_BF16] = "np.float32", [SAMEPIX_F32] = "np.float32",
        [SAMEPIX_F64] = "np.float64"};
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
    if (type_is_integer(type) && own != SAMEPIX_U8)
        python_line(python, "pixels = np.nan_to_num(pixels.astype(np.float64)).round().clip(%s).astype(%s)",
                    type == SAMEPIX_U8    ? "0, 255"
                    : type == SAMEPIX_U16 ? "0, 65535"
                                          : "-(2**31), 2**31 - 1",
                    python_type(type));
    else
        python_line(python, "pixels = pixels.astype(%s)", python_type(type));
    python->picture.shape.type = type;
}

static void add_values(struct python *python, bool before_resize) {
    const struct options *recipe = python->recipe;
    const bool clamps = recipe->clamp.count && !before_resize;
    const bool scales = recipe->range && recipe->range_first == before_resize;
    const bool standardises =
        (recipe->mean.count || recipe->std.count) && recipe->normalize_first == before_resize;
    if (!clamps && !scales && !standardises)
        return;
    python_cast(python, SAMEPIX_F32);
    if (clamps)
        python_list_line(python, "pixels = pixels.clip(", recipe->clamp.at, 2, ")");
    if (scales)
        python_line(python,
                    recipe->range_by_reciprocal == SAMEPIX_ON ? "pixels = pixels * np.float32(1 / %d)"
                                                              : "pixels = pixels / np.float32(%d)",
                    python->is_16_bit ? 65535 : 255);
    if (scales && recipe->range == RANGE_SIGNED)
        python_line(python, "pixels = 2 * (pixels - 0.5)");
    if (standardises && recipe->mean.count)
        python_list_line(python, "pixels = pixels - np.float32([", recipe->mean.at, recipe->mean.count, "])");
    if (standardises && recipe->std.count)
        python_list_line(python, "pixels = pixels / np.float32([", recipe->std.at, recipe->std.count, "])");
    python->is_16_bit &= !scales;
}

static void return_picture(struct python *python) {
    static const struct values white = {1, {255}};
    const struct options *recipe = python->recipe;
    const struct picture *picture = &python->picture;
    python_cast(python, recipe->dtype ? recipe->dtype : python->is_16_bit ? SAMEPIX_U16 : SAMEPIX_U8);
    const bool is_deep = picture->shape.type == SAMEPIX_U16;
    if (python->explanation->format == FORMAT_JPEG &&
        (is_deep || picture->model == MODEL_PALETTE || model_has_alpha(picture->model)))
        python_convert(
            python, picture->shape.channels <= 2 && picture->model != MODEL_PALETTE ? COLOR_GRAY : COLOR_RGB,
            recipe->background.count ? &recipe->background : &white);
    else if (is_deep && (picture->shape.channels > 1 || picture->model == MODEL_PALETTE))
        python->obstacle = "Pillow cannot write 16-bit colour; ask for .npy";
    if (picture->model == MODEL_PALETTE &&
        picture->palette_size != python->explanation->input.picture.palette_size)
        python->obstacle = "the padding colour is not in the palette; give an index, or --color rgb";
    python_use_pillow(python);
    python_line(python, "return image");
}

static void return_array(struct python *python) {
    const struct explanation *explanation = python->explanation;
    python_use_array(python);
    python_cast(python, python->recipe->dtype);
    if (explanation->input.rank == 2 && !python->recipe->layout && python->picture.shape.channels == 1)
        python_line(python, "return np.ascontiguousarray(pixels[..., 0])");
    else
        python_line(python, "return np.ascontiguousarray(pixels%s)",
                    explanation_is_planar(explanation) ? ".transpose(2, 0, 1)" : "");
}

static bool add_body(struct python *python, samepix_error *error) {
    const struct options *recipe = python->recipe;
    const bool converts = recipe->color > COLOR_KEEP,
               converts_last = converts && recipe->color_last == SAMEPIX_ON;
    python_load(python);
    if (converts ? !converts_last : python->picture.model == MODEL_CMYK)
        python_convert(python, converts ? recipe->color : COLOR_RGB, &recipe->background);
    add_values(python, true);
    const samepix_type type_before_resize = python->picture.shape.type;
    python_cast(python, python->method.compute);
    if (explanation_resizes(python->explanation))
        python_resize(python);
    if (converts_last) {
        python_cast(python, type_before_resize);
        python_convert(python, recipe->color, &recipe->background);
    }
    if (!python_place(python, error))
        return false;
    add_values(python, false);
    format_is_picture(python->explanation->format) ? return_picture(python) : return_array(python);
    return true;
}

static void add_head(const struct python *python, struct text *program) {
    static const char *const imports[] = {
        [IMPORT_OPENCV] = "import cv2",
        [IMPORT_NUMPY] = "import numpy as np",
        [IMPORT_ONNX] = "import onnx\nimport onnxruntime",
        [IMPORT_TENSORFLOW] = "import tensorflow as tf",
        [IMPORT_TORCH] = "import torch",
        [IMPORT_PILLOW] = "from PIL import Image",
        [IMPORT_IMAGE_FILE] = "from PIL import ImageFile",
        [IMPORT_IMAGE_OPS] = "from PIL import ImageOps",
        [IMPORT_TORCHVISION_V1] = "from torchvision import transforms",
        [IMPORT_TORCHVISION] = "from torchvision.transforms import v2",
    };
    const struct explanation *explanation = python->explanation;
    const struct dialect *dialect = dialect_of(python->method.library);
    text_add(program, "\"\"\"Written by samepix explain, for %s %s.\n\nUsage: python THIS INPUT OUTPUT.%s\n",
             dialect->title, dialect->version,
             format_is_picture(explanation->format) ? name_of(format_names, (int)explanation->format)
                                                    : "npy");
    text_add(program, "%s\n\"\"\"\n\nimport sys\n\n",
             explanation->input_format
                 ? "INPUT may have any size, but is of the same kind as the file that was explained."
                 : "INPUT is an 8-bit RGB image. For another kind, name such a file to samepix explain.");
    for (size_t index = 0; index < COUNT_OF(imports); index++)
        if (python->imports >> index & 1)
            text_add(program, "%s\n", imports[index]);
    text_add(program, "\n\ndef preprocess(path%s):\n", explanation->input.rank == 4 ? ", index" : "");
}

static void add_main(const struct python *python, struct text *program) {
    const struct explanation *explanation = python->explanation;
    const struct encode_options *encode = &python->recipe->encode;
    const bool is_batch = explanation->input.rank == 4;
    text_add(program, "\n\nif __name__ == \"__main__\":\n    ");
    if (format_is_picture(explanation->format))
        text_add(program, "preprocess(sys.argv[1]%s).save(sys.argv[2], ", is_batch ? ", 0" : "");
    if (explanation->format == FORMAT_PNG)
        text_add(program, "\"PNG\")\n");
    else if (explanation->format == FORMAT_JPEG)
        text_add(program, "\"JPEG\", quality=%d, subsampling=\"%s\")\n", encode->quality,
                 subsampling_name(encode->subsampling));
    else if (is_batch)
        text_add(program,
                 "count = len(np.load(sys.argv[1], mmap_mode=\"r\"))\n"
                 "    np.save(sys.argv[2], np.stack([preprocess(sys.argv[1], i) for i in range(count)]))\n");
    else
        text_add(program, "np.save(sys.argv[2], preprocess(sys.argv[1]))\n");
}

bool explanation_python(const struct explanation *explanation, struct text *program, samepix_error *error) {
    struct python python = {explanation, explanation->recipe, explanation_method(explanation),
                            .picture = explanation->input.picture,
                            .is_16_bit = explanation->input.picture.shape.type == SAMEPIX_U16};
    if (python.recipe->dtype == SAMEPIX_BF16)
        python.obstacle = "NumPy has no bf16";
    bool done = add_body(&python, error) && text_check(&python.body, error);
    if (done && python.obstacle)
        done = fail(error, SAMEPIX_BAD_REQUEST, "--python: %s", python.obstacle);
    if (done) {
        add_head(&python, program);
        text_add(program, "%s", text_string(&python.body));
        add_main(&python, program);
    }
    text_free(&python.body);
    return done && text_check(program, error);
}
