/* A file that annotates many images, held as its own text and an index. */
#ifndef DATASET_ANNOTATIONS_SET_H
#define DATASET_ANNOTATIONS_SET_H

#include <pthread.h>

#include "dataset/annotations/format.h"

enum { NO_ENTRY = -1 };

/* A run of the text that is about one image. */
struct set_entry {
    struct bytes text;
    size_t image;
    int64_t next; /* of the same image */
    size_t place; /* for the format's own use */
};

struct set_image {
    size_t name, mask; /* in `names`; the second is 0 for none */
    struct vertex size;
    int64_t first_entry, last_entry;
    enum drawn_on drawn_on; /* once the whole file is being written */
};

/* The buffers are arrays. */
struct annotation_set {
    const struct annotation_format *format;
    struct bytes content; /* without a byte order mark */
    struct buffer entries, images, names;
    struct hash_map images_by_name;
    uint64_t shared_hash; /* of what bears on every image */
    int64_t orphans;
    void *index; /* the format's */

    struct image_survey survey;
    pthread_mutex_t lock;
    bool has_signs;
    unsigned signs;
};

static inline size_t set_entry_count(const struct annotation_set *set) {
    return set->entries.size / sizeof(struct set_entry);
}

static inline struct set_entry *set_entry(const struct annotation_set *set, int64_t entry) {
    return entry == NO_ENTRY ? NULL : (struct set_entry *)set->entries.data + entry;
}

static inline struct set_image *set_image(const struct annotation_set *set, size_t image) {
    return (struct set_image *)set->images.data + image;
}

#define FOR_EACH_ENTRY(entry, set, image)                                                                    \
    for (const struct set_entry *(entry) = set_entry(set, set_image(set, image)->first_entry); (entry);      \
         (entry) = set_entry(set, (entry)->next))

/* Takes its `text` and `place`. Entries of one name make one image. */
bool set_add_entry(struct annotation_set *set, struct set_entry entry, const char *name, struct vertex size,
                   samepix_error *error);
/* A message that starts with the line of that place in `text`. */
bool fail_at_line(struct bytes text, const uint8_t *place, const char *cause, samepix_error *error);

struct set_writer {
    struct annotation_set *set;
    const struct set_output *output;
    struct rewriter *rewriter;
    int64_t aimed_at;
    bool is_kept; /* the image that it is aimed at */
    struct annotated_image annotated;
};

/* Aims the rewriter, and sets `is_kept`. Passes on the text so far, if there is much. */
bool set_writer_aim(struct set_writer *writer, size_t image, samepix_error *error);
/* Passes on the text so far, and then this part of the old file. */
bool set_writer_copy(struct set_writer *writer, const uint8_t *start, const uint8_t *end,
                     samepix_error *error);

#endif
