/* Changes to a recipe, as options and in words. */
#ifndef DIAGNOSE_COMPARE_MEND_CHANGES_H
#define DIAGNOSE_COMPARE_MEND_CHANGES_H

#include "diagnose/compare/causes.h"
#include "diagnose/compare/mend/fit.h"
#include "diagnose/option_set.h"

/* What the recipe does with the photo as it stands. */
struct baseline {
    const struct options *options; /* not finished */
    samepix_spec method;
    struct extent resized, wanted; /* before its crop; of the target */
    struct value_map values;
    bool floors_crop, heeds_tag, has_tag, is_jpeg, has_fast_dct, drafts, is_bgr;
};

enum reframing { FRAME_KEPT, FRAME_CROP, FRAME_SHORT, FRAME_SQUARE, FRAME_STRETCH };

/* All zeros is none. */
struct changes {
    struct method_change {
        const struct dialect *dialect;
        const struct variant *variant; /* NULL keeps the method, but for its release */
        bool in_floats;
        samepix_release release;
    } method;
    struct frame_change {
        enum reframing kind;
        int32_t side;
    } frame;
    /* Each of these takes the other choice. */
    bool crop_offset, exif, dct, draft;
};

/* The fewer, the simpler the explanation. */
int changes_count(const struct baseline *baseline, const struct changes *changes);
void changes_add_options(const struct baseline *baseline, const struct changes *changes,
                         struct option_set *options);
/* `alike` names the other libraries that give the same pixels. */
void changes_add_causes(const struct baseline *baseline, const struct changes *changes, const char *alike,
                        struct causes *causes);
/* Adds the mirror, the order of the channels and the normalisation that a fit shows. */
void fit_add_changes(const struct baseline *baseline, const struct fit_target *target,
                     const struct likeness *fit, struct option_set *options, struct causes *causes);

#endif
