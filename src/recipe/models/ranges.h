/* Every setting that a formula may name, with the values that it may have. */
#ifndef RECIPE_MODELS_RANGES_H
#define RECIPE_MODELS_RANGES_H

#include "base/common.h"

enum domain { DOMAIN_SWITCH, DOMAIN_WHOLE, DOMAIN_REAL };

struct setting_range {
    const char *names; /* with spaces between them */
    enum domain domain;
    double low, high;
};

/* NULL for a name that is not declared. It may be that of a part, as "size.height" is, or of one word of a
 * text setting, as "crop_mode.border" is. */
const struct setting_range *setting_range_of(const char *name);

/* Whether the first `length` characters of `word` are one of `words`, which have spaces between them. */
bool is_among_words(const char *words, const char *word, size_t length);

#endif
