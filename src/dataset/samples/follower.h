/* Giving label maps and points the geometry that their image got. */
#ifndef DATASET_SAMPLES_FOLLOWER_H
#define DATASET_SAMPLES_FOLLOWER_H

#include "dataset/annotations/rewriter.h"
#include "dataset/common/hash_map.h"
#include "dataset/samples/options.h"
#include "pipeline/pipeline.h"

/* With the recipe, all that decides one image's geometry. */
struct framing {
    struct extent stored;
    int32_t tag;      /* the file's EXIF orientation; 0 for none */
    int32_t kept_tag; /* the one that the output carries */
    samepix_window region;
    int32_t flip; /* a samepix_flip */
};

struct framing framing_of(const struct result *result);
struct draws framing_draws(const struct framing *framing);
/* Whether something of this size was drawn on the image once upright. A size of zeros is unknown. Fails if it
 * fits the image neither way, with a message that starts with its size. */
bool framing_is_upright(const struct framing *framing, struct vertex size, enum drawn_on drawn_on,
                        bool *is_upright, struct notices *notices, samepix_error *error);

/* What the followers of one recipe share. */
struct mask_recipes {
    struct recipe masks, places; /* the second pads with 0 */
};

bool mask_recipes_init(struct mask_recipes *recipes, const struct recipe *recipe, double fill,
                       samepix_error *error);

/* Serves one thread. */
struct follower {
    struct pipeline masks, places;
    struct rewriter rewriter;
    /* Set by follower_aim(). */
    struct framing framing;
    bool is_upright;

    struct buffer decoded, turned;
    struct hash_map map_places; /* in `maps`, by their framing */
    struct buffer maps;
};

void follower_init(struct follower *follower, const struct mask_recipes *recipes);
/* It can go on working. */
void follower_free(struct follower *follower);

/* Sets the rewriter's projection. What was drawn upright stays so, if the output keeps its tag. */
bool follower_aim(struct follower *follower, const struct framing *framing, bool is_upright,
                  samepix_error *error);
/* Runs a mask of the size that it is aimed at. */
bool follower_run(struct follower *follower, struct decoder *mask, enum format format, struct result *result,
                  samepix_error *error);

#endif
