/* Every draw. Steps draw as their libraries do, from the generators of torch, Python and NumPy. */
#ifndef STEPS_RANDOM_H
#define STEPS_RANDOM_H

#include "steps/step.h"

enum { TWISTER_WORDS = 624 };

/* MT19937. */
struct twister {
    uint32_t words[TWISTER_WORDS];
    int position;   /* TWISTER_WORDS if the next draw refills it first */
    uint64_t taken; /* words so far */
    bool has_spare; /* normal values come in pairs */
    double spare;
};

enum generator { TORCH_GENERATOR, PYTHON_GENERATOR, NUMPY_GENERATOR, GENERATOR_COUNT };

/* What only torch itself computes to the bit. */
enum question {
    ASK_EXP,         /* of one binary32 number */
    ASK_GAUSSIAN_V1, /* the weights for a size and a sigma */
    ASK_GAUSSIAN_V2,
    ASK_PERSPECTIVE, /* eight coefficients, for four corners and then their four new places */
};

/* All zeros but for `seed` is what torch.manual_seed(), random.seed() and numpy.random.seed() make of it.
 * They go on from one image to the next. */
struct generators {
    uint64_t seed;
    unsigned ready; /* a bit for each that has its state */
    /* For a host that has the real ones; each may be NULL. The first two return false if they fail. */
    bool (*load)(struct generators *generators, enum generator which); /* before the first draw from one */
    bool (*ask)(struct generators *generators, enum question question, const double *given, double *answer);
    void (*settle)(struct generators *generators, bool is_resolved); /* after an image's last draw */
    bool has_failed;
    struct twister of[GENERATOR_COUNT];
};

/* What may differ from one call to the next. All zeros leaves everything to the recipe. */
struct draws {
    samepix_window region;
    samepix_flip flip;
    int orientation; /* unless 0, in place of the file's, as a mask takes its image's */
    /* Of the image's output. A pipeline sets these if `orientation` is 0. */
    bool is_for_tensor, loses_tag;
    bool has_seed;
    uint64_t seed;
    uint64_t sample;               /* a draw depends only on the seed and this */
    struct generators *generators; /* unless NULL, steps draw from these instead */
    bool is_array;                 /* the input is samples, and no picture's file; a pipeline sets it */
};

/* --random-region and --random-flip have a stream each, so that asking for one does not change the other. All
 * zeros for no region, and SAMEPIX_FLIP_DEFAULT for no flip. */
samepix_window draw_region(const struct region_step *step, const struct draws *draws, uint64_t seed,
                           struct extent image);
samepix_flip draw_flip(const struct flip_step *step, const struct draws *draws, uint64_t seed);
/* What RandomResizedCrop takes if no draw fits. */
samepix_window middle_window(struct extent image, double least_ratio, double most_ratio);

/* For one sample. Sample 0 takes the seed itself. */
void generators_start(struct generators *generators, const struct draws *draws, uint64_t seed);
struct twister *generator_of(struct generators *generators, enum generator which);
/* Whether the host has put its answer in `answer`. */
bool generators_ask(struct generators *generators, enum question question, const double *given,
                    double *answer);

void twister_seed(struct twister *twister, uint32_t seed);
void twister_seed_by_array(struct twister *twister, const uint32_t *key, size_t count);
/* The next `count` words. `words` may be NULL. */
void twister_take(struct twister *twister, uint32_t *words, size_t count);

/* Each is the call of its name. Whole numbers are below `count`. */
float torch_rand(struct generators *generators);
float torch_uniform(struct generators *generators, const double range[2]);
int32_t torch_randint(struct generators *generators, int32_t count);
void torch_randperm(struct generators *generators, int *order, int count);
int torch_multinomial(struct generators *generators, const double *weights, int count);
float torch_normal(struct generators *generators); /* in a tensor of fewer than 16 */
double python_random(struct generators *generators);
double python_uniform(struct generators *generators, double low, double high);
int32_t python_below(struct generators *generators, int32_t count);
double python_gauss(struct generators *generators, double mean, double deviation);
double numpy_random(struct generators *generators);
int32_t numpy_below(struct generators *generators, int32_t count);

/* The bounds of a box's share of an area and of its aspect. */
struct box_bounds {
    struct numbers scale, ratio, log_ratio;
};

#define BOX_BOUNDS(at, usual_scale, usual_ratio)                                                             \
    NUMBERS("scale", "LOW:HIGH", "the share of the area (" usual_scale ")",                                  \
            (at) + offsetof(struct box_bounds, scale), 2, 2),                                                \
        NUMBERS("ratio", "LOW:HIGH", "the aspect (" usual_ratio ")",                                         \
                (at) + offsetof(struct box_bounds, ratio), 2, 2),                                            \
        NUMBERS("log-ratio", "LOW:HIGH", "its logarithms, as the library rounded them",                      \
                (at) + offsetof(struct box_bounds, log_ratio), 2, 2)

bool box_bounds_check(struct box_bounds *bounds, samepix_error *error);
/* One try at a box, whose share of the image is divided by `count`. The aspect is sides[0] over sides[1]. */
void draw_sides(struct generators *generators, enum style style, const struct box_bounds *bounds,
                struct extent image, int count, double sides[2]);
/* The top, and then the left. */
samepix_window draw_place(struct generators *generators, enum style style, struct extent box,
                          struct extent image);

#endif
