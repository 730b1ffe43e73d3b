/* The headers of a tar file, held so that it is read once, whichever way it is then listed. */
#ifndef DATASET_CONTAINERS_TAR_MEMBERS_H
#define DATASET_CONTAINERS_TAR_MEMBERS_H

#include "dataset/containers/members.h"

/* Starts as zeros. */
struct tar_members {
    struct buffer list, texts;
};

/* On damage it fails, and what it has read stands. A file that lacks its end blocks is damaged. */
bool tar_members_read(struct stream *stream, struct tar_members *members, samepix_error *error);
void tar_members_free(struct tar_members *members);
size_t tar_members_count(const struct tar_members *members);
struct tar_member tar_members_at(const struct tar_members *members, size_t index);

/* tar_layout.c: whether they are a packed folder, which as WebDataset's samples would lose something. */
bool tar_is_folder(const struct tar_members *members, const char *image_key, bool *is_folder,
                   samepix_error *error);

#endif
