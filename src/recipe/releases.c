#include "recipe/releases.h"

#include <stdio.h>

#include "base/names.h"

static bool fail_unknown_library(const char *text, size_t length, samepix_error *error) {
    char choices[256] = "", *end = choices;
    for (const struct dialect *const *dialect = dialects; *dialect; dialect++)
        end = stpcpy(stpcpy(end, dialect == dialects ? "" : ", "), (*dialect)->names[0]);
    return fail(error, SAMEPIX_BAD_REQUEST, "'%.*s' is not one of %s", (int)MIN(length, 80), text, choices);
}

/* What PEP 440 allows after the numbers: 5.1.0.95, 12.1.1.post0, 2.16.0+cpu, 2.22.0rc1. */
static bool is_version_suffix(const char *text, const char *end) {
    static const char *const starts[] = {"+", ".post", ".dev", "rc", "a", "b"};
    if (text == end || (text[0] == '.' && text[1] >= '0' && text[1] <= '9'))
        return true;
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        const size_t length = strlen(starts[i]);
        if (text + length < end && !strncmp(text, starts[i], length))
            return !i || (text[length] >= '0' && text[length] <= '9');
    }
    return false;
}

static bool parse_release(const struct dialect *dialect, const char *text, const char *end,
                          samepix_release *release, samepix_error *error) {
    *release = newest_release(dialect)->number;
    if (name_is("latest", text, (size_t)(end - text)))
        return true;
    const char *cursor = text + (*text == 'v');
    const int parts = release_scan(&cursor, release);
    if (!parts || !*release || !is_version_suffix(cursor, end) || memchr(cursor, '@', (size_t)(end - cursor)))
        return fail(error, SAMEPIX_BAD_REQUEST, "'%.*s' is no release; write %s@%s or %s@latest",
                    (int)MIN(end - text, 80), text, dialect->names[0], dialect->version, dialect->names[0]);
    *release = release_complete(dialect, *release, parts);
    return true;
}

bool like_parse(samepix_spec *spec, const char *text, samepix_error *error) {
    const char *sign = text + strcspn(text, "@"), *end = text + strlen(text);
    const struct dialect *dialect = dialect_named(text, (size_t)(sign - text));
    if (!dialect)
        return fail_unknown_library(text, (size_t)(sign - text), error);
    spec->library = dialect->library;
    spec->release = spec->torch_release = 0;
    if (!*sign)
        return true;
    const char *plus = strrchr(sign, '+'), *inner = plus ? strchr(plus, '@') : NULL;
    if (!inner || !dialect->wraps || dialect_named(plus + 1, (size_t)(inner - plus - 1)) != dialect->wraps)
        return parse_release(dialect, sign + 1, end, &spec->release, error);
    return parse_release(dialect, sign + 1, plus, &spec->release, error) &&
           parse_release(dialect->wraps, inner + 1, end, &spec->torch_release, error);
}

struct release_text like_text(const samepix_spec *spec, bool shortest) {
    const struct dialect *dialect = dialect_of(spec->library);
    const bool names_inner = spec->torch_release && spec->torch_release != release_of(spec)->wrapped;
    const samepix_release bare = spec_release(&(samepix_spec){.library = spec->library});
    struct release_text like;
    char *end = stpcpy(like.text, dialect->names[0]);
    if (names_inner || (spec->release && !(shortest && spec->release == bare)))
        end = stpcpy(stpcpy(end, "@"), release_text(spec_release(spec)).text);
    if (names_inner)
        sprintf(end, "+%.15s@%.15s", dialect->wraps->names[0], release_text(spec->torch_release).text);
    return like;
}

struct release_text like_of(const samepix_spec *spec) {
    return like_text(spec, true);
}

void releases_note(struct releases *releases, const samepix_spec *spec) {
    const samepix_spec inner = wrapped_spec(spec);
    releases->of[spec->library] = spec_release(spec);
    releases->of[inner.library] = spec_release(&inner);
}

samepix_release frozen_release(samepix_library library) {
    static const samepix_release frozen[LIBRARY_LIMIT] = {
        [SAMEPIX_PILLOW] = SAMEPIX_RELEASE(12, 3, 0),
        [SAMEPIX_TORCH] = SAMEPIX_RELEASE(2, 13, 0),
        [SAMEPIX_TORCHVISION] = SAMEPIX_RELEASE(0, 28, 0),
        [SAMEPIX_TORCHVISION_V1] = SAMEPIX_RELEASE(0, 28, 0),
        [SAMEPIX_TF] = SAMEPIX_RELEASE(2, 21, 0),
        [SAMEPIX_TF1] = SAMEPIX_RELEASE(2, 21, 0),
        [SAMEPIX_OPENCV] = SAMEPIX_RELEASE(4, 13, 0),
        [SAMEPIX_ONNX] = SAMEPIX_RELEASE(1, 24, 2),
        [SAMEPIX_PILLOW_SIMD] = SAMEPIX_RELEASE(12, 1, 1),
    };
    return frozen[library];
}

/* The library that answers to this one's calls in the environment. */
static const struct dialect *installed_as(const struct releases *releases, const struct dialect *named) {
    for (const struct dialect *const *dialect = dialects; *dialect; dialect++) {
        const samepix_release release = releases->of[(*dialect)->library];
        if ((*dialect)->replaces == named && release && release != SAMEPIX_LATEST_RELEASE)
            return *dialect;
    }
    return named;
}

static bool take_release(const struct releases *releases, samepix_spec *spec, struct release_notice *warning,
                         samepix_error *error) {
    const struct dialect *named = dialect_of(spec->library), *dialect = installed_as(releases, named);
    spec->library = dialect->library;
    spec->release = releases->of[dialect->library];
    if (spec->release == RELEASE_UNPINNED)
        return fail(
            error, SAMEPIX_BAD_REQUEST,
            "--releases lists %s without one exact release; pin it with ==, or give the environment's folder",
            dialect->packages[0]);
    if (spec->release == RELEASE_AMBIGUOUS)
        return fail(error, SAMEPIX_BAD_REQUEST,
                    "--releases has two releases of %s; choose with --like %s@RELEASE", dialect->packages[0],
                    dialect->names[0]);
    if (dialect->wraps && spec->release && releases->of[dialect->wraps->library] > 0)
        spec->torch_release = releases->of[dialect->wraps->library];
    if (!spec->release)
        snprintf(warning->text, sizeof warning->text, "--releases has no %s, so its release %s is reproduced",
                 dialect->packages[0], dialect->version);
    else if (dialect != named && releases->of[named->library] > 0)
        snprintf(warning->text, sizeof warning->text,
                 "--releases has both %s and %s, which overwrite each other; %s is reproduced",
                 named->packages[0], dialect->packages[0], dialect->packages[0]);
    return true;
}

static void warn_if_unknown(const samepix_spec *spec, struct release_notice *warning) {
    const struct dialect *dialect = dialect_of(spec->library);
    if (!release_is_known(dialect, spec_release(spec)))
        snprintf(warning->text, sizeof warning->text,
                 "%s %s is %s; it gets the rules of %s, and its pixels may differ", dialect->names[0],
                 release_text(spec->release).text,
                 spec->release > newest_release(dialect)->number ? "newer than any release that samepix knows"
                                                                 : "not a release that samepix knows",
                 release_text(release_of(spec)->number).text);
}

bool releases_resolve(const struct releases *releases, samepix_spec *spec, struct release_notice *warning,
                      samepix_error *error) {
    warning->text[0] = '\0';
    if (releases->is_given && !spec->release) {
        samepix_spec picked = *spec;
        if (!spec->library && !dialect_resolve(&picked, error))
            return false;
        spec->library = picked.library;
        if (!take_release(releases, spec, warning, error))
            return false;
    }
    if (!dialect_resolve(spec, error))
        return false;
    const samepix_spec inner = wrapped_spec(spec);
    warn_if_unknown(&inner, warning);
    warn_if_unknown(spec, warning);
    return true;
}

struct release_notice newest_release_note(samepix_library library) {
    const struct dialect *dialect = dialect_of(library);
    const samepix_release newest = newest_release(dialect)->number;
    struct release_notice note;
    snprintf(
        note.text, sizeof note.text,
        "these are the pixels of %s %s, and %s, the newest release, gives others; choose with --like %s@%s "
        "or --releases latest|PATH",
        dialect->names[0], dialect->version, release_text(newest).text, dialect->names[0],
        minor_release_text(newest).text);
    return note;
}
