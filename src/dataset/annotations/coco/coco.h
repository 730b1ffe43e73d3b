/* COCO's JSON. Each of its images is an entry of the set, whose `place` is its first annotation. What samepix
 * does not interpret is copied letter for letter. */
#ifndef DATASET_ANNOTATIONS_COCO_COCO_H
#define DATASET_ANNOTATIONS_COCO_COCO_H

#include "dataset/annotations/json/editing.h"
#include "dataset/annotations/set.h"

#define NO_ANNOTATION SIZE_MAX

struct coco_annotation {
    struct bytes text;
    int64_t entry; /* NO_ENTRY if no image has its image_id */
    size_t next;   /* of the same entry */
};

struct coco_category {
    struct bytes text, name;
    int64_t order; /* in `orders`, or -1 if its keypoints have no left and right */
};

/* The buffers are arrays. */
struct coco {
    struct bytes image_list, annotation_list;
    struct buffer annotations, categories, orders;
    struct hash_map category_ids;
};

static inline const struct coco_annotation *coco_annotation(const struct coco *coco, size_t annotation) {
    return annotation == NO_ANNOTATION ? NULL
                                       : (const struct coco_annotation *)coco->annotations.data + annotation;
}

#define FOR_EACH_ANNOTATION(annotation, coco, entry)                                                         \
    for (const struct coco_annotation *(annotation) = coco_annotation(coco, (entry)->place); (annotation);   \
         (annotation) = coco_annotation(coco, (annotation)->next))

/* By the JSON text of its id; NULL if there is none. */
const struct coco_category *coco_category(const struct coco *coco, struct bytes id);

/* object.c: puts one annotation, or nothing if the crop removes it, and counts it. */
bool coco_put_annotation(struct rewriter *rewriter, const struct coco *coco, struct bytes annotation,
                         samepix_error *error);
/* panoptic.c: the same for one that lists the segments of a mask. */
bool coco_put_segments(struct rewriter *rewriter, struct bytes annotation, samepix_error *error);

/* write.c */
bool coco_put_image(struct rewriter *rewriter, const struct annotation_set *set, size_t image,
                    samepix_error *error);
bool coco_write_file(struct set_writer *writer, samepix_error *error);

#endif
