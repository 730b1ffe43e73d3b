/* What belongs to a sample beside its image, and where that goes. */
#ifndef DATASET_SAMPLES_OPTIONS_H
#define DATASET_SAMPLES_OPTIONS_H

#include "base/option.h"
#include "dataset/annotations/keypoints.h"

/* Which way up an image with an EXIF orientation was when it was annotated. */
enum drawn_on { DRAWN_ON_USUAL, DRAWN_ON_STORED, DRAWN_ON_UPRIGHT };
extern const struct name drawn_on_names[];

/* Each text may be NULL. */
struct whole_options {
    const char *masks, *mask_keys;
    const char *annotations, *annotations_key;
    bool companions;
    enum drawn_on drawn_on;
    struct keypoint_options keypoints;

    const char *masks_output, *annotations_output, *preview;
};

/* These fill a struct whole_options. The first is all that reading needs. */
extern const struct option_group whole_input_options, whole_output_options;

static inline bool whole_options_has_masks(const struct whole_options *options) {
    return options->masks || options->mask_keys;
}

static inline bool whole_options_has_annotations(const struct whole_options *options) {
    return options->annotations || options->annotations_key;
}

/* Whether any is given, so that even one image is a dataset. */
static inline bool whole_options_are_used(const struct whole_options *options) {
    return whole_options_has_masks(options) || whole_options_has_annotations(options) ||
           options->companions || options->masks_output || options->annotations_output || options->preview;
}

/* Takes the next name off a list with commas. `*keys` may be NULL. */
bool next_key(const char **keys, struct bytes *key);

#endif
