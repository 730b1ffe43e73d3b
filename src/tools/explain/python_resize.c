/* A resize in Python, from its dialect's template. */
#include <ctype.h>

#include "base/number.h"
#include "tools/explain/python.h"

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
    return python->explanation->plans
               ? python->resize->method.scale_x != 0
               : !(resize->no_upscale && larger > 1) && !(python->has_drafted && larger <= 0.5);
}

static bool gets_frame(const struct python *python) {
    const struct resize_step *resize = &python->resize->step->resize;
    return (resize->sizing.rule == &contain_rule || resize->sizing.rule == &letterbox_rule) &&
           !resize->multiple && python->explanation->resolved.shrink == 1;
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

void python_resize(struct python *python) {
    const struct dialect *dialect = dialect_of(python->resize->method.library);
    const struct python_call *call = dialect->python ? dialect->python : dialect->replaces->python;
    const struct picture *picture = &python->picture;
    const samepix_type type = picture->shape.type, result = resized_type(python);
    /* Nearest keeps any type. Where the library lacks that type, float32 carries it if it can. */
    const bool is_carried = result == type && !(dialect->types & TYPE_BIT(type));
    if (is_carried && type_size(type) > 2)
        python->obstacle = "the library has no resize for samples of this type; add --compute f32";
    python_cast(python, is_carried ? SAMEPIX_F32 : result);
    if (call->takes_images && picture->shape.type == SAMEPIX_U8 && picture->model != MODEL_CHANNELS &&
        !(model_has_alpha(picture->model) && python->resize->method.premultiply == SAMEPIX_OFF))
        python_use_pillow(python);
    else
        python_use_array(python);
    python->library_imports = call->imports;
    add_call(python, call->lines);
    python_cast(python, result);
}
