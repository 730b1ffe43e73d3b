/* Libraries that a build may lack. Each is loaded when a file first needs it, since linking them all would
 * double the time that the command takes for a small JPEG. With LINK_ALL they are linked in the ordinary way.
 */
#ifndef CODECS_OPTIONAL_H
#define CODECS_OPTIONAL_H

#include <stdatomic.h>

#include "base/error.h"

#if !defined(WITHOUT_WEBP) && __has_include(<webp/demux.h>) && __has_include(<webp/mux.h>)
#define HAVE_WEBP
#endif
#if !defined(WITHOUT_GIF) && __has_include(<gif_lib.h>)
#define HAVE_GIF
#endif
#if !defined(WITHOUT_AVIF) && __has_include(<avif/avif.h>)
#include <avif/avif.h>
#if AVIF_VERSION_MAJOR || AVIF_VERSION_MINOR >= 11
#define HAVE_AVIF
#endif
#endif
#if !defined(WITHOUT_HEIF) && __has_include(<libheif/heif_version.h>)
#include <libheif/heif_version.h>
#if LIBHEIF_NUMERIC_VERSION >= (1 << 24 | 14 << 16)
#define HAVE_HEIF
#endif
#endif
#if !defined(WITHOUT_LCMS) && __has_include(<lcms2.h>)
#define HAVE_LCMS
#endif
#if !defined(WITHOUT_TIFF) && __has_include(<tiffvers.h>)
#include <tiffvers.h>
/* Release 4.5 has the first error handlers that are not global. */
#if TIFFLIB_VERSION >= 20221213
#define HAVE_TIFF
#endif
#endif

/* A struct with a pointer for each function in a list: struct calls { EACH_CALL(POINTER_TO) }. */
#define POINTER_TO(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */

/* Defines `calls`, and CALLS_load(), which must have succeeded before any of them is used. */
#ifdef LINK_ALL
#define ADDRESS_OF(name) name,
#define DEFINE_LIBRARY(calls, EACH_CALL, soname)                                                             \
    struct calls calls = {EACH_CALL(ADDRESS_OF)};                                                            \
    bool calls##_load(samepix_error *error) {                                                                \
        return true;                                                                                         \
    }
#else
#define NAME_OF_CALL(name) #name,
#define DEFINE_LIBRARY(calls, EACH_CALL, soname)                                                             \
    struct calls calls;                                                                                      \
    bool calls##_load(samepix_error *error) {                                                                \
        static const char *const names[] = {EACH_CALL(NAME_OF_CALL) NULL};                                   \
        static atomic_int state;                                                                             \
        return library_load(soname, names, &(calls), &state, error);                                         \
    }
#endif

bool library_load(const char *soname, const char *const *names, void *calls, atomic_int *state,
                  samepix_error *error);

#define fail_not_built(error, what, library)                                                                 \
    fail(error, SAMEPIX_UNAVAILABLE, "%s needs %s, and this samepix was built without it", what, library)

#endif
