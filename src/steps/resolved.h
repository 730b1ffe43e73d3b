/* Resolved steps are those that one input meets, with their real sizes and with every draw made. Plans,
 * explain and the manifest all read them. */
#ifndef STEPS_RESOLVED_H
#define STEPS_RESOLVED_H

#include "base/notices.h"
#include "geometry/map.h"
#include "steps/random.h"

enum { MAX_BRANCHES = 8, MAX_RESOLVED_STEPS = 64, RESOLVED_ARGUMENT_BYTES = 192, DRAWN_BYTES = 16384 };

/* One step may resolve to several of other types, as RandAugment does. */
struct resolved_step {
    const struct step *step; /* that it came from */
    const struct step_type *type;
    enum style style;
    struct extent size; /* after it */
    int32_t left, top;  /* of the image in a region or frame: below 0 for a crop, above for padding */
    bool grows;         /* a frame is larger than the image on some axis */
    bool is_done;       /* by the way that the input is turned, or by the frame that joins it */
    bool is_as_given;   /* for lack of the input's size, it is not resolved */
    int32_t drawn;      /* where it has more to keep, in `drawn` of struct resolved */
    union {
        enum color color;    /* of a conversion */
        samepix_spec method; /* of a resize, with its sizes; nearest for samples that cannot be blended */
        samepix_flip flip;
        _Alignas(double) unsigned char arguments[RESOLVED_ARGUMENT_BYTES]; /* as its type declares them */
    };
};

/* The last resize, and where its result lies in the output before a flip. */
struct placement {
    struct extent resized, output;
    int32_t left, top;
    double factor_x, factor_y; /* as a size rule gives them */
};

/* What manifests and the C API say of a map: x' = x * scale_x + offset_x, on the edges of the upright input's
 * pixels. A flip makes a scale negative. */
struct mapping {
    struct extent input;
    double scale_x, scale_y, offset_x, offset_y;
    int orientation;       /* that made the input upright; 0 if it was not turned */
    samepix_window region; /* all zeros for none */
    samepix_flip flip;     /* SAMEPIX_FLIP_DEFAULT for none */
    samepix_window shown;  /* the part of the output that is not padding */
    bool is_warped;        /* no scale and offset can say it, and all four are 0 */
};

struct resolved_branch {
    int first_step, step_count;
    bool is_skipped;      /* it makes nothing of this input, and has no steps */
    samepix_window cells; /* those of the split that it reads; else the one at 0, 0 */
    struct extent input;  /* of each */
    struct placement placement;
    struct mapping mapping;
    enum color_model model;
    struct map map; /* from the upright input */
};

struct recipe;

struct resolved {
    const struct recipe *recipe;
    bool heeds_tag;
    int orientation; /* to apply, or 0 */
    int shrink;      /* the decoder's denominator: 1, 2, 4 or 8 */
    struct notices notices;
    struct extent model_input; /* the upright input's size, or its region's */
    struct cells cells;        /* of the recipe's split; zeros if it does not cut this input */
    int step_count;
    size_t drawn_bytes;
    struct resolved_branch branches[MAX_BRANCHES]; /* as the recipe's */
    struct resolved_step steps[MAX_RESOLVED_STEPS];
    _Alignas(double) unsigned char drawn[DRAWN_BYTES];
};

/* Among the notices, when the mode gives way to nearest. */
#define NEAREST_BILEVEL_NOTICE                                                                               \
    "a 1-bit image is resized with nearest; add --color gray or --color rgb to filter it"
#define NEAREST_PALETTE_NOTICE                                                                               \
    "a palette image is resized with nearest; add --color rgb to use the mode given"

/* The first resolved step of that kind that is not idle, or else the first; or NULL. */
const struct resolved_step *resolved_find(const struct resolved *resolved, enum step_kind kind);

/* Whether it needs the whole image, and so ends a plan. */
static inline bool step_applies(const struct resolved_step *step) {
    return (step->type->apply || step->type->table) && !step->is_done;
}

#endif
