/* Whether one file is broken, or is of a kind that common loaders read differently. */
#ifndef TOOLS_CHECK_INSPECTION_H
#define TOOLS_CHECK_INSPECTION_H

#include "dataset/runner/runner.h"
#include "dataset/samples/parts.h"

enum finding {
    FINDING_BROKEN,
    FINDING_UNCHECKED,
    FINDING_DAMAGED,
    FINDING_WRONG_EXTENSION,
    FINDING_EXIF_ROTATION,
    FINDING_CMYK,
    FINDING_16_BIT,
    FINDING_1_BIT,
    FINDING_PALETTE,
    FINDING_ALPHA,
    FINDING_HUGE,
    FINDING_LABEL_MAP,
    FINDING_PACKING,
    FINDING_UNPAIRED,
    FINDING_BAD_PART,
    FINDING_BARE,
    FINDING_KINDS
};
#define FINDING_BIT(finding) (1U << (finding))

extern const struct name finding_names[];
/* What loaders make of such a file, and what to do about it. */
extern const char *const finding_consequences[FINDING_KINDS];

struct inspection {
    unsigned findings;
    enum format format;
    samepix_shape shape;
    int orientation;
    samepix_error error;      /* for FINDING_BROKEN and FINDING_UNCHECKED */
    samepix_error part_error; /* for the last three */
    json_t *notes;            /* on its other fields, or NULL; the caller releases them */
};

/* Memory that one thread uses again and again. It starts as zeros. */
struct inspector {
    struct dataset_reader reader;
    struct parts parts;
    struct buffer row;
};

/* Parts are tried with a recipe that does nothing. */
struct survey {
    struct recipe recipe;
    struct mask_recipes mask_recipes;
    struct pairing pairing;
};

/* Call pairing_close() either way. */
bool survey_open(struct survey *survey, struct dataset *dataset, const struct whole_options *options,
                 int64_t max_pixels, samepix_error *error);

/* Decodes every pixel, a row at a time where the format allows. The turn has an inspector and an inspection.
 */
void inspect_sample(struct turn *turn, const struct survey *survey, const struct decode_options *options);
void inspector_free(struct inspector *inspector);

enum { FINDING_TEXT_SIZE = sizeof(samepix_error) };
const char *finding_text(const struct inspection *inspection, enum finding finding,
                         char text[FINDING_TEXT_SIZE]);

#endif
