/* Converting all of a sample but its first image. */
#ifndef DATASET_SAMPLES_PARTS_H
#define DATASET_SAMPLES_PARTS_H

#include "dataset/samples/follower.h"

struct part {
    enum role role;
    const struct side_file *side; /* NULL for a field of a shard */
    char field[NAME_MAX + 1];     /* its name in the sample, without any change of its format */
    const struct annotation_type *type;
    enum format format;   /* of a mask or an image */
    struct tensor tensor; /* the type and shape of a mask */
    struct buffer bytes;
    bool is_unread; /* its file goes along as it is, and is too large to hold */
};

/* What becomes of the parts that no option names. */
enum carrying {
    CARRIES_ALL,
    CARRIES_GEOMETRY, /* only the sides that have some; all else is left for the account */
};

struct part_request {
    size_t index;
    struct framing framing;
    enum format image_format, mask_format; /* unknown to follow each input */
    enum carrying carrying;
    bool keeps_image_bytes; /* nothing would change them */
    bool copies_files;      /* so that a large one need not be read */
    size_t most_bytes;      /* of a file that must be held; 0 for any */
    /* What annotations are to call the image. `listed` is their name for it, or NULL. May be NULL. */
    struct path (*name_image)(const void *context, const struct part *part, const char *listed);
    const void *context;
    struct preview_sheet *sheet;   /* to draw on; may be NULL */
    struct buffer *boxes;          /* to append them to; may be NULL */
    struct box_findings *findings; /* to fill; may be NULL */
    unsigned unwanted;             /* a bit for each role that is not converted */
    const struct result *first;    /* of the sample's own image; may be NULL */
};

/* Serves one thread. It starts as zeros. */
struct parts {
    struct follower follower;
    struct pipeline images;
    struct looker looker;
    struct buffer input, storage;

    /* Of the sample in hand. */
    size_t count;
    struct object_counts objects;
    bool has_objects, lacks_label_file, lacks_keyed_part;
    int64_t left_files;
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

static inline struct part *parts_at(const struct parts *parts, size_t index) {
    return (struct part *)parts->storage.data + index;
}

/* Sets its role, and the type of its annotations. `content` may be only its start. */
bool part_find_role(struct parts *parts, const struct framing *framing, struct bytes content,
                    struct part *part, samepix_error *error);
/* A side as a part, as far as that is known before it is read. */
struct part part_of_side(const struct pairing *pairing, size_t index, const struct side_file *side);
/* The format that a mask of this one is written in. */
enum format mask_format_for(enum format format);

#endif
