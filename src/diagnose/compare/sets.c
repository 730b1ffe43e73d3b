#include "diagnose/compare/sets.h"

#include <stdio.h>

static bool add_set(struct compare_sets *sets, const char *text, size_t length, samepix_error *error) {
    if (sets->count == MAX_CONTENDERS)
        return fail(error, SAMEPIX_BAD_REQUEST, "at most %d results can be compared at once", MAX_CONTENDERS);
    if (length >= OPTION_SET_BYTES - 1)
        return fail(error, SAMEPIX_BAD_REQUEST, "a set of options is limited to %d bytes",
                    OPTION_SET_BYTES - 2);
    struct option_set *set = &sets->at[sets->count++];
    option_set_add(set, "%.*s", (int)length, text);
    return true;
}

static bool parse_libraries(void *field, const char *text, samepix_error *error) {
    struct compare_sets *sets = field;
    do {
        text += strspn(text, " ");
        size_t length = strcspn(text, ",");
        const char *end = text + length;
        while (length && text[length - 1] == ' ')
            length--;
        if (!add_set(sets, text, length, error) ||
            !like_parse(&(samepix_spec){0}, sets->at[sets->count - 1].text, error))
            return false;
        text = end;
    } while (*text++);
    return true;
}

static bool parse_set(void *field, const char *text, samepix_error *error) {
    return (text[strspn(text, " ")] || fail(error, SAMEPIX_BAD_REQUEST, "the value is empty")) &&
           add_set(field, text, strlen(text), error);
}

// clang-format off
const struct option_group compare_set_options = {"What to compare", (const struct option_spec[]){
    {"like", 'l', "LIB,...", "each may be LIB@RELEASE; by default, all that have the mode", OPTION_CUSTOM, 0, library_names,
     .parse = parse_libraries},
    {"with", 'w', "OPTIONS", "one more result: a library, a preset, options, or both, in one quoted word; repeatable",
     OPTION_CUSTOM, 0, .parse = parse_set},
    {0},
}};
// clang-format on

static void take_all_libraries(struct compare_sets *sets, const struct options *common) {
    for (const struct dialect *const *dialect = dialects; *dialect; dialect++) {
        const char *name = (*dialect)->names[0];
        struct options options = *common;
        samepix_error unread;
        if ((*dialect)->replaces)
            continue;
        options.method.library = (*dialect)->library;
        drop_torch_settings(&options.method);
        if (!releases_resolve(&options.releases, &options.method, &options.release_warning, &unread) ||
            !add_set(sets, name, strlen(name), &unread))
            option_set_add(&sets->left_out, "%s", name);
    }
}

/* Whether a name is the first's too. */
static bool has_repeats(const struct contender *contenders, int count) {
    for (int index = 1; index < count; index++)
        if (!strcmp(contenders[index].name, contenders[0].name))
            return true;
    return false;
}

/* Sentences use the names that sets start with; failing that their libraries; failing that their places. */
static void name_contenders(const struct compare_sets *sets, struct contender *contenders) {
    for (int attempt = 0; attempt < 3 && (!attempt || has_repeats(contenders, sets->count)); attempt++)
        for (int index = 0; index < sets->count; index++) {
            const char *name = sets->at[index].text + strspn(sets->at[index].text, " ");
            const samepix_library library = contenders[index].options.method.library;
            if (attempt || *name == '-')
                name = contenders[index].options.model.class && !attempt ? "model" : library_name(library);
            if (attempt == 2 && library == contenders[0].options.method.library)
                snprintf(contenders[index].name, CONTENDER_NAME_BYTES, "%s",
                         index ? "this one" : "the first");
            else
                snprintf(contenders[index].name, CONTENDER_NAME_BYTES, "%.*s", (int)strcspn(name, " \t\r\n"),
                         name);
        }
}

/* The common model stands first, as a set with no options of its own. */
static bool put_model_first(struct compare_sets *sets, samepix_error *error) {
    if (!add_set(sets, "", 0, error))
        return false;
    memmove(sets->at + 1, sets->at, (size_t)(sets->count - 1) * sizeof *sets->at);
    sets->at[0] = (struct option_set){""};
    return true;
}

/* A set that says nothing of the size is the common model with other options. Any other stands by itself. */
static bool init_beside_model(struct contender *contender, const char *set, const struct options *common,
                              samepix_error *error) {
    struct options own;
    options_init(&own);
    if (!option_set_apply(set, &own, error))
        return false;
    const bool stands_alone =
        own.geometry.sizing != SIZING_NONE || own.geometry.buckets.count || own.model.source[0];
    own = *common;
    if (stands_alone)
        own.model = (struct model){0};
    return contender_init(contender, set, &own, error);
}

bool compare_sets_resolve(struct compare_sets *sets, const struct options *common, int fewest,
                          struct contender *contenders, samepix_error *error) {
    const bool has_model = common->model.source[0], were_named = sets->count || has_model;
    if (has_model && !put_model_first(sets, error))
        return false;
    if (!were_named)
        take_all_libraries(sets, common);
    if (!sets->count) {
        struct options recipe = *common;
        if (!options_finish(&recipe, error))
            return false;
    }
    for (int index = 0; index < sets->count; index++)
        if (!(has_model ? init_beside_model : contender_init)(&contenders[index], sets->at[index].text,
                                                              common, error)) {
            if (strchr(sets->at[index].text, ' '))
                error_prefix(error, "--with '%.120s'", sets->at[index].text);
            return false;
        }
    if (sets->count < fewest)
        return fail(error, SAMEPIX_BAD_REQUEST, "%s; name two or more with --like A,B or --with OPTIONS",
                    were_named ? "one result has nothing to differ from"
                               : "only one library has this combination");
    if (has_model)
        option_set_add(&sets->at[0], "model");
    name_contenders(sets, contenders);
    return true;
}
