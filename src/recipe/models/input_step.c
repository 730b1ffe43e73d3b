/* From an input's colour and type to those that a processor works on. */
#include "engine/dialects/dialect.h"
#include "recipe/models/own_steps.h"
#include "recipe/recipe.h"
#include "steps/conversion.h"
#include "steps/type.h"

static bool check_depth(const struct model_input *input, const struct resolver *resolver) {
    const enum color_model model = resolver->branch->model;
    const bool is_narrowed = input->narrows_files && !resolver->draws->is_array &&
                             resolver->type == SAMEPIX_U16 && model != MODEL_GRAY;
    if (is_narrowed || (input->deep_types & TYPE_BIT(resolver->type) &&
                        (model == MODEL_GRAY ? !input->refuses_deep_gray : model == MODEL_RGB)))
        return true;
    return fail(resolver->error, SAMEPIX_BAD_INPUT,
                "this processor is not reproduced on %s samples%s with these settings and back end; %s",
                name_of(type_names, (int)resolver->type), model_has_alpha(model) ? " with alpha" : "",
                resolver->type == SAMEPIX_U16 ? "--color rgb cuts them to 8 bits"
                                              : "pass the image in 8 bits, as it was decoded");
}

static bool check_array(const struct model_input *input, const struct resolver *resolver) {
    const enum color_model model = resolver->branch->model;
    if (input->unconverted & 1U << model)
        return fail(resolver->error, SAMEPIX_BAD_INPUT,
                    "it is neither RGB nor grey, and the processor would take its samples as they are; "
                    "--color rgb converts it");
    return ((!model_has_alpha(model) || input->drops_alpha || input->color.background.count) &&
            (model != MODEL_GRAY || !input->refuses_gray)) ||
           fail(resolver->error, SAMEPIX_BAD_INPUT, "this processor is not reproduced on an array %s",
                model == MODEL_GRAY ? "of one channel; --color rgb repeats it"
                                    : "with alpha; --color rgb drops that, and --background blends it");
}

static bool resolve_input(const struct step *step, struct resolver *resolver) {
    const struct model_input *input = ARGUMENTS_OF(const struct model_input, step);
    const bool is_array = resolver->draws->is_array;
    if (resolver->is_sized && ((resolver->type != SAMEPIX_U8 && !check_depth(input, resolver)) ||
                               (is_array && !check_array(input, resolver))))
        return false;
    const enum color target =
        is_array && input->keeps_gray && resolver->branch->model == MODEL_GRAY ? COLOR_GRAY : COLOR_RGB;
    resolver_add(resolver, &model_input_type, &target, sizeof target);
    resolver->branch->model = model_of_color(target);
    return true;
}

bool model_takes_input(const struct resolved *resolved, const struct decoder *decoder, samepix_error *error) {
    const struct step *step = recipe_find(resolved->recipe, STEP_COLOR);
    if (!step || !step->own_type)
        return true;
    const struct model_input *input = ARGUMENTS_OF(const struct model_input, step);
    const struct picture *picture = &decoder->image.picture;
    for (int index = 0; input->guesses_channels && index < resolved->step_count; index++)
        if (resolved->steps[index].size.height == 1 || resolved->steps[index].size.height == 3)
            return fail(
                error, SAMEPIX_BAD_INPUT,
                "it becomes so thin that transformers 4 may take its rows for channels; for the outputs "
                "of 5, add --releases latest");
    const struct resolved_step *frame = resolved_find(resolved, STEP_FRAME);
    const bool is_indexed =
        picture->model == MODEL_PALETTE || picture->model == MODEL_BILEVEL || decoder->format == FORMAT_GIF;
    if (input->pads_first && frame && frame->grows && (is_indexed || picture->model == MODEL_CMYK))
        return fail(error, SAMEPIX_BAD_INPUT,
                    "open_clip would pad it with an index or with inks, which is not reproduced; "
                    "--no-color-last converts it to RGB first");
    if (decoder->format != FORMAT_GIF || !input->refuses_odd_gifs)
        return true;
    return !(picture->has_key || picture_has_transparency(picture) || decoder->surplus == FURTHER_FRAMES) ||
           fail(error, SAMEPIX_BAD_INPUT,
                "torchvision's decoding of a GIF with transparency or several frames is not reproduced; for "
                "Pillow's first frame, add --color rgb, or --background 255 to blend it on white");
}

/* If just one entry is transparent, and wholly so, then every entry of its colour becomes so. */
static bool spread_palette_key(struct picture *picture) {
    int clear = -1;
    for (int index = 0; picture->model == MODEL_PALETTE && index < picture->palette_size; index++) {
        if (picture->palette[index][3] == 255)
            continue;
        if (picture->palette[index][3] || clear >= 0)
            return false;
        clear = index;
    }
    for (int index = 0; clear >= 0 && index < 256; index++)
        if (!memcmp(picture->palette[index], picture->palette[clear], 3))
            picture->palette[index][3] = 0;
    return clear >= 0;
}

/* Deep grey stays one channel, which is repeated as it is stored. */
static bool plan_input(const struct resolved_step *step, struct planner *planner) {
    const struct model_input *input = ARGUMENTS_OF(const struct model_input, step->step);
    const samepix_type type = planner->chain->output.type;
    struct picture *picture = planner->picture;
    const bool whitens = input->key == KEY_WHITENED && (picture->has_key || spread_palette_key(picture));
    const struct values *background = whitens ? &(const struct values){1, {255}} : &input->color.background;
    /* Pillow misreads the key of 16-bit samples, and that of 2 or 4 bits, which may be any multiple of 17. */
    const bool may_be_misread = type != SAMEPIX_U8 || (picture->model == MODEL_GRAY &&
                                                       picture->key[0] % 17 == 0 && picture->key[0] % 255);
    if (whitens ? may_be_misread
                : input->key == KEY_REFUSED && (picture->has_key || picture_has_transparency(picture)))
        return fail(planner->error, SAMEPIX_BAD_INPUT,
                    "this processor is not reproduced on its transparent colour; --color rgb drops that, and "
                    "--background blends it");
    if (input->key == KEY_IGNORED || (input->key == KEY_IGNORED_IN_RGB && picture->model == MODEL_RGB))
        picture->has_key = false;
    planner->is_16_bit = false;
    if (!background->count && picture_has_transparency(picture))
        notices_add(
            &planner->findings->notices,
            "alpha was dropped, as the processor does for a file; --background 255 blends it on white");
    if (!(input->deep_types & TYPE_BIT(type)))
        return add_color_conversion(planner->chain, picture, step->color, background,
                                    planner->context->library, planner->error);
    if (type == SAMEPIX_U16 && input->is_scaled_as_bytes)
        notices_add(&planner->findings->notices,
                    "the processor scales 16-bit samples as if they were bytes; set its rescale_factor with "
                    "--model-setting, or cut them to 8 bits with --color rgb");
    return true;
}

static void input_words(const struct resolved_step *step, struct wording *wording) {
    text_add(wording->text, "convert to %s, as the processor does",
             step->color == COLOR_GRAY ? "grey" : "RGB");
}

const struct step_type model_input_type = {"color", .does = CHANGES_VALUES | PIXEL_BY_PIXEL,
                                           .resolve = resolve_input, .plan = plan_input,
                                           .words = input_words};
