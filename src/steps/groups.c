/* Steps whose members are the steps that follow them. */
#include "steps/type.h"

#define MEMBERS(least)                                                                                       \
    WHOLE("steps", "how many of the next steps are its members", AT(group.steps), least, MAX_LIST_VALUES)

static bool resolve_member(const struct step *group, int number, struct resolver *resolver) {
    const struct step *member = group + 1;
    while (number--)
        member = step_after(member);
    return resolve_step(resolver, member);
}

static bool resolve_all(const struct step *step, struct resolver *resolver) {
    for (int member = 0; member < step->group.steps; member++)
        if (!resolve_member(step, member, resolver))
            return false;
    return true;
}

static bool has_no_members(const struct step *step) {
    return !step->group.steps && !step->is_gated;
}

const struct step_type compose_type = {"compose",
                                       "random-apply",
                                       "all its members, in order; by default the one next step",
                                       0.5,
                                       GROUPS,
                                       ARGUMENTS(MEMBERS(0)),
                                       DEFAULTS(int32_t, 1),
                                       .is_idle = has_no_members,
                                       .resolve = resolve_all};

static bool finish_choice(struct step *step, samepix_error *error) {
    const struct values *weights = &step->group.weights;
    double total = 0;
    for (int index = 0; index < weights->count; index++)
        total += weights->at[index] < 0 ? -INFINITY : weights->at[index];
    return need_argument(step->group.steps, "steps", error) &&
           (!weights->count || (weights->count == step->group.steps && total > 0) ||
            fail(error, SAMEPIX_BAD_REQUEST,
                 "weights needs a number for each step, with none below 0 and one above"));
}

static bool resolve_choice(const struct step *step, struct resolver *resolver) {
    const int count = step->group.steps;
    double weights[MAX_LIST_VALUES] = {0}, total = 0;
    for (int index = 0; index < count; index++)
        total += weights[index] = step->group.weights.count ? step->group.weights.at[index] : 1;
    if (step->style != STYLE_V1)
        return resolve_member(step, torch_multinomial(resolver->generators, weights, count), resolver);
    const double drawn = python_random(resolver->generators) * total;
    int chosen = 0;
    for (total = weights[0]; chosen < count - 1 && total <= drawn;)
        total += weights[++chosen];
    return resolve_member(step, chosen, resolver);
}

const struct step_type random_choice_type = {
    "random-choice",
    NULL,
    "one of its members",
    .does = GROUPS | DRAWS,
    ARGUMENTS(MEMBERS(1), CUSTOM("weights", "VALUES", "how likely each is (alike)", AT(group.weights), list)),
    .finish = finish_choice,
    .resolve = resolve_choice};

static bool resolve_order(const struct step *step, struct resolver *resolver) {
    const int count = step->group.steps;
    int order[MAX_LIST_VALUES];
    for (int index = 0; index < count; index++)
        order[index] = index;
    if (step->style != STYLE_V1)
        torch_randperm(resolver->generators, order, count);
    for (int index = count - 1; step->style == STYLE_V1 && index > 0; index--) {
        const int other = python_below(resolver->generators, index + 1), held = order[other];
        order[other] = order[index];
        order[index] = held;
    }
    for (int index = 0; index < count; index++)
        if (!resolve_member(step, order[index], resolver))
            return false;
    return true;
}

const struct step_type random_order_type = {"random-order",
                                            NULL,
                                            "all its members, in a drawn order",
                                            .does = GROUPS | DRAWS,
                                            ARGUMENTS(MEMBERS(1)),
                                            .finish = finish_choice,
                                            .resolve = resolve_order};
