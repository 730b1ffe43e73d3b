/* A COCO file, held as its own text and an index. What samepix does not interpret is copied letter for
 * letter. */
#ifndef DATASET_ANNOTATIONS_COCO_H
#define DATASET_ANNOTATIONS_COCO_H

#include "dataset/annotations/keypoints.h"
#include "dataset/annotations/rewriter.h"
#include "dataset/common/hash_map.h"

enum { COCO_NONE = -1 };

struct coco_image {
    struct bytes text;
    size_t name;        /* in `names`: its file_name or, as in LVIS, its coco_url */
    struct vertex size; /* zeros if it is not given */
    int64_t first_annotation;
};

struct coco_annotation {
    struct bytes text;
    int64_t image; /* COCO_NONE if no image has its image_id */
    int64_t next;  /* of the same image */
};

struct coco_category {
    struct bytes text;
    size_t name;   /* in `names` */
    int64_t order; /* in `orders`, if its keypoints have a left and a right */
};

/* Starts as zeros. The buffers are arrays. */
struct coco {
    struct bytes file, image_list, annotation_list;
    struct buffer images, annotations, categories, orders, names;
    struct hash_map category_ids;
    uint64_t categories_hash;
    int64_t orphans;    /* annotations of no image */
    bool has_mixed_ids; /* an image_id is a string and its id a number, or the reverse */
};

/* `file` must outlive the index. Call coco_free() either way. */
bool coco_parse(struct coco *coco, struct bytes file, samepix_error *error);
void coco_free(struct coco *coco);

static inline size_t coco_image_count(const struct coco *coco) {
    return coco->images.size / sizeof(struct coco_image);
}

static inline const struct coco_image *coco_image(const struct coco *coco, size_t image) {
    return (const struct coco_image *)coco->images.data + image;
}

static inline const struct coco_annotation *coco_annotation(const struct coco *coco, int64_t annotation) {
    return (const struct coco_annotation *)coco->annotations.data + annotation;
}

static inline const char *coco_name(const struct coco *coco, size_t name) {
    return (const char *)coco->names.data + name;
}

/* By the JSON text of its id; NULL if there is none. */
const struct coco_category *coco_category(const struct coco *coco, struct bytes id);
/* Changes with the image's entry, its annotations and the categories. */
uint64_t coco_image_hash(const struct coco *coco, size_t image, uint64_t seed);

/* coco_object.c: puts `before` and one annotation, unless the crop removes it, and counts it. A mark's class
 * is the index of its category, or COCO_NONE. */
bool coco_rewrite_annotation(const struct coco *coco, struct bytes annotation, const char *before,
                             const struct keypoint_order *mirrored, struct rewriter *rewriter,
                             samepix_error *error);

/* coco_write.c */
/* Puts a COCO file of this image alone, with the categories that it uses. `name` is its new file_name, or
 * NULL. */
bool coco_rewrite_image(const struct coco *coco, size_t image, const char *name,
                        const struct keypoint_order *mirrored, struct rewriter *rewriter,
                        samepix_error *error);

struct coco_output {
    void *context;
    /* Sets the rewriter's projection for an image, and if `name` is given, the new file_name or NULL. False
     * to leave the image out. */
    bool (*prepare)(void *context, size_t image, struct rewriter *rewriter, const char **name);
    bool (*write)(void *context, struct bytes piece, samepix_error *error);
};

/* The whole file, in its own order. */
bool coco_write(const struct coco *coco, const struct coco_output *output,
                const struct keypoint_order *mirrored, struct rewriter *rewriter, samepix_error *error);

#endif
