#include "base/option.h"

#include <stdio.h>
#include <string.h>

#include "base/number.h"

const struct option_spec *option_find(const struct option_group *group, const char *name, bool *negated) {
    for (const struct option_spec *option = group->options; option->name; option++) {
        *negated = option->kind == OPTION_SWITCH && (!strncmp(name, "no-", 3) || !strncmp(name, "no_", 3));
        const char *own = name + (*negated ? 3 : 0);
        if (name_is(option->name, own, strlen(own)))
            return option;
    }
    return NULL;
}

static bool store(const struct option_spec *option, bool negated, const char *text, void *field,
                  samepix_error *error) {
    int64_t number;
    switch (option->kind) {
    case OPTION_FLAG: *(bool *)field = true; return true;
    case OPTION_SWITCH: *(samepix_switch *)field = negated ? SAMEPIX_OFF : SAMEPIX_ON; return true;
    case OPTION_CHOICE: return name_parse(option->choices, text, field, error);
    case OPTION_INT64: return parse_integer(text, option->low, option->high, field, error);
    case OPTION_INT32:
        if (!parse_integer(text, option->low, option->high, &number, error))
            return false;
        *(int32_t *)field = (int32_t)number;
        return true;
    case OPTION_REAL:
        return parse_real(text, field, error) &&
               (*(double *)field > 0 || fail(error, SAMEPIX_BAD_REQUEST, "'%s' is not above 0", text));
    case OPTION_TEXT:
        *(const char **)field = text;
        return (text && *text) || fail(error, SAMEPIX_BAD_REQUEST, "the value is empty");
    default: return option->parse(field, text, error);
    }
}

bool option_apply(const struct option_spec *option, bool negated, const char *text, void *target,
                  samepix_error *error) {
    if (option->given)
        *((bool *)target + option->given) = true;
    if (store(option, negated, text, (char *)target + option->offset, error))
        return true;
    error_prefix(error, "--%s", option->name);
    return false;
}

const struct option_spec *option_find_among(const struct group_use *groups, const char *name, bool *negated,
                                            size_t *offset) {
    const struct option_spec *option = NULL;
    for (; name && groups->group && !option; groups++) {
        option = option_find(groups->group, name, negated);
        *offset = groups->offset;
    }
    return option;
}

bool options_go_together(const struct option_spec *a, const struct option_spec *b, samepix_error *error) {
    return a == b || !a->one_of || !b->one_of || strcmp(a->one_of, b->one_of) != 0 ||
           fail(error, SAMEPIX_BAD_REQUEST, "--%s and --%s exclude each other; give one", a->name, b->name);
}

bool option_list_check(const struct group_use *groups, const samepix_option *list, size_t count,
                       samepix_error *error) {
    bool negated;
    size_t offset;
    for (size_t first = 0; first < count; first++) {
        const struct option_spec *a = option_find_among(groups, list[first].name, &negated, &offset);
        for (size_t second = first + 1; a && a->one_of && second < count; second++) {
            const struct option_spec *b = option_find_among(groups, list[second].name, &negated, &offset);
            if (b && !options_go_together(a, b, error))
                return false;
        }
    }
    return true;
}

bool is_one_slip_apart(const char *typed, const char *name) {
    while (*typed && *typed == *name)
        typed++, name++;
    if (!*typed || !*name)
        return strlen(typed) + strlen(name) <= 1;
    return !strcmp(typed + 1, name + 1) || !strcmp(typed, name + 1) || !strcmp(typed + 1, name) ||
           (typed[0] == name[1] && typed[1] == name[0] && !strcmp(typed + 2, name + 2));
}

/* A caller spells names with underscores. */
static bool fail_unknown(const struct group_use *groups, const char *name, samepix_error *error) {
    char typed[80];
    snprintf(typed, sizeof typed, "%s", name ? name : "");
    for (char *line = typed; (line = strchr(line, '_'));)
        *line = '-';
    for (; groups->group; groups++)
        for (const struct option_spec *option = groups->group->options; option->name; option++)
            if (is_one_slip_apart(typed, option->name))
                return fail(error, SAMEPIX_BAD_REQUEST, "unknown option '%.80s'; did you mean --%s?",
                            name ? name : "", option->name);
    return fail(error, SAMEPIX_BAD_REQUEST, "unknown option '%.80s'", name ? name : "");
}

static bool apply_one(const struct group_use *groups, void *settings, samepix_option given, bool first_round,
                      samepix_error *error) {
    static const struct name truths[] = {
        {"true", true}, {"false", false}, {"1", true}, {"0", false}, {NULL, 0}};
    bool negated;
    size_t offset;
    int is_on = true;
    const struct option_spec *option = option_find_among(groups, given.name, &negated, &offset);
    if (!option)
        return fail_unknown(groups, given.name, error);
    if (option->goes_first != first_round)
        return true;
    const bool is_bare = !given.value || ((!option->is_like_value || !option->is_like_value(given.value)) &&
                                          name_find(truths, given.value, &is_on));
    if (option->value_name && !(option->is_like_value && is_bare))
        return given.value ? option_apply(option, false, given.value, (char *)settings + offset, error)
                           : fail(error, SAMEPIX_BAD_REQUEST, "--%s needs a value", option->name);
    if (!is_bare)
        return fail(error, SAMEPIX_BAD_REQUEST, "--%s is true or false, not '%.80s'", option->name,
                    given.value);
    return (!is_on && option->kind != OPTION_SWITCH) ||
           option_apply(option, negated == is_on, NULL, (char *)settings + offset, error);
}

/* Of two presets only the last counts. */
static bool is_overridden(const struct group_use *groups, const samepix_option *list, size_t count) {
    bool negated;
    size_t offset;
    const struct option_spec *option = option_find_among(groups, list->name, &negated, &offset);
    for (size_t later = 1; option && option->goes_first && later < count; later++)
        if (option_find_among(groups, list[later].name, &negated, &offset) == option)
            return true;
    return false;
}

bool option_list_apply(const struct group_use *groups, void *settings, const samepix_option *list,
                       size_t count, samepix_error *error) {
    for (int round = 0; round < 2; round++)
        for (size_t index = 0; index < count; index++)
            if (!is_overridden(groups, list + index, count - index) &&
                !apply_one(groups, settings, list[index], round == 0, error))
                return false;
    return true;
}
