/* Steps as text, by the arguments that their types declare. */
#include <ctype.h>
#include <stdlib.h>

#include "steps/arguments.h"

#define AS_ROW(kind, type) &(type),
const struct step_type *const step_types[] = {EACH_STEP(AS_ROW)};

static const struct option_spec *const shared_arguments = ARGUMENTS(
    {"p", 0, "P", "the probability that an image meets the step", OPTION_CUSTOM,
     offsetof(struct step, chance), .parse = parse_chance, .show = show_number,
     .given = offsetof(struct step, is_gated)},
    {"style", 0, "STYLE", "whose draws and arithmetic", OPTION_CHOICE, offsetof(struct step, style),
     CHOICES({"v2", STYLE_V2}, {"v1", STYLE_V1}, {"v2-tensor", STYLE_TENSOR}, {"timm", STYLE_TIMM})});

static void set_defaults(struct step *step, enum step_kind kind) {
    memset(step, 0, sizeof *step);
    step->kind = kind;
    if (step_types[kind]->defaults)
        memcpy(step->arguments, step_types[kind]->defaults, step_types[kind]->default_bytes);
}

bool step_start(struct step *step, const char *name, size_t length, samepix_error *error) {
    for (size_t kind = 0; kind < COUNT_OF(step_types); kind++) {
        const struct step_type *type = step_types[kind];
        const bool is_other = type->other_name && name_is(type->other_name, name, length);
        if (!is_other && !name_is(type->name, name, length))
            continue;
        set_defaults(step, (enum step_kind)kind);
        step->chance = is_other || !type->other_name ? type->usual_chance : 0;
        step->is_gated = step->chance > 0;
        step->has_other_name = is_other && !step->is_gated;
        return true;
    }
    return fail(error, SAMEPIX_BAD_REQUEST,
                "there is no step '%.*s'; samepix explain --list-steps has them all", (int)MIN(length, 60),
                name);
}

static const struct option_spec *find_argument(const struct step *step, const char *key, size_t length) {
    const struct option_spec *lists[] = {step_type_of(step)->arguments, shared_arguments};
    for (size_t list = 0; list < COUNT_OF(lists); list++)
        for (const struct option_spec *option = lists[list]; option && option->name; option++)
            if (name_is(option->name, key, length))
                return option;
    return NULL;
}

static bool fail_unknown(const struct step *step, const char *key, samepix_error *error) {
    struct text keys = {0};
    for (const struct option_spec *option = step_type_of(step)->arguments; option && option->name; option++)
        text_add(&keys, "%s, ", option->name);
    if (text_check(&keys, error))
        error_set(error, SAMEPIX_BAD_REQUEST, "there is no argument '%.40s'; it has %sp and style", key,
                  text_string(&keys));
    text_free(&keys);
    return false;
}

bool step_set(struct step *step, const char *key, const char *value, samepix_error *error) {
    const struct name *truths = CHOICES({"true", true}, {"false", false}, {"on", true}, {"off", false});
    const struct option_spec *option = find_argument(step, key, strlen(key));
    int is_on = true;
    if (!option)
        return fail_unknown(step, key, error);
    if (option->value_name ? !value : value && !name_find(truths, value, &is_on))
        return fail(error, SAMEPIX_BAD_REQUEST, "%s %s", option->name,
                    value ? "is true or false" : "needs a value");
    const bool is_shared = option == shared_arguments || option == shared_arguments + 1;
    unsigned char *target = is_shared ? (unsigned char *)step : step->arguments;
    if ((is_on || option->kind == OPTION_SWITCH) && !option_apply(option, !is_on, value, target, error)) {
        /* An argument has no dashes before it. */
        memmove(error->message, error->message + 2, strlen(error->message) - 1);
        return false;
    }
    const int count =
        option->parse == parse_numbers ? ((struct numbers *)(target + option->offset))->count : 0;
    return !count || (count >= option->low && count <= option->high) ||
           fail(error, SAMEPIX_BAD_REQUEST, "%s: '%.80s' is not %s", option->name, value, option->value_name);
}

bool step_finish(struct step *step, samepix_error *error) {
    return !step_type_of(step)->finish || step_type_of(step)->finish(step, error);
}

/* A comma starts an argument if a word follows, and else goes on with a list. */
static char *end_of_argument(char *text) {
    char *end = text + strcspn(text, ",");
    while (*end && !isalpha((unsigned char)end[1 + strspn(end + 1, " ")]))
        end += 1 + strcspn(end + 1, ",");
    return end;
}

bool step_parse(struct step *step, const char *text, samepix_error *error) {
    const size_t length = strcspn(text, ":");
    if (!step_start(step, text, length, error))
        return false;
    char *copy = strdup(text + length + (text[length] != '\0'));
    bool done = copy || fail_memory(error);
    for (char *key = copy, *next; done && *key; key = next + strspn(next, " ")) {
        char *end = end_of_argument(key);
        next = end + (*end != '\0');
        *end = '\0';
        char *value = strchr(key, '=');
        if (value)
            *value++ = '\0';
        done = step_set(step, key, value, error);
    }
    free(copy);
    if (!(done = done && step_finish(step, error)))
        error_prefix(error, "%.*s", (int)length, text);
    return done;
}

static void take_each(const struct option_spec *options, const void *target, const void *defaults,
                      argument_taker *take, void *context) {
    for (const struct option_spec *option = options; option && option->name; option++) {
        struct text value = {0}, usual = {0};
        if (option->is_unrecorded)
            continue;
        option_show(option, target, &value);
        option_show(option, defaults, &usual);
        value.failed |= usual.failed;
        if (value.failed || (*text_string(&value) && strcmp(text_string(&value), text_string(&usual)) != 0))
            take(context, option->name, &value);
        text_free(&value);
        text_free(&usual);
    }
}

void step_each_argument(const struct step *step, argument_taker *take, void *context) {
    struct step defaults;
    set_defaults(&defaults, step->kind);
    defaults.chance = step->is_gated ? -1 : 0;
    take_each(step_type_of(step)->arguments, step->arguments, defaults.arguments, take, context);
    take_each(shared_arguments, step, &defaults, take, context);
}

struct showing {
    struct text *text;
    char separator;
};

static void show_argument(void *context, const char *key, const struct text *value) {
    struct showing *showing = context;
    text_add(showing->text, "%c%s=%s", showing->separator, key, text_string(value));
    showing->text->failed |= value->failed;
    showing->separator = ',';
}

void step_show(const struct step *step, struct text *text) {
    text_add(text, "%s", step_name(step));
    step_each_argument(step, show_argument, &(struct showing){text, ':'});
}

void resolved_step_show(const struct resolved_step *step, struct text *text) {
    struct step plain = {.style = step->style == STYLE_TENSOR ? STYLE_TENSOR : STYLE_V2};
    while (step_type_of(&plain) != step->type)
        plain.kind++;
    memcpy(plain.arguments, step->arguments, sizeof step->arguments);
    step_show(step->is_as_given ? step->step : &plain, text);
}

static void list_arguments(const struct option_spec *options, struct text *text) {
    for (const struct option_spec *option = options; option && option->name; option++) {
        char choices[200] = "";
        if (option->choices)
            name_list(option->choices, ", ", choices, sizeof choices);
        text_add(text, "    %s%s%-*s %s%s%s\n", option->name, option->value_name ? "=" : " ",
                 MAX(28 - (int)strlen(option->name), 0), option->value_name ? option->value_name : "",
                 option->help, *choices ? ": " : "", choices);
    }
}

void steps_list(struct text *text) {
    text_add(text, "Every step takes:\n");
    list_arguments(shared_arguments, text);
    for (size_t kind = 0; kind < COUNT_OF(step_types); kind++) {
        const struct step_type *type = step_types[kind];
        text_add(text, "\n%s%s%s", type->name, type->other_name ? ", " : "",
                 type->other_name ? type->other_name : "");
        if (type->usual_chance > 0)
            text_add(text, " (p=%g)", type->usual_chance);
        text_add(text, ": %s\n", type->summary);
        list_arguments(type->arguments, text);
    }
}
