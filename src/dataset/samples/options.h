/* What belongs to a sample beside its image, and where that goes. */
#ifndef DATASET_SAMPLES_OPTIONS_H
#define DATASET_SAMPLES_OPTIONS_H

#include "base/option.h"
#include "dataset/annotations/annotations.h"
#include "dataset/inputs/dataset.h"

extern const struct name drawn_on_names[], box_format_names[];

/* Each text may be NULL. */
struct whole_options {
    const char *masks, *mask_keys;
    const char *annotations, *annotations_key;
    samepix_switch companions; /* unset: they travel where the output can hold them */
    struct annotation_options reading;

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
           options->companions == SAMEPIX_ON || options->masks_output || options->annotations_output ||
           options->preview;
}

/* Takes the next name off a list with commas. `*keys` may be NULL. */
bool next_key(const char **keys, struct bytes *key);
/* The whole name of a field, or the name without its image extension. */
bool key_names_field(struct bytes key, struct bytes field);
bool keys_name_field(const char *keys, const char *field);

/* The names in --image-key after the first. */
static inline const char *further_image_keys(const struct shard_options *options) {
    return options->image_key ? strchr(options->image_key, ',') : NULL;
}

/* What the keys make of a field. */
enum role role_by_keys(const struct whole_options *options, const struct shard_options *shards,
                       const char *field);
/* The length of a path up to the stem that it shares with its companions. With --image-key left,right, that
 * of a.left.png is a. */
size_t sample_stem_length(const struct shard_options *options, const char *path);

#endif
