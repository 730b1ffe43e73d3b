/* A format of annotations is a file that defines its type, and a row in table.c. */
#ifndef DATASET_ANNOTATIONS_FORMAT_H
#define DATASET_ANNOTATIONS_FORMAT_H

#include "dataset/annotations/annotations.h"
#include "dataset/annotations/rewriter.h"

#define CONVERT_ANNOTATIONS                                                                                  \
    "convert them to COCO, YOLO or Pascal VOC, or give --no-companions for the images alone"

struct set_entry;
struct set_writer;

struct annotation_format {
    const char *extensions; /* in lower case, each between spaces */
    /* `start` has no byte order mark, and may end anywhere. */
    bool (*probe)(const char *name, struct bytes start);
    enum drawn_on drawn_on; /* as its readers take it, if they agree */
    bool has_fractions;     /* and no pixels, so that shapes fit the image either way up */

    /* SCOPE_IMAGE. */
    bool (*rewrite)(struct rewriter *rewriter, struct bytes content, samepix_error *error);
    struct path (*rename)(const char *name, const char *image_name);            /* may be NULL */
    struct row_layout (*survey)(struct rewriter *rewriter, struct bytes files); /* may be NULL */

    /* SCOPE_IMAGES. `index` adds the entries. If they lie in a row, and the text around them can be copied,
     * `put_entry` is enough; else the two after it do the writing. */
    bool (*index)(struct annotation_set *set, samepix_error *error);
    void (*free_index)(void *index);
    /* Of what belongs to an entry, and lies outside its text. May be NULL. */
    uint64_t (*stamp_more)(const struct annotation_set *set, const struct set_entry *entry, uint64_t stamp);
    bool (*put_entry)(struct rewriter *rewriter, const struct annotation_set *set,
                      const struct set_entry *entry, samepix_error *error);
    bool (*put_image)(struct rewriter *rewriter, const struct annotation_set *set, size_t image,
                      samepix_error *error);
    bool (*write)(struct set_writer *writer, samepix_error *error);
    bool (*holds_shapes)(struct bytes content); /* NULL if it always does */
    /* For rows that are not JSON. May be NULL. */
    bool (*find_text)(const struct annotation_set *set, const struct set_entry *entry, const char *key,
                      struct buffer *text, samepix_error *error);

    /* SCOPE_DATASET. The first may be NULL. */
    bool (*describe)(struct bytes content, struct annotation_options *options, samepix_error *error);
    bool (*relink)(struct bytes content, const struct relocation *relocation, struct buffer *output,
                   samepix_error *error);
};

/* What follows the last dot or, for a field's name without one, all of it. */
const char *kind_of_name(const char *name);

#endif
