/* What happened to an image, and the workspace in which its annotations follow it. */
#ifndef DATASET_ANNOTATIONS_ANNOTATOR_H
#define DATASET_ANNOTATIONS_ANNOTATOR_H

#include "dataset/annotations/keypoints.h"
#include "dataset/common/hash_map.h"
#include "geometry/map.h"

/* Which way up an image with an EXIF orientation was when it was annotated. */
enum drawn_on { DRAWN_ON_USUAL, DRAWN_ON_STORED, DRAWN_ON_UPRIGHT };

/* What a list of four numbers is in a row of metadata. */
enum box_format { BOXES_UNKNOWN, BOXES_BY_SIDES, BOXES_BY_CORNERS, BOXES_BY_CENTRE };

/* What such lists show of that. Starts as zeros. */
struct box_signs {
    int64_t count, not_corners; /* the second cannot be [left, top, right, bottom] */
    bool has_pixels;
    bool overhangs; /* one would leave its image as a corner and sides */
};

void box_signs_add(struct box_signs *sum, struct box_signs more);
enum box_format box_format_shown(struct box_signs signs);

/* -1 unless it is fit to number a class. */
int64_t class_number(double number);

/* All zeros leaves everything to be told from the files. */
struct annotation_options {
    enum drawn_on drawn_on;
    enum box_format box_format;
    struct keypoint_options keypoints;
    bool is_described; /* by a file that would have given the keypoints' shape, were there any */
};

struct annotated_image {
    struct map map;        /* from the pixels as the input stores them, to those that the output stores */
    int32_t tag, kept_tag; /* the EXIF orientations of the input and the output; 0 or 1 for none */
    const char *name;      /* the new one, for the file to call it by; NULL to keep the old */
    const struct annotation_options *options;
    struct row_layout peers;    /* as the files of its folder show it together */
    enum box_format peer_boxes; /* as other samples show it */

    void *context;
    /* For run-length masks. Gives an int32 picture of the size `map.from` the steps that a mask gets, with 0
     * for padding. The result must last until the next call. */
    bool (*move_labels)(void *context, const int32_t *labels, const int32_t **moved, samepix_error *error);
    /* Only where listed_image.mask is set: the new mask as it is written, as packed 8-bit RGB. */
    bool (*read_mask)(void *context, const uint8_t **pixels, struct extent *size, samepix_error *error);
};

struct object_counts {
    int64_t kept, clipped, dropped; /* the clipped are among the kept */
};

/* Something that was written, in pixels of the output as it was annotated, for a preview to draw. */
struct mark {
    enum mark_kind { MARK_AREA, MARK_LINE, MARK_CLASS, MARK_DOT } kind; /* from the lowest layer up */
    int64_t class;                                                      /* chooses its colour */
    int64_t label; /* the number that its file gives the class, or -1 */
    size_t name;   /* 1 + the place of the class's name among the names, if it has no number; else 0 */
    bool is_part;  /* of an object, such as its head */
    struct vertex from, to;
    char title[24]; /* of a MARK_CLASS */
};

/* Starts as zeros, and serves one thread. */
struct annotator {
    bool draws;       /* fills `marks` and `names` */
    bool needs_boxes; /* fails if it cannot tell just where one lies */

    /* The results of the last call. */
    struct buffer text, marks;
    struct buffer names; /* of classes, each with its NUL; those of dropped objects too */
    struct box_signs signs;
    struct object_counts counts;
    bool is_upright; /* the shapes were drawn on the upright photo, and so are the marks */

    struct rewriter *rewriter;
};

/* It can go on working. */
void annotator_free(struct annotator *annotator);

#endif
