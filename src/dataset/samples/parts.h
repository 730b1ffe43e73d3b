/* Converting all of a sample but its first image. */
#ifndef DATASET_SAMPLES_PARTS_H
#define DATASET_SAMPLES_PARTS_H

#include "dataset/samples/follower.h"
#include "dataset/samples/pairing.h"

enum part_kind { PART_MASK, PART_IMAGE, PART_YOLO, PART_COCO, PART_COMPANION };

struct sample_part {
    enum part_kind kind;
    /* Its name in the sample, as it came; empty if it came from a folder of its kind. */
    char field[NAME_MAX + 1];
    enum format format;   /* of a mask or an image */
    struct tensor tensor; /* the type and shape of a mask */
    struct buffer bytes;
};

struct part_request {
    size_t sample;
    struct framing framing;
    enum format image_format, mask_format; /* unknown to follow each input */
    bool keeps_image_bytes;                /* nothing would change them */
    const char *image_name;                /* for COCO's file_name; NULL to keep that */
    struct preview_sheet *sheet;           /* to draw on; may be NULL */
};

/* Serves one thread. */
struct parts {
    const struct pairing *pairing;
    struct follower follower;
    struct pipeline images;
    struct buffer input, storage;

    /* Of the sample in hand. */
    size_t count;
    struct object_counts objects;
    bool lacks_label_file, lacks_keyed_part;
    struct notices notices;
};

void parts_init(struct parts *parts, const struct pairing *pairing, const struct recipe *recipe,
                const struct mask_recipes *mask_recipes);
/* It can go on working. */
void parts_free(struct parts *parts);

/* Takes out of `fields` those that become parts. The message of a failure starts with the part's file or
 * field. */
bool parts_convert(struct parts *parts, const struct part_request *request, struct fields *fields,
                   samepix_error *error);

static inline struct sample_part *parts_at(const struct parts *parts, size_t index) {
    return (struct sample_part *)parts->storage.data + index;
}

/* What the keys make of it. Annotations count as YOLO. */
enum part_kind companion_kind(const struct pairing *pairing, const struct companion *companion);
/* The format that a mask of this one is written in. */
enum format mask_format_for(enum format format);

#endif
