/* A resize in Python, from its size rule's template and its dialect's. */
#include <ctype.h>

#include "base/number.h"
#include "steps/python.h"

#define SINGLES "sides, bounds = np.float32([width, height]), np.float32(frame)\n"
#define CENTRED "\nleft, top = (frame[0] - size[0]) // 2, (frame[1] - size[1]) // 2"
#define BY_RATIOS                                                                                            \
    "if width / height > frame[0] / frame[1]:\n"                                                             \
    "    size = (frame[0], max(round(height / width * frame[0]), 1))\n"                                      \
    "else:\n"                                                                                                \
    "    size = (max(round(width / height * frame[1]), 1), frame[1])"
#define BY_FACTOR                                                                                            \
    "zoom = min(frame[0] / width, frame[1] / height)\n"                                                      \
    "size = (max(round(width * zoom), 1), max(round(height * zoom), 1))"
#define BY_SINGLE_FACTOR                                                                                     \
    SINGLES "size = tuple(max(int(float(side) + 0.5), 1) for side in min(bounds / sides) * sides)"

void python_sizing(struct python *python, const struct sizing *sizing) {
    static const char *const lengths[] = {
        [LENGTH_ROUNDED] = "size = (round(width * fx), round(height * fy))",
        [LENGTH_RAISED] = "size = (math.ceil(width * fx), math.ceil(height * fy))",
        [LENGTH_TRUNCATED] = "size = (int(width * fx), int(height * fy))",
        [LENGTH_SINGLE_FLOORED] = "size = (int(np.float32(fx) * width), int(np.float32(fy) * height))"};
    static const char *const fits[][2] = {
        [FIT_BY_RATIOS] = {BY_RATIOS, BY_RATIOS
                           "\nleft, top = round((frame[0] - size[0]) / 2), round((frame[1] - size[1]) / 2)"},
        [FIT_BY_FACTOR] = {BY_FACTOR, BY_FACTOR CENTRED},
        [FIT_BY_SINGLE_FACTOR] = {BY_SINGLE_FACTOR, BY_SINGLE_FACTOR CENTRED},
        [FIT_BY_SINGLE_FACTOR_FLOORING_PADS] = {
            SINGLES "size = tuple(max(round(side), 1) for side in min(bounds / sides) * sides)",
            SINGLES "fitted = sides / max(sides / bounds)\n"
                    "size = tuple(max(int(side), 1) for side in fitted)\n"
                    "left, top = (max(int(gap), 0) for gap in (bounds - fitted) / 2)"}};
    const struct dialect *dialect = sizing->library ? dialect_of(sizing->library) : dialects[0];
    const struct text_variable roundings[] = {{"scale", lengths[dialect->length_rule]},
                                              {"contain", fits[dialect->fit_rule][0]},
                                              {"letterbox", fits[dialect->fit_rule][1]},
                                              {0}};
    struct text lines = {0};
    if (sizing->rule && !sizing->rule->python)
        python->obstacle = "there is no program for this size rule";
    else
        sizing_add_text(sizing, sizing->rule ? sizing->rule->python : "size = (width, height)", roundings,
                        &lines);
    if (strstr(text_string(&lines), "np."))
        python_import(python, IMPORT_NUMPY);
    if (strstr(text_string(&lines), "math."))
        python_import(python, IMPORT_MATH);
    python_lines(python, &lines);
    text_free(&lines);
}

void python_size(struct python *python) {
    const struct resize_step *resize = &python->resize->step->resize;
    const double *box = resize->method.box;
    const int32_t multiple = resize->multiple;
    if (spec_has_box(&resize->method))
        python_line(python, "width, height = %.0f, %.0f  # of the box", fmax(rint(box[2] - box[0]), 1),
                    fmax(rint(box[3] - box[1]), 1));
    python_sizing(python, &resize->sizing);
    if (resize->no_upscale) {
        python_line(python, "if size[0] > width or size[1] > height:");
        python_line(python, "    size = (min(size[0], width), min(size[1], height))");
        if (resize->sizing.rule == &letterbox_rule)
            python_line(python, "    %s", &CENTRED[1]);
    }
    if (multiple)
        python_line(python, "size = tuple(%d * max(round(side / %d), 1) for side in size)", multiple,
                    multiple);
    if (multiple && resize->no_upscale)
        python_line(python,
                    "size = tuple(min(a, %d * max(b // %d, 1)) for a, b in zip(size, (width, height)))",
                    multiple, multiple);
}

struct spelling {
    char text[32];
};

/* A name of ours as an identifier, with this many capitals at its start. */
static struct spelling spelled(const char *name, size_t capitals) {
    struct spelling spelling = {""};
    for (size_t index = 0; name && name[index] && index + 1 < sizeof spelling.text; index++)
        spelling.text[index] = (char)(name[index] == '-' ? '_'
                                      : index < capitals ? toupper(name[index])
                                                         : name[index]);
    return spelling;
}

static const char *when(bool is_so) {
    return is_so ? "yes" : NULL;
}

static bool gets_factors(const struct python *python) {
    const struct resize_step *resize = &python->resize->step->resize;
    const double larger = fmax(resize->sizing.at[0], resize->sizing.at[1]);
    if (resize->sizing.rule != &scale_rule || resize->multiple)
        return false;
    return python->is_sized ? python->resize->method.scale_x != 0
                            : !(resize->no_upscale && larger > 1) && !(python->has_drafted && larger <= 0.5);
}

static bool gets_frame(const struct python *python) {
    const struct resize_step *resize = &python->resize->step->resize;
    return (resize->sizing.rule == &contain_rule || resize->sizing.rule == &letterbox_rule) &&
           !resize->multiple && python->resolved->shrink == 1;
}

static samepix_coordinates coordinates_of(const samepix_spec *spec) {
    return spec->coordinates                        ? spec->coordinates
           : spec->align_corners == SAMEPIX_ON      ? SAMEPIX_ALIGN_CORNERS
           : spec->half_pixel_centers == SAMEPIX_ON ? SAMEPIX_HALF_PIXEL
                                                    : SAMEPIX_ASYMMETRIC;
}

static void add_call(struct python *python, const char *pattern) {
    const struct resize_step *resize = &python->resize->step->resize;
    const samepix_spec *spec = &python->resize->method;
    const char *full_mode = name_of(mode_names, (int)spec->mode);
    /* Most libraries have one Lanczos filter, and some say linear and cubic. */
    const char *mode = spec->mode == SAMEPIX_LANCZOS3 ? name_of(mode_names, SAMEPIX_LANCZOS) : full_mode;
    const char *short_mode = strncmp(full_mode, "bi", 2) ? full_mode : full_mode + 2;
    const struct spelling spellings[] = {spelled(mode, 1), spelled(mode, SIZE_MAX),
                                         spelled(short_mode, SIZE_MAX),
                                         spelled(name_of(coordinates_names, (int)coordinates_of(spec)), 0),
                                         spelled(name_of(nearest_names, (int)spec->nearest), 0)};
    char gap[REAL_TEXT_SIZE], cubic[REAL_TEXT_SIZE];
    struct text box = {0}, lines = {0};
    text_add_reals(&box, resize->method.box, spec_has_box(spec) ? 4 : 0, ", ");
    const struct text_variable variables[] = {
        {"mode", mode},
        {"Mode", spellings[0].text},
        {"MODE", spellings[1].text},
        {"full_mode", full_mode},
        {"short_mode", short_mode},
        {"SHORT_MODE", spellings[2].text},
        {"nearest", when(mode_is_nearest(spec->mode))},
        {"antialias", when(spec->antialias == SAMEPIX_ON)},
        {"align_corners", when(spec->align_corners == SAMEPIX_ON)},
        {"half_pixel", when(spec->half_pixel_centers == SAMEPIX_ON)},
        {"coordinates", spellings[3].text},
        {"nearest_mode", spellings[4].text},
        {"cubic", spec->has_cubic_coefficient == SAMEPIX_ON
                      ? format_real(spec->cubic_coefficient, false, cubic)
                      : NULL},
        {"exclude_outside", when(spec->exclude_outside == SAMEPIX_ON &&
                                 (spec->mode == SAMEPIX_BICUBIC || spec->antialias == SAMEPIX_ON))},
        {"box", text_string(&box)},
        {"gap", spec->reducing_gap != 0 ? format_real(spec->reducing_gap, false, gap) : NULL},
        {"no_ipp", when(spec->ipp == SAMEPIX_OFF)},
        {"many_threads", when(spec->torch_threads == SAMEPIX_MANY_THREADS)},
        {"channels_last", when(spec->torch_layout == SAMEPIX_CHANNELS_LAST)},
        {"factors", when(gets_factors(python))},
        {"frame", when(gets_frame(python))},
        {"no_upscale", when(resize->no_upscale)},
        {"draft", when(python->has_drafted)},
        {"image", when(python->in_pillow)},
        {0},
    };
    text_add_template(&lines, pattern, variables);
    lines.failed |= box.failed;
    python_lines(python, &lines);
    text_free(&lines);
    text_free(&box);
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

static void add_resampling(struct python *python) {
    const struct dialect *dialect = dialect_of(python->resize->method.library);
    if (!dialect->python && !dialect->replaces) {
        python->obstacle = "there is no program for a library that Python cannot call";
        return;
    }
    const struct python_call *call = dialect->python ? dialect->python : dialect->replaces->python;
    const struct picture *picture = &python->picture;
    const samepix_type type = picture->shape.type, result = resized_type(python);
    /* Nearest keeps any type. Where the library lacks that type, float32 carries it if it can. */
    const samepix_type working =
        dialect->working_type ? dialect->working_type(&python->resize->method, type) : SAMEPIX_TYPE_DEFAULT;
    const bool is_carried = !working && result == type && !(dialect->types & TYPE_BIT(type));
    if (is_carried && type_size(type) > 2)
        python->obstacle = "the library has no resize for samples of this type; add --compute f32";
    python_cast(python, is_carried                        ? SAMEPIX_F32
                        : !working || !call->takes_images ? result
                        : working == SAMEPIX_I64          ? SAMEPIX_I32
                                                          : working);
    if (call->takes_images && picture->shape.type == SAMEPIX_U8 && picture->model != MODEL_CHANNELS &&
        !(model_has_alpha(picture->model) && python->resize->method.premultiply == SAMEPIX_OFF))
        python_use_pillow(python);
    else
        python_use_array(python);
    python->library_imports = call->imports;
    add_call(python, call->lines);
    python_cast(python, result);
}

bool python_resize(const struct resolved_step *step, struct python *python, samepix_error *error) {
    const samepix_type type = python->picture.shape.type;
    python_cast(python, step->method.compute);
    if (step_resamples(step->step)) {
        python->resize = step;
        if (!python->has_drafted) {
            python_line(python, python->in_pillow ? "width, height = image.size"
                                                  : "height, width = pixels.shape[:2]");
            python_size(python);
        }
        add_resampling(python);
        python->has_drafted = false;
    }
    if (step->step->resize.keeps_type || python->context->is_mask)
        python_cast(python, type);
    return true;
}
