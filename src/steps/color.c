/* Converting the colour model. */
#include "steps/conversion.h"
#include "steps/type.h"

bool planner_convert(struct planner *planner, const struct color_step *color, enum color target) {
    const samepix_type type = planner->chain->output.type;
    const bool is_for_model = planner->context->is_for_model;
    if (is_for_model && type != SAMEPIX_U8 && type != SAMEPIX_U16)
        return fail(planner->error, SAMEPIX_BAD_INPUT,
                    "a model is reproduced on 8-bit images, and this has %s samples; pass the image as it "
                    "was decoded",
                    name_of(type_names, (int)type));
    if (type == SAMEPIX_U16 && color->asker != ASKED_BY_NAME)
        notices_add(&planner->findings->notices,
                    "16-bit samples were cut to 8 bits; --color keep keeps them, in PNG, TIFF or a tensor");
    else if (type != SAMEPIX_U8 && color->asker == ASKED_BY_PRESET)
        planner->findings->misfit_advice =
            "the preset takes 8-bit levels; scale them to those, or give --color "
            "keep, or --color rgb to clip them";
    planner->findings->spoils_labels |=
        color->asker == ASKED_BY_STACK && planner->picture->model == MODEL_PALETTE;
    if ((color->asker == ASKED_BY_DEFAULT || color->asker == ASKED_BY_STACK) && !color->background.count &&
        picture_has_transparency(planner->picture))
        notices_add(&planner->findings->notices,
                    "alpha was dropped; --color rgba keeps it, and --background blends it");
    planner->is_16_bit = false;
    return add_color_conversion(planner->chain, planner->picture, target, &color->background,
                                planner->context->library, planner->error);
}

static void add_flattening(struct python *python, const struct values *background) {
    double rgb[3];
    for (int channel = 0; channel < 3; channel++)
        rgb[channel] =
            round_into(background->at[background->count >= 3 ? channel : 0], ROUND_HALF_EVEN, 0, 255);
    python_line(python, "front = image.convert(\"RGBA\")");
    python_list_line(python, "image = Image.new(\"RGB\", front.size, (", rgb, 3, "))");
    python_line(python, "image.paste(front, mask=front)");
}

void python_convert(struct python *python, enum color color, const struct values *background) {
    const enum color_model model = python->picture.model;
    const samepix_type type = python->picture.shape.type;
    if (type != SAMEPIX_U8) {
        python_use_array(python);
        python_line(python, "pixels = %s.astype(np.uint8)",
                    type == SAMEPIX_U16 ? "(pixels >> 8)" : "np.nan_to_num(pixels).clip(0, 255)");
    }
    python->picture.shape.type = SAMEPIX_U8;
    python->is_16_bit = false;
    python_use_pillow(python);
    const bool may_have_alpha = model_has_alpha(model) || model == MODEL_PALETTE || !python->has_file;
    const bool flattens = background->count && color != COLOR_RGBA && may_have_alpha;
    if (flattens)
        add_flattening(python, background);
    if (model == MODEL_CMYK && (color == COLOR_GRAY || color == COLOR_RGBA))
        python_line(python, "image = image.convert(\"RGB\")");
    if (!flattens || color == COLOR_GRAY)
        python_line(python, "image = image.convert(\"%s\")",
                    color == COLOR_GRAY   ? "L"
                    : color == COLOR_RGBA ? "RGBA"
                                          : "RGB");
    python_set_model(python, color == COLOR_GRAY ? MODEL_GRAY : color == COLOR_RGBA ? MODEL_RGBA : MODEL_RGB);
    if (color == COLOR_BGR) {
        python_use_array(python);
        python_line(python, "pixels = pixels[..., ::-1].copy()");
        python_set_model(python, MODEL_BGR);
    }
}

static bool keeps_color(const struct step *step) {
    return step->color.target <= COLOR_KEEP;
}

static bool resolve_color(const struct step *step, struct resolver *resolver) {
    const enum color_model model = resolver->branch->model;
    const enum color target = keeps_color(step) ? COLOR_RGB : step->color.target;
    const bool is_beyond_rgb =
        step->color.asker == ASKED_BY_STACK && (resolver->type != SAMEPIX_U8 || model == MODEL_CHANNELS);
    if ((keeps_color(step) || is_beyond_rgb) && model != MODEL_CMYK)
        return true;
    resolver_add(resolver, &color_type, &target, sizeof target);
    resolver->branch->model = model_of_color(target);
    return true;
}

static bool plan_color(const struct resolved_step *step, struct planner *planner) {
    return planner_convert(planner, &step->step->color, step->color);
}

static void color_words(const struct resolved_step *step, struct wording *wording) {
    static const char *const colors[] = {"RGB", "RGB", "RGB", "BGR", "RGBA", "grey"};
    const struct color_step *color = &step->step->color;
    text_add(wording->text, "convert to 8-bit %s", colors[step->color]);
    if (color->background.count && color->target > COLOR_KEEP && color->target != COLOR_RGBA) {
        text_add(wording->text, ", blending transparency onto ");
        show_list(&color->background, wording->text);
    }
}

static bool color_python(const struct resolved_step *step, struct python *python, samepix_error *error) {
    python_convert(python, step->color, &step->step->color.background);
    return true;
}

const struct name color_names[] = {
    {"keep", COLOR_KEEP}, {"rgb", COLOR_RGB},   {"bgr", COLOR_BGR}, {"rgba", COLOR_RGBA},
    {"gray", COLOR_GRAY}, {"grey", COLOR_GRAY}, {NULL, 0}};

const struct step_type color_type = {
    "color",
    NULL,
    "as --color",
    .does = CHANGES_VALUES | PIXEL_BY_PIXEL,
    ARGUMENTS(
        {"to", 0, "MODEL", "the model", OPTION_CHOICE, AT(color.target), color_names},
        CUSTOM("background", "VALUES", "behind transparency that is dropped", AT(color.background), list)),
    .is_idle = keeps_color,
    .resolve = resolve_color,
    .plan = plan_color,
    .words = color_words,
    .python = color_python};

static bool resolve_eight_bits(const struct step *step, struct resolver *resolver) {
    if (resolver->is_deep_color)
        resolver_add(resolver, &eight_bits_type, NULL, 0);
    return true;
}

static bool plan_eight_bits(const struct resolved_step *step, struct planner *planner) {
    add_eight_bits(planner->chain, planner->picture);
    planner->is_16_bit = false;
    return true;
}

static void eight_bits_words(const struct resolved_step *step, struct wording *wording) {
    wording->name = color_type.name;
    text_add(wording->text, "keep the high 8 bits");
}

static bool eight_bits_python(const struct resolved_step *step, struct python *python, samepix_error *error) {
    if (python->is_16_bit)
        python_line(python, "pixels = (pixels >> 8).astype(np.uint8)");
    python->picture.shape.type = SAMEPIX_U8;
    python->is_16_bit = false;
    return true;
}

const struct step_type eight_bits_type = {"eight-bits",
                                          NULL,
                                          "narrow 16-bit colour, but not grey, as Pillow does on opening it",
                                          .does = CHANGES_VALUES | PIXEL_BY_PIXEL,
                                          .resolve = resolve_eight_bits,
                                          .plan = plan_eight_bits,
                                          .words = eight_bits_words,
                                          .python = eight_bits_python};
