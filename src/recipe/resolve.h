/* A recipe, an input's header and one call's draws give the resolved steps. */
#ifndef RECIPE_RESOLVE_H
#define RECIPE_RESOLVE_H

#include "base/io/json.h"
#include "recipe/recipe.h"

/* `stored` is as the header has it. If its width is 0, the steps get no sizes. `draws` may be NULL. */
bool recipe_resolve(const struct recipe *recipe, const struct picture *stored, bool can_shrink,
                    const struct draws *draws, struct resolved *resolved, samepix_error *error);

static inline void draws_take_format(struct draws *draws, enum format format) {
    draws->is_for_tensor = !format_is_picture(format);
    draws->loses_tag = codec_of(format)->lacks_metadata;
}

/* The first branch that gives this input a result. */
int resolved_first_view(const struct resolved *resolved);
/* From the input as it is stored to the result of a branch, or its first view. */
void resolved_map(const struct resolved *resolved, int branch, struct map *map);
/* For a manifest: the crops, warps, changes of colour and the like that this input met, each as --step would
 * take it. NULL for lack of memory. */
json_t *resolved_draws(const struct resolved *resolved);

#endif
