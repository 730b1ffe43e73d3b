/* The program: its head, a few lines for each resolved step, and its main. */
#include "diagnose/explain/python.h"
#include "engine/dialects/release.h"

static bool add_step(struct python *python, const struct resolved_step *step, samepix_error *error) {
    if (step->is_as_given)
        python->obstacle = step->type->does & DRAWS || step->step->is_gated
                               ? DRAW_OBSTACLE
                               : "those steps need an input, or --input-size";
    else if (!step->type->python(step, python, error))
        return false;
    if (step->type->does & MOVES_PIXELS)
        python->follows_resize = step == python->resize;
    return true;
}

static void return_picture(struct python *python, const struct explanation *explanation, samepix_type dtype) {
    static const struct values white = {1, {255}};
    const struct values *background = &python->resolved->recipe->background;
    const struct picture *picture = &python->picture;
    const enum format format = explanation->format;
    const struct codec *codec = codec_of(format);
    if (format_holds(format, SAMEPIX_F32) && (dtype || picture->shape.type != SAMEPIX_U8))
        python->obstacle = "Pillow writes few kinds of deep image; ask for .npy";
    python_cast(python, dtype ? dtype : python->is_16_bit ? SAMEPIX_U16 : SAMEPIX_U8);
    const bool is_deep = picture->shape.type == SAMEPIX_U16, is_palette = picture->model == MODEL_PALETTE;
    const bool keeps_alpha = codec->holds_alpha && picture_has_transparency(picture);
    if (!format_holds(format, picture->shape.type) || (is_palette && !codec->holds_palette) ||
        (model_has_alpha(picture->model) && !codec->holds_alpha))
        python_convert(python,
                       keeps_alpha                                   ? COLOR_RGBA
                       : picture->shape.channels <= 2 && !is_palette ? COLOR_GRAY
                                                                     : COLOR_RGB,
                       background->count ? background : &white);
    else if (is_deep && (picture->shape.channels > 1 || is_palette))
        python->obstacle = "Pillow cannot write 16-bit colour; ask for .npy";
    if (picture->model == MODEL_PALETTE && picture->palette_size != explanation->input.picture.palette_size)
        python->obstacle = "the padding colour is not in the palette; give an index, or --color rgb";
    python_use_pillow(python);
    python_line(python, "return image");
}

static void return_array(struct python *python, const struct explanation *explanation,
                         const struct branch *branch) {
    python_use_array(python);
    python_cast(python, branch->dtype);
    if (explanation->input.rank == 2 && !branch->layout && python->picture.shape.channels == 1)
        python_line(python, "return np.ascontiguousarray(pixels[..., 0])");
    else
        python_line(python, "return np.ascontiguousarray(pixels%s)",
                    explanation_is_planar(explanation, 0) ? ".transpose(2, 0, 1)" : "");
}

static bool add_body(struct python *python, const struct explanation *explanation, samepix_error *error) {
    const struct resolved *resolved = &explanation->resolved;
    const struct branch *branch = python->resolved->recipe->branches;
    python_load(python, explanation);
    for (int index = 0; index < resolved->step_count; index++)
        if (!add_step(python, &resolved->steps[index], error))
            return false;
    format_is_picture(explanation->format) ? return_picture(python, explanation, branch->dtype)
                                           : return_array(python, explanation, branch);
    return true;
}

void python_add_needs(const samepix_spec *method, struct text *program) {
    const struct dialect *dialect = dialect_of(method->library);
    const samepix_spec wrapped = wrapped_spec(method);
    if (!dialect->packages[0])
        return;
    text_add(program, "%s==%s", dialect->packages[0], release_text(spec_release(method)).text);
    if (dialect->wraps)
        text_add(program, " %s==%s", dialect->wraps->packages[0], release_text(spec_release(&wrapped)).text);
}

static void add_head(const struct python *python, const struct explanation *explanation,
                     struct text *program) {
    static const char *const imports[] = {
        [IMPORT_IO] = "import io",
        [IMPORT_MATH] = "import math",
        [IMPORT_OPENCV] = "import cv2",
        [IMPORT_NUMPY] = "import numpy as np",
        [IMPORT_TENSORFLOW] = "import tensorflow as tf",
        [IMPORT_TIFFFILE] = "import tifffile",
        [IMPORT_PILLOW] = "from PIL import Image",
        [IMPORT_IMAGE_CMS] = "from PIL import ImageCms",
        [IMPORT_IMAGE_ENHANCE] = "from PIL import ImageEnhance",
        [IMPORT_IMAGE_FILTER] = "from PIL import ImageFilter",
        [IMPORT_TORCHVISION] = "import torch\nimport torchvision.transforms.v2.functional as transforms",
        [IMPORT_IMAGE_FILE] = "from PIL import ImageFile",
        [IMPORT_IMAGE_OPS] = "from PIL import ImageOps",
    };
    const samepix_spec *method = &python->resize->method;
    text_add(program,
             "\"\"\"Written by samepix explain, for %s %s.\n\nNeeds: ", dialect_of(method->library)->title,
             release_text(spec_release(method)).text);
    python_add_needs(method, program);
    text_add(program, "%s", python->imports >> IMPORT_TORCHVISION & 1 ? " torchvision" : "");
    text_add(program, "\nUsage: python THIS INPUT OUTPUT.%s\n",
             format_is_picture(explanation->format) ? name_of(format_names, (int)explanation->format)
                                                    : "npy");
    text_add(program, "%s\n\"\"\"\n\nimport sys\n\n",
             explanation->input_format
                 ? "INPUT may have any size, but is of the same kind as the file that was explained."
                 : "INPUT is an 8-bit RGB image. For another kind, name such a file to samepix explain.");
    /* The library comes first, since importing torchvision after TensorFlow crashes. */
    const char *library = python->library_imports ? python->library_imports : "";
    text_add(program, "%s%s", library, *library ? "\n" : "");
    for (size_t index = 0; index < COUNT_OF(imports); index++)
        if (python->imports >> index & 1 && strcmp(imports[index], library) != 0)
            text_add(program, "%s\n", imports[index]);
    text_add(program, "\n\ndef preprocess(path%s):\n", explanation->input.rank == 4 ? ", index" : "");
}

static void add_main(const struct python *python, const struct explanation *explanation,
                     struct text *program) {
    struct encode_options encode = python->resolved->recipe->encode;
    encode.lossless = encodes_without_loss(&encode, &explanation->input.picture) ? SAMEPIX_ON : SAMEPIX_OFF;
    const bool is_batch = explanation->input.rank == 4;
    text_add(program, "\n\nif __name__ == \"__main__\":\n    ");
    char arguments[128] = "";
    if (format_is_picture(explanation->format))
        codec_of(explanation->format)->pillow_arguments(&encode, arguments, sizeof arguments);
    if (*arguments)
        text_add(program, "preprocess(sys.argv[1]%s).save(sys.argv[2], %s)\n", is_batch ? ", 0" : "",
                 arguments);
    else if (is_batch)
        text_add(program,
                 "count = len(np.load(sys.argv[1], mmap_mode=\"r\"))\n"
                 "    np.save(sys.argv[2], np.stack([preprocess(sys.argv[1], i) for i in range(count)]))\n");
    else
        text_add(program, "np.save(sys.argv[2], preprocess(sys.argv[1]))\n");
}

bool explanation_python(const struct explanation *explanation, struct text *program, samepix_error *error) {
    struct python python = {&explanation->context,
                            &explanation->resolved,
                            explanation->plans,
                            explanation->input_format,
                            resolved_find(&explanation->resolved, STEP_RESIZE),
                            .picture = explanation->input.picture,
                            .is_16_bit = explanation->input.picture.shape.type == SAMEPIX_U16};
    if (python.resolved->recipe->flips_input || !python.resize)
        return fail(error, SAMEPIX_BAD_REQUEST, "--python: there is no program for these steps");
    if (explanation->input.count > 1 && !explanation_reads_array(explanation))
        python.obstacle = "there is no program for the frames of an animation";
    if (python.resolved->recipe->branches[0].dtype == SAMEPIX_BF16)
        python.obstacle = "NumPy has no bf16";
    bool done = add_body(&python, explanation, error) && text_check(&python.body, error);
    if (done && python.obstacle)
        done = fail(error, SAMEPIX_BAD_REQUEST, "--python: %s", python.obstacle);
    if (done) {
        add_head(&python, explanation, program);
        text_add(program, "%s", text_string(&python.body));
        add_main(&python, explanation, program);
    }
    text_free(&python.body);
    return done && text_check(program, error);
}
