/* The releases that the user has: --like NAME@RELEASE, and --releases. */
#ifndef RECIPE_RELEASES_H
#define RECIPE_RELEASES_H

#include "base/buffer.h"
#include "engine/dialects/release.h"

/* A package that is listed without one exact release, such as "pillow>=10", and one that is there in two. */
#define RELEASE_UNPINNED (-2)
#define RELEASE_AMBIGUOUS (-3)

/* Plain data. All zeros names nothing. Each release is a number, 0 if the package is absent,
 * SAMEPIX_LATEST_RELEASE or one of those two. */
struct releases {
    bool is_given;
    samepix_release of[LIBRARY_LIMIT]; /* by samepix_library */
    samepix_release transformers, timm, open_clip;
};

/* `text` is "latest", the folder of a Python environment, or a requirements file. */
bool releases_parse(struct releases *releases, const char *text, samepix_error *error);
/* Lines such as "pillow==13.0.0", as pip freeze prints them. Reads no file. */
bool releases_from_text(struct releases *releases, const char *text, size_t size, samepix_error *error);
/* Appends lines that releases_from_text() reads back. */
bool releases_write(const struct releases *releases, struct buffer *text, samepix_error *error);

/* Sets the library and releases of `spec` from NAME, NAME@RELEASE or WRAPPER@RELEASE+NAME@RELEASE. */
bool like_parse(samepix_spec *spec, const char *text, samepix_error *error);
/* The text that like_parse() reads back. With `shortest`, a release that a bare name means is left out. */
struct release_text like_text(const samepix_spec *spec, bool shortest);

/* One sentence that names no file; empty if there is nothing to say. */
struct release_notice {
    char text[400];
};

/* As dialect_resolve(), but a spec that names no release of its own first takes it from `releases`. `warning`
 * tells of a release that samepix does not know, or of a library that the environment lacks. */
bool releases_resolve(const struct releases *releases, samepix_spec *spec, struct release_notice *warning,
                      samepix_error *error);
/* What to say, once, if newest_release_differs() for some input. */
struct release_notice newest_release_note(samepix_library library);

#endif
