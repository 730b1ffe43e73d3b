#include "diagnose/compare/mend/plain_options.h"

#include "base/number.h"
#include "steps/conversion.h"

static void add_values(struct option_set *options, const char *name, const struct values *values) {
    struct option_set list = {""};
    char number[REAL_TEXT_SIZE];
    for (int index = 0; index < values->count; index++)
        option_set_add(&list, "%s", format_real(values->at[index], false, number));
    for (char *space = list.text; (space = strchr(space, ' '));)
        *space = ',';
    if (values->count)
        option_set_add(options, "--%s %s", name, list.text);
}

static void add_size(struct option_set *options, const struct sizing *sizing) {
    if (sizing->rule == &short_rule)
        option_set_add(options, "--short %.0f", sizing->at[0]);
    else if (sizing->rule == &fixed_rule)
        option_set_add(options, "--size %.0fx%.0f", sizing->at[0], sizing->at[1]);
    else if (sizing->rule == &crop_fraction_rule)
        add_values(options, "crop-fraction", &(struct values){1, {sizing->at[2]}});
}

void plain_options_of(const struct recipe *recipe, struct plain_options *plain) {
    struct option_set *rest = &plain->rest;
    if (recipe->exif)
        option_set_add(rest, "--exif %s", name_of(exif_names, (int)recipe->exif));
    if (recipe->decode.dct == DCT_FAST)
        option_set_add(rest, "--jpeg-dct fast");
    for (const struct step *step = recipe->steps; step < recipe->steps + recipe->step_count; step++) {
        if (step_is_idle(step))
            continue;
        if (step->kind == STEP_COLOR && step->color.target) {
            option_set_add(rest, "--color %s", name_of(color_names, (int)step->color.target));
        } else if (step->kind == STEP_RESIZE && !*plain->size.text) {
            option_set_add(&plain->method, "%s", method_text(&step->resize.method).text);
            add_size(&plain->size, &step->resize.sizing);
        } else if (step->kind == STEP_FRAME && step->frame.sizing.rule == &fixed_rule) {
            option_set_add(rest, "--crop %.0fx%.0f%s", step->frame.sizing.at[0], step->frame.sizing.at[1],
                           step->frame.anchor == ANCHOR_FLOOR ? " --crop-offset floor" : "");
        } else if (step->kind == STEP_RANGE) {
            option_set_add(rest, "--range %s%s", step->range.to == RANGE_SIGNED ? "-1:1" : "0:1",
                           step->range.by_reciprocal ? " --reciprocal" : "");
        } else if (step->kind == STEP_NORMALIZE) {
            add_values(rest, "mean", &step->normalize.mean);
            add_values(rest, "std", &step->normalize.std);
        }
    }
}
