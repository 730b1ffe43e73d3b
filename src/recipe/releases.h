/* The releases that the user has: --like NAME@RELEASE, --releases, and the default. */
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
    bool is_given; /* the user chose them, so those of a stored job do not take their place */
    /* samepix 1.0 or 1.1 stored the job or pipeline, so their defaults hold, and an absent library means what
     * its bare name meant to them. */
    bool is_frozen;
    samepix_release of[LIBRARY_LIMIT]; /* by samepix_library */
    samepix_release transformers, timm, open_clip;
};

/* `text` is "latest", the folder of a Python environment, or a requirements file. */
bool releases_parse(struct releases *releases, const char *text, samepix_error *error);
/* Lines such as "pillow==13.0.0", as pip freeze prints them. Reads no file. A first line "# installed" makes
 * them a default, not a choice, and "# frozen" says that samepix 1.1 stored them. */
bool releases_from_text(struct releases *releases, const char *text, size_t size, samepix_error *error);
/* Those that Python imports from a list of folders, written as in PYTHONPATH. */
void releases_on_path(struct releases *releases, const char *folders);
/* The command's default, unless --releases was given: those on $SAMEPIX_PYTHON_PATH, which the command that
 * pip installs sets, else those of $VIRTUAL_ENV, else of $CONDA_PREFIX. What cannot be read is absent. */
void releases_take_installed(struct releases *releases);
/* Makes the releases of a resolved spec those of its library, and of the one that it wraps. */
void releases_note(struct releases *releases, const samepix_spec *spec);
/* What a bare name meant to samepix 1.0 and 1.1. */
samepix_release frozen_release(samepix_library library);
/* Appends lines that releases_from_text() reads back. */
bool releases_write(const struct releases *releases, struct buffer *text, samepix_error *error);

/* Sets the library and releases of `spec` from NAME, NAME@RELEASE or WRAPPER@RELEASE+NAME@RELEASE. */
bool like_parse(samepix_spec *spec, const char *text, samepix_error *error);
/* The text that like_parse() reads back, with the release. */
struct release_text like_of(const samepix_spec *spec);

struct method_text {
    char text[256];
};

/* A resolved spec's library, release, mode and flags, as the command takes them. */
struct method_text method_text(const samepix_spec *spec);

/* One sentence that names no file; empty if there is nothing to say. */
struct release_notice {
    char text[400];
};

/* As dialect_resolve(), but a spec that names no release of its own first takes it from `releases`. `warning`
 * tells of a release that samepix does not know. */
bool releases_resolve(const struct releases *releases, samepix_spec *spec, struct release_notice *warning,
                      samepix_error *error);

#endif
