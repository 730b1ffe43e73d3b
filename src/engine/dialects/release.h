/* Which release of its library a spec means, and what that release does. */
#ifndef ENGINE_DIALECTS_RELEASE_H
#define ENGINE_DIALECTS_RELEASE_H

#include "engine/dialects/dialect.h"

#define MINOR_RELEASE(release) ((release) / 1000)

struct release_text {
    char text[64];
};

struct release_text release_text(samepix_release release);       /* 13.0.0 */
struct release_text minor_release_text(samepix_release release); /* 13.0 */
/* Reads up to three numbers between dots, and returns how many. Those that are missing count as 0. */
int release_scan(const char **cursor, samepix_release *release);

int32_t release_count(const struct dialect *dialect);
const struct release *newest_release(const struct dialect *dialect);
/* The newest known release that starts with the first `parts` numbers of `prefix`, or else `prefix`. */
samepix_release release_complete(const struct dialect *dialect, samepix_release prefix, int parts);
/* The row whose rules a release gets: the last that is not of a later minor release. NULL if all are. */
const struct release *release_row(const struct dialect *dialect, samepix_release release);
bool release_is_known(const struct dialect *dialect, samepix_release release);
/* The last of the rows from `first` on that have the same modes and rules. */
const struct release *range_end(const struct dialect *dialect, const struct release *first);
/* "9.2-12.1", or "13.0" for a range of one. */
struct release_text range_text(const struct release *first, const struct release *last);

static inline bool release_has(const struct release *release, const struct variant *variant) {
    return release->number >= variant->since;
}

/* Turns SAMEPIX_LATEST_RELEASE into a number and refuses a release that is too old. Zero stays zero. */
bool release_resolve(samepix_spec *spec, samepix_error *error);

/* The rest take a resolved spec. */

/* Never 0: a spec that names none means the newest. */
samepix_release spec_release(const samepix_spec *spec);
const struct release *release_of(const samepix_spec *spec);
/* The same resize, as a wrapper asks it of the library underneath. Any other spec is returned as it is. */
samepix_spec wrapped_spec(const samepix_spec *spec);

static inline bool has_quirk(const samepix_spec *spec, unsigned quirk) {
    return release_of(spec)->quirks & quirk;
}

/* Whether two chains for one input, of one library, do the same arithmetic. */
bool chains_match(const struct chain *first, const struct chain *second);

/* NULL if two releases of a library compute an input of this shape alike; else what differs, such as "which
 * pass runs first". The specs are as dialect_build() takes them. */
const char *release_difference(const samepix_spec *spec, const samepix_spec *in_other_release,
                               samepix_shape input);

#endif
