/* A sample as the members of a tar file. */
#include <inttypes.h>
#include <stdio.h>

#include "dataset/containers/archive.h"
#include "dataset/containers/members.h"
#include "dataset/containers/tar_listing.h"

struct unpacker {
    struct fields *fields;
    struct bytes members;
};

static bool collect_member(void *context, const struct tar_member *member, samepix_error *error) {
    const struct unpacker *unpacker = context;
    struct fields *fields = unpacker->fields;
    const char *name = member_field(member);
    if (!name)
        return true;
    if (!member->is_file)
        return fail(
            error, SAMEPIX_BAD_INPUT,
            "its %.80s member is a link or no plain file; pack it with tar --dereference --hard-dereference",
            name);
    if (member->size > (int64_t)unpacker->members.size - member->data_start)
        return fail(error, SAMEPIX_BAD_INPUT, "the tar file is truncated");
    if (fields->others.size == MAX_FIELDS * sizeof(struct field))
        return fail(error, SAMEPIX_TOO_LARGE,
                    "the sample is past the limit of %d members; if they are files of their own, add "
                    "--archive files",
                    MAX_FIELDS);
    const struct bytes data = {unpacker->members.data + member->data_start, (size_t)member->size};
    return buffer_append(&fields->names, name - 1, strlen(name) + 2, error) &&
           fields_add(fields, (struct field){.kind = FIELD_BYTES, .values = data, .is_bare = true}, error);
}

/* A class that is no number passes through like any other field. */
static bool take_label(struct fields *fields, const char *name) {
    struct field *field = fields_find(fields, bytes_of_text(name));
    if (!field || !label_from_text(field->values, &fields->label))
        return false;
    fields_remove(fields, field);
    return true;
}

static bool unpack(const struct shard_options *options, struct bytes members, struct fields *fields,
                   samepix_error *error) {
    struct stream stream = {members.data, .size = (int64_t)members.size};
    if (!tar_list(&stream, &(struct tar_visitor){collect_member, &(struct unpacker){fields, members}}, error))
        return false;
    size_t count;
    struct field *others = fields_others(fields, &count), *image = NULL;
    const char *dotted = (const char *)fields->names.data;
    enum image_rank best_rank = RANK_NONE;
    for (size_t index = 0; index < count; index++, dotted += strlen(dotted) + 1) {
        const enum image_rank rank = image_field_rank(dotted + 1, options->image_key);
        others[index].name = bytes_of_text(dotted + 1);
        if (rank > best_rank) {
            best_rank = rank;
            image = &others[index];
        }
    }
    if (!image)
        return fail(error, SAMEPIX_BAD_INPUT, "the sample has no image");
    fields->image = image->values;
    fields_remove(fields, image);
    if (options->needs_image_key && best_rank != RANK_CHOSEN)
        return fail_lacking_image(options, error);
    if (options->label_key && take_label(fields, options->label_key))
        return true;
    take_label(fields, "cls");
    return !options->needs_label_key || fail_lacking_label(options, error);
}

static bool append_other(struct fields *fields, const struct field *field, const char *key,
                         struct buffer *output, samepix_error *error) {
    struct path name = path_of("%s.%.*s", key, (int)MIN(field->name.size, PATH_MAX),
                               field->name.size ? (const char *)field->name.data : "");
    for (char *slash = name.text + strlen(key); (slash = strchr(slash, '/'));)
        *slash = '_';
    fields->text.size = 0;
    return field_text(*field, &fields->text, error) &&
           tar_append(output, name.text, bytes_of_buffer(&fields->text), error);
}

static bool append_label(int64_t label, const char *key, struct buffer *output, samepix_error *error) {
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRId64, label);
    return tar_append(output, path_of("%s.cls", key).text, bytes_of_text(digits), error);
}

static bool pack(const struct shard_options *options, struct fields *fields, const char *key,
                 const char *extension, struct buffer *output, samepix_error *error) {
    size_t count;
    const struct field *others = fields_others(fields, &count);
    const bool has_label = fields->label != NO_LABEL;
    if (!tar_append(output, path_of("%s.%s", key, extension).text, fields->image, error) ||
        (has_label && !append_label(fields->label, key, output, error)))
        return false;
    for (size_t index = 0; index < count; index++) {
        if (is_same_field_name(others[index].name, bytes_of_text(extension)))
            return fail_field_taken(others[index].name, error);
        for (size_t earlier = 0; earlier < index; earlier++)
            if (is_same_field_name(others[earlier].name, others[index].name))
                return fail_field_taken(others[earlier].name, error);
        const bool is_replaced = has_label && is_same_field_name(others[index].name, bytes_of_text("cls"));
        if (!is_replaced && !append_other(fields, &others[index], key, output, error))
            return false;
    }
    return true;
}

const struct container webdataset_container = {
    .name = "tar",
    .compressed_extensions = {".tgz", ".tzst", ".txz", ".tbz", ".tbz2"},
    .probe = tar_probe,
    .may_be_compressed = true,
    .list_samples = tar_list_samples,
    .list_files = tar_list_files,
    .load = archive_load,
    .unpack = unpack,
    .pack = pack,
    .has_keys = true,
    .closing_zeros = TAR_END_BYTES,
};
