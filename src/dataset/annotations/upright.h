/* Whether shapes were drawn on a photo as it is stored, or once it was turned upright. */
#ifndef DATASET_ANNOTATIONS_UPRIGHT_H
#define DATASET_ANNOTATIONS_UPRIGHT_H

#include "dataset/annotations/format.h"

/* What one image's annotations show. Only a quarter turn of a picture that is not square shows anything. */
enum sign {
    SIGN_STORED_SIZE = 1,
    SIGN_STORED_SHAPES = 2,
    SIGN_UPRIGHT_SIZE = 4,
    SIGN_UPRIGHT_SHAPES = 8, /* in spite of the size, if one is stated */
};

/* The annotations of one image. */
struct subject {
    const struct annotation_format *format;
    const void *context;
    bool (*put)(struct rewriter *rewriter, const void *context, samepix_error *error);
    /* The signs of all the images in its file. May be NULL. */
    bool (*find_signs)(struct rewriter *rewriter, const void *context, unsigned *signs, samepix_error *error);
};

/* These two leave the rewriter's results as they were. */
bool find_sign(struct rewriter *rewriter, const struct subject *subject, struct extent stored, int32_t tag,
               unsigned *sign, samepix_error *error);
/* Aims the rewriter. Fails if nothing shows the way up, and it matters. */
bool aim_at_subject(struct rewriter *rewriter, const struct subject *subject,
                    const struct annotated_image *image, samepix_error *error);

#endif
