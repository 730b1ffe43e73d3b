#include <stdio.h>

#include "base/number.h"
#include "codecs/tensor/npy.h"
#include "dataset/containers/fields.h"
#include "dataset/containers/protobuf.h"
#include "dataset/containers/tfrecord.h"
#include "dataset/inputs/file_kinds.h"
#include "dataset/job/job.h"

void fields_clear(struct fields *fields) {
    *fields = (struct fields){.label = NO_LABEL,
                              .others = fields->others,
                              .names = fields->names,
                              .storage = fields->storage,
                              .text = fields->text};
    fields->others.size = fields->names.size = fields->storage.size = fields->text.size = 0;
}

void fields_free(struct fields *fields) {
    buffer_free(&fields->others);
    buffer_free(&fields->names);
    buffer_free(&fields->storage);
    buffer_free(&fields->text);
}

static struct feature *features_of(const struct fields *fields, size_t *count) {
    *count = fields->others.size / sizeof(struct feature);
    return (struct feature *)fields->others.data;
}

/* Takes the feature of that name out of those that pass through. */
static bool take_feature(struct fields *fields, struct bytes name, struct feature *taken) {
    size_t count;
    struct feature *features = features_of(fields, &count);
    for (size_t index = 0; index < count; index++) {
        if (bytes_equal(features[index].name, name)) {
            *taken = features[index];
            memmove(features + index, features + index + 1, (count - index - 1) * sizeof *features);
            fields->others.size -= sizeof *features;
            return true;
        }
    }
    return false;
}

/* The user's name comes first, and may be NULL. */
static bool take_first_of(struct fields *fields, const char *const *names, size_t count,
                          struct feature *taken) {
    for (size_t index = 0; index < count; index++)
        if (names[index] && take_feature(fields, bytes_of_text(names[index]), taken))
            return true;
    return false;
}

const char *member_field(const struct tar_member *member) {
    const char *name = base_name(member->name), *dot = strchr(name, '.');
    return !member->is_folder && dot && dot > name ? dot + 1 : NULL;
}

int image_field_rank(const char *field, const char *image_key) {
    const struct path dotted = path_of(".%s", field);
    const char *extension = extension_of(dotted.text);
    if (image_key && !strcasecmp(field, image_key))
        return 4;
    if (!is_image_extension(extension))
        return 0;
    return format_of_path(extension) == FORMAT_NPY ? 1 : extension == dotted.text ? 3 : 2;
}

struct unpacker {
    struct fields *fields;
    struct bytes members;
};

static bool collect_member(void *context, const struct tar_member *member, samepix_error *error) {
    const struct unpacker *unpacker = context;
    struct fields *fields = unpacker->fields;
    const char *field = member_field(member);
    if (!field)
        return true;
    if (!member->is_file)
        return fail(
            error, SAMEPIX_BAD_INPUT,
            "its %.80s member is a link or no plain file; pack it with tar --dereference --hard-dereference",
            field);
    if (member->size > (int64_t)unpacker->members.size - member->data_start)
        return fail(error, SAMEPIX_BAD_INPUT, "the tar file is truncated");
    if (fields->others.size == MAX_FEATURES * sizeof(struct feature))
        return fail(error, SAMEPIX_TOO_LARGE, "the sample is past the limit of %d members", MAX_FEATURES);
    const struct feature feature = {{NULL, strlen(field)},
                                    FEATURE_BYTES,
                                    {unpacker->members.data + member->data_start, (size_t)member->size},
                                    true};
    return buffer_append(&fields->names, field, strlen(field) + 1, error) &&
           buffer_append(&fields->others, &feature, sizeof feature, error);
}

static bool parse_class_index(struct bytes text, int64_t *label) {
    char digits[32];
    snprintf(digits, sizeof digits, "%.*s", (int)MIN(text.size, sizeof digits), text.data);
    const char *cursor = digits + strspn(digits, " \t");
    return text.size < sizeof digits && scan_integer(&cursor, label) && !cursor[strspn(cursor, " \t\r\n")];
}

bool fields_from_members(const struct batch_request *request, struct bytes members, struct fields *fields,
                         samepix_error *error) {
    fields_clear(fields);
    const struct tar_input tar = {members.data, -1, 0, (int64_t)members.size};
    if (!tar_list(&tar, collect_member, &(struct unpacker){fields, members}, error))
        return false;
    size_t count;
    struct feature *features = features_of(fields, &count), image = {0}, label;
    const char *name = (const char *)fields->names.data;
    int best_rank = 0, pictures = 0;
    int64_t number;
    struct bytes label_name = {0};
    for (size_t index = 0; index < count; index++, name += strlen(name) + 1) {
        const int rank = image_field_rank(name, request->image_key);
        features[index].name = bytes_of_text(name);
        pictures += rank > 1;
        if (rank > best_rank) {
            best_rank = rank;
            image = features[index];
        }
        /* A class that is no number passes through like any other field. */
        if ((request->label_key && !strcmp(name, request->label_key)) ||
            (!label_name.size && !strcmp(name, "cls"))) {
            if (parse_class_index(features[index].values, &number)) {
                label_name = features[index].name;
                fields->label = number;
            }
        }
    }
    if (!best_rank || !take_feature(fields, image.name, &image))
        return fail(error, SAMEPIX_BAD_INPUT, "the sample has no image");
    take_feature(fields, label_name, &label);
    fields->image = image.values;
    if (pictures > 1 && !request->image_key)
        fields->warning = "other images share its key, and only this one is resized; --image-key chooses";
    return true;
}

/* A label that is not one integer passes through. */
static void take_label(const struct batch_request *request, struct fields *fields) {
    const char *const names[] = {request->label_key, "label", "image/class/label"};
    struct feature label;
    struct bytes piece;
    uint64_t value;
    if (!take_first_of(fields, names, COUNT_OF(names), &label))
        return;
    if (feature_only_piece(label, FEATURE_INTEGERS, &piece) && wire_read_varint(&piece, &value) &&
        !piece.size) {
        fields->label = (int64_t)value;
        fields->label_name = label.name;
    } else {
        memcpy(fields->others.data + fields->others.size, &label, sizeof label);
        fields->others.size += sizeof label;
    }
}

bool fields_from_record(const struct batch_request *request, struct bytes record, struct fields *fields,
                        samepix_error *error) {
    const char *const images[] = {request->image_key, "image", "image/encoded"};
    const char *const embeddings[] = {request->embedding_key, "image/embedding"};
    struct bytes message;
    struct feature content;
    fields_clear(fields);
    if (!tfrecord_unwrap(record, &message, error) || !example_parse(message, &fields->others, error))
        return false;
    take_label(request, fields);
    if (!request->embedding && !request->embedding_key &&
        take_first_of(fields, images, COUNT_OF(images), &content)) {
        fields->content_name = content.name;
        return feature_only_piece(content, FEATURE_BYTES, &fields->image) ||
               fail(error, SAMEPIX_BAD_INPUT, "the image feature is not one string of bytes");
    }
    if (!take_first_of(fields, embeddings, COUNT_OF(embeddings), &content))
        return fail(
            error, SAMEPIX_BAD_INPUT,
            "the record has no image or embedding; name its feature with --image-key or --embedding-key");
    fields->content_name = content.name;
    fields->embedding = request->embedding               ? request->embedding
                        : content.kind == FEATURE_FLOATS ? EMBEDDING_LIST
                                                         : EMBEDDING_TENSOR;
    return feature_tensor(content, &fields->storage, &fields->values, error);
}

bool fields_from_array(struct bytes file, enum embedding embedding, struct fields *fields,
                       samepix_error *error) {
    struct source source = {0};
    struct npy_header header;
    fields->embedding = embedding;
    source_open_memory(&source, file.data, file.size);
    if (!npy_read_header(&source, &header, error) ||
        !npy_read_data(&source, &header, &fields->storage, &fields->values, error))
        return false;
    return (header.tensor.rank < MAX_RANK && header.data_bytes) ||
           fail(error, SAMEPIX_BAD_INPUT, "the embedding is empty, or has more than %d axes", MAX_RANK - 1);
}
