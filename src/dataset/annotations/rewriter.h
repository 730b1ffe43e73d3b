/* What all formats share while the annotations of one image are rewritten. */
#ifndef DATASET_ANNOTATIONS_REWRITER_H
#define DATASET_ANNOTATIONS_REWRITER_H

#include "base/bytes.h"
#include "dataset/annotations/annotator.h"

/* The decimals of new coordinates in pixels. */
enum { PIXEL_PLACES = 3 };

/* What a crop did to a shape. One that overhung the input is trimmed by a crop too, but counts as whole. */
enum cut { CUT_NONE, CUT_PART, CUT_ALL };

/* What a trial run saw, to tell which way up the image was. */
struct evidence {
    struct vertex size;  /* as stated; zeros if it is not */
    struct vertex reach; /* the largest coordinates */
};

struct rewriter {
    const struct annotated_image *image;
    const struct annotation_options *options;
    struct map map; /* between the input and the output as they were annotated */
    bool is_upright;
    bool crops, keeps_boxes, mirrors;
    bool stretches;            /* fractions of the sides stay as they are */
    struct evidence *evidence; /* set in a trial run, in which nothing moves */

    bool draws, needs_boxes;
    struct mark object; /* the class and title of the one in hand */
    struct buffer text, marks, names;
    struct box_signs signs;
    struct object_counts counts;
    bool lacks_memory; /* something that was put is missing */

    struct buffer polygon, spare_polygon, numbers, words, new_values, runs, pixels, field_values;
    struct buffer pixel_maps;
    struct hash_map pixel_map_places;
};

/* Takes the annotator's buffers and empties the results. NULL for lack of memory. */
struct rewriter *rewriter_begin(struct annotator *annotator, samepix_error *error);
/* Hands the results back. Returns `done`, unless memory ran out. */
bool rewriter_end(struct annotator *annotator, bool done, samepix_error *error);
/* Fails if any of the put_ and mark_ calls did. */
bool rewriter_check(const struct rewriter *rewriter, samepix_error *error);

/* What was drawn upright stays so, if the output keeps its tag. */
struct map map_as_drawn(const struct annotated_image *image, bool is_upright);
void rewriter_aim(struct rewriter *rewriter, const struct annotated_image *image, bool is_upright);
bool moves_nothing(const struct rewriter *rewriter);
/* Whether the size that a file states for the image is true. Zeros state none. */
bool is_image_size(struct rewriter *rewriter, struct vertex size);
bool check_image_size(struct rewriter *rewriter, struct vertex size, samepix_error *error);

void put_into(struct rewriter *rewriter, struct buffer *buffer, const void *bytes, size_t size);
/* These append to `text`. */
void put_bytes(struct rewriter *rewriter, struct bytes bytes);
void put_range(struct rewriter *rewriter, const uint8_t *start, const uint8_t *end);
void put_text(struct rewriter *rewriter, const char *text);
void put_number(struct rewriter *rewriter, double value, int places);

/* Call it before an object's marks. A negative `class` is made from the title, which is then its name. */
void name_object(struct rewriter *rewriter, int64_t class, struct bytes title);
/* The same for one whose file gives the class a number. */
void number_object(struct rewriter *rewriter, double number, struct bytes title);
void count_object(struct rewriter *rewriter, enum cut cut);

void add_mark(struct rewriter *rewriter, enum mark_kind kind, struct vertex from, struct vertex to);
void mark_box(struct rewriter *rewriter, struct bounds box);
/* The one in `polygon`. */
void mark_outline(struct rewriter *rewriter, bool is_closed, bool has_title);

static inline const uint8_t *end_of(struct bytes bytes) {
    return bytes.data + bytes.size;
}

static inline struct bytes bytes_between(const uint8_t *start, const uint8_t *end) {
    return (struct bytes){start, (size_t)(end - start)};
}

#endif
