/* Telling a packed folder from a WebDataset shard by the names of its members. A shard may well have folders,
 * a README, or a sample whose image failed to download. */
#include <ctype.h>

#include "dataset/common/hash_map.h"
#include "dataset/common/names.h"
#include "dataset/containers/tar_members.h"

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

struct tar_layout {
    struct hash_map images; /* by their keys: 1 for a plain one, and 2 for each that has a name of its own */
    struct hash_map stems;  /* the first image whose key ends in each, and for the same again, the last */
    struct hash_map image_fields, companion_fields;
    bool has_folders, has_companions, has_chosen, has_numbered_images;
};

static uint64_t hash_key(const char *name, const char *field) {
    return hash_bytes(name, (size_t)(field - 1 - name), 0);
}

/* cat.0.jpg and cat.1.jpg are two photos, and 007.left.jpg and 007.right.jpg are one sample. */
static bool is_own_name(const char *name, const char *field) {
    const char *stem = base_name(name);
    return (isdigit((unsigned char)*field) && stem + strcspn(stem, "0123456789") >= field) ||
           strchr(field, '.') != strrchr(field, '.');
}

static bool add_image(struct tar_layout *layout, const struct tar_member *member, size_t index,
                      enum image_rank rank, samepix_error *error) {
    const char *field = member_field(member);
    const uint64_t key = hash_key(member->name, field), stem = hash_key(base_name(member->name), field);
    const int64_t before = MAX(hash_map_get(&layout->images, key), 0),
                  is_named = extension_of(field - 1) >= field;
    layout->has_chosen |= rank == RANK_CHOSEN;
    layout->has_numbered_images |=
        is_named && before >= 2 && before % 2 == 0 && is_own_name(member->name, field);
    return hash_map_set(&layout->images, key, is_named ? before + 2 : before | 1, error) &&
           hash_map_set(&layout->image_fields, hash_text(field, 0), 0, error) &&
           (hash_map_get(&layout->stems, stem) >= 0 ||
            hash_map_set(&layout->stems, stem, (int64_t)index, error)) &&
           hash_map_set(&layout->stems, ~stem, (int64_t)index, error);
}

/* Another key's image whose name is this member's or, as car01 is to car01_mask, the start of it. */
static bool find_namesake(const struct tar_layout *layout, const struct tar_members *members,
                          const struct tar_member *member, struct tar_member *namesake) {
    const char *stem = base_name(member->name), *field = member_field(member);
    for (const char *end = field - 1; end > stem; end--) {
        const uint64_t hash = hash_key(stem, end + 1);
        for (int turn = 0; turn < 2 && strchr("._-", *end); turn++) {
            const int64_t index = hash_map_get(&layout->stems, turn ? ~hash : hash);
            if (index < 0)
                break;
            *namesake = tar_members_at(members, (size_t)index);
            if (hash_key(namesake->name, member_field(namesake)) != hash_key(member->name, field))
                return true;
        }
    }
    return false;
}

/* Of a member with no image. What is left of a failed download has a number, or a field that samples have
 * too. */
static bool is_about_the_set(const struct tar_layout *layout, const char *name, const char *field) {
    const bool is_numbered = isdigit((unsigned char)*base_name(name)),
               is_table =
                   may_be_table(name) || has_extension_among(name, WORDS(".json", ".jsonl", ".xml", ".csv")),
               is_truth =
                   (is_table || has_extension_among(name, WORDS(".gz", ".xlsx"))) && is_named_as_truth(name),
               has_rows = is_table && !has_extension_among(name, WORDS(".txt", ".json", ".xml"));
    if ((is_truth || has_rows) && hash_map_get(&layout->companion_fields, hash_text(field, 0)) < 0)
        return true;
    return !is_numbered &&
           (layout->has_companions ? is_table && !has_extension_among(name, WORDS(".txt")) &&
                                         contains_any(name, WORDS("annotation", "instances", "coco"))
                                   : is_table || is_truth);
}

static bool shows_folder(const struct tar_layout *layout, const struct tar_members *members,
                         const struct tar_member *member) {
    const char *name = member->name, *field = member_field(member);
    struct tar_member namesake;
    if (!field || is_litter(name))
        return false;
    if (hash_map_get(&layout->images, hash_key(name, field)) >= 0)
        return has_extension_among(name, WORDS(".png", ".bmp", ".gif", ".tif", ".tiff", ".pgm")) &&
               !layout->has_companions &&
               (contains_any(name, WORDS("gtFine", "gtCoarse")) ||
                (find_namesake(layout, members, member, &namesake) &&
                 (layout->has_folders || strcmp(extension_of(name), extension_of(namesake.name)) != 0 ||
                  contains_any(name, WORDS("mask", "label", "seg", "ann", "gt", "trimap", "target")))));
    if (has_extension_among(name, WORDS(".yaml", ".yml")) || names_archive(name))
        return !layout->has_companions || contains_any(base_name(name), WORDS("data"));
    return is_about_the_set(layout, name, field) ||
           (find_namesake(layout, members, member, &namesake) &&
            !strncmp(base_name(name), base_name(namesake.name), (size_t)(field - base_name(name))));
}

bool tar_is_folder(const struct tar_members *members, const char *image_key, bool *is_folder,
                   samepix_error *error) {
    enum { MOST_IMAGE_FIELDS = 64 };
    const size_t count = tar_members_count(members);
    struct tar_layout layout = {0};
    bool done = true;
    for (size_t index = 0; done && index < count; index++) {
        const struct tar_member member = tar_members_at(members, index);
        const char *field = member_field(&member);
        const enum image_rank rank = field ? image_field_rank(field, image_key) : RANK_NONE;
        layout.has_folders |= member.is_folder;
        done = !rank || add_image(&layout, &member, index, rank, error);
    }
    for (size_t index = 0; done && index < count; index++) {
        const struct tar_member member = tar_members_at(members, index);
        const char *field = member_field(&member);
        if (field && hash_map_get(&layout.companion_fields, hash_text(field, 0)) < 0 &&
            !image_field_rank(field, image_key) &&
            hash_map_get(&layout.images, hash_key(member.name, field)) >= 0)
            done = hash_map_set(&layout.companion_fields, hash_text(field, 0), 0, error);
    }
    layout.has_companions = layout.companion_fields.count && !layout.has_folders;
    *is_folder =
        !layout.has_chosen && (layout.has_numbered_images || layout.image_fields.count > MOST_IMAGE_FIELDS);
    for (size_t index = 0; done && !*is_folder && index < count; index++) {
        const struct tar_member member = tar_members_at(members, index);
        *is_folder = shows_folder(&layout, members, &member);
    }
    hash_map_free(&layout.images);
    hash_map_free(&layout.stems);
    hash_map_free(&layout.image_fields);
    hash_map_free(&layout.companion_fields);
    return done;
}
