/* What a result inherits from its source, so that each loader shows the two alike. */
#ifndef CODECS_METADATA_H
#define CODECS_METADATA_H

#include "codecs/codec.h"

struct metadata_policy {
    enum format format; /* of the result */
    bool strip;
    bool applies_orientation; /* the result was turned by the source's `orientation` */
};

/* Sets all the metadata of `result`, whose model is final. The profile and the times are copied into `icc`.
 */
bool picture_keep_metadata(const struct picture *source, struct picture *result,
                           struct metadata_policy policy, struct buffer *icc, struct notices *notices,
                           samepix_error *error);

/* Keeps the primaries and transfer function of an AVIF or HEIC as a PNG would, unless they show as sRGB. */
void picture_note_code_points(struct picture *picture, unsigned primaries, unsigned transfer);
/* Whether any library would turn or mirror it by its tag. */
bool picture_is_shown_turned(const struct picture *picture);
/* Whether the ICC profile is of the kind that describes pixels of this model. */
bool profile_describes(const struct picture *picture, enum color_model model);
/* Whether a PNG's colour chunks say anything but sRGB. */
bool has_unusual_color_chunks(const struct picture *picture);

#endif
