/* What a file's name and its first lines suggest of whether it is about single images. */
#ifndef DATASET_SAMPLES_TABLES_SIGNS_H
#define DATASET_SAMPLES_TABLES_SIGNS_H

#include "dataset/samples/tables/meaning.h"

/* These take its path below its root. */
/* Whether any column of counts would fit its names, such as 1, or any list of words, such as cat. */
bool has_weak_names(const struct rows *rows, const struct name_index *index);
/* Whether such names are plainly those of images all the same. */
bool is_plainly_about_images(const char *file, const struct rows *rows, const struct meaning *meaning);
/* For one that pairs with nothing. A bare column counts if it has a line for each of `samples`. */
bool may_hold_labels(const char *file, struct bytes content, size_t samples);

#endif
