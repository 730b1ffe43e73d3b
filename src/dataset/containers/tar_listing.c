#include "dataset/containers/tar_listing.h"

#include <stdlib.h>

#include "dataset/common/hash_map.h"
#include "dataset/containers/archive.h"
#include "dataset/containers/tar_members.h"

/* Members are linked to the others of their sample. */
struct link {
    size_t first, next; /* `next` is 0 for the last */
    size_t last, image; /* these are kept for the first */
    enum image_rank rank;
    bool is_apart;
};

struct lister {
    const struct tar_members *members;
    const struct shard_options *options;
    struct contents *contents;
    struct link *links;
    struct buffer scratch, names;
    struct hash_map named;
    bool has_parted_sample;
};

/* Members of one key are one sample wherever they lie, but a name that comes again later starts another, as
 * in shards that were joined. */
static bool link_members(struct lister *lister, samepix_error *error) {
    struct hash_map keys = {0}, names = {0};
    int64_t previous = -1;
    bool done = true;
    for (size_t index = 0; done && index < tar_members_count(lister->members); index++) {
        const struct tar_member member = tar_members_at(lister->members, index);
        const char *field = member_field(&member);
        if (!field)
            continue;
        const uint64_t key = hash_bytes(member.name, (size_t)(field - 1 - member.name), 0),
                       name = hash_text(member.name, 0);
        const int64_t known = hash_map_get(&keys, key);
        const size_t first =
            known < 0 || (known != previous && hash_map_get(&names, name) == known) ? index : (size_t)known;
        struct link *sample = &lister->links[first];
        const enum image_rank rank = image_field_rank(field, lister->options->image_key);
        lister->links[index].first = first;
        if (first != index)
            lister->links[sample->last].next = index;
        sample->is_apart |= first != index && (int64_t)first != previous;
        sample->image = rank > sample->rank ? index : sample->image;
        sample->rank = MAX(sample->rank, rank);
        sample->last = index;
        lister->has_parted_sample |= sample->is_apart && sample->rank;
        previous = (int64_t)first;
        done = hash_map_set(&keys, key, previous, error) && hash_map_set(&names, name, previous, error);
    }
    hash_map_free(&keys);
    hash_map_free(&names);
    return done;
}

#define FOR_EACH_LINKED(index, lister, first)                                                                \
    for (size_t(index) = (first); (index) != SIZE_MAX;                                                       \
         (index) = (lister)->links[index].next ? (lister)->links[index].next : SIZE_MAX)

/* The list starts with the first sample's image, and has each other field once. */
static bool note_fields(struct lister *lister, size_t first, samepix_error *error) {
    enum { MOST_NAMES = 64 };
    struct contents *contents = lister->contents;
    const char *label_key = lister->options->label_key;
    const struct tar_member image = tar_members_at(lister->members, lister->links[first].image);
    bool done = lister->names.size || buffer_printf(&lister->names, error, "%s", member_field(&image));
    contents->has_image_key |= lister->links[first].rank == RANK_CHOSEN;
    FOR_EACH_LINKED (index, lister, first) {
        const struct tar_member member = tar_members_at(lister->members, index);
        const char *field = member_field(&member);
        contents->has_label_key |=
            label_key && is_same_field_name(bytes_of_text(field), bytes_of_text(label_key));
        if (done && index != lister->links[first].image && lister->named.count < MOST_NAMES &&
            hash_map_get(&lister->named, hash_text(field, 0)) < 0)
            done = hash_map_set(&lister->named, hash_text(field, 0), 0, error) &&
                   buffer_printf(&lister->names, error, ", %s", field);
    }
    return done;
}

static bool note_ranges(struct lister *lister, size_t first, struct entry *entry, samepix_error *error) {
    size_t place;
    lister->scratch.size = 0;
    entry->size = 0;
    FOR_EACH_LINKED (index, lister, first) {
        const struct tar_member member = tar_members_at(lister->members, index);
        const struct range range = {member.start, member.end - member.start};
        entry->size = MIN(entry->size + range.size, INT64_MAX / 4);
        if (!buffer_append(&lister->scratch, &range, sizeof range, error))
            return false;
    }
    if (!buffer_append(&lister->scratch, &(struct range){0}, sizeof(struct range), error) ||
        !contents_keep(lister->contents, bytes_of_buffer(&lister->scratch), &place, error))
        return false;
    entry->number = (int64_t)place;
    return true;
}

static bool add_sample(struct lister *lister, size_t first, samepix_error *error) {
    const struct link *sample = &lister->links[first];
    const char *image = tar_members_at(lister->members, sample->image).name;
    const int64_t start = tar_members_at(lister->members, first).start;
    struct entry entry = {ENTRY_MEMBERS, format_of_path(image),
                          start + (lister->contents->has_spool ? SPOOL_OFFSET : 0),
                          tar_members_at(lister->members, sample->last).end - start};
    return note_fields(lister, first, error) &&
           (!sample->is_apart || note_ranges(lister, first, &entry, error)) &&
           contents_add(lister->contents, entry, image, NULL, error);
}

/* A compressed file can only be read from start to end. */
static bool add_samples(struct stream *stream, const struct tar_members *members,
                        const struct shard_options *options, struct contents *contents,
                        samepix_error *error) {
    const size_t count = tar_members_count(members);
    struct lister lister = {members, options, contents, calloc(count + 1, sizeof(struct link))};
    bool done = (lister.links || fail_memory(error)) && link_members(&lister, error) &&
                (!lister.has_parted_sample || !stream->compression || archive_spool(stream, contents, error));
    for (size_t index = 0; done && index < count; index++) {
        const struct tar_member member = tar_members_at(members, index);
        if (member_field(&member) && lister.links[lister.links[index].first].rank)
            done = lister.links[index].first != index || add_sample(&lister, index, error);
        else if (!member.is_folder)
            done = contents_add(
                contents, (struct entry){ENTRY_LEFTOVER}, member.name,
                is_meta_member(member.name) ? NULL : may_hold_images(member.name, member.first_bytes), error);
    }
    done = done && (!lister.names.size ||
                    contents_keep(contents, bytes_of_buffer(&lister.names), &contents->field_names, error));
    free(lister.links);
    buffer_free(&lister.names);
    hash_map_free(&lister.named);
    buffer_free(&lister.scratch);
    return done;
}

static bool add_file(const struct tar_member *member, struct hash_map *names, struct contents *contents,
                     samepix_error *error) {
    if (member->is_folder)
        return contents_add(contents, (struct entry){ENTRY_FOLDER}, member->name, NULL, error);
    size_t count;
    const struct entry *entries = contents_entries(contents, &count);
    const int64_t twin = member->hard_link ? hash_map_get(names, hash_text(member->hard_link, 0)) : -1;
    const struct entry entry = {.offset = twin < 0 ? member->data_start : entries[twin].offset,
                                .size = twin < 0 ? member->size : entries[twin].size};
    const char *obstacle =
        member->is_file || twin >= 0 ? NULL : "it is a link or no plain file; pack it with tar --dereference";
    return (!member->is_file || hash_map_set(names, hash_text(member->name, 0), (int64_t)count, error)) &&
           contents_add_file(contents, entry, member->name, member->first_bytes, obstacle, error);
}

/* The folder itself comes first, and shows how the file was listed. */
static bool add_files(const struct tar_members *members, struct contents *contents, samepix_error *error) {
    struct hash_map names = {0};
    bool done = contents_add(contents, (struct entry){ENTRY_FOLDER}, ".", NULL, error);
    for (size_t index = 0; done && index < tar_members_count(members); index++) {
        const struct tar_member member = tar_members_at(members, index);
        done = add_file(&member, &names, contents, error);
    }
    hash_map_free(&names);
    return done;
}

static bool list(struct stream *stream, const struct shard_options *options, bool is_folder,
                 struct contents *contents, samepix_error *error) {
    struct tar_members members = {0};
    samepix_error damage;
    const bool is_sound = tar_members_read(stream, &members, &damage);
    const bool done =
        (is_folder || options->archive || tar_is_folder(&members, options->image_key, &is_folder, error)) &&
        (is_folder ? add_files(&members, contents, error)
                   : add_samples(stream, &members, options, contents, error));
    tar_members_free(&members);
    if (done && !is_sound)
        *error = damage;
    return done && is_sound;
}

bool tar_list_samples(struct stream *stream, const struct shard_options *options, struct contents *contents,
                      samepix_error *error) {
    return list(stream, options, false, contents, error);
}

bool tar_list_files(struct stream *stream, const struct shard_options *options, struct contents *contents,
                    samepix_error *error) {
    return list(stream, options, true, contents, error);
}
