/* Options as text that needs no file and no environment, for a host that stores them. */
#include <stdlib.h>

#include "api/guest.h"
#include "recipe/given_steps.h"
#include "recipe/models/folder.h"
#include "recipe/options.h"

static bool pack_releases(const char *path, struct buffer *text, samepix_error *error) {
    struct releases releases;
    if (!releases_parse(&releases, path, error))
        return false;
    return releases.transformers == SAMEPIX_LATEST_RELEASE
               ? buffer_printf(text, error, "%s", path)
               : releases_write(&releases, text, error) && buffer_printf(text, error, "\n");
}

static bool pack_option(samepix_option option, struct buffer *text, samepix_error *error) {
    if (!strcmp(option.name, "model"))
        return model_files_pack(option.value, text, error);
    if (!strcmp(option.name, "releases") && !strchr(option.value, '\n'))
        return pack_releases(option.value, text, error);
    if (!strcmp(option.name, "recipe") && !is_model_text(option.value))
        return recipe_file_read(option.value, text, error);
    return buffer_printf(text, error, "%s", option.value);
}

static bool pack_installed(const char *folders, struct buffer *text, samepix_error *error) {
    struct releases releases;
    releases_on_path(&releases, folders);
    return releases_write(&releases, text, error);
}

static bool pin_releases(const samepix_option *list, size_t count, struct buffer *text,
                         samepix_error *error) {
    struct options options;
    options_init(&options);
    if (!options_apply(&options, list, count, error) || !options_finish(&options, error))
        return false;
    struct releases pinned = options.releases;
    if (pinned.transformers == SAMEPIX_LATEST_RELEASE)
        pinned = (struct releases){0};
    /* A model's back end depends on which libraries are absent. */
    if (!options.model.class || !options.given.like)
        releases_note(&pinned, &options.method);
    return buffer_printf(text, error, "%s\n%s", like_of(&options.method).text,
                         pinned.is_frozen ? "# frozen\n" : "") &&
           releases_write(&pinned, text, error);
}

static bool begin(struct visit *visit, bool has_arguments, char **text) {
    if (text)
        *text = NULL;
    return visit_begin(visit) &&
           ((has_arguments && text) || fail(&visit->error, SAMEPIX_BAD_REQUEST, "a pointer is NULL"));
}

static samepix_status end(struct visit *visit, bool done, struct buffer *made, char **text,
                          samepix_error *error) {
    done = done && ((*text = strndup(made->size ? (const char *)made->data : "", made->size)) ||
                    fail_memory(&visit->error));
    buffer_free(made);
    return visit_end(visit, done, error);
}

samepix_status samepix_option_contents(samepix_option option, char **text, samepix_error *error) {
    struct visit visit;
    struct buffer made = {0};
    const bool done =
        begin(&visit, option.name && option.value, text) && pack_option(option, &made, &visit.error);
    return end(&visit, done, &made, text, error);
}

samepix_status samepix_installed_releases(const char *folders, char **text, samepix_error *error) {
    struct visit visit;
    struct buffer made = {0};
    const bool done = begin(&visit, folders, text) && pack_installed(folders, &made, &visit.error);
    return end(&visit, done, &made, text, error);
}

samepix_status samepix_pinned_releases(const samepix_option *options, size_t count, char **text,
                                       samepix_error *error) {
    struct visit visit;
    struct buffer made = {0};
    const bool done =
        begin(&visit, options || !count, text) && pin_releases(options, count, &made, &visit.error);
    return end(&visit, done, &made, text, error);
}

samepix_status samepix_recipe_text(const samepix_option *list, size_t count, char **text,
                                   samepix_error *error) {
    struct visit visit;
    struct buffer made = {0};
    struct options options;
    options_init(&options);
    const bool done = begin(&visit, list || !count, text) &&
                      options_apply(&options, list, count, &visit.error) &&
                      recipe_file_write(&options, &made, &visit.error);
    return end(&visit, done, &made, text, error);
}
