/* Steps that are a table of each channel's levels. */
#include "steps/type.h"

#define IS_A_TABLE(traits, function)                                                                         \
    .does = CHANGES_VALUES | NEEDS_LEVELS | IN_PLACE | V1_GATES_WIDE | (traits), .table = (function)

static double amount_of(const struct resolved_step *step) {
    return *ARGUMENTS_OF(const double, step);
}

static bool finish_amount(struct step *step, samepix_error *error) {
    const double amount = *ARGUMENTS_OF(double, step), most = step->kind == STEP_POSTERIZE ? 8 : 256;
    return (amount >= 0 && amount <= most && (step->kind == STEP_SOLARIZE || amount == rint(amount))) ||
           fail(error, SAMEPIX_BAD_REQUEST, "%s is needed, from 0 to %g", step_type_of(step)->arguments->name,
                most);
}

/* The table is the same for every image, so the program can hold it. */
static bool table_python(const struct resolved_step *step, struct python *python, samepix_error *error) {
    if (step->type == &invert_type)
        python_pillow(python, "ImageOps.invert(image)");
    else if (step->type == &posterize_type)
        python_pillow(python, "image.point(lambda v: v & %d)", 0xff00 >> (int)amount_of(step) & 0xff);
    else if (step->type == &solarize_type)
        python_pillow(python, "ImageOps.solarize(image, %.17g)", amount_of(step));
    else
        python_pillow(python, "image.point(lambda v: min(v + %.0f, 255) if v < 128 else v)", amount_of(step));
    return true;
}

#define BY_AMOUNT(name, value_name, help)                                                                    \
    .arguments = ARGUMENTS(CUSTOM(name, value_name, help, 0, number)), DEFAULTS(double, -1),                 \
    .finish = finish_amount, .python = table_python

static void invert(const struct resolved_step *step, const uint64_t *histogram, uint8_t *table) {
    for (int level = 0; level < 256; level++)
        table[level] = (uint8_t)(255 - level);
}

const struct step_type invert_type = {"invert", "random-invert",       "the negative",
                                      0.5,      IS_A_TABLE(0, invert), .python = table_python};

static void posterize(const struct resolved_step *step, const uint64_t *histogram, uint8_t *table) {
    for (int level = 0; level < 256; level++)
        table[level] = (uint8_t)(level & 0xff00 >> (int)amount_of(step));
}

const struct step_type posterize_type = {
    "posterize", "random-posterize",       "keep the top bits",
    0.5,         IS_A_TABLE(0, posterize), BY_AMOUNT("bits", "N", "how many")};

static void solarize(const struct resolved_step *step, const uint64_t *histogram, uint8_t *table) {
    const double threshold = step->style == STYLE_TENSOR ? (float)amount_of(step) : amount_of(step);
    for (int level = 0; level < 256; level++)
        table[level] = (uint8_t)(level < threshold ? level : 255 - level);
}

const struct step_type solarize_type = {
    "solarize", "random-solarize",       "invert the bright levels",
    0.5,        IS_A_TABLE(0, solarize), BY_AMOUNT("threshold", "X", "the first of them")};

static void solarize_add(const struct resolved_step *step, const uint64_t *histogram, uint8_t *table) {
    for (int level = 0; level < 256; level++)
        table[level] = (uint8_t)(level < 128 ? MIN(level + (int)amount_of(step), 255) : level);
}

const struct step_type solarize_add_type = {"solarize-add", NULL, "raise the levels below 128, as timm does",
                                            IS_A_TABLE(0, solarize_add),
                                            BY_AMOUNT("addition", "N", "by this")};

static int highest_level(const uint64_t *histogram) {
    int level = 255;
    while (level && !histogram[level])
        level--;
    return level;
}

static void autocontrast(const struct resolved_step *step, const uint64_t *histogram, uint8_t *table) {
    const int high = highest_level(histogram);
    int low = 0;
    while (low < high && !histogram[low])
        low++;
    const double scale = 255.0 / MAX(high - low, 1);
    for (int level = 0; level < 256; level++) {
        const double value = low == high ? level
                             : step->style == STYLE_TENSOR
                                 ? (float)(level - low) / ((float)(high - low) * (float)(1.0 / 255))
                                 : level * scale - low * scale;
        table[level] = (uint8_t)CLAMP(value, 0, 255);
    }
}

static bool autocontrast_python(const struct resolved_step *step, struct python *python,
                                samepix_error *error) {
    if (step->style == STYLE_TENSOR)
        python_torchvision(python, "autocontrast", "%s", "");
    else
        python_pillow(python, "ImageOps.autocontrast(image)");
    return true;
}

const struct step_type autocontrast_type = {"autocontrast",
                                            "random-autocontrast",
                                            "stretch each channel to the full range",
                                            0.5,
                                            IS_A_TABLE(READS_HISTOGRAM, autocontrast),
                                            .python = autocontrast_python};

static void equalize(const struct resolved_step *step, const uint64_t *histogram, uint8_t *table) {
    uint64_t share = 0;
    for (int level = highest_level(histogram); level--;)
        share += histogram[level];
    share /= 255;
    for (uint64_t level = 0, below = share / 2; level < 256; below += histogram[level++])
        table[level] = (uint8_t)(share ? MIN(below / share, 255) : level);
}

static bool equalize_python(const struct resolved_step *step, struct python *python, samepix_error *error) {
    python_pillow(python, "ImageOps.equalize(image)");
    return true;
}

const struct step_type equalize_type = {"equalize",
                                        "random-equalize",
                                        "flatten each channel's histogram",
                                        0.5,
                                        IS_A_TABLE(READS_HISTOGRAM, equalize),
                                        .python = equalize_python};
