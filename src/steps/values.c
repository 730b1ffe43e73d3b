/* Steps on values, in binary32. */
#include <stdlib.h>

#include "steps/type.h"

/* One stage does a clamp, a range or a scale, and a normalisation, in that order. */
static struct stage *values_stage(struct planner *planner, const struct resolved_step *step) {
    const struct step *previous = planner->previous ? planner->previous->step : NULL;
    if (previous && step_is_on_values(previous) && previous->kind < step->step->kind &&
        (previous->kind == STEP_CLAMP || step->step->kind == STEP_NORMALIZE))
        return chain_last(planner->chain);
    samepix_shape output = planner->chain->output;
    output.type = SAMEPIX_F32;
    return chain_add(planner->chain, STAGE_NORMALISE, output);
}

static void use_floats(struct python *python) {
    python_cast(python, SAMEPIX_F32);
    python_use_array(python);
}

static bool finish_clamp(struct step *step, samepix_error *error) {
    return step->clamp.low <= step->clamp.high || fail(error, SAMEPIX_BAD_REQUEST, "low is above high");
}

static bool plan_clamp(const struct resolved_step *step, struct planner *planner) {
    values_stage(planner, step)->normalise = (struct normalise){
        .clamps = true, .low = (float)step->step->clamp.low, .high = (float)step->step->clamp.high};
    return true;
}

static void clamp_words(const struct resolved_step *step, struct wording *wording) {
    text_add(wording->text, "to %g..%g, in f32", step->step->clamp.low, step->step->clamp.high);
}

static bool clamp_python(const struct resolved_step *step, struct python *python, samepix_error *error) {
    use_floats(python);
    python_list_line(python, "pixels = pixels.clip(",
                     (const double[]){step->step->clamp.low, step->step->clamp.high}, 2, ")");
    return true;
}

const struct step_type clamp_type = {
    "clamp",
    NULL,
    "as --clamp",
    .does = CHANGES_VALUES | PIXEL_BY_PIXEL,
    ARGUMENTS(CUSTOM("low", "X", "the least value (0)", AT(clamp.low), number),
              CUSTOM("high", "X", "the greatest (0)", AT(clamp.high), number)),
    .finish = finish_clamp,
    .plan = plan_clamp,
    .words = clamp_words,
    .python = clamp_python};

static bool plan_range(const struct resolved_step *step, struct planner *planner) {
    struct normalise *normalise = &values_stage(planner, step)->normalise;
    const float full_scale = planner->is_16_bit ? 65535 : 255;
    if (step->step->range.by_reciprocal)
        normalise->multiplier = (float)(1.0 / full_scale);
    else
        normalise->divisor = full_scale;
    normalise->centres = step->step->range.to == RANGE_SIGNED;
    planner->is_16_bit = false;
    return true;
}

static void range_words(const struct resolved_step *step, struct wording *wording) {
    text_add(wording->text, "%s full scale, in f32%s",
             step->step->range.by_reciprocal ? "multiply by the reciprocal of" : "divide by",
             step->step->range.to == RANGE_SIGNED ? "; then 2 * (x - 0.5)" : "");
}

static bool range_python(const struct resolved_step *step, struct python *python, samepix_error *error) {
    use_floats(python);
    python_line(python,
                step->step->range.by_reciprocal ? "pixels = pixels * np.float32(1 / %d)"
                                                : "pixels = pixels / np.float32(%d)",
                python->is_16_bit ? 65535 : 255);
    if (step->step->range.to == RANGE_SIGNED)
        python_line(python, "pixels = 2 * (pixels - 0.5)");
    python->is_16_bit = false;
    return true;
}

const struct name range_names[] = {{"0:1", RANGE_UNIT}, {"-1:1", RANGE_SIGNED}, {NULL, 0}};

const struct step_type range_type = {
    "range",
    "to-tensor",
    "as --range; to-tensor also puts the channels first",
    .does = CHANGES_VALUES | PIXEL_BY_PIXEL,
    ARGUMENTS({"to", 0, "RANGE", "of the result (0:1)", OPTION_CHOICE, AT(range.to), range_names},
              FLAG("reciprocal", "as --reciprocal", AT(range.by_reciprocal))),
    DEFAULTS(enum range, RANGE_UNIT),
    .plan = plan_range,
    .words = range_words,
    .python = range_python};

static bool finish_scale(struct step *step, samepix_error *error) {
    return need_argument((float)step->scale.factor != 0, "a factor other than 0", error);
}

static bool plan_scale(const struct resolved_step *step, struct planner *planner) {
    values_stage(planner, step)->normalise.multiplier = (float)step->step->scale.factor;
    return true;
}

static void scale_words(const struct resolved_step *step, struct wording *wording) {
    text_add(wording->text, "multiply by ");
    show_number(&step->step->scale.factor, wording->text);
    text_add(wording->text, ", in %s", step->step->scale.is_wide ? "f64, and round to f32" : "f32");
}

static bool scale_python(const struct resolved_step *step, struct python *python, samepix_error *error) {
    use_floats(python);
    python_list_line(python, "pixels = pixels * np.float32(", &step->step->scale.factor, 1, ")");
    return true;
}

const struct step_type scale_type = {"scale",
                                     NULL,
                                     "multiply the values",
                                     .does = CHANGES_VALUES | PIXEL_BY_PIXEL,
                                     ARGUMENTS(CUSTOM("factor", "X", "by this", AT(scale.factor), number)),
                                     .finish = finish_scale,
                                     .plan = plan_scale,
                                     .words = scale_words,
                                     .python = scale_python};

static bool finish_normalize(struct step *step, samepix_error *error) {
    for (int channel = 0; channel < step->normalize.std.count; channel++)
        if ((float)step->normalize.std.at[channel] == 0)
            return fail(error, SAMEPIX_BAD_REQUEST, "std cannot be 0");
    return need_argument(step->normalize.mean.count || step->normalize.std.count, "mean or std", error);
}

static bool plan_normalize(const struct resolved_step *step, struct planner *planner) {
    struct stage *stage = values_stage(planner, step);
    const struct values *lists[] = {&step->step->normalize.mean, &step->step->normalize.std};
    const size_t channels = (size_t)stage->in.channels;
    for (size_t list = 0; list < 2; list++)
        if (lists[list]->count > 1 && (size_t)lists[list]->count != channels)
            return fail(planner->error, SAMEPIX_BAD_INPUT,
                        "--%s has %d values for %zu channel%s; give one for each, or add --color rgb",
                        list ? "std" : "mean", lists[list]->count, channels, channels > 1 ? "s" : "");
    stage->normalise.standardises = true;
    stage->table_bytes = 2 * channels * sizeof(float);
    float *table = stage->table = malloc(stage->table_bytes);
    if (!table)
        return fail_memory(planner->error);
    for (size_t channel = 0; channel < channels; channel++)
        for (size_t list = 0; list < 2; list++)
            table[2 * channel + list] = lists[list]->count
                                            ? (float)lists[list]->at[lists[list]->count > 1 ? channel : 0]
                                            : (float)list;
    return true;
}

/* They are used as binary32. */
static void add_singles(const struct values *values, struct text *text) {
    char digits[REAL_TEXT_SIZE];
    for (int index = 0; index < values->count; index++)
        text_add(text, "%s%s", index ? "," : "", format_real((float)values->at[index], true, digits));
}

static void normalize_words(const struct resolved_step *step, struct wording *wording) {
    const struct values *mean = &step->step->normalize.mean, *std = &step->step->normalize.std;
    text_add(wording->text, "%s", mean->count ? "subtract " : "");
    add_singles(mean, wording->text);
    text_add(wording->text, "%s", !std->count ? "" : mean->count ? "; divide by " : "divide by ");
    add_singles(std, wording->text);
}

static bool normalize_python(const struct resolved_step *step, struct python *python, samepix_error *error) {
    const struct values *mean = &step->step->normalize.mean, *std = &step->step->normalize.std;
    use_floats(python);
    if (mean->count)
        python_list_line(python, "pixels = pixels - np.float32([", mean->at, mean->count, "])");
    if (std->count)
        python_list_line(python, "pixels = pixels / np.float32([", std->at, std->count, "])");
    return true;
}

const struct step_type normalize_type = {
    "normalize",
    NULL,
    "as --mean and --std, but of the values as they are",
    .does = CHANGES_VALUES | PIXEL_BY_PIXEL,
    ARGUMENTS(CUSTOM("mean", "VALUES", "subtract this from each channel", AT(normalize.mean), list),
              CUSTOM("std", "VALUES", "then divide each by this", AT(normalize.std), list)),
    .finish = finish_normalize,
    .plan = plan_normalize,
    .words = normalize_words,
    .python = normalize_python};
