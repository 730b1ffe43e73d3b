#include "engine/dialects/release.h"

#include <stdio.h>

struct release_text release_text(samepix_release release) {
    struct release_text text;
    snprintf(text.text, sizeof text.text, "%d.%d.%d", release / 1000000, release / 1000 % 1000,
             release % 1000);
    return text;
}

struct release_text minor_release_text(samepix_release release) {
    struct release_text text = release_text(release);
    *strrchr(text.text, '.') = '\0';
    return text;
}

static bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

int release_scan(const char **cursor, samepix_release *release) {
    int32_t numbers[3] = {0};
    int parts = 0;
    for (const char *at = *cursor; parts < 3 && is_digit(*at); at += *at == '.') {
        for (; is_digit(*at); at++)
            if ((numbers[parts] = numbers[parts] * 10 + (*at - '0')) > 999)
                return 0;
        parts++;
        *cursor = at;
    }
    *release = SAMEPIX_RELEASE(numbers[0], numbers[1], numbers[2]);
    return parts;
}

int32_t release_count(const struct dialect *dialect) {
    int32_t count = 0;
    while (dialect->releases[count].number)
        count++;
    return count;
}

const struct release *newest_release(const struct dialect *dialect) {
    return &dialect->releases[release_count(dialect) - 1];
}

samepix_release release_complete(const struct dialect *dialect, samepix_release prefix, int parts) {
    const int32_t unit = parts == 1 ? SAMEPIX_RELEASE(1, 0, 0) : parts == 2 ? SAMEPIX_RELEASE(0, 1, 0) : 1;
    samepix_release found = prefix;
    for (const struct release *row = dialect->releases; row->number; row++)
        if (row->number / unit == prefix / unit)
            found = row->number;
    return found;
}

const struct release *release_row(const struct dialect *dialect, samepix_release release) {
    const struct release *found = NULL;
    for (const struct release *row = dialect->releases;
         row->number && MINOR_RELEASE(row->number) <= MINOR_RELEASE(release); row++)
        found = row;
    return found;
}

bool release_is_known(const struct dialect *dialect, samepix_release release) {
    const struct release *row = release_row(dialect, release);
    return row && release <= row->number;
}

static bool same_rules(const struct dialect *dialect, const struct release *a, const struct release *b) {
    for (const struct variant *variant = dialect->variants; variant->mode; variant++)
        if (release_has(a, variant) != release_has(b, variant))
            return false;
    return a->quirks == b->quirks && a->default_antialias == b->default_antialias &&
           (!dialect->wraps || release_row(dialect->wraps, a->wrapped)->quirks ==
                                   release_row(dialect->wraps, b->wrapped)->quirks);
}

const struct release *range_end(const struct dialect *dialect, const struct release *first) {
    const struct release *last = first;
    while (last[1].number && same_rules(dialect, first, last + 1))
        last++;
    return last;
}

struct release_text range_text(const struct release *first, const struct release *last) {
    struct release_text text = minor_release_text(first->number);
    const size_t length = strlen(text.text);
    if (last != first)
        snprintf(text.text + length, sizeof text.text - length, "-%.15s",
                 minor_release_text(last->number).text);
    return text;
}

static bool resolve_number(const struct dialect *dialect, samepix_release *release, samepix_error *error) {
    if (*release == SAMEPIX_LATEST_RELEASE)
        *release = newest_release(dialect)->number;
    if (*release < 0)
        return fail(error, SAMEPIX_BAD_REQUEST, "the spec holds a release below zero");
    if (!*release || release_row(dialect, *release))
        return true;
    return fail(error, SAMEPIX_BAD_REQUEST, "%s %s is older than any release that samepix knows: %s",
                dialect->names[0], release_text(*release).text,
                range_text(dialect->releases, newest_release(dialect)).text);
}

bool release_resolve(samepix_spec *spec, samepix_error *error) {
    const struct dialect *dialect = dialect_of(spec->library);
    if (spec->torch_release && !(dialect && dialect->wraps))
        return fail(error, SAMEPIX_BAD_REQUEST, "only a library that wraps torch takes a torch release");
    if (!dialect)
        return !spec->release || spec->release == SAMEPIX_LATEST_RELEASE ||
               fail(error, SAMEPIX_BAD_REQUEST, "the spec has a release but no library");
    return resolve_number(dialect, &spec->release, error) &&
           (!dialect->wraps || resolve_number(dialect->wraps, &spec->torch_release, error));
}

samepix_release spec_release(const samepix_spec *spec) {
    return spec->release ? spec->release : newest_release(dialect_of(spec->library))->number;
}

const struct release *release_of(const samepix_spec *spec) {
    return release_row(dialect_of(spec->library), spec_release(spec));
}

samepix_spec wrapped_spec(const samepix_spec *spec) {
    const struct dialect *wrapped = dialect_of(spec->library)->wraps;
    samepix_spec inner = *spec;
    if (wrapped) {
        inner.library = wrapped->library;
        inner.release = spec->torch_release ? spec->torch_release : release_of(spec)->wrapped;
        inner.torch_release = 0;
    }
    return inner;
}
