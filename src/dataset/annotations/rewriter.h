/* What YOLO and COCO share while the annotations of one image are rewritten. */
#ifndef DATASET_ANNOTATIONS_REWRITER_H
#define DATASET_ANNOTATIONS_REWRITER_H

#include "base/bytes.h"
#include "base/notices.h"
#include "dataset/annotations/clip.h"

struct object_counts {
    int64_t kept, clipped, dropped; /* the clipped are among the kept */
};

/* Nearest-neighbour resizing, as the place in the input of each column and row of the output; -1 in padding.
 * If the projection transposes, a column's place is an input row. */
struct pixel_map {
    const int32_t *columns, *rows;
};

/* Something that was written, in pixels of the output, for a preview to draw. */
struct mark {
    enum mark_kind { MARK_AREA, MARK_LINE, MARK_CLASS, MARK_DOT } kind; /* from the lowest layer up */
    int64_t class;
    struct vertex from, to;
};

/* Starts as zeros, and serves one image after another. */
struct rewriter {
    struct projection projection;
    /* Called only for run-length masks. */
    bool (*find_map)(void *context, struct pixel_map *map, samepix_error *error);
    void *context;
    bool draws; /* fills `marks` */

    struct buffer text, marks;
    struct object_counts counts;
    struct notices notices;

    bool lacks_memory; /* something that was put is missing */
    struct polygon polygon;
    struct buffer numbers, words, shape_text, runs, pixels;
};

/* Empties the results. */
void rewriter_begin(struct rewriter *rewriter, const struct projection *projection);
/* Fails if any of the put_ and mark_ calls did. */
bool rewriter_check(const struct rewriter *rewriter, samepix_error *error);
void rewriter_free(struct rewriter *rewriter);

void put_into(struct rewriter *rewriter, struct buffer *buffer, const void *bytes, size_t size);
/* These append to `text`. */
void put_bytes(struct rewriter *rewriter, struct bytes bytes);
void put_text(struct rewriter *rewriter, const char *text);
void put_number(struct rewriter *rewriter, double value, int places);
/* For JSON: an array of numbers, and a member's key after its comma or bracket. */
void put_list(struct rewriter *rewriter, const double *values, size_t count, int places);
void put_key(struct rewriter *rewriter, const char *before, struct bytes key);

void count_object(struct rewriter *rewriter, enum cut cut);

void mark(struct rewriter *rewriter, enum mark_kind kind, int64_t class, struct vertex from,
          struct vertex to);
void mark_box(struct rewriter *rewriter, int64_t class, struct bounds box);
/* The one in `polygon`. */
void mark_polygon(struct rewriter *rewriter, int64_t class);

#endif
