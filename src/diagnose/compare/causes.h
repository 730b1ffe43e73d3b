/* Why two results differ, in words. */
#ifndef DIAGNOSE_COMPARE_CAUSES_H
#define DIAGNOSE_COMPARE_CAUSES_H

#include "diagnose/compare/difference.h"
#include "diagnose/compare/side.h"

enum { MAX_CAUSES = 16, CAUSE_BYTES = 160 };

/* The weightiest come first. */
struct causes {
    int count;
    struct cause {
        const char *kind; /* one of the names that the manual lists */
        char text[CAUSE_BYTES];
        const char *hint; /* NULL, or the mistake that usually lies behind it */
    } at[MAX_CAUSES];
};

void causes_add(struct causes *causes, const char *kind, const char *format, ...) PRINTF_LIKE(3);
/* For the cause that was added last. */
void causes_hint(struct causes *causes, const char *hint);
void causes_add_mirror(struct causes *causes, samepix_flip flip);
#define CROP_OFFSET_HINT "as when a centre crop's offset is floored in one and rounded in the other"
#define FLOAT_ROUNDING_HINT "float rounding alone"

/* If just one of the sides has a trait, says so of it. */
bool causes_name_odd_one(struct causes *causes, const struct side *first, const struct side *other,
                         bool (*has_trait)(const struct side *), const char *kind, const char *trait);
/* Those in colour, alpha, padding and the scaling of values. */
void causes_from_values(const struct side *first, const struct side *other, struct causes *causes);

/* These two are for results whose weights agree. The second always finds one. */
void causes_from_pass_order(const struct side *first, const struct side *other, struct causes *causes);
void causes_from_arithmetic(const struct side *first, const struct side *other,
                            const struct difference *difference, bool has_negative_weights,
                            struct causes *causes);
/* From the recipes and plans of two results of one input. "X against Y" has `other` first. */
bool causes_from_plans(const struct side *first, const struct side *other,
                       const struct difference *difference, struct causes *causes, samepix_error *error);
/* Whether two float images are no further apart than the same steps in another order would leave them. */
bool is_float_rounding(const struct image *first, const struct image *other,
                       const struct difference *difference);
/* For two images of unknown making. Can find none. */
void causes_from_pixels(const struct image *first, const struct image *other,
                        const struct difference *difference, struct causes *causes);
/* Adds one if the images cannot be compared sample by sample. */
void causes_add_shapes(const struct image *first, const struct image *other, struct causes *causes);

#endif
