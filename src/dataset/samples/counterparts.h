/* Pictures that are samples of their own, and yet are trained on together: a sharp one and its blurred,
 * smaller or other form, under one name in folders such as HR/ and LR/, or input/ and target/. */
#ifndef DATASET_SAMPLES_COUNTERPARTS_H
#define DATASET_SAMPLES_COUNTERPARTS_H

#include "dataset/inputs/dataset.h"
#include "steps/resolved.h"

/* Two items, of which the names say that the second is smaller. */
struct scaled_pair {
    uint32_t large, small;
};

/* Lets each share its counterpart's random draws. Appends the scaled pairs, and comes before a shuffle. */
bool counterparts_find(struct dataset *dataset, struct buffer *scaled, samepix_error *error);

/* Whether the name has a word such as "LR", "HR" or "x4". */
bool names_a_scale(const char *name);
/* Fails if one input is a multiple of the other in size, and their results would not show the same part of
 * the scene in that ratio. */
bool check_ratio_stays(const struct mapping *one, struct extent one_result, const struct mapping *other,
                       struct extent other_result, samepix_error *error);

#endif
