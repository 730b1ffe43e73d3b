/* Where earlier releases of transformers, timm and open_clip differ from those that the classes describe. */
#ifndef RECIPE_MODELS_OLDER_H
#define RECIPE_MODELS_OLDER_H

#include "recipe/models/classes.h"

struct older_rule {
    const char *classes; /* with spaces between them */
    unsigned backends;   /* HAS_TORCHVISION, HAS_PIL or both */
    /* Formulas of the settings, which the file's older keys are still among. With none, the rule is followed.
     */
    const char *refused_when;
    const char *defaults;   /* NULL, or JSON members in place of the class's own */
    const char *ignored;    /* NULL, or a key of the file that has no effect */
    samepix_release before; /* unless 0, the first release that a refusal is not about */
};

extern const struct older_rule older_rules[]; /* ends with NULL classes */

/* The next after `rule`, which is NULL at first, that is about this class on this back end. NULL at the end.
 */
const struct older_rule *next_older_rule(const struct older_rule *rule, const struct model_class *class,
                                         unsigned backend);

/* Whether transformers 4 blends a Pillow image's alpha for this class, as 5 does for all. */
bool blends_in_version_4(const struct model_class *class);

#endif
