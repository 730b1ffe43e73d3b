/* How WebDataset reads the names of a tar file's members. */
#ifndef DATASET_CONTAINERS_MEMBERS_H
#define DATASET_CONTAINERS_MEMBERS_H

#include "base/io/path.h"
#include "dataset/containers/fields.h"
#include "dataset/containers/kinds.h"
#include "dataset/containers/tar.h"

/* WebDataset keeps such a top folder, or file, for notes. */
static inline bool is_meta_member(const char *name) {
    const size_t length = strcspn(name, "/");
    return length >= 4 && !strncmp(name, "__", 2) && !strncmp(name + length - 2, "__", 2);
}

/* What follows the first dot of a member's last component; NULL if it is no part of any sample. */
static inline const char *member_field(const struct tar_member *member) {
    const char *name = base_name(member->name), *dot = strchr(name, '.');
    return !member->is_folder && dot && dot > name && !is_meta_member(member->name) ? dot + 1 : NULL;
}

/* Of a sample's fields, the first with the highest rank is its image. */
enum image_rank { RANK_NONE, RANK_ARRAY, RANK_UNREAD, RANK_NAMED_IMAGE, RANK_PLAIN_IMAGE, RANK_CHOSEN };

/* The dot before `field` must be there. */
static inline enum image_rank image_field_rank(const char *field, const char *image_key) {
    const char *extension = extension_of(field - 1);
    const bool has_stem = extension > field && is_image_extension(extension);
    if (image_key &&
        (is_same_field_name(bytes_of_text(field), first_key(image_key)) ||
         (has_stem && is_same_field_name((struct bytes){(const uint8_t *)field, (size_t)(extension - field)},
                                         first_key(image_key)))))
        return RANK_CHOSEN;
    if (!is_image_extension(extension))
        return RANK_NONE;
    const enum format format = format_of_path(extension);
    if (!format_is_picture(format))
        return format ? RANK_ARRAY : RANK_UNREAD;
    return extension < field ? RANK_PLAIN_IMAGE : RANK_NAMED_IMAGE;
}

#endif
