/* What the names of files and folders say. */
#ifndef DATASET_COMMON_NAMES_H
#define DATASET_COMMON_NAMES_H

#include "base/bytes.h"
#include "base/io/path.h"

/* For qsort() over pointers to texts. */
int compare_texts(const void *a, const void *b);

/* The folder of a file, with its slash; empty for the current one. */
static inline struct bytes folder_bytes(const char *path) {
    return (struct bytes){(const uint8_t *)path, (size_t)(base_name(path) - path)};
}

/* With no links, as far as it exists, and no slash at its end. */
struct path absolute_path(const char *path);
/* An absolute path with its "." and ".." components worked out, whatever the disk holds. */
struct path normal_path(const char *path);
/* These two take absolute paths. A folder lies within itself. */
bool lies_within(const char *path, const char *folder);
struct path path_from(const char *folder, const char *path);

enum split { NO_SPLIT, SPLIT_TRAIN, SPLIT_VALIDATION, SPLIT_TEST };
/* By a word in the name or, if `is_whole`, by the name less any digits, as in train2017. */
enum split split_of_name(struct bytes name, bool is_whole);
/* How many of its words are such as "mask", "labels" and "gt". */
int count_label_words(struct bytes name);
/* How many of those are denied, as in "no_labels" and "unmasked". */
int count_denied_label_words(struct bytes name);
/* How many are such as "labelled", which is said of images as often as of their maps. */
int count_label_participles(struct bytes name);
/* In any letter case. `words` ends with NULL. */
bool contains_any(const char *name, const char *const *words);
/* By its name alone, whether the file may have rows about images. */
bool may_be_table(const char *file);
/* Whether a table of this name is likely to say what the images show, as train.csv and labels/a.txt do. */
bool is_named_as_truth(const char *path);
/* Whether it has a word such as "images" or "rgb". */
bool has_image_word(struct bytes name);

#endif
