/* Each library's resize, in Python. */
#include <ctype.h>

#include "base/number.h"
#include "tools/explain/python.h"

struct spelling {
    char text[32];
};

/* A name of ours as an identifier. */
static struct spelling spelled(const char *name, bool in_capitals) {
    struct spelling spelling = {""};
    for (size_t index = 0; name[index] && index + 1 < sizeof spelling.text; index++)
        spelling.text[index] = (char)(name[index] == '-' ? '_'
                                      : in_capitals      ? toupper(name[index])
                                                         : name[index]);
    return spelling;
}

/* For libraries with a single Lanczos filter. */
static const char *plain_mode(const struct python *python) {
    const samepix_mode mode = python->resize->method.mode;
    return name_of(mode_names, (int)(mode == SAMEPIX_LANCZOS3 ? SAMEPIX_LANCZOS : mode));
}

/* OpenCV and ONNX say linear and cubic. */
static const char *short_mode(const struct python *python) {
    const char *name = name_of(mode_names, (int)python->resize->method.mode);
    return strncmp(name, "bi", 2) ? name : name + 2;
}

static const char *truth(samepix_switch value) {
    return value == SAMEPIX_ON ? "True" : "False";
}

static bool gets_factors(const struct python *python) {
    const struct resize_step *resize = &python->resize->step->resize;
    const double larger = fmax(resize->sizing.at[0], resize->sizing.at[1]);
    if (resize->sizing.rule != &scale_rule || resize->multiple)
        return false;
    return python->explanation->plans
               ? python->resize->method.scale_x != 0
               : !(resize->no_upscale && larger > 1) && !(python->has_drafted && larger <= 0.5);
}

static void resize_with_pillow(struct python *python) {
    const samepix_spec *spec = &python->resize->method;
    const struct picture *picture = &python->picture;
    const bool drafts = python->has_drafted;
    char gap[REAL_TEXT_SIZE];
    struct text call = {0};
    text_add(&call, "resize(size, Image.Resampling.%s", spelled(plain_mode(python), true).text);
    if (spec_has_box(spec)) {
        python_list_line(python, "box = (", python->resize->step->resize.method.box, 4, ")");
        text_add(&call, drafts ? ", [edge / shrink for edge in box]" : ", box");
    }
    if (spec->reducing_gap != 0)
        text_add(&call, ", reducing_gap=%s", format_real(spec->reducing_gap, false, gap));
    if (picture->shape.type == SAMEPIX_U8 && picture->model != MODEL_CHANNELS &&
        !(model_has_alpha(picture->model) && spec->premultiply == SAMEPIX_OFF)) {
        python_use_pillow(python);
        python_line(python, "image = image.%s)", text_string(&call));
    } else {
        python_use_array(python);
        python_import(python, IMPORT_PILLOW);
        python_line(python, "planes = [Image.fromarray(plane) for plane in pixels.transpose(2, 0, 1)]");
        python_line(python, "pixels = np.dstack([plane.%s) for plane in planes])", text_string(&call));
    }
    python->body.failed |= call.failed;
    text_free(&call);
}

static void add_tensor(struct python *python) {
    python_import(python, IMPORT_TORCH);
    python_line(python, "torch.set_num_threads(1)  # as in a DataLoader worker; float results depend on it");
    python_line(python, "tensor = torch.from_numpy(pixels.transpose(2, 0, 1).copy())");
}

static void resize_with_torch(struct python *python) {
    const samepix_spec *spec = &python->resize->method;
    add_tensor(python);
    python_line(python, "tensor = torch.nn.functional.interpolate(");
    python_line(python, "    tensor[None], %s, mode=\"%s\"%s%s",
                gets_factors(python) ? "scale_factor=(fy, fx)" : "size[::-1]", plain_mode(python),
                spec->align_corners == SAMEPIX_ON ? ", align_corners=True" : "",
                spec->antialias == SAMEPIX_ON ? ", antialias=True" : "");
    python_line(python, ")");
    python_line(python, "pixels = tensor[0].permute(1, 2, 0).numpy()");
}

static void resize_with_torchvision(struct python *python) {
    const bool is_old = python->resize->method.library == SAMEPIX_TORCHVISION_V1;
    const char *module = is_old ? "transforms" : "v2";
    python_import(python, is_old ? IMPORT_TORCHVISION_V1 : IMPORT_TORCHVISION);
    add_tensor(python);
    python_line(python, "resize = %s.Resize(size[::-1], %s.InterpolationMode.%s, antialias=%s)", module,
                module, spelled(plain_mode(python), true).text, truth(python->resize->method.antialias));
    python_line(python, "pixels = resize(tensor).permute(1, 2, 0).numpy()");
}

static void resize_with_tf(struct python *python) {
    python_import(python, IMPORT_TENSORFLOW);
    python_line(python, "pixels = tf.image.resize(pixels, size[::-1], \"%s\", antialias=%s).numpy()",
                name_of(mode_names, (int)python->resize->method.mode),
                truth(python->resize->method.antialias));
}

static void resize_with_tf1(struct python *python) {
    const samepix_spec *spec = &python->resize->method;
    const char *name = spec->mode == SAMEPIX_NEAREST ? "nearestNeighbor" : plain_mode(python);
    python_import(python, IMPORT_TENSORFLOW);
    python_line(python, "batch = tf.raw_ops.Resize%c%s(images=pixels[None], size=size[::-1]%s%s)",
                toupper(*name), name + 1, spec->align_corners == SAMEPIX_ON ? ", align_corners=True" : "",
                spec->half_pixel_centers == SAMEPIX_ON ? ", half_pixel_centers=True" : "");
    python_line(python, "pixels = batch[0].numpy()");
}

static void resize_with_opencv(struct python *python) {
    python_import(python, IMPORT_OPENCV);
    if (python->resize->method.ipp == SAMEPIX_OFF)
        python_line(python, "cv2.ipp.setUseIPP(False)");
    python_line(python, "pixels = np.atleast_3d(cv2.resize(pixels, %s, interpolation=cv2.INTER_%s))",
                gets_factors(python) ? "None, fx=fx, fy=fy" : "size", spelled(short_mode(python), true).text);
}

/* ONNX fits an image by itself, with one factor for both axes. */
static bool onnx_gets_frame(const struct python *python) {
    const struct resize_step *resize = &python->resize->step->resize;
    return (resize->sizing.rule == &contain_rule || resize->sizing.rule == &letterbox_rule) &&
           !resize->multiple && python->explanation->resolved.shrink == 1;
}

static void add_onnx_target(struct python *python) {
    if (gets_factors(python))
        python_line(python, "target = np.float32([1, 1, fy, fx])");
    else if (!onnx_gets_frame(python))
        python_line(python, "target, policy = np.int64(size[::-1]), \"stretch\"");
    else
        python_line(python, "target, policy = np.int64(frame[::-1]), \"not_larger\"");
    if (onnx_gets_frame(python) && python->resize->step->resize.no_upscale) {
        python_line(python, "if min(bounds / sides) > 1:");
        python_line(python, "    target, policy = np.int64(size[::-1]), \"stretch\"");
    }
}

static void add_onnx_node(struct python *python) {
    const samepix_spec *spec = &python->resize->method;
    const samepix_coordinates coordinates = spec->coordinates                        ? spec->coordinates
                                            : spec->align_corners == SAMEPIX_ON      ? SAMEPIX_ALIGN_CORNERS
                                            : spec->half_pixel_centers == SAMEPIX_ON ? SAMEPIX_HALF_PIXEL
                                                                                     : SAMEPIX_ASYMMETRIC;
    const bool has_outside = spec->mode == SAMEPIX_BICUBIC || spec->antialias == SAMEPIX_ON;
    python_line(python, "node = onnx.helper.make_node(");
    python_line(python, "    \"Resize\", [\"x\", \"\", %s], [\"y\"], mode=\"%s\",",
                gets_factors(python) ? "\"target\"" : "\"\", \"target\"", short_mode(python));
    python_line(python, "    coordinate_transformation_mode=\"%s\",",
                spelled(name_of(coordinates_names, (int)coordinates), false).text);
    if (!gets_factors(python))
        python_line(python, "    axes=[2, 3], keep_aspect_ratio_policy=policy,");
    if (spec->antialias == SAMEPIX_ON)
        python_line(python, "    antialias=1,");
    if (spec->nearest)
        python_line(python, "    nearest_mode=\"%s\",",
                    spelled(name_of(nearest_names, (int)spec->nearest), false).text);
    if (spec->has_cubic_coefficient == SAMEPIX_ON)
        python_list_line(python, "    cubic_coeff_a=float(", &spec->cubic_coefficient, 1, "),");
    if (spec->exclude_outside == SAMEPIX_ON && has_outside)
        python_line(python, "    exclude_outside=1,");
    python_line(python, ")");
}

static void resize_with_onnx(struct python *python) {
    python_import(python, IMPORT_ONNX);
    add_onnx_target(python);
    add_onnx_node(python);
    python_line(python, "batch = pixels.transpose(2, 0, 1)[None].copy()");

    python_line(python, "x, wanted, y = (");
    python_line(python, "    onnx.helper.make_tensor_value_info(name, "
                        "onnx.helper.np_dtype_to_tensor_dtype(like.dtype), None)");
    python_line(python, "    for name, like in [(\"x\", batch), (\"target\", target), (\"y\", batch)]");
    python_line(python, ")");
    python_line(python, "graph = onnx.helper.make_graph([node], \"resize\", [x, wanted], [y])");
    python_line(python, "model = onnx.helper.make_model(graph, opset_imports=[onnx.helper.make_opsetid(\"\", "
                        "19)], ir_version=9)");
    python_line(python, "session = onnxruntime.InferenceSession(model.SerializeToString())");
    python_line(python,
                "pixels = session.run(None, {\"x\": batch, \"target\": target})[0][0].transpose(1, 2, 0)");
}

/* The type that the dialect's own chain ends in. */
static samepix_type resized_type(struct python *python) {
    samepix_spec spec = python->resize->method;
    samepix_error unread;
    struct chain chain;
    spec.width = spec.height = 3;
    spec.reducing_gap = spec.scale_x = spec.scale_y = 0;
    memset(spec.box, 0, sizeof spec.box);
    chain_init(&chain, (samepix_shape){4, 4, 1, python->picture.shape.type});
    python->body.failed |= !dialect_build(&spec, &chain, &unread);
    const samepix_type type = chain.output.type;
    chain_free(&chain);
    return type;
}

void python_resize(struct python *python) {
    static void (*const writers[])(struct python *) = {
        [SAMEPIX_PILLOW] = resize_with_pillow,
        [SAMEPIX_TORCH] = resize_with_torch,
        [SAMEPIX_TORCHVISION] = resize_with_torchvision,
        [SAMEPIX_TORCHVISION_V1] = resize_with_torchvision,
        [SAMEPIX_TF] = resize_with_tf,
        [SAMEPIX_TF1] = resize_with_tf1,
        [SAMEPIX_OPENCV] = resize_with_opencv,
        [SAMEPIX_ONNX] = resize_with_onnx,
    };
    const samepix_library library = python->resize->method.library;
    const samepix_type type = python->picture.shape.type, result = resized_type(python);
    if ((size_t)library >= COUNT_OF(writers)) {
        python->obstacle = "there is no program for this library";
        return;
    }
    /* Nearest keeps any type. Where the library lacks that type, float32 carries it if it can. */
    const bool is_carried = result == type && !(dialect_of(library)->types & TYPE_BIT(type));
    if (is_carried && type_size(type) > 2)
        python->obstacle = "the library has no resize for samples of this type; add --compute f32";
    python_cast(python, is_carried ? SAMEPIX_F32 : result);
    if (library != SAMEPIX_PILLOW)
        python_use_array(python);
    writers[library](python);
    python_cast(python, result);
}
