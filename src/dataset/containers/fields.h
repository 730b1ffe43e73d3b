/* What one sample holds, whichever kind of shard it comes from or goes to. */
#ifndef DATASET_CONTAINERS_FIELDS_H
#define DATASET_CONTAINERS_FIELDS_H

#include "dataset/containers/tar.h"
#include "dataset/containers/tf_example.h"
#include "dataset/job/batch.h"

/* It points into the bytes that it was read from. Starts as zeros, and can be filled again and again. */
struct fields {
    struct bytes image;       /* an encoded file */
    enum embedding embedding; /* if set, there is `values` and no image */
    struct tensor values;
    int64_t label;
    struct bytes content_name, label_name; /* in the record that it came from, or empty */
    const char *warning;
    struct buffer others; /* a struct feature for each field that only passes through */
    struct buffer names, storage, text;
};

void fields_clear(struct fields *fields);
void fields_free(struct fields *fields);

/* What follows the first dot of a member's last component; NULL if it is no part of any sample. */
const char *member_field(const struct tar_member *member);
/* Of a sample's fields, the first with the highest rank is its image. 0 for one that cannot be. */
int image_field_rank(const char *field, const char *image_key);

bool fields_from_members(const struct batch_request *request, struct bytes members, struct fields *fields,
                         samepix_error *error);
bool fields_from_record(const struct batch_request *request, struct bytes record, struct fields *fields,
                        samepix_error *error);
/* A .npy file as an embedding. */
bool fields_from_array(struct bytes file, enum embedding embedding, struct fields *fields,
                       samepix_error *error);

/* These two append the sample. `extension` is the image's. */
bool fields_to_members(struct fields *fields, const char *key, const char *extension, struct buffer *output,
                       samepix_error *error);
bool fields_to_record(const struct batch_request *request, struct fields *fields, struct buffer *output,
                      samepix_error *error);

#endif
