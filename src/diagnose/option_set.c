#include "diagnose/option_set.h"

#include <stdarg.h>
#include <stdio.h>

#include "recipe/models/folder.h"

static const char separators[] = " \t\r\n";

void option_set_add(struct option_set *set, const char *format, ...) {
    char piece[OPTION_SET_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(piece, sizeof piece, format, arguments);
    va_end(arguments);
    const size_t length = strlen(set->text);
    if (*piece && length + strlen(piece) + 2 <= sizeof set->text)
        stpcpy(stpcpy(set->text + length, length ? " " : ""), piece);
}

const char *subsampling_name(enum subsampling subsampling) {
    bool negated;
    return name_of(option_find(&encoding_options, "subsampling", &negated)->choices, (int)subsampling);
}

samepix_spec variant_spec(const struct dialect *dialect, const struct variant *variant) {
    return (samepix_spec){.library = dialect->library,
                          .mode = variant->mode,
                          .antialias = variant->antialias,
                          .align_corners = variant->align_corners,
                          .half_pixel_centers = variant->half_pixel_centers};
}

static const struct option_spec *find_letter(char letter) {
    for (const struct group_use *use = recipe_groups; use->group && letter; use++)
        for (const struct option_spec *option = use->group->options; option->name; option++)
            if (option->letter == letter)
                return option;
    return NULL;
}

/* Also splits off a value that is joined to the option. */
static const struct option_spec *take_option(char *word, samepix_option *given) {
    bool negated;
    if (word[0] != '-')
        return NULL;
    if (word[1] != '-') {
        const struct option_spec *option = find_letter(word[1]);
        *given = (samepix_option){option ? option->name : NULL, option && word[2] ? word + 2 : NULL};
        return option;
    }
    char *value = word + 2;
    given->name = strsep(&value, "=");
    given->value = value;
    return find_recipe_option(given->name, &negated);
}

static bool take_name(const char *name, samepix_option *given, samepix_error *error) {
    int unused;
    *given = (samepix_option){name_find(preset_names, name, &unused) ? "preset" : "like", name};
    return *given->name == 'p' || dialect_named(name, strcspn(name, "@")) ||
           fail(error, SAMEPIX_BAD_REQUEST, "'%.80s' is neither a library nor a preset; --help lists them",
                name);
}

bool option_set_apply(const char *text, struct options *options, samepix_error *error) {
    char copy[OPTION_SET_BYTES], *rest;
    samepix_option list[OPTION_SET_BYTES / 2];
    size_t count = 0;
    if (snprintf(copy, sizeof copy, "%s", text) >= (int)sizeof copy)
        return fail(error, SAMEPIX_BAD_REQUEST, "a set of options is limited to %d bytes",
                    OPTION_SET_BYTES - 1);
    char *word = strtok_r(copy, separators, &rest);
    if (word && *word != '-') {
        if (!take_name(word, &list[count++], error))
            return false;
        word = strtok_r(NULL, separators, &rest);
    }
    while (word) {
        samepix_option *given = &list[count++];
        const struct option_spec *option = take_option(word, given);
        if (!option)
            return fail(error, SAMEPIX_BAD_REQUEST, "unknown option '%.80s'", word);
        word = strtok_r(NULL, separators, &rest);
        if (word && option->value_name && !given->value &&
            (!option->is_like_value || option->is_like_value(word))) {
            given->value = word;
            word = strtok_r(NULL, separators, &rest);
        }
        /* It would be borrowed from `copy`. */
        if (given->value && is_model_text(given->value))
            return fail(error, SAMEPIX_BAD_REQUEST,
                        "a set of options takes no JSON; name a file that holds it");
    }
    return options_apply(options, list, count, error);
}

json_t *json_words(const char *options) {
    json_t *words = json_array();
    for (const char *word = options; *(word += strspn(word, " \t\r\n")); word += strcspn(word, " \t\r\n"))
        json_push(&words, json_stringn(word, strcspn(word, " \t\r\n")));
    return words;
}

bool parse_both_sides(void *field, const char *text, samepix_error *error) {
    return parse_extent(text, false, field, error);
}
