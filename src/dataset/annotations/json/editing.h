/* Changing parts of JSON text, while the rest keeps its spelling. */
#ifndef DATASET_ANNOTATIONS_JSON_EDITING_H
#define DATASET_ANNOTATIONS_JSON_EDITING_H

#include "base/io/json_scan.h"
#include "dataset/annotations/rewriter.h"

/* Checks a whole file's syntax, and gives its one value. */
bool read_json(struct bytes content, struct bytes *value, samepix_error *error);
bool fail_syntax(struct bytes content, const struct scanner *scanner, samepix_error *error);

/* For probes, whose text may end anywhere. These give all the text from a value on, or nothing. */
struct bytes peek_member(struct bytes object, const char *name);
struct bytes peek_item(struct bytes list);

static inline bool opens_with(struct bytes value, uint8_t letter) {
    return value.size && *value.data == letter;
}

/* Not null, and no empty list. */
bool has_content(struct bytes value);
size_t count_items(struct bytes list);
/* A string's text as it is spelt; any other value as it is. */
struct bytes unquoted(struct bytes value);
/* Some tools write numbers as strings. */
bool read_number(struct bytes value, double *number);
/* Zeros unless both are numbers above 0. */
struct vertex read_size(struct bytes width, struct bytes height);
/* Reads a list of numbers into the rewriter's. */
bool read_numbers(struct rewriter *rewriter, struct scanner *scanner, const double **numbers, size_t *count);
/* Reads a list of [x, y] into the rewriter's polygon. */
bool read_pairs(struct rewriter *rewriter, struct bytes list);

void put_list(struct rewriter *rewriter, const double *values, size_t count, int places);
void put_pairs(struct rewriter *rewriter);
/* A member's key, after its comma or bracket. */
void put_key(struct rewriter *rewriter, const char *before, struct bytes key);
/* Puts nothing if that is what `old` says. Fails if the name is not UTF-8. */
bool put_name(struct rewriter *rewriter, const char *name, struct bytes old, samepix_error *error);

struct editor {
    void *context;
    /* For a member, puts a new value, or nothing to keep the old. For an item, whose `key` is empty, puts
     * nothing to leave it out. */
    bool (*edit)(struct rewriter *rewriter, void *context, struct bytes key, struct bytes value,
                 samepix_error *error);
};

/* An object or a list, whose syntax has been checked. */
bool put_edited(struct rewriter *rewriter, struct bytes value, struct editor editor, samepix_error *error);

/* Words are parted by anything but a letter, and by a capital after a small one. */
bool has_word(struct bytes key, const char *words);
/* Such as "face_box" or "keypoints". */
bool names_shapes(struct bytes key);
/* Whether a member's name, or one inside it, and its numbers suggest a place in an image. */
bool holds_shapes(struct bytes key, struct bytes value);
/* For a member that is to be copied. Fails if it holds shapes that would no longer fit. */
bool check_not_stale(const struct rewriter *rewriter, struct bytes key, struct bytes value,
                     samepix_error *error);
/* Whether no number in it is larger than a fraction of a side can be. */
bool has_only_fractions(struct bytes value);

#endif
