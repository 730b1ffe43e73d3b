#include "tools/common/option_set.h"

#include <stdarg.h>
#include <stdio.h>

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

struct option_set method_text(const samepix_spec *spec) {
    static const char *const antialias[] = {"", " --no-antialias", " --antialias"};
    static const char *const centres[] = {"", " --no-half-pixel-centers", " --half-pixel-centers"};
    struct option_set method = {""};
    option_set_add(&method, "--like %s --mode %s%s%s", name_of(library_names, (int)spec->library),
                   name_of(mode_names, (int)spec->mode), antialias[spec->antialias],
                   spec->align_corners == SAMEPIX_ON ? " --align-corners"
                                                     : centres[spec->half_pixel_centers]);
    return method;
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

/* Also splits off a value that is joined to the option. */
static const struct option_spec *find_option(char *word, bool *negated, const char **value) {
    const bool is_long = word[0] == '-' && word[1] == '-';
    char *end = word + strcspn(word, "=");
    *negated = false;
    *value = NULL;
    if (is_long && *end) {
        *value = end + 1;
        *end = '\0';
    } else if (!is_long && word[1] && word[2]) {
        *value = word + 2;
    }
    for (char *underscore = word; is_long && (underscore = strchr(underscore, '_'));)
        *underscore = '-';
    for (const struct option_group *const *group = recipe_groups; *group && *word == '-'; group++) {
        const struct option_spec *option = is_long ? option_find(*group, word + 2, negated) : NULL;
        if (option)
            return option;
        for (option = (*group)->options; !is_long && word[1] && option->name; option++)
            if (option->letter == word[1])
                return option;
    }
    return NULL;
}

static bool apply_name(const char *name, struct options *recipe, samepix_error *error) {
    int unused;
    const bool is_preset = name_find(preset_names, name, &unused);
    if (!is_preset && !name_find(library_names, name, &unused))
        return fail(error, SAMEPIX_BAD_REQUEST,
                    "'%.80s' is neither a library nor a preset; --help lists them", name);
    return options_apply(recipe, (const char *const[]){is_preset ? "--preset" : "--like", name, NULL}, error);
}

static bool apply_round(const char *options, bool first_round, struct options *recipe, samepix_error *error) {
    char copy[OPTION_SET_BYTES], *rest;
    if (snprintf(copy, sizeof copy, "%s", options) >= (int)sizeof copy)
        return fail(error, SAMEPIX_BAD_REQUEST, "a set of options is limited to %d bytes",
                    OPTION_SET_BYTES - 1);
    char *word = strtok_r(copy, separators, &rest);
    if (word && *word != '-') {
        if (first_round && !apply_name(word, recipe, error))
            return false;
        word = strtok_r(NULL, separators, &rest);
    }
    for (; word; word = strtok_r(NULL, separators, &rest)) {
        bool negated;
        const char *value;
        const struct option_spec *option = find_option(word, &negated, &value);
        if (!option)
            return fail(error, SAMEPIX_BAD_REQUEST, "unknown option '%.80s'", word);
        if (option->value_name && !value)
            value = strtok_r(NULL, separators, &rest);
        if (!option->value_name != !value)
            return fail(error, SAMEPIX_BAD_REQUEST, "--%s %s", option->name,
                        value ? "takes no value" : "needs a value");
        if (option->goes_first == first_round && !option_apply(option, negated, value, recipe, error))
            return false;
    }
    return true;
}

bool option_set_apply(const char *options, struct options *recipe, samepix_error *error) {
    return apply_round(options, true, recipe, error) && apply_round(options, false, recipe, error);
}
