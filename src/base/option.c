#include "base/option.h"

#include <string.h>

#include "base/number.h"

const struct option_spec *option_find(const struct option_group *group, const char *name, bool *negated) {
    for (const struct option_spec *option = group->options; option->name; option++) {
        *negated = option->kind == OPTION_SWITCH && !strncmp(name, "no-", 3);
        if (!strcmp(name + (*negated ? 3 : 0), option->name))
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
        return *text || fail(error, SAMEPIX_BAD_REQUEST, "the value is empty");
    default: return option->parse(field, text, error);
    }
}

bool option_apply(const struct option_spec *option, bool negated, const char *text, void *target,
                  samepix_error *error) {
    if (store(option, negated, text, (char *)target + option->offset, error))
        return true;
    error_prefix(error, "--%s", option->name);
    return false;
}
