/* The files that share an image's stem, such as a.txt and a.seg.png beside a.jpg. */
#ifndef DATASET_SAMPLES_COMPANIONS_H
#define DATASET_SAMPLES_COMPANIONS_H

#include "dataset/inputs/dataset.h"
#include "dataset/samples/options.h"

struct companion {
    size_t sample;
    const struct input *file;
    const char *field; /* what follows the stem and its dot */
};

/* Starts as zeros. */
struct companions {
    struct buffer found;  /* sorted by sample, then by field */
    struct buffer extras; /* the inputs for files that the dataset's listing does not hold as others */
};

/* Takes those out of the dataset's samples that are parts of another: the ones that a key names, and with
 * --companions an array beside a picture. */
bool companions_take_out(struct companions *companions, struct dataset *dataset,
                         const struct whole_options *options, samepix_error *error);
/* After that, for samples in their final order. Claims what it finds. */
bool companions_find(struct companions *companions, struct dataset *dataset,
                     const struct whole_options *options, samepix_error *error);
const struct companion *companions_of(const struct companions *companions, size_t sample, size_t *count);
void companions_free(struct companions *companions);

/* The whole name of a field, or the name without its image extension. */
bool key_names_field(struct bytes key, struct bytes field);
bool keys_name_field(const char *keys, const char *field);
/* The length of a path up to the stem that it shares with its companions. With --image-key left,right, that
 * of a.left.png is a. */
size_t sample_stem_length(const struct dataset *dataset, const char *path);
/* The names in --image-key after the first. */
const char *further_image_keys(const struct dataset *dataset);

#endif
