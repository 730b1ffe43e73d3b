/* The stages that suit a result to its format, and the colour conversions that they share with the steps. */
#include "pipeline/color.h"
#include "pipeline/planner.h"

static void notice(struct planner *planner, const char *text) {
    notices_add(&planner->planned->notices, text);
}

bool planner_convert(struct planner *planner, const struct color_step *color, enum color target) {
    const samepix_type type = planner->chain->output.type;
    const bool is_for_model = planner->recipe->output_count;
    if (is_for_model && type != SAMEPIX_U8 && type != SAMEPIX_U16)
        return fail(planner->error, SAMEPIX_BAD_INPUT,
                    "a model is reproduced on 8-bit images, and this has %s samples; pass the image as it "
                    "was decoded",
                    name_of(type_names, (int)type));
    if (type == SAMEPIX_U16 && color->asker != ASKED_BY_NAME)
        notice(planner,
               is_for_model
                   ? "16-bit samples were cut to 8 bits, where the model's processor clips them or leaves "
                     "them too large"
                   : "16-bit samples were cut to 8 bits; --color keep keeps them, in PNG, TIFF or a tensor");
    else if (type != SAMEPIX_U8 && color->asker == ASKED_BY_PRESET)
        planner->planned->misfit_advice =
            "the preset takes 8-bit levels; scale them to those, or give --color "
            "keep, or --color rgb to clip them";
    planner->planned->spoils_labels |=
        color->asker == ASKED_BY_STACK && planner->picture->model == MODEL_PALETTE;
    if ((color->asker == ASKED_BY_DEFAULT || color->asker == ASKED_BY_STACK) && !color->background.count &&
        picture_has_transparency(planner->picture))
        notice(
            planner,
            is_for_model
                ? "alpha was dropped, as the processor does for a file; --background 255 blends it on white"
                : "alpha was dropped; --color rgba keeps it, and --background blends it");
    planner->is_16_bit = false;
    const struct step *resize = recipe_find(planner->recipe, STEP_RESIZE);
    return add_color_conversion(planner->chain, planner->picture, target, &color->background,
                                resize ? resize->resize.method.library : SAMEPIX_ANY_LIBRARY, planner->error);
}

static bool cast_for_picture(struct planner *planner, samepix_type asked, enum format format) {
    struct chain *chain = planner->chain;
    struct picture *picture = planner->picture;
    const samepix_type levels = planner->is_16_bit ? SAMEPIX_U16 : SAMEPIX_U8, own = chain->output.type;
    const bool had_levels = chain->source.type == SAMEPIX_U8 || chain->source.type == SAMEPIX_U16;
    const bool is_scaled = recipe_scales_values(planner->recipe);
    const bool keeps_own = (!had_levels || is_scaled) && format_holds(format, own);
    if (!asked && !had_levels && !keeps_own && own != levels) {
        if (planner->recipe->is_mask)
            return fail(planner->error, SAMEPIX_BAD_INPUT,
                        "%s cannot hold a mask of %s samples; write .npy, or give --dtype u8 or --dtype u16",
                        codec_of(format)->title, name_of(type_names, (int)own));
        if (!planner->planned->misfit_advice)
            planner->planned->misfit_advice =
                "the format cannot hold them; write TIFF or .npy, or give --dtype "
                "u8 to round and clip them";
    }
    chain_add_cast(chain, asked ? asked : keeps_own ? own : levels);
    picture->has_key &= chain->output.type == levels;
    if (chain->output.type != SAMEPIX_U8 &&
        (picture->model == MODEL_PALETTE || picture->model == MODEL_BILEVEL))
        picture->model = MODEL_GRAY;
    return true;
}

static bool suit_picture(struct planner *planner, const struct branch *branch, enum format format) {
    static const struct values white = {1, {255}};
    const struct codec *codec = codec_of(format);
    const struct picture *picture = planner->picture;
    const enum color_model model = picture->model;
    if (model == MODEL_CHANNELS && !codec->holds_many_channels)
        return fail(planner->error, SAMEPIX_BAD_INPUT,
                    "%s holds grey, colour and alpha, not %d plain channels; write .npy or TIFF, or check "
                    "--input-layout",
                    codec->title, planner->chain->output.channels);
    if (!cast_for_picture(planner, branch->dtype, format))
        return false;
    const bool is_clear = picture_has_transparency(picture), flattens = is_clear && !codec->holds_alpha;
    const bool is_indexed = picture->model == MODEL_PALETTE || picture->model == MODEL_BILEVEL;
    if (!flattens && format_holds(format, planner->chain->output.type) &&
        (codec->holds_palette || !is_indexed))
        return true;
    if (model_is_gray(model) && !branch->dtype && !format_holds(format, planner->chain->output.type))
        return fail(
            planner->error, SAMEPIX_BAD_INPUT,
            "%s cannot hold 16-bit grey; write PNG, TIFF or .npy, or give --color gray to keep the high "
            "8 bits, or --dtype u8 to clip",
            codec->title);
    const struct values *background = &planner->recipe->background;
    if (flattens && !background->count)
        notice(planner,
               "transparency was blended onto white; --background chooses the colour, and PNG keeps it");
    const bool is_gray = planner->chain->output.channels <= 2 && model != MODEL_PALETTE;
    return planner_convert(
        planner,
        &(struct color_step){.background = background->count ? *background : white, .asker = ASKED_BY_FORMAT},
        is_clear && !flattens ? COLOR_RGBA
        : is_gray             ? COLOR_GRAY
                              : COLOR_RGB);
}

bool planner_store(struct planner *planner, const struct branch *branch, const struct plan_input *input) {
    if (format_is_picture(input->format))
        return suit_picture(planner, branch, input->format);
    chain_add_cast(planner->chain, branch->dtype ? branch->dtype : planner->chain->output.type);
    planner->chain->planar = input->planar;
    return true;
}
