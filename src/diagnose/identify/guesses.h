/* The options that identify tries, part by part. Simpler ones come first. */
#ifndef DIAGNOSE_IDENTIFY_GUESSES_H
#define DIAGNOSE_IDENTIFY_GUESSES_H

#include "diagnose/identify/trial.h"
#include "diagnose/option_set.h"

/* A list of distinct sets of options. All zeros is an empty one. A failure sticks. */
struct guesses {
    struct buffer texts, offsets;
    int count;
    bool failed;
};

void guesses_add(struct guesses *guesses, const char *format, ...) PRINTF_LIKE(2);
const char *guess_at(const struct guesses *guesses, int index);
void guesses_free(struct guesses *guesses);

/* Every path of the registry, and the options of single libraries that change a filter. */
void guess_methods(struct guesses *guesses);
/* Ways to get the target's size: stretching, cropping and padding, with and without EXIF rotation. */
void guess_geometries(const struct trials *trials, struct guesses *guesses);
/* `geometry`, and the options that look the same from afar: factors for a size, a floored crop, and --draft.
 */
void guess_look_alikes(const struct trials *trials, const char *geometry, struct guesses *guesses);
void guess_colors(const struct trials *trials, struct guesses *guesses);
/* No scaling, the two ranges, and each preset's mean and std. */
void guess_values(const struct trials *trials, struct guesses *guesses);
/* Adds the --fill that the target's corner shows, if `options` pad. */
void guess_fill(const struct trials *trials, struct option_set *options);

/* An option that changes a result only a little, and so is tried last, on the best candidates. */
struct refinement {
    const char *options;
    bool (*applies)(const struct trials *trials, const struct options *recipe);
    int round; /* those of one round exclude each other */
    /* NULL, or whether it may change the result in another release, though it does not in this one. */
    bool (*may_count_later)(const struct trials *trials, const struct options *recipe);
};

extern const struct refinement refinements[]; /* by round; ends with NULL options */

#endif
