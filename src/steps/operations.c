#include "steps/operations.h"

#include "steps/type.h"

#define AND_INCREASING(name, operation)                                                                      \
    {name, operation}, {                                                                                     \
        name "Increasing", (operation) + INCREASING                                                          \
    }

// clang-format off
static const struct name operation_names[] = {
    {"Identity", IDENTITY}, {"ShearX", SHEAR_X}, {"ShearY", SHEAR_Y}, {"TranslateX", TRANSLATE_X},
    {"TranslateY", TRANSLATE_Y}, {"Rotate", ROTATE}, AND_INCREASING("Brightness", BRIGHTNESS),
    AND_INCREASING("Color", COLOR), AND_INCREASING("Contrast", CONTRAST), AND_INCREASING("Sharpness", SHARPNESS),
    AND_INCREASING("Posterize", POSTERIZE), AND_INCREASING("Solarize", SOLARIZE), {"AutoContrast", AUTOCONTRAST},
    {"Equalize", EQUALIZE}, {"Invert", INVERT}, {"SolarizeAdd", SOLARIZE_ADD}, {"TranslateXRel", TRANSLATE_X_SHARE},
    {"TranslateYRel", TRANSLATE_Y_SHARE}, {"PosterizeOriginal", POSTERIZE_ORIGINAL}, {"Desaturate", DESATURATE},
    {"GaussianBlur", BLUR}, {"GaussianBlurRand", RANDOM_BLUR}, {NULL, 0}};
// clang-format on

bool parse_operations(void *field, const char *text, samepix_error *error) {
    struct operations *list = memset(field, 0, sizeof *list);
    for (const char *cursor = text;; list->joined |= (uint64_t)(*cursor++ == '+') << list->count) {
        const char *start = cursor;
        const size_t length = strcspn(cursor, " +/");
        const struct name *name = operation_names;
        while (name->text && !name_is(name->text, cursor, length))
            name++;
        if (list->count == MOST_OPERATIONS)
            return fail(error, SAMEPIX_BAD_REQUEST, "there are more than %d operations", MOST_OPERATIONS);
        struct entry *entry = &list->at[list->count++];
        bool is_sound = name->text;
        entry->operation = name->value;
        for (cursor += length; is_sound && *cursor == '/' && entry->numbers < 2; entry->numbers++) {
            double *number = &entry->at[entry->numbers];
            cursor++;
            is_sound = scan_real(&cursor, number) && *number >= 0 && *number <= 1000;
        }
        if (!is_sound || (*cursor && !strchr(" +", *cursor)))
            return fail(error, SAMEPIX_BAD_REQUEST,
                        "'%.*s' is not an operation, such as Rotate or Rotate/0.6/9",
                        (int)MIN(strcspn(start, " +"), 60), start);
        if (!*cursor)
            return true;
    }
}

void show_operations(const void *field, struct text *text) {
    const struct operations *list = field;
    for (int index = 0; index < list->count; index++) {
        const struct entry *entry = &list->at[index];
        text_add(text, "%s%s%s",
                 !index                      ? ""
                 : list->joined >> index & 1 ? "+"
                                             : " ",
                 name_of(operation_names, entry->operation), entry->numbers ? "/" : "");
        text_add_reals(text, entry->at, entry->numbers, "/");
    }
}

/* The amount is a warp's shear, shift or angle, or the one argument of another step. */
static bool resolve_operation(struct resolver *resolver, struct sampling sampling, int operation,
                              double amount) {
    static const struct step_type *const types[] = {[BRIGHTNESS] = &brightness_type,
                                                    &saturation_type,
                                                    &contrast_type,
                                                    &sharpness_type,
                                                    &posterize_type,
                                                    &solarize_type,
                                                    &autocontrast_type,
                                                    &equalize_type,
                                                    &invert_type,
                                                    &solarize_add_type};
    static const int places[] = {[SHEAR_X] = 1, [SHEAR_Y] = 3, [TRANSLATE_X] = 2, [TRANSLATE_Y] = 5};
    if (operation == BLUR)
        resolver_add(resolver, &pillow_blur_type, &(struct numbers){1, {amount}}, sizeof(struct numbers));
    else if (operation > ROTATE)
        resolver_add(resolver, types[operation], &amount, sizeof amount);
    if (operation == IDENTITY || operation > ROTATE)
        return true;
    if ((int)sampling.mode == DRAWN_FILTER)
        sampling.mode = python_below(resolver->generators, 2) ? SAMEPIX_BICUBIC : SAMEPIX_BILINEAR;
    if (operation == ROTATE)
        return resolve_rotation(resolver, &sampling, amount, false, &(struct numbers){0});
    struct numbers matrix = {6, {1, 0, 0, 0, 1, 0}};
    matrix.at[places[operation]] = amount;
    /* A shift by whole pixels is a copy under any filter. */
    sampling.mode = operation >= TRANSLATE_X && amount == rint(amount) ? SAMEPIX_NEAREST : sampling.mode;
    return resolve_warp(resolver, &sampling, matrix, size_so_far(resolver));
}

/* torch.linspace(from, to, bins)[bin] */
static double spaced(float from, float to, int32_t bins, int32_t bin) {
    const float step = (to - from) / (float)(bins - 1);
    return bin < bins / 2 ? fmaf(step, (float)bin, from) : fmaf(-step, (float)(bins - 1 - bin), to);
}

bool resolve_like_torchvision(struct resolver *resolver, const struct policy *policy, int operation,
                              int32_t bin, bool is_wide, bool is_negative) {
    const struct extent size = size_so_far(resolver);
    const bool is_v1 = resolver->step->style == STYLE_V1,
               shifts = operation == TRANSLATE_X || operation == TRANSLATE_Y;
    const double top =
        shifts ? (is_wide ? 32 : 150.0 / 331.0 * (operation == TRANSLATE_X ? size.width : size.height))
        : operation == ROTATE ? (is_wide ? 135 : 30)
        : is_wide             ? 0.99
        : operation < ROTATE  ? 0.3
                              : 0.9;
    double amount = spaced(0, (float)top, policy->bins, bin) * (is_negative ? -1 : 1);
    const double angle = radians_of(atan(amount) * (180 / M_PI));
    const float lost_bits = (float)bin / (float)((policy->bins - 1) / (is_wide ? 6.0 : 4.0));
    switch (operation) {
    case SHEAR_X: amount = tan(angle); break;
    case SHEAR_Y: amount = sin(angle) / cos(angle); break;
    case TRANSLATE_X:
    case TRANSLATE_Y: amount = -trunc(amount); break;
    case ROTATE: break;
    case POSTERIZE: amount = is_v1 ? 8 - rintf(lost_bits) : rintf(8 - lost_bits); break;
    case SOLARIZE:
        amount = is_v1 ? spaced(255, 0, policy->bins, bin) : 255 * spaced(1, 0, policy->bins, bin);
        break;
    default: amount = has_magnitude(operation) ? 1 + amount : 0;
    }
    return resolve_operation(resolver, policy->sampling, operation, amount);
}

static double with_sign(struct generators *generators, double amount) {
    return python_random(generators) > 0.5 ? -amount : amount;
}

bool resolve_like_timm(struct resolver *resolver, const struct policy *policy, int operation, double chance,
                       double magnitude) {
    struct generators *generators = resolver->generators;
    const struct extent size = size_so_far(resolver);
    if (chance < 1 && python_random(generators) > chance)
        return true;
    if (policy->deviation > UNIFORM_DEVIATION)
        magnitude = python_uniform(generators, 0, magnitude);
    else if (policy->deviation > 0)
        magnitude = python_gauss(generators, magnitude, policy->deviation);
    const double level = CLAMP(magnitude, 0, policy->most_magnitude) / 10, bits = trunc(level * 4),
                 threshold = fmin(trunc(level * 256), 256);
    const bool is_increasing = operation >= INCREASING;
    double amount = 0;
    switch (operation %= INCREASING) {
    case SHEAR_X:
    case SHEAR_Y: amount = with_sign(generators, level * 0.3); break;
    case TRANSLATE_X:
    case TRANSLATE_Y: amount = with_sign(generators, level * policy->translate_pixels); break;
    case TRANSLATE_X_SHARE:
    case TRANSLATE_Y_SHARE:
        amount = with_sign(generators, level * policy->translate_share) *
                 (operation == TRANSLATE_X_SHARE ? size.width : size.height);
        operation += TRANSLATE_X - TRANSLATE_X_SHARE;
        break;
    case ROTATE: amount = with_sign(generators, level * 30); break;
    case BRIGHTNESS:
    case COLOR:
    case CONTRAST:
    case SHARPNESS:
        amount = is_increasing ? fmax(0.1, 1 + with_sign(generators, level * 0.9)) : level * 1.8 + 0.1;
        break;
    case POSTERIZE:
    case POSTERIZE_ORIGINAL:
        amount = CLAMP(operation == POSTERIZE_ORIGINAL ? 4 + bits : is_increasing ? 4 - bits : bits, 0, 8);
        operation = POSTERIZE;
        break;
    case SOLARIZE: amount = is_increasing ? 256 - threshold : threshold; break;
    case SOLARIZE_ADD: amount = fmin(trunc(level * 110), 128); break;
    case DESATURATE:
        amount = 1 - fmin(0.5 + 0.5 * level, 1);
        operation = COLOR;
        break;
    case BLUR: amount = fmin(0.1 + (2 - 0.1) * level, 2); break;
    case RANDOM_BLUR:
        amount = python_uniform(generators, 0.1, 2 * fmin(level, 1));
        operation = BLUR;
        break;
    default: break;
    }
    return resolve_operation(resolver, policy->sampling, operation, amount);
}
