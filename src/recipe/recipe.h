/* A recipe is everything that decides the bytes made from one input: how to decode it, and an ordered list of
 * steps, which may branch. It is plain data, and points only at constants. */
#ifndef RECIPE_RECIPE_H
#define RECIPE_RECIPE_H

#include "codecs/codec.h"
#include "recipe/output.h"
#include "recipe/releases.h"
#include "steps/resolved.h"

enum { MAX_STEPS = 48, NO_BRANCH = -1, MAX_RECIPE_WARNINGS = 8 };
enum exif_policy { EXIF_IGNORE, EXIF_APPLY, EXIF_APPLY_TO_PICTURES, EXIF_KEEP /* of options alone */ };
extern const struct name exif_names[];

/* Which views of the recipe's split a branch reads. One that is of a size of its own is at an edge. */
enum cell_kind { WHOLE_IMAGE, INNER_CELLS, RIGHT_CELLS, LOWER_CELLS, CORNER_CELL };

/* The first branch reads the input. Each other one reads the result of an earlier one. */
struct branch {
    const char *name; /* of its output; NULL if it feeds others instead */
    int parent;
    int first_step, step_count;
    enum cell_kind cells; /* the four kinds follow each other, and share their steps */
    /* Of an output. */
    samepix_type dtype;
    enum layout layout;
};

struct recipe {
    struct decode_options decode;
    enum exif_policy exif;
    bool
        turns_untagged; /* a picture whose format cannot keep the tag is turned upright, whatever `exif` is */
    bool draft;
    int32_t min_size;
    uint64_t seed;
    samepix_isa isa;
    bool is_mask;       /* the samples are labels, whose values must survive */
    bool guards_labels; /* nobody has said whether they are */
    double mask_fill;   /* the label of their padding */

    struct encode_options encode;
    struct values background; /* behind alpha that the output's format cannot hold */
    bool strip;

    /* To be said once, before any input. */
    int warning_count;
    char warnings[MAX_RECIPE_WARNINGS][256];

    /* Only a model has these, or more than one branch. */
    int output_count;
    struct output outputs[MAX_OUTPUTS];
    const struct split_rule *split;
    struct sizing split_sizing;
    bool flips_input; /* a flip comes after the region, and before all else that moves pixels */

    int branch_count, step_count;
    struct branch branches[MAX_BRANCHES];
    struct step steps[MAX_STEPS];
};

/* With no branch yet. Steps go to the branch that was added last. */
void recipe_init(struct recipe *recipe);
struct branch *recipe_add_branch(struct recipe *recipe, const char *name, int parent);
/* Returns the step, all zeros but for its kind. The options limit the number of steps, so there is room. */
struct step *recipe_add(struct recipe *recipe, enum step_kind kind);
/* An empty text adds none. */
void recipe_warn(struct recipe *recipe, const char *format, ...) PRINTF_LIKE(2);
/* The first step of that kind, or NULL. For a resize, it is the first that resamples, if any does. */
const struct step *recipe_find(const struct recipe *recipe, enum step_kind kind);

struct step_context recipe_context(const struct recipe *recipe);

/* Makes it the recipe for the label maps of its images: the same geometry, by the nearest rule that lines up
 * with each filter, padded with `fill`, and no change to the values or their type. */
bool recipe_turn_to_masks(struct recipe *recipe, double fill, samepix_error *error);

/* Checks that `format` can hold what the recipe makes. */
bool recipe_check_format(const struct recipe *recipe, enum format format, samepix_error *error);
/* The format to write when the user names none: the input's, or .npy if that cannot hold the result. */
enum format recipe_default_format(const struct recipe *recipe, enum format input);

/* The model's output of that name. NULL if there is none, or no name. */
const struct output *recipe_output(const struct recipe *recipe, const char *name);
/* Whether a colour that a file marks as transparent must be decoded as alpha. */
bool recipe_wants_alpha(const struct recipe *recipe);
/* Whether it may move pixels, and whether it may change the values of those that stay. */
bool recipe_changes_geometry(const struct recipe *recipe);
bool recipe_draws_geometry(const struct recipe *recipe);
bool recipe_changes_values(const struct recipe *recipe);
/* Whether what it does to an image may depend on the seed. */
bool recipe_draws(const struct recipe *recipe);
/* Whether its results are no longer levels. */
bool recipe_scales_values(const struct recipe *recipe);

static inline bool recipe_leaves_out(const struct recipe *recipe, samepix_shape input) {
    return MIN(input.width, input.height) < recipe->min_size;
}

#endif
