/* Giving label maps and shapes the geometry that their image got. */
#ifndef DATASET_SAMPLES_FOLLOWER_H
#define DATASET_SAMPLES_FOLLOWER_H

#include "dataset/samples/driver.h"
#include "dataset/samples/pairing.h"

/* With the recipe, all that decides one image's geometry. */
struct framing {
    struct extent stored;
    int32_t tag;      /* the file's EXIF orientation; 0 for none */
    int32_t kept_tag; /* the one that the output carries */
    struct draws draws;
};

struct framing framing_of(const struct result *result);

/* What the followers of one recipe share. */
struct mask_recipes {
    struct recipe masks, places; /* the second pads with 0 */
    samepix_error obstacle;      /* has a status if nothing can follow the recipe */
};

void mask_recipes_init(struct mask_recipes *recipes, const struct recipe *recipe, double fill);

/* Serves one thread. It starts as zeros. */
struct follower {
    const struct mask_recipes *recipes;
    const struct pairing *pairing;
    struct pipeline masks, places;
    struct annotator annotator;
    struct buffer file, decoded, turned;

    /* Set by follower_aim(). */
    size_t index;
    struct framing framing;
    struct annotated_image image;
    const char *listed_mask; /* the name of the mask that a catalog's annotations describe */
};

void follower_init(struct follower *follower, const struct mask_recipes *recipes,
                   const struct pairing *pairing);
/* It can go on working. */
void follower_free(struct follower *follower);

/* `name` is the image's new one, and may be NULL. */
bool follower_aim(struct follower *follower, size_t index, const struct framing *framing, const char *name,
                  samepix_error *error);
/* Whether a picture or an array is of the image's size, either way up. */
bool follower_fits(const struct follower *follower, samepix_shape shape);
/* Reads a mask's header. The caller closes the decoder. */
struct decoder *follower_open(struct follower *follower, struct source *source, samepix_error *error);
/* A mask that was drawn on the upright photo stays upright, if the output keeps its tag. */
bool follower_run(struct follower *follower, struct decoder *mask, enum format format, struct result *result,
                  samepix_error *error);

#endif
