#include "recipe/models/formula.h"

#include <fnmatch.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/number.h"
#include "recipe/models/ranges.h"

struct reader {
    struct formulas *formulas;
    const char *text, *next;
    int channel;
};

void formulas_refuse(struct formulas *formulas, const char *format, ...) {
    if (formulas->failed)
        return;
    char text[sizeof formulas->error->message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    formulas->failed = !fail(formulas->error, SAMEPIX_BAD_REQUEST, "%s", text);
}

bool words_match(const char *patterns, const char *text) {
    char pattern[KEY_SIZE];
    for (size_t length; (length = strcspn(patterns, " ")); patterns += length + (patterns[length] == ' ')) {
        (void)snprintf(pattern, sizeof pattern, "%.*s", (int)length, patterns);
        if (!fnmatch(pattern, text, 0))
            return true;
    }
    return false;
}

/* A fault of the rows, not of the model. */
static double refuse_formula(const struct reader *reader, const char *fault) {
    formulas_refuse(reader->formulas, "the formula '%.80s' %s, before '%.20s'", reader->text, fault,
                    reader->next);
    return NAN;
}

static double checked(struct formulas *formulas, const char *key, const json_t *value) {
    const struct setting_range *range = setting_range_of(key);
    const double number = json_is_true(value) ? 1 : json_number_value(value);
    char low[REAL_TEXT_SIZE], high[REAL_TEXT_SIZE];
    if (range->domain == DOMAIN_SWITCH && !json_is_boolean(value) &&
        !(json_is_number(value) && number * number == number))
        formulas_refuse(formulas, "%s must be true or false", key);
    if (range->domain != DOMAIN_SWITCH &&
        (!json_is_number(value) || number < range->low || number > range->high ||
         (range->domain == DOMAIN_WHOLE && number != floor(number))))
        formulas_refuse(formulas, "%s must be a %snumber from %s to %s", key,
                        range->domain == DOMAIN_WHOLE ? "whole " : "", format_real(range->low, false, low),
                        format_real(range->high, false, high));
    return formulas->failed ? NAN : number;
}

static size_t key_length(const char *text) {
    return *text < 'a' || *text > 'z' ? 0 : strspn(text, "abcdefghijklmnopqrstuvwxyz_.+0123456789");
}

static double setting(struct reader *reader, const char *key) {
    struct formulas *formulas = reader->formulas;
    if (!setting_range_of(key))
        return refuse_formula(reader, "names a setting that is not declared");
    const char *dot = strchr(key, '.');
    const json_t *value = json_object_getn(formulas->settings, key, dot ? (size_t)(dot - key) : strlen(key));
    if (dot && json_is_string(value))
        return !strcmp(json_string_value(value), dot + 1);
    if (dot)
        value = json_is_array(value) && dot[1] >= '0' && dot[1] <= '9'
                    ? json_array_get(value, (size_t)(dot[1] - '0'))
                    : json_object_get(value, dot + 1);
    if (!value || json_is_null(value)) {
        (void)snprintf(formulas->missing, sizeof formulas->missing, "%s", key);
        return NAN;
    }
    if (json_is_array(value) && reader->channel >= 0) {
        if (json_array_size(value) != 1 && json_array_size(value) != 3)
            formulas_refuse(formulas, "%s has %zu values, and samepix gives a model 3 channels", key,
                            json_array_size(value));
        value = json_array_get(value, json_array_size(value) == 1 ? 0 : (size_t)reader->channel);
    }
    return checked(formulas, key, value);
}

static bool takes(struct reader *reader, char sign) {
    const bool found = *reader->next == sign;
    reader->next += found;
    return found;
}

static bool is_true(double value) {
    return !isnan(value) && value != 0;
}

static double either(struct reader *reader);

static double single(double value) {
    return (float)value;
}

static double sum(double a, double b) {
    return a + b;
}

static const struct function {
    const char *name;
    double (*of_one)(double);
    double (*of_two)(double, double);
} functions[] = {{"int", trunc},     {"round", rint},     {"float", single},
                 {"sum", NULL, sum}, {"min", NULL, fmin}, {"max", NULL, fmax}};

static double call(struct reader *reader, const char *name) {
    const struct function *function = functions;
    while (strcmp(function->name, name) != 0)
        if (++function == functions + COUNT_OF(functions))
            return refuse_formula(reader, "calls an unknown function");
    const double a = either(reader);
    if (function->of_two && !takes(reader, ','))
        return refuse_formula(reader, "lacks a second argument");
    const double b = function->of_two ? either(reader) : a;
    if (!takes(reader, ')'))
        return refuse_formula(reader, "lacks a bracket");
    return isnan(a) || isnan(b) ? NAN : function->of_two ? function->of_two(a, b) : function->of_one(a);
}

static double term(struct reader *reader) {
    if (takes(reader, '!'))
        return !is_true(term(reader));
    char key[KEY_SIZE];
    double number;
    const size_t length = key_length(reader->next);
    if (!length)
        return *reader->next != ' ' && scan_real(&reader->next, &number)
                   ? number
                   : refuse_formula(reader, "lacks a term");
    (void)snprintf(key, sizeof key, "%.*s", (int)length, reader->next);
    reader->next += length;
    return takes(reader, '(') ? call(reader, key) : setting(reader, key);
}

static double product(struct reader *reader) {
    double value = term(reader);
    while (*reader->next == '*' || *reader->next == '/')
        value = *reader->next++ == '*' ? value * term(reader) : value / term(reader);
    return value;
}

static double comparison(struct reader *reader) {
    const double value = product(reader);
    return takes(reader, '<')   ? value < product(reader)
           : takes(reader, '=') ? value == product(reader)
                                : value;
}

static double either(struct reader *reader) {
    const double value = comparison(reader);
    if (takes(reader, '|'))
        return is_true(either(reader)) || is_true(value);
    if (!takes(reader, '?'))
        return value;
    const double other = either(reader);
    return isnan(value) ? other : value;
}

static double next_formula(struct reader *reader) {
    const double value = either(reader);
    if (*reader->next && !takes(reader, ' '))
        refuse_formula(reader, "has an unknown sign");
    return reader->formulas->failed ? NAN : value;
}

static struct reader reader_of(struct formulas *formulas, const char *text, int channel) {
    return (struct reader){formulas, text ? text : "", text ? text : "", channel};
}

bool formulas_check(const char *text, samepix_error *error) {
    struct formulas formulas = {.error = error};
    struct reader reader = reader_of(&formulas, text, -1);
    while (*reader.next && !formulas.failed)
        next_formula(&reader);
    return !formulas.failed;
}

bool formulas_hold(struct formulas *formulas, const char *text) {
    struct reader reader = reader_of(formulas, text, -1);
    while (*reader.next)
        if (!is_true(next_formula(&reader)))
            return false;
    return !formulas->failed;
}

static int list_of_pairs(struct formulas *formulas, const char *key, const json_t *list, double *values,
                         int capacity) {
    const size_t pairs = json_array_size(list);
    if (!pairs || pairs > (size_t)capacity / 2)
        formulas_refuse(formulas, "%s must list 1 to %d pairs of height and width", key, capacity / 2);
    for (size_t index = 0; index < 2 * pairs && !formulas->failed; index++) {
        const json_t *pair = json_array_get(list, index / 2);
        if (json_array_size(pair) != 2)
            formulas_refuse(formulas, "%s must list pairs of height and width", key);
        values[index] = checked(formulas, key, json_array_get(pair, index % 2));
    }
    return formulas->failed ? -1 : 2 * (int)pairs;
}

int formulas_try(struct formulas *formulas, const char *text, int channel, double *values, int capacity) {
    const json_t *whole = json_object_get(formulas->settings, text ? text : "");
    if (channel < 0 && capacity > 1 && json_is_array(whole) && setting_range_of(text))
        return list_of_pairs(formulas, text, whole, values, capacity);
    struct reader reader = reader_of(formulas, text, channel);
    int count = 0;
    while (*reader.next && count < capacity)
        if (isnan(values[count++] = next_formula(&reader)))
            return -1;
    return formulas->failed ? -1 : count;
}

int formulas_need(struct formulas *formulas, const char *text, int channel, double *values, int capacity) {
    const int count = formulas_try(formulas, text, channel, values, capacity);
    if (count >= 0)
        return count;
    formulas_refuse(formulas, "%s is needed, and is missing or null", formulas->missing);
    memset(values, 0, (size_t)capacity * sizeof *values);
    return 0;
}

double formula_value(struct formulas *formulas, const char *text, int channel) {
    double value = 0;
    formulas_need(formulas, text, channel, &value, 1);
    return value;
}
