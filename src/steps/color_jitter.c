/* torchvision's ColorJitter. */
#include "steps/type.h"

enum { BRIGHTNESS, CONTRAST, SATURATION, HUE, PARTS };

static bool finish_jitter(struct step *step, samepix_error *error) {
    for (int part = 0; part < PARTS; part++) {
        struct numbers *range = ARGUMENTS_OF(struct numbers, step) + part;
        const double centre = part != HUE;
        if (!settle_range(range, color_jitter_type.arguments[part].name, centre, part == HUE ? -0.5 : 0,
                          part == HUE ? 0.5 : 1000, error))
            return false;
        range->count = range->at[0] == centre && range->at[1] == centre ? 0 : range->count;
    }
    return true;
}

static bool resolve_jitter(const struct step *step, struct resolver *resolver) {
    static const struct step_type *const types[] = {&brightness_type, &contrast_type, &saturation_type,
                                                    &hue_type};
    const struct numbers *ranges = ARGUMENTS_OF(const struct numbers, step);
    double factors[PARTS];
    int order[PARTS];
    torch_randperm(resolver->generators, order, PARTS);
    for (int part = 0; part < PARTS; part++)
        factors[part] = ranges[part].count ? torch_uniform(resolver->generators, ranges[part].at) : 0;
    for (int *part = order; part < order + PARTS; part++)
        if (ranges[*part].count)
            resolver_add(resolver, types[*part], &factors[*part], sizeof *factors);
    return true;
}

#define RANGE(name, part, help) NUMBERS(name, "X or LOW:HIGH", help, (part) * sizeof(struct numbers), 1, 2)

const struct step_type color_jitter_type = {"color-jitter",
                                            NULL,
                                            "four changes of colour, by drawn factors and in a drawn order",
                                            .does = CHANGES_VALUES | DRAWS,
                                            ARGUMENTS(RANGE("brightness", BRIGHTNESS, "1 - X to 1 + X"),
                                                      RANGE("contrast", CONTRAST, "1 - X to 1 + X"),
                                                      RANGE("saturation", SATURATION, "1 - X to 1 + X"),
                                                      RANGE("hue", HUE, "-X to X")),
                                            .finish = finish_jitter,
                                            .resolve = resolve_jitter};
