/* RandAugment, TrivialAugment and AutoAugment, as torchvision and timm draw them. */
#include "steps/operations.h"
#include "steps/type.h"

enum { MOST_LAYERS = 16, AUTO_BINS = 10 };

// clang-format off
/* The policies that AutoAugment's authors found. */
static const char *const found_policies[][2] = {
    {"imagenet",
     "Posterize/0.4/8+Rotate/0.6/9 Solarize/0.6/5+AutoContrast/0.6 Equalize/0.8+Equalize/0.6 "
     "Posterize/0.6/7+Posterize/0.6/6 Equalize/0.4+Solarize/0.2/4 Equalize/0.4+Rotate/0.8/8 "
     "Solarize/0.6/3+Equalize/0.6 Posterize/0.8/5+Equalize/1 Rotate/0.2/3+Solarize/0.6/8 "
     "Equalize/0.6+Posterize/0.4/6 Rotate/0.8/8+Color/0.4/0 Rotate/0.4/9+Equalize/0.6 "
     "Equalize/0+Equalize/0.8 Invert/0.6+Equalize/1 Color/0.6/4+Contrast/1/8 Rotate/0.8/8+Color/1/2 "
     "Color/0.8/8+Solarize/0.8/7 Sharpness/0.4/7+Invert/0.6 ShearX/0.6/5+Equalize/1 "
     "Color/0.4/0+Equalize/0.6 Equalize/0.4+Solarize/0.2/4 Solarize/0.6/5+AutoContrast/0.6 "
     "Invert/0.6+Equalize/1 Color/0.6/4+Contrast/1/8 Equalize/0.8+Equalize/0.6"},
    {"cifar10",
     "Invert/0.1+Contrast/0.2/6 Rotate/0.7/2+TranslateX/0.3/9 Sharpness/0.8/1+Sharpness/0.9/3 "
     "ShearY/0.5/8+TranslateY/0.7/9 AutoContrast/0.5+Equalize/0.9 ShearY/0.2/7+Posterize/0.3/7 "
     "Color/0.4/3+Brightness/0.6/7 Sharpness/0.3/9+Brightness/0.7/9 Equalize/0.6+Equalize/0.5 "
     "Contrast/0.6/7+Sharpness/0.6/5 Color/0.7/7+TranslateX/0.5/8 Equalize/0.3+AutoContrast/0.4 "
     "TranslateY/0.4/3+Sharpness/0.2/6 Brightness/0.9/6+Color/0.2/8 Solarize/0.5/2+Invert/0 "
     "Equalize/0.2+AutoContrast/0.6 Equalize/0.2+Equalize/0.6 Color/0.9/9+Equalize/0.6 "
     "AutoContrast/0.8+Solarize/0.2/8 Brightness/0.1/3+Color/0.7/0 Solarize/0.4/5+AutoContrast/0.9 "
     "TranslateY/0.9/9+TranslateY/0.7/9 AutoContrast/0.9+Solarize/0.8/3 Equalize/0.8+Invert/0.1 "
     "TranslateY/0.7/9+AutoContrast/0.9"},
    {"svhn",
     "ShearX/0.9/4+Invert/0.2 ShearY/0.9/8+Invert/0.7 Equalize/0.6+Solarize/0.6/6 Invert/0.9+Equalize/0.6 "
     "Equalize/0.6+Rotate/0.9/3 ShearX/0.9/4+AutoContrast/0.8 ShearY/0.9/8+Invert/0.4 "
     "ShearY/0.9/5+Solarize/0.2/6 Invert/0.9+AutoContrast/0.8 Equalize/0.6+Rotate/0.9/3 "
     "ShearX/0.9/4+Solarize/0.3/3 ShearY/0.8/8+Invert/0.7 Equalize/0.9+TranslateY/0.6/6 "
     "Invert/0.9+Equalize/0.6 Contrast/0.3/3+Rotate/0.8/4 Invert/0.8+TranslateY/0/2 "
     "ShearY/0.7/6+Solarize/0.4/8 Invert/0.6+Rotate/0.8/4 ShearY/0.3/7+TranslateX/0.9/3 "
     "ShearX/0.1/6+Invert/0.6 Solarize/0.7/2+TranslateY/0.6/7 ShearY/0.8/4+Invert/0.8 "
     "ShearX/0.7/9+TranslateY/0.8/3 ShearY/0.8/5+AutoContrast/0.7 ShearX/0.7/2+Invert/0.1"},
};
// clang-format on

static bool parse_policy(void *field, const char *text, samepix_error *error) {
    for (size_t index = 0; index < COUNT_OF(found_policies); index++)
        if (!strcasecmp(text, found_policies[index][0]))
            return parse_operations(field, found_policies[index][1], error);
    return parse_operations(field, text, error);
}

static bool has_weights(const struct policy *policy) {
    return policy->operations.at->numbers;
}

static bool check_operations(const struct step *step, const struct policy *policy, samepix_error *error) {
    const struct operations *list = &policy->operations;
    const bool is_auto = step->kind == STEP_AUTO_AUGMENT;
    int likely = 0;
    for (const struct entry *entry = list->at; entry < list->at + list->count; entry++) {
        likely += entry->at[0] > 0;
        if (is_auto ? !entry->numbers || entry->at[0] > 1 : entry->numbers != has_weights(policy))
            return fail(error, SAMEPIX_BAD_REQUEST,
                        is_auto ? "each operation needs a probability, as in Rotate/0.6/9"
                                : "give each operation one weight, or none any");
        if (step->style != STYLE_TIMM && (!is_auto || entry->operation > INVERT || entry->at[1] >= AUTO_BINS))
            return fail(error, SAMEPIX_BAD_REQUEST, "those operations need style=timm");
    }
    return is_auto || !has_weights(policy) || likely >= policy->layers ||
           fail(error, SAMEPIX_BAD_REQUEST, "num-ops is more than the operations that have a weight");
}

static bool finish_policy(struct step *step, samepix_error *error) {
    static const char *const usual[] = {"AutoContrast Equalize Invert Rotate Posterize Solarize SolarizeAdd "
                                        "Color Contrast Brightness Sharpness ShearX "
                                        "ShearY TranslateXRel TranslateYRel",
                                        "AutoContrast Equalize Invert Rotate PosterizeIncreasing "
                                        "SolarizeIncreasing SolarizeAdd ColorIncreasing "
                                        "ContrastIncreasing BrightnessIncreasing SharpnessIncreasing ShearX "
                                        "ShearY TranslateXRel TranslateYRel"};
    struct policy *policy = ARGUMENTS_OF(struct policy, step);
    const bool is_timm = step->style == STYLE_TIMM;
    if (!policy->sampling.mode)
        policy->sampling.mode = is_timm ? (samepix_mode)DRAWN_FILTER : SAMEPIX_NEAREST;
    if (is_timm && !policy->sampling.fill.count)
        policy->sampling.fill = (struct numbers){1, {128}};
    if (!policy->operations.count && (is_timm || step->kind == STEP_AUTO_AUGMENT))
        parse_policy(&policy->operations,
                     step->kind == STEP_AUTO_AUGMENT ? "imagenet" : usual[policy->is_increasing], error);
    if (is_timm && step->kind == STEP_TRIVIAL_AUGMENT)
        return fail(error, SAMEPIX_BAD_REQUEST, "timm has no such step");
    if (!is_timm && (policy->deviation != 0 || policy->is_increasing || policy->chance != 0.5))
        return fail(error, SAMEPIX_BAD_REQUEST, "magnitude-std, increasing and prob need style=timm");
    if (policy->magnitude < 0 || policy->most_magnitude <= 0 || policy->most_magnitude > 1000 ||
        (!is_timm && (policy->magnitude >= policy->bins || policy->magnitude != rint(policy->magnitude))))
        return fail(error, SAMEPIX_BAD_REQUEST,
                    "a magnitude is out of range; for torchvision it is the number of a bin");
    return finish_sampling(step, error) && check_operations(step, policy, error);
}

static bool draws_negative(struct resolver *resolver, int operation) {
    return is_signed(operation) &&
           (resolver->step->style == STYLE_V1 ? torch_randint(resolver->generators, 2)
                                              : torch_rand(resolver->generators) <= 0.5);
}

/* numpy.random.choice(). With weights it takes none twice, and draws again for those that it lacks. */
static void choose_layers(struct generators *generators, const struct policy *policy, int *chosen) {
    const struct operations *list = &policy->operations;
    uint64_t taken = 0;
    for (int layer = 0; layer < policy->layers && !has_weights(policy); layer++)
        chosen[layer] = numpy_below(generators, list->count);
    for (int found = 0; found < policy->layers && has_weights(policy);) {
        double totals[MOST_OPERATIONS] = {0}, total = 0;
        for (int index = 0; index < list->count; index++)
            totals[index] = total += taken >> index & 1 ? 0 : list->at[index].at[0];
        for (int lacking = policy->layers - found; lacking--;) {
            const double drawn = numpy_random(generators);
            int index = 0;
            while (index + 1 < list->count && totals[index] / total <= drawn)
                index++;
            chosen[found] = index;
            found += !(taken >> index & 1);
            taken |= UINT64_C(1) << index;
        }
    }
}

static bool resolve_rand_augment(const struct step *step, struct resolver *resolver) {
    const struct policy *policy = ARGUMENTS_OF(const struct policy, step);
    int chosen[MOST_LAYERS] = {0};
    bool done = true;
    if (step->style == STYLE_TIMM)
        choose_layers(resolver->generators, policy, chosen);
    for (int layer = 0; layer < policy->layers && done; layer++) {
        if (step->style == STYLE_TIMM) {
            done = resolve_like_timm(resolver, policy, policy->operations.at[chosen[layer]].operation,
                                     policy->chance, policy->magnitude);
        } else {
            const int operation = torch_randint(resolver->generators, INVERT);
            done = resolve_like_torchvision(resolver, policy, operation, (int32_t)policy->magnitude, false,
                                            draws_negative(resolver, operation));
        }
    }
    return done;
}

static bool resolve_trivial_augment(const struct step *step, struct resolver *resolver) {
    const struct policy *policy = ARGUMENTS_OF(const struct policy, step);
    const int operation = torch_randint(resolver->generators, INVERT);
    const int32_t bin = has_magnitude(operation) ? torch_randint(resolver->generators, policy->bins) : 0;
    return resolve_like_torchvision(resolver, policy, operation, bin, true,
                                    draws_negative(resolver, operation));
}

static bool resolve_auto_augment(const struct step *step, struct resolver *resolver) {
    const struct policy *policy = ARGUMENTS_OF(const struct policy, step);
    const struct operations *list = &policy->operations;
    struct generators *generators = resolver->generators;
    int first = 0, count = 1;
    for (int32_t before = (step->style == STYLE_TIMM ? python_below : torch_randint)(
             generators, list->count - __builtin_popcountll(list->joined));
         before; before -= !(list->joined >> first & 1))
        first++;
    while (list->joined >> (first + count) & 1)
        count++;
    /* v1 makes all its draws first, and needs none of them to be used. */
    float gates[MOST_OPERATIONS] = {0};
    bool signs[MOST_OPERATIONS] = {0}, done = true;
    for (int index = 0; index < count && step->style == STYLE_V1; index++)
        gates[index] = torch_rand(generators);
    for (int index = 0; index < count && step->style == STYLE_V1; index++)
        signs[index] = !torch_randint(generators, 2);
    for (int index = 0; index < count && done; index++) {
        const struct entry *entry = &list->at[first + index];
        if (step->style == STYLE_TIMM)
            done = resolve_like_timm(resolver, policy, entry->operation, entry->at[0], entry->at[1]);
        else if ((step->style == STYLE_V1 ? gates[index] : torch_rand(generators)) <= (float)entry->at[0])
            done = resolve_like_torchvision(
                resolver, policy, entry->operation, (int32_t)entry->at[1], false,
                step->style == STYLE_V1 ? signs[index] : draws_negative(resolver, entry->operation));
    }
    return done;
}

#define OF(member) offsetof(struct policy, member)
#define FILTERS SAMPLING_ARGUMENTS("nearest; for timm, random", WARP_MODES, {"random", DRAWN_FILTER})
#define BINS WHOLE("num-magnitude-bins", "torchvision's (31)", OF(bins), 2, 1000)
#define OF_TIMM                                                                                              \
    CUSTOM("magnitude-std", "X", "timm: of noise on each magnitude; above 100, uniform up to it (0)",        \
           OF(deviation), number),                                                                           \
        CUSTOM("magnitude-max", "X", "timm: the most that it may then be (10)", OF(most_magnitude), number), \
        CUSTOM("translate-pct", "X", "timm: the share of a side at magnitude 10 (0.45)",                     \
               OF(translate_share), number),                                                                 \
        CUSTOM("translate-const", "X", "timm: the pixels of TranslateX and TranslateY there (100)",          \
               OF(translate_pixels), number)
#define A_POLICY(bin_count, usual_magnitude, resolver_function)                                              \
    DEFAULTS(struct policy, .layers = 2, bin_count, usual_magnitude, 0.5, 0, 10, 0.45, 100),                 \
        .finish = finish_policy, .resolve = (resolver_function)
enum { AUGMENTS = MOVES_PIXELS | CHANGES_VALUES | DRAWS };

const struct step_type rand_augment_type = {
    "rand-augment",
    NULL,
    "some drawn operations, at one magnitude",
    .does = AUGMENTS,
    ARGUMENTS(
        WHOLE("num-ops", "for each image (2)", OF(layers), 0, MOST_LAYERS),
        CUSTOM("magnitude", "X", "their strength (9)", OF(magnitude), number), BINS, FILTERS,
        CUSTOM("ops", "NAME[/WEIGHT] ...", "timm: those to draw from", OF(operations), operations),
        FLAG("increasing", "timm: by default, the forms that all grow with the magnitude", OF(is_increasing)),
        {"prob", 0, "P", "timm: of each that is drawn (0.5)", OPTION_CUSTOM, OF(chance),
         .parse = parse_chance, .show = show_number},
        OF_TIMM),
    A_POLICY(31, 9, resolve_rand_augment)};

const struct step_type trivial_augment_type = {"trivial-augment-wide",
                                               NULL,
                                               "one drawn operation, at a drawn magnitude",
                                               .does = AUGMENTS,
                                               ARGUMENTS(BINS, FILTERS),
                                               A_POLICY(31, 0, resolve_trivial_augment)};

const struct step_type auto_augment_type = {
    "auto-augment",
    NULL,
    "one drawn list of a policy's operations",
    .does = AUGMENTS,
    ARGUMENTS({"policy", 0, "POLICY",
               "imagenet, cifar10, svhn, or lists such as Rotate/0.6/9+Invert/0.2 with spaces between",
               OPTION_CUSTOM, OF(operations), .parse = parse_policy, .show = show_operations},
              FILTERS, OF_TIMM),
    A_POLICY(AUTO_BINS, 0, resolve_auto_augment)};
