#include "dataset/containers/tar_listing.h"

#include "dataset/common/hash_map.h"
#include "dataset/containers/members.h"

struct lister {
    const struct shard_options *options;
    struct contents *contents;
    struct hash_map names; /* the keys of samples, or the names of files, each with its entry */
    /* The run of members with one key. They stand as leftovers until it proves to have an image. */
    struct buffer key, image, field_names;
    struct contents run;
    int64_t start, end;
    enum image_rank best_rank;
};

static bool add_warning(struct contents *contents, const char *text, samepix_error *error) {
    return contents_add(contents, (struct entry){ENTRY_WARNING}, NULL, text, error);
}

static bool list_with(struct stream *stream, struct tar_visitor *visitor, samepix_error *error) {
    const struct lister *lister = visitor->context;
    visitor->wants_start = needs_sniffing;
    return tar_list(stream, visitor, error) &&
           (!visitor->lacks_end ||
            add_warning(lister->contents, "the tar file lacks its end blocks, so it may be cut short",
                        error));
}

static bool add_leftover(struct contents *contents, const struct tar_member *member, samepix_error *error) {
    return contents_add(contents, (struct entry){ENTRY_LEFTOVER}, member->name,
                        may_hold_images(member->name, member->first_bytes), error);
}

static bool add_sample(struct lister *lister, samepix_error *error) {
    struct contents *contents = lister->contents;
    const char *image = (const char *)lister->image.data;
    const uint64_t key = hash_bytes(lister->key.data, lister->key.size, 0);
    const struct entry entry = {ENTRY_MEMBERS, format_of_path(image), lister->start,
                                lister->end - lister->start};
    contents->has_image_key |= lister->best_rank == RANK_CHOSEN;
    return hash_map_set(&lister->names, key, 0, error) && contents_add(contents, entry, image, NULL, error);
}

static bool end_run(struct lister *lister, samepix_error *error) {
    struct contents *contents = lister->contents, *run = &lister->run;
    size_t count;
    const struct entry *members = contents_entries(run, &count);
    bool done = !lister->best_rank || add_sample(lister, error);
    for (size_t index = 0; done && !lister->best_rank && index < count; index++)
        done = contents_add(contents, (struct entry){ENTRY_LEFTOVER}, contents_text(run, members[index].name),
                            contents_text(run, members[index].text), error);
    if (done && lister->best_rank && !contents->field_names)
        done = contents_keep(contents, bytes_of_buffer(&lister->field_names), &contents->field_names, error);
    run->entries.size = run->texts.size = lister->field_names.size = 0;
    lister->best_rank = RANK_NONE;
    return done;
}

static bool visit_sample_member(void *context, const struct tar_member *member, samepix_error *error) {
    struct lister *lister = context;
    const char *field = member_field(member);
    if (!field)
        return member->is_folder || add_leftover(lister->contents, member, error);
    const struct bytes key = {(const uint8_t *)member->name, (size_t)(field - 1 - member->name)};
    if (!bytes_equal(key, bytes_of_buffer(&lister->key))) {
        if (!end_run(lister, error))
            return false;
        lister->key.size = 0;
        lister->start = member->start;
        if (!buffer_append(&lister->key, key.data, key.size, error))
            return false;
    }
    lister->end = member->end;
    const enum image_rank rank = image_field_rank(field, lister->options->image_key);
    if (rank > lister->best_rank) {
        lister->best_rank = rank;
        lister->image.size = 0;
        if (!buffer_printf(&lister->image, error, "%s", member->name))
            return false;
    }
    return (lister->contents->field_names || buffer_printf(&lister->field_names, error, "%s%s",
                                                           lister->field_names.size ? ", " : "", field)) &&
           (lister->best_rank || add_leftover(&lister->run, member, error));
}

static bool find_parted_members(const struct lister *lister, samepix_error *error) {
    struct contents *contents = lister->contents;
    struct entry *entries = (struct entry *)contents->entries.data;
    bool is_unsorted = false;
    for (size_t index = 0; index < contents->entries.size / sizeof *entries; index++) {
        const char *name = contents_text(contents, entries[index].name);
        const char *field = name ? member_field(&(struct tar_member){name}) : NULL;
        if (entries[index].kind != ENTRY_LEFTOVER || entries[index].text || !field ||
            hash_map_get(&lister->names, hash_bytes(name, (size_t)(field - 1 - name), 0)) < 0)
            continue;
        entries[index].kind = ENTRY_COMPANION;
        is_unsorted = true;
    }
    return !is_unsorted ||
           add_warning(contents,
                       "members that are not next to their image are no part of its sample, so captions or "
                       "labels are lost; pack it with tar --sort=name",
                       error);
}

bool tar_list_samples(struct stream *stream, const struct shard_options *options, struct contents *contents,
                      samepix_error *error) {
    struct lister lister = {options, contents};
    const bool listed = list_with(stream, &(struct tar_visitor){visit_sample_member, &lister}, error);
    const bool done = end_run(&lister, error) && find_parted_members(&lister, error) && listed;
    hash_map_free(&lister.names);
    contents_free(&lister.run);
    buffer_free(&lister.key);
    buffer_free(&lister.image);
    buffer_free(&lister.field_names);
    return done;
}

static bool visit_file(void *context, const struct tar_member *member, samepix_error *error) {
    struct lister *lister = context;
    struct contents *contents = lister->contents;
    if (member->is_folder)
        return contents_add(contents, (struct entry){ENTRY_FOLDER}, member->name, NULL, error);
    size_t count;
    const struct entry *entries = contents_entries(contents, &count);
    const int64_t twin =
        member->hard_link ? hash_map_get(&lister->names, hash_text(member->hard_link, 0)) : -1;
    const struct entry entry = {.offset = twin < 0 ? member->data_start : entries[twin].offset,
                                .size = twin < 0 ? member->size : entries[twin].size};
    const char *obstacle =
        member->is_file || twin >= 0 ? NULL : "it is a link or no plain file; pack it with tar --dereference";
    return (!member->is_file ||
            hash_map_set(&lister->names, hash_text(member->name, 0), (int64_t)count, error)) &&
           contents_add_file(contents, entry, member->name, member->first_bytes, obstacle, error);
}

bool tar_list_files(struct stream *stream, struct contents *contents, samepix_error *error) {
    struct lister lister = {.contents = contents};
    const bool done = list_with(stream, &(struct tar_visitor){visit_file, &lister}, error);
    hash_map_free(&lister.names);
    return done;
}
