/* explain --python for a model. */
#include "diagnose/explain/model.h"
#include "diagnose/explain/python.h"
#include "recipe/models/classes.h"
#include "recipe/models/families.h"
#include "recipe/settings.h"

static const char head[] = "\"\"\"Written by samepix explain.\n"
                           "\n"
                           "Needs: {needs}\n"
                           "Usage: python THIS INPUT OUTPUT.safetensors\n"
                           "\"\"\"\n"
                           "\n"
                           "import json\n"
                           "import sys\n"
                           "\n"
                           "import safetensors.torch\n"
                           "import torch\n"
                           "import {library}\n"
                           "from PIL import Image{exif?, ImageOps}\n"
                           "\n"
                           "settings = json.loads({settings})\n";

static const char transformers[] = "processor = transformers.{class}ImageProcessor{twin?Pil}(**settings)\n";

#define SHARED_ARGUMENTS                                                                                     \
    "    mean=torch.tensor(settings[\"image_mean\"]).expand(3).tolist(),\n"                                  \
    "    std=torch.tensor(settings[\"image_std\"]).expand(3).tolist(),\n"                                    \
    "    interpolation=Image.Resampling(settings[\"resample\"]).name.lower(),\n"

static const char timm[] =
    "transform = timm.data.create_transform(\n"
    "    (3, settings[\"size\"][\"height\"], settings[\"size\"][\"width\"]),\n" SHARED_ARGUMENTS
    "    crop_pct=settings[\"crop_pct\"],\n"
    "    crop_mode=settings[\"crop_mode\"],\n"
    ")\n";

static const char open_clip[] =
    "transform = open_clip.image_transform(\n"
    "    (settings[\"size\"][\"height\"], settings[\"size\"][\"width\"]),\n"
    "    is_train=False,\n" SHARED_ARGUMENTS "    resize_mode=dict(center=\"shortest\", squash=\"squash\", "
    "border=\"longest\")[settings[\"crop_mode\"]],\n"
    "    fill_color=settings[\"fill_color\"],\n"
    ")\n";

static const char tail[] =
    "\n\ndef preprocess(path):\n"
    "    image = {exif?ImageOps.exif_transpose(}Image.open(path){exif?)}{last!.convert(\"RGB\")}\n"
    "{region?    image = image.crop((}{region}{region?))\n}"
    "{flip?    image = image.transpose(Image.Transpose.}{flip}{flip?)\n}"
    "{pair?    image = [image, image]  # one input is half of a pair\n}"
    "    outputs = {class?processor(image, return_tensors=\"pt\")}{class!transform(image)[None]}"
    "{pair?.pixel_values[:, :1]}\n"
    "    return dict(pixel_values=outputs) if torch.is_tensor(outputs) else outputs\n"
    "\n\n"
    "def as_tensor(value):\n"
    "    is_of_tensors = isinstance(value, list) and torch.is_tensor(value[0])\n"
    "    return (torch.stack(value) if is_of_tensors else torch.as_tensor(value)).contiguous()\n"
    "\n\n"
    "if __name__ == \"__main__\":\n"
    "    outputs = preprocess(sys.argv[1])\n"
    "    outputs.pop(\"task_inputs\", None)  # OneFormer's, which is text\n"
    "    safetensors.torch.save_file(dict((name, as_tensor(value)) for name, value in outputs.items()), "
    "sys.argv[2])\n";

/* The processor knows only its own settings, so no other option may be in force. */
static bool check_options(const struct options *options, samepix_error *error) {
    static const char *const settled[] = {
        "model",       "model-backend", "color",        "exif",          "mean",
        "std",         "range",         "no-normalize", "max-pixels",    "color-last",
        "like",        "mode",          "antialias",    "align-corners", "half-pixel-centers",
        "premultiply", "torch-threads", "torch-layout", "region",        "flip"};
    const samepix_spec *asked = &options->model.asked;
    const bool changes_method =
        options->given.like || asked->mode || asked->antialias || asked->align_corners ||
        options->color != COLOR_RGB ||
        (options->color_last == SAMEPIX_ON) != !!(options->model.class->traits & CONVERTS_LAST);
    json_t *others = json_object();
    bool done = (others || fail_memory(error)) && options_describe(options, others, error);
    for (size_t index = 0; index < COUNT_OF(settled); index++)
        json_object_del(others, settled[index]);
    if (done && (changes_method || json_object_size(others)))
        done = fail(error, SAMEPIX_BAD_REQUEST, "--python: the model's own processor does not take %s%s",
                    changes_method ? "another resize or colour" : "--",
                    changes_method ? "" : json_object_iter_key(json_object_iter(others)));
    json_decref(others);
    return done;
}

bool model_python(const struct options *options, struct text *program, samepix_error *error) {
    const struct model_class *class = options->model.class;
    const bool is_open_clip = class == &open_clip_class, is_transformers = !(class->traits & IGNORES_EXIF);
    const struct model_package package = model_package_of(options);
    const samepix_window window = options->geometry.region.window;
    const samepix_flip flip = options->geometry.flip.flip;
    struct text settings = {0}, needs = {0};
    char region[64];
    if (!check_options(options, error))
        return false;
    text_add(&needs, "%s==%s ", package.name, release_text(package.known).text);
    python_add_needs(&options->method, &needs);
    snprintf(region, sizeof region, "%d, %d, %d, %d", window.x, window.y, window.x + window.width,
             window.y + window.height);
    /* JSON text has no line breaks, so only these two need escaping. */
    text_add(&settings, "'");
    for (const char *at = options->model.settings; *at; at++)
        text_add(&settings, "%s%c", *at == '\'' || *at == '\\' ? "\\" : "", *at);
    text_add(&settings, "'");
    const struct text_variable variables[] = {
        {"library", is_transformers ? "transformers"
                    : is_open_clip  ? "open_clip"
                                    : "timm"},
        {"class", is_transformers ? class->name : NULL},
        {"twin", options->model.backend == BACKEND_PIL && class->traits & HAS_TORCHVISION ? "yes" : NULL},
        {"exif", options->exif == EXIF_APPLY ? "yes" : NULL},
        {"last", class->traits & CONVERTS_LAST ? "yes" : NULL},
        {"pair", class->family == matching_family ? "yes" : NULL},
        {"needs", text_string(&needs)},
        {"region", window.width ? region : NULL},
        {"flip", flip == SAMEPIX_FLIP_HORIZONTAL ? "FLIP_LEFT_RIGHT"
                 : flip == SAMEPIX_FLIP_VERTICAL ? "FLIP_TOP_BOTTOM"
                                                 : NULL},
        {"settings", text_string(&settings)},
        {0}};
    text_add_template(program, head, variables);
    text_add_template(program, is_transformers ? transformers : is_open_clip ? open_clip : timm, variables);
    text_add_template(program, tail, variables);
    program->failed |= settings.failed || needs.failed;
    text_free(&needs);
    text_free(&settings);
    return text_check(program, error);
}
