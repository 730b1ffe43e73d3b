/* What other steps share with the warp. */
#ifndef STEPS_WARP_H
#define STEPS_WARP_H

#include "steps/arguments.h"

/* What every warp takes. */
struct sampling {
    samepix_mode mode;
    struct numbers fill;
};

#define WARP_MODES                                                                                           \
    {"nearest", SAMEPIX_NEAREST}, {"bilinear", SAMEPIX_BILINEAR}, {                                          \
        "bicubic", SAMEPIX_BICUBIC                                                                           \
    }
/* For a step whose arguments start with a struct sampling. */
#define SAMPLING_ARGUMENTS(usual, ...)                                                                       \
    {"interpolation", 0, "MODE", "the filter (" usual ")", OPTION_CHOICE, 0, CHOICES(__VA_ARGS__)},          \
        FILL(offsetof(struct sampling, fill))
/* Such a step's `finish`, or a part of it. */
bool finish_sampling(struct step *step, samepix_error *error);

/* `matrix` has the 6 or 8 numbers of Pillow's transform(), which take a point of the result to the image. */
bool resolve_warp(struct resolver *resolver, const struct sampling *sampling, struct numbers matrix,
                  struct extent size);
/* Pillow's rotate(). `centre` may have no numbers. */
bool resolve_rotation(struct resolver *resolver, const struct sampling *sampling, double degrees,
                      bool expands, const struct numbers *centre);

static inline double radians_of(double degrees) {
    return degrees * (M_PI / 180);
}

#endif
