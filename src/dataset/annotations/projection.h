/* Where the points of one picture land in another. Coordinates count the edges of pixels. */
#ifndef DATASET_ANNOTATIONS_PROJECTION_H
#define DATASET_ANNOTATIONS_PROJECTION_H

#include "geometry/map.h"

/* The calls of annotations.h replace these, which stay until their last caller has moved. */
#define rewriter_begin old_rewriter_begin
#define rewriter_check old_rewriter_check
#define rewriter_free old_rewriter_free
#define put_into old_put_into
#define put_bytes old_put_bytes
#define put_text old_put_text
#define put_number old_put_number
#define put_list old_put_list
#define put_key old_put_key
#define count_object old_count_object
#define mark_box old_mark_box
#define mark_polygon old_mark_polygon
#define polygon_area old_polygon_area
#define run_lengths_rewrite old_run_lengths_rewrite
#define yolo_next_row old_yolo_next_row
#define yolo_guess_shape old_yolo_guess_shape
#define coco_category old_coco_category
#define coco_rewrite_annotation old_coco_rewrite_annotation

struct projection {
    struct vertex input, output; /* the two sizes */
    bool transposes;             /* x and y change places first */
    struct vertex scale, offset; /* a negative scale mirrors */
    struct bounds visible;       /* the part of the output that shows the input */
};

/* From a stored picture of this size to the upright one. `orientation` is an EXIF tag, or 0. */
struct projection projection_upright(struct vertex stored, int orientation);
/* The way back. */
struct projection projection_stored(struct vertex stored, int orientation);
struct projection projection_then(const struct projection *first, const struct projection *second);

struct vertex project(const struct projection *projection, struct vertex point);
struct bounds project_bounds(const struct projection *projection, struct bounds box);

static inline bool projection_mirrors(const struct projection *projection) {
    return (projection->scale.x * projection->scale.y < 0) != projection->transposes;
}

static inline struct bounds bounds_of_size(struct vertex size) {
    return (struct bounds){0, 0, size.x, size.y};
}

#endif
