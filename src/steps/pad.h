#ifndef STEPS_PAD_H
#define STEPS_PAD_H

#include "steps/arguments.h"

struct padding {
    struct numbers sides; /* left, top, right and bottom, once it is finished */
    struct numbers fill;
    int mode; /* an enum border, or PADS_WITH_FILL */
};

enum { PADS_WITH_FILL = -1 };

// clang-format off
#define PADDING_ARGUMENTS \
    NUMBERS("padding", "N[,N[,N,N]]", "all sides; or across and down; or left, top, right and bottom", \
            offsetof(struct padding, sides), 1, 4), \
    FILL(offsetof(struct padding, fill)), \
    {"padding-mode", 0, "MODE", "what shows there (constant)", OPTION_CHOICE, offsetof(struct padding, mode), \
     CHOICES({"constant", PADS_WITH_FILL}, {"edge", BORDER_REPEAT}, {"reflect", BORDER_REFLECT}, \
             {"symmetric", BORDER_MIRROR})}
// clang-format on

/* For a step whose arguments start with a struct padding. */
bool finish_padding(struct step *step, samepix_error *error);
bool resolve_padding(struct resolver *resolver, struct padding padding);

#endif
