#include "recipe/releases_stored.h"

#include <stdio.h>

#include "base/io/path.h"
#include "base/io/text.h"

samepix_release frozen_release(samepix_library library) {
    static const char frozen[] = "pillow==12.3.0\npillow-simd==12.1.1\ntorch==2.13.0\ntorchvision==0.28.0\n"
                                 "tensorflow==2.21.0\nopencv-python==4.13.0\nonnxruntime==1.24.2\n";
    const char *package = dialect_of(library)->packages[0];
    const char *line = package ? strstr(frozen, path_of("%s==", package).text) : NULL;
    samepix_release release = 0;
    if (line)
        release_scan(&(const char *){strchr(line, '=') + 2}, &release);
    return release;
}

/* In these, a library is a word between spaces. Only a model's settings have steps. */
static const char *const keys_with_libraries[] = {"like", "steps"};

static void name_releases(const char *words, struct text *named) {
    for (size_t length; *words; words += length + (words[length] == ' ')) {
        length = strcspn(words, " ");
        const struct dialect *bare = dialect_named(words, length);
        if (bare)
            text_add(
                named, "%s",
                like_of(&(samepix_spec){.library = bare->library, .release = frozen_release(bare->library)})
                    .text);
        else
            text_add(named, "%.*s", (int)length, words);
        text_add(named, "%s", words[length] ? " " : "");
    }
}

bool stored_settings_name_releases(json_t *settings, samepix_error *error) {
    bool done = true;
    for (size_t index = 0; done && index < COUNT_OF(keys_with_libraries); index++) {
        const char *key = keys_with_libraries[index],
                   *words = json_string_value(json_object_get(settings, key));
        struct text named = {0};
        if (!words)
            continue;
        name_releases(words, &named);
        done = !named.failed && json_set_text(settings, key, text_string(&named));
        text_free(&named);
    }
    return done || fail_memory(error);
}

static void note_releases(const char *words, struct releases *releases) {
    for (size_t length; words && *words; words += length + (words[length] == ' ')) {
        struct release_text word;
        samepix_spec spec = {0};
        samepix_error unread;
        length = strcspn(words, " ");
        snprintf(word.text, sizeof word.text, "%.*s", (int)length, words);
        if (like_parse(&spec, word.text, &unread) && release_resolve(&spec, &unread))
            releases_note(releases, &spec);
    }
}

bool options_take_stored_releases(struct options *options, json_t *settings, samepix_error *error) {
    if (options->releases.is_given || !json_object_get(settings, "like"))
        return true;
    if (!stored_settings_name_releases(settings, error))
        return false;
    options->releases = (struct releases){0};
    for (size_t index = 0; index < COUNT_OF(keys_with_libraries); index++)
        note_releases(json_string_value(json_object_get(settings, keys_with_libraries[index])),
                      &options->releases);
    model_take_stored(options, json_string_value(json_object_get(settings, "model")),
                      json_string_value(json_object_get(settings, "model-backend")));
    return true;
}
