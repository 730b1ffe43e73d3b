/* One input through several sets of options, or two files: the differences from the first. */
#ifndef DIAGNOSE_COMPARE_COMPARISON_H
#define DIAGNOSE_COMPARE_COMPARISON_H

#include "diagnose/compare/causes.h"
#include "diagnose/held_image.h"

enum { MAX_CONTENDERS = 16, CONTENDER_NAME_BYTES = 64 };

struct contender {
    char name[CONTENDER_NAME_BYTES]; /* short, for sentences */
    struct options options;          /* finished */
    struct recipe recipe;
    bool antialias_was_given;
    bool is_file;            /* a result already; the options only say how to read it */
    const char *tensor_name; /* which of that file's tensors; may be NULL */
};

/* Those that are common to all results are for the ones that run torch. */
void drop_torch_settings(samepix_spec *method);
/* `options` go on top of the unfinished recipe `common`. */
bool contender_init(struct contender *contender, const char *options, const struct options *common,
                    samepix_error *error);

/* Of its first resize. */
const samepix_spec *contender_method(const struct contender *contender);

struct verdict {
    bool comparable; /* the shapes agree; `difference` is zeros if not */
    struct difference difference;
    struct causes causes;
};

static inline bool verdict_is_identical(const struct verdict *verdict) {
    return verdict->comparable && !verdict->difference.differing;
}

/* Serves one thread. Images and verdicts are valid until its next use; verdict 0 is the first's own. */
struct comparison {
    const struct contender *contenders;
    int count;
    const struct image *images[MAX_CONTENDERS];
    struct verdict verdicts[MAX_CONTENDERS];
    const char *damage[2]; /* that was read through, in each input */
    struct notices notices;
    struct source source, second_source; /* of the first input, and of a pair's other one */
    struct held_image files[2];
    enum layout layouts[2]; /* of those that are tensors of several channels */
    struct result results[MAX_CONTENDERS];
    struct pipeline pipelines[];
};

/* The contenders must outlive it. NULL for lack of memory. */
struct comparison *comparison_create(const struct contender *contenders, int count, samepix_error *error);
void comparison_free(struct comparison *comparison);

/* Leaves the file's bytes in `source`. */
bool comparison_run_source(struct comparison *comparison, struct source *source, samepix_error *error);
bool comparison_run_image(struct comparison *comparison, const struct image *image, samepix_error *error);
/* For two contenders, of which the second is a file. If the first is not, it processes the first input.
 * `culprit` gets the index of the input that failed. */
bool comparison_run_pair(struct comparison *comparison, const samepix_input inputs[2], int *culprit,
                         samepix_error *error);

#endif
