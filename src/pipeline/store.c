/* The stages that suit a result to its format. */
#include "pipeline/plans.h"

static bool cast_for_picture(struct planner *planner, const struct recipe *recipe, samepix_type asked,
                             const struct plan_input *input) {
    const enum format format = input->format;
    struct chain *chain = planner->chain;
    struct picture *picture = planner->picture;
    const samepix_type levels = planner->is_16_bit ? SAMEPIX_U16 : SAMEPIX_U8, own = chain->output.type;
    const bool had_levels = input->decoded_type == SAMEPIX_U8 || input->decoded_type == SAMEPIX_U16;
    const bool is_scaled = recipe_scales_values(recipe);
    const bool keeps_own = (!had_levels || is_scaled) && format_holds(format, own);
    if (!asked && !had_levels && !keeps_own && own != levels) {
        if (recipe->is_mask)
            return fail(planner->error, SAMEPIX_BAD_INPUT,
                        "%s cannot hold a mask of %s samples; write .npy, or give --dtype u8 or --dtype u16",
                        codec_of(format)->title, name_of(type_names, (int)own));
        if (!planner->findings->misfit_advice)
            planner->findings->misfit_advice =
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

static bool suit_picture(struct planner *planner, const struct recipe *recipe, const struct branch *branch,
                         const struct plan_input *input) {
    const enum format format = input->format;
    static const struct values white = {1, {255}};
    const struct codec *codec = codec_of(format);
    const struct picture *picture = planner->picture;
    const enum color_model model = picture->model;
    if (model == MODEL_CHANNELS && !codec->holds_many_channels)
        return fail(planner->error, SAMEPIX_BAD_INPUT,
                    "%s holds grey, colour and alpha, not %d plain channels; write .npy or TIFF, or check "
                    "--input-layout",
                    codec->title, planner->chain->output.channels);
    if (!cast_for_picture(planner, recipe, branch->dtype, input))
        return false;
    const bool is_clear = picture_has_transparency(picture), flattens = is_clear && !codec->holds_alpha;
    const bool is_indexed = picture->model == MODEL_PALETTE || picture->model == MODEL_BILEVEL;
    if (!flattens && format_holds(format, planner->chain->output.type) &&
        (codec->holds_palette || !is_indexed || (codec->holds_bilevel && picture->model == MODEL_BILEVEL)))
        return true;
    if (model_is_gray(model) && !branch->dtype && !format_holds(format, planner->chain->output.type))
        return fail(
            planner->error, SAMEPIX_BAD_INPUT,
            "%s cannot hold 16-bit grey; write PNG, TIFF or .npy, or give --color gray to keep the high "
            "8 bits, or --dtype u8 to clip",
            codec->title);
    const struct values *background = &recipe->background;
    if (flattens && !background->count)
        notices_add(&planner->findings->notices,
                    "transparency was blended onto white; --background chooses the colour, and PNG keeps it");
    const bool is_gray = planner->chain->output.channels <= 2 && model != MODEL_PALETTE;
    return planner_convert(
        planner,
        &(struct color_step){.background = background->count ? *background : white, .asker = ASKED_BY_FORMAT},
        is_clear && !flattens ? COLOR_RGBA
        : is_gray             ? COLOR_GRAY
                              : COLOR_RGB);
}

bool planner_store(struct planner *planner, const struct recipe *recipe, const struct branch *branch,
                   const struct plan_input *input) {
    if (format_is_picture(input->format))
        return suit_picture(planner, recipe, branch, input);
    chain_add_cast(planner->chain, branch->dtype ? branch->dtype : planner->chain->output.type);
    planner->chain->planar = input->planar;
    return true;
}
