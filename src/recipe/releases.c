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

struct release_text like_of(const samepix_spec *spec) {
    const struct dialect *dialect = dialect_of(spec->library);
    struct release_text like;
    char *end =
        stpcpy(stpcpy(stpcpy(like.text, dialect->names[0]), "@"), release_text(spec_release(spec)).text);
    if (spec->torch_release && spec->torch_release != release_of(spec)->wrapped)
        sprintf(end, "+%.15s@%.15s", dialect->wraps->names[0], release_text(spec->torch_release).text);
    return like;
}

struct method_text method_text(const samepix_spec *spec) {
    static const char *const antialias[] = {"", " --no-antialias", " --antialias"};
    static const char *const centres[] = {"", " --no-half-pixel-centers", " --half-pixel-centers"};
    struct method_text method;
    snprintf(method.text, sizeof method.text, "--like %s --mode %s%s%s%s%s", like_of(spec).text,
             name_of(mode_names, (int)spec->mode), antialias[spec->antialias],
             spec->align_corners == SAMEPIX_ON ? " --align-corners" : centres[spec->half_pixel_centers],
             spec->torch_threads == SAMEPIX_MANY_THREADS ? " --torch-threads many" : "",
             spec->torch_layout == SAMEPIX_CHANNELS_LAST ? " --torch-layout channels-last" : "");
    return method;
}

void releases_note(struct releases *releases, const samepix_spec *spec) {
    const samepix_spec inner = wrapped_spec(spec);
    releases->of[spec->library] = spec_release(spec);
    releases->of[inner.library] = spec_release(&inner);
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

static bool check_choice(const struct releases *releases, const struct dialect *named,
                         const struct dialect *dialect, samepix_error *error) {
    const samepix_release release = releases->of[dialect->library];
    const char *holder = releases->is_given ? "--releases" : "the Python environment";
    if (release == RELEASE_UNPINNED)
        return fail(error, SAMEPIX_BAD_REQUEST,
                    "%s lists %s without one exact release; pin it with ==, or give the environment's folder",
                    holder, dialect->packages[0]);
    if (release == RELEASE_AMBIGUOUS)
        return fail(error, SAMEPIX_BAD_REQUEST, "%s has two releases of %s; choose with --like %s@RELEASE",
                    holder, dialect->packages[0], dialect->names[0]);
    if (dialect != named && releases->of[named->library] > 0)
        return fail(
            error, SAMEPIX_BAD_REQUEST,
            "%s has both %s and %s, which overwrite each other; choose with --like %s@%s or --like %s@%s",
            holder, named->packages[0], dialect->packages[0], named->names[0],
            release_text(releases->of[named->library]).text, dialect->names[0], release_text(release).text);
    return release <= 0 || release_row(dialect, release) ||
           fail(error, SAMEPIX_BAD_REQUEST,
                "%s %s is older than any release that samepix knows, and %s has it; choose another, as with "
                "--like %s@%s",
                dialect->names[0], release_text(release).text, holder, dialect->names[0],
                minor_release_text(dialect->releases->number).text);
}

static bool take_release(const struct releases *releases, samepix_spec *spec, samepix_error *error) {
    const struct dialect *named = dialect_of(spec->library), *dialect = installed_as(releases, named);
    if (!check_choice(releases, named, dialect, error))
        return false;
    spec->library = dialect->library;
    spec->release = releases->of[dialect->library];
    if (dialect->wraps && spec->release && releases->of[dialect->wraps->library] > 0)
        spec->torch_release = releases->of[dialect->wraps->library];
    if (!spec->release && releases->is_frozen)
        spec->release = frozen_release(dialect->library);
    return true;
}

/* A mode that only later releases have can mean only those, unless the user chose a library or its release.
 */
static bool take_library_and_release(const struct releases *releases, samepix_spec *spec,
                                     samepix_error *error) {
    if (!dialect_resolve(spec, error))
        return false;
    samepix_spec own = *spec;
    samepix_error unread;
    if (!take_release(releases, &own, error))
        return false;
    if (releases->is_given || dialect_resolve(&own, &unread))
        *spec = own;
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
    if (!spec->release && !(spec->library ? take_release : take_library_and_release)(releases, spec, error))
        return false;
    if (!dialect_resolve(spec, error))
        return false;
    const samepix_spec inner = wrapped_spec(spec);
    warn_if_unknown(&inner, warning);
    warn_if_unknown(spec, warning);
    return true;
}
