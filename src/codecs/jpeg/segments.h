/* What a JPEG's application segments say: its orientation, its profile, and how many images belong to it. */
#ifndef CODECS_JPEG_SEGMENTS_H
#define CODECS_JPEG_SEGMENTS_H

#include "codecs/exif.h"

#define ICC_PREFIX "ICC_PROFILE"
enum { MAX_ICC_PIECES = 255 };

/* The images in the file that belong to the first: an MPO's frames, previews and gain maps. */
struct image_group {
    int64_t count;    /* with the first */
    bool has_views;   /* of a panorama, a stereo pair or the like */
    bool has_untyped; /* which Pillow writes for frames, and phones for gain maps and depth */
    bool names_maps;  /* XMP says that it has such */
};

/* It borrows the segments' bytes. */
struct segments {
    struct orientation_blocks orientations;
    struct image_group group;
    bool has_image_index, has_broken_icc;
    int icc_count;
    struct bytes icc_pieces[MAX_ICC_PIECES];
};

void segments_init(struct segments *segments);
void segments_add(struct segments *segments, int marker, struct bytes body);
/* Sets the picture's orientations and its profile, which is joined in `icc`. */
bool segments_describe(const struct segments *segments, struct picture *picture, struct buffer *icc,
                       samepix_error *error);

#endif
