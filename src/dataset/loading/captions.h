/* A sample's caption: a field, a file beside its image, or a text in its JSON or its row of metadata. */
#ifndef DATASET_LOADING_CAPTIONS_H
#define DATASET_LOADING_CAPTIONS_H

#include "dataset/samples/parts.h"

struct caption_search {
    const struct pairing *pairing;
    size_t index;
    const struct fields *fields;
    const char *key;        /* NULL for the usual ones */
    struct buffer *caption; /* is empty, and stays so if there is none */
    samepix_error *error;
};

bool find_caption(const struct caption_search *search);

#endif
