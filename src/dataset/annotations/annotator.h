/* What happened to an image, and the workspace in which its annotations follow it. */
#ifndef DATASET_ANNOTATIONS_ANNOTATOR_H
#define DATASET_ANNOTATIONS_ANNOTATOR_H

#include "dataset/annotations/keypoints.h"
#include "dataset/common/hash_map.h"
#include "geometry/map.h"

/* Which way up an image with an EXIF orientation was when it was annotated. */
enum drawn_on { DRAWN_ON_USUAL, DRAWN_ON_STORED, DRAWN_ON_UPRIGHT };

/* All zeros leaves everything to be told from the files. */
struct annotation_options {
    enum drawn_on drawn_on;
    struct keypoint_options keypoints;
    bool is_described; /* by a file that would have given the keypoints' shape, were there any */
};

struct annotated_image {
    struct map map;        /* from the pixels as the input stores them, to those that the output stores */
    int32_t tag, kept_tag; /* the EXIF orientations of the input and the output; 0 or 1 for none */
    const char *name;      /* the new one, for the file to call it by; NULL to keep the old */
    const struct annotation_options *options;
    struct row_layout peers; /* as the files of its folder show it together */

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
    struct vertex from, to;
    char title[24]; /* of a MARK_CLASS */
};

/* Starts as zeros, and serves one thread. */
struct annotator {
    bool draws; /* fills `marks` */

    /* The results of the last call. */
    struct buffer text, marks;
    struct object_counts counts;
    bool is_upright; /* the shapes were drawn on the upright photo, and so are the marks */

    struct rewriter *rewriter;
};

/* It can go on working. */
void annotator_free(struct annotator *annotator);

#endif
