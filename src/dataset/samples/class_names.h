/* From the texts that name classes to labels. Whole numbers are labels as they stand, and words are numbered
 * in sorted order. */
#ifndef DATASET_SAMPLES_CLASS_NAMES_H
#define DATASET_SAMPLES_CLASS_NAMES_H

#include "base/bytes.h"
#include "dataset/common/hash_map.h"

enum class_kind {
    CLASS_NONE, /* a mark for a missing value */
    CLASS_NUMBER,
    CLASS_WORD,
    CLASS_UNFIT, /* a fraction, a list, or a long text */
};

enum class_kind class_kind_of(const char *text);
bool looks_numeric(const char *text);

/* How surely a column's title or a member's key is that of the class. */
enum class_rank { NOT_A_CLASS, KIND_OF_CLASS, USUAL_CLASS, PLAIN_CLASS };
enum class_rank class_rank_of(struct bytes title);
/* Whether a title, a value or a file's name is about train, val and the like. */
bool names_a_split(struct bytes name);
/* Whatever its case and punctuation. `titles` has a space on each side of each. */
bool is_title_among(struct bytes title, const char *titles);

/* The key of the member that most surely holds the class, if it is of at least that rank; else empty. */
struct bytes class_key_in(struct bytes object, enum class_rank least);
/* Fills `text` with what a JSON value says, or the one item of its list, and a NUL. */
bool class_of_json(struct bytes value, struct buffer *text, samepix_error *error);

/* Starts as zeros. */
struct class_names {
    struct buffer names; /* a text for each label, to be freed; none if the classes are numbers */
    struct hash_map labels;
    size_t numbers, words; /* how often each kind was added */
};

static inline size_t class_names_count(const struct class_names *classes) {
    return classes->names.size / sizeof(char *);
}

/* NULL past the last. */
static inline const char *class_name(const struct class_names *classes, size_t label) {
    return label < class_names_count(classes) ? ((char **)classes->names.data)[label] : NULL;
}

/* -1 if it is not there. */
static inline int64_t class_names_find(const struct class_names *classes, const char *name) {
    return hash_map_get(&classes->labels, hash_text(name, 0));
}

/* Gives a name the next label, unless it has one. */
bool class_names_add(struct class_names *classes, const char *name, samepix_error *error);
bool class_names_sort(struct class_names *classes, samepix_error *error);
/* Sorts them or, if they are mostly numbers, forgets them. Fails if they are not plainly distinct classes. */
bool class_names_settle(struct class_names *classes, samepix_error *error);
bool class_names_label(const struct class_names *classes, const char *name, int64_t *label,
                       samepix_error *error);
void class_names_free(struct class_names *classes);

#endif
