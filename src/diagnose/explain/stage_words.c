/* A plan's stages in words. */
#include "diagnose/explain/explanation.h"

void describe_stage(const struct stage *stage, struct text *text) {
    static const char *const kinds[] = {[STAGE_HORIZONTAL] = "filter rows",
                                        [STAGE_VERTICAL] = "filter columns",
                                        [STAGE_FOUR_TAP] = "blend 2x2 pixels",
                                        [STAGE_BLOCK] = "average blocks",
                                        [STAGE_PICK] = "pick pixels",
                                        [STAGE_PAD] = "pad",
                                        [STAGE_CAST] = "cast",
                                        [STAGE_NORMALISE] = "scale values"};
    static const char *const pixel_ops[] = {
        [PIXEL_PREMULTIPLY] = "premultiply alpha",     [PIXEL_UNPREMULTIPLY] = "divide by alpha",
        [PIXEL_HIGH_BYTE] = "take high bytes",         [PIXEL_SWIZZLE] = "rearrange channels",
        [PIXEL_PALETTE] = "look up the palette",       [PIXEL_LUMA] = "take luma",
        [PIXEL_CMYK] = "convert inks to RGB",          [PIXEL_FLATTEN] = "blend onto the background",
        [PIXEL_REPLACE] = "blend a transparent colour"};
    const struct pass *pass = stage->kind == STAGE_HORIZONTAL ? &stage->x : &stage->y;
    text_add(text, "%s", stage->kind == STAGE_PIXEL ? pixel_ops[stage->pixel_op] : kinds[stage->kind]);
    if (stage->kind == STAGE_HORIZONTAL || stage->kind == STAGE_VERTICAL)
        text_add(text, ", up to %d taps, %s weights", axis_most_taps(&pass->axis),
                 pass->axis.weight_type == SAMEPIX_I32 ? "integer"
                                                       : name_of(type_names, (int)pass->axis.weight_type));
    if (pass->rule == RULE_FIXED && pass->shift)
        text_add(text, ", %d fractional bits", pass->shift);
    text_add(text, ": %dx%d %s to %dx%d %s", stage->in.width, stage->in.height,
             name_of(type_names, (int)stage->in.type), stage->out.width, stage->out.height,
             name_of(type_names, (int)stage->out.type));
}
