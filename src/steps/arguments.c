/* The values of arguments. */
#include "steps/arguments.h"

#include <inttypes.h>

#include "base/limits.h"
#include "geometry/extent.h"

bool scan_fraction(const char **cursor, double *value) {
    double divisor = 1;
    if (!scan_real(cursor, value) || (**cursor == '/' && (++*cursor, !scan_real(cursor, &divisor))))
        return false;
    *value /= divisor;
    return fabs(*value) <= (double)MAX_SIDE * MAX_SIDE;
}

static bool scan_list(const char *text, double *values, int capacity, int *count, samepix_error *error) {
    const char *cursor = text;
    memset(values, 0, (size_t)capacity * sizeof *values);
    for (*count = 0; *count < capacity && scan_fraction(&cursor, &values[(*count)++]);) {
        if (!*cursor)
            return true;
        if (!strchr(",:", *cursor++))
            break;
        cursor += strspn(cursor, " ");
    }
    return capacity == 1 ? fail(error, SAMEPIX_BAD_REQUEST, "'%.80s' is not a number", text)
                         : fail(error, SAMEPIX_BAD_REQUEST, "'%.80s' is not a list of up to %d numbers", text,
                                capacity);
}

bool parse_numbers(void *field, const char *text, samepix_error *error) {
    struct numbers *numbers = field;
    return scan_list(text, numbers->at, COUNT_OF(numbers->at), &numbers->count, error);
}

void show_numbers(const void *field, struct text *text) {
    const struct numbers *numbers = field;
    text_add_reals(text, numbers->at, numbers->count, ",");
}

bool parse_list(void *field, const char *text, samepix_error *error) {
    struct values *values = field;
    return scan_list(text, values->at, MAX_LIST_VALUES, &values->count, error);
}

void show_list(const void *field, struct text *text) {
    const struct values *values = field;
    text_add_reals(text, values->at, values->count, ",");
}

bool parse_number(void *field, const char *text, samepix_error *error) {
    int count;
    return scan_list(text, field, 1, &count, error);
}

void show_number(const void *field, struct text *text) {
    text_add_reals(text, field, 1, "");
}

void show_reals(const double *values, int count, struct text *text) {
    for (int index = 0; index < count; index++)
        text_add(text, "%s%.17g", index ? "," : "", values[index]);
}

bool parse_chance(void *field, const char *text, samepix_error *error) {
    double *chance = field;
    return (parse_real(text, chance, error) && *chance >= 0 && *chance <= 1) ||
           fail(error, SAMEPIX_BAD_REQUEST, "'%.80s' is not a probability from 0 to 1", text);
}

bool parse_sides(void *field, const char *text, samepix_error *error) {
    return parse_extent(text, false, field, error);
}

void show_sides(const void *field, struct text *text) {
    const struct extent *size = field;
    if (size->width)
        text_add(text, "%dx%d", size->width, size->height);
}

static const struct named_rule {
    const struct size_rule *rule;
    int least, most, whole; /* the count of its arguments; the first `whole` are lengths */
} rules[] = {{&fixed_rule, 2, 2, 2},
             {&width_rule, 1, 1, 1},
             {&height_rule, 1, 1, 1},
             {&short_rule, 1, 2, 2},
             {&long_rule, 1, 1, 1},
             {&scale_rule, 2, 2, 0},
             {&area_rule, 1, 1, 0},
             {&contain_rule, 2, 2, 2},
             {&letterbox_rule, 2, 2, 2},
             {&cover_rule, 2, 2, 2},
             {&at_most_rule, 2, 2, 2},
             {&fit_by_ratio_rule, 2, 2, 2},
             {&fill_by_ratio_rule, 2, 2, 2},
             {&crop_fraction_rule, 3, 3, 2},
             {&bucket_cover_rule, 2, MAX_RULE_ARGUMENTS, MAX_RULE_ARGUMENTS},
             {&bucket_crop_rule, 2, MAX_RULE_ARGUMENTS, MAX_RULE_ARGUMENTS}};

bool parse_rule(void *field, const char *text, samepix_error *error) {
    struct sizing *sizing = field;
    const size_t length = strcspn(text, ":");
    const struct named_rule *row = rules;
    while (row < rules + COUNT_OF(rules) && !name_is(row->rule->name, text, length))
        row++;
    bool is_sound = row < rules + COUNT_OF(rules) && text[length] &&
                    scan_list(text + length + 1, sizing->at, row->most, &sizing->count, error) &&
                    sizing->count >= row->least && (row->most < MAX_RULE_ARGUMENTS || sizing->count % 2 == 0);
    for (int index = 0; is_sound && index < sizing->count; index++) {
        const double value = sizing->at[index];
        is_sound = value > 0 && (index >= row->whole || (value == rint(value) && value <= MAX_SIDE));
    }
    sizing->rule = is_sound ? row->rule : NULL;
    return is_sound || fail(error, SAMEPIX_BAD_REQUEST,
                            "'%.80s' is not a size rule, such as short:256 or cover:64,48", text);
}

void show_rule(const void *field, struct text *text) {
    const struct sizing *sizing = field;
    if (sizing->rule)
        text_add(text, "%s:", sizing->rule->name);
    text_add_reals(text, sizing->at, sizing->count, ",");
}

bool settle_range(struct numbers *range, const char *name, double centre, double least, double most,
                  samepix_error *error) {
    if (range->count == 1)
        *range = (struct numbers){
            2, {fmax(centre - range->at[0], centre != 0 ? least : -INFINITY), centre + range->at[0]}};
    return !range->count || (least <= range->at[0] && range->at[0] <= range->at[1] && range->at[1] <= most) ||
           fail(error, SAMEPIX_BAD_REQUEST, "%s: %g to %g is not a range within %g to %g", name, range->at[0],
                range->at[1], least, most);
}

bool need_argument(bool is_given, const char *name, samepix_error *error) {
    return is_given || fail(error, SAMEPIX_BAD_REQUEST, "%s is needed", name);
}

void option_show(const struct option_spec *option, const void *target, struct text *text) {
    const void *field = (const char *)target + option->offset;
    const char *word = NULL;
    switch (option->kind) {
    case OPTION_INT32: text_add(text, "%" PRId32, *(const int32_t *)field); break;
    case OPTION_INT64: text_add(text, "%" PRId64, *(const int64_t *)field); break;
    case OPTION_REAL: show_reals(field, 1, text); break;
    case OPTION_FLAG: word = *(const bool *)field ? "on" : NULL; break;
    case OPTION_CHOICE: word = name_of(option->choices, *(const int *)field); break;
    case OPTION_SWITCH:
        word = (const char *[]){[SAMEPIX_OFF] = "off", [SAMEPIX_ON] = "on"}[*(const samepix_switch *)field];
        break;
    case OPTION_TEXT: word = *(const char *const *)field; break;
    case OPTION_CUSTOM: option->show(field, text); break;
    }
    text_add(text, "%s", word ? word : "");
}
