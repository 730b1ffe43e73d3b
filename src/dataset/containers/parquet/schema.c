/* The columns of a Parquet file, from the records that were packed. */
#include <strings.h>

#include "base/io/json.h"
#include "base/io/path.h"
#include "dataset/containers/kinds.h"
#include "dataset/containers/parquet/writer.h"

#define FEATURES_KEY "huggingface"

#define LEAF(format, name) (&(struct ArrowSchema){format, name, .flags = ARROW_NULLABLE})
#define PARENT(format, count, ...)                                                                           \
    {                                                                                                        \
        format, "", NULL, ARROW_NULLABLE, count, (struct ArrowSchema *[]) {                                  \
            __VA_ARGS__                                                                                      \
        }                                                                                                    \
    }
static const struct ArrowSchema image_type = PARENT("+s", 2, LEAF("z", "bytes"), LEAF("u", "path")),
                                texts_type = PARENT("+l", 1, LEAF("u", "item")),
                                blobs_type = PARENT("+l", 1, LEAF("z", "item")),
                                integers_type = PARENT("+l", 1, LEAF("l", "item")),
                                floats_type = PARENT("+l", 1, LEAF("f", "item"));

size_t find_planned(const struct writer *writer, struct bytes name) {
    size_t index = 0;
    while (index < planned_count(writer) &&
           !bytes_equal(name, bytes_of_text(planned_at(writer, index)->name)))
        index++;
    return index;
}

static bool holds_picture(const struct field *field) {
    return read_picture_place(field, &(struct picture_place){0});
}

/* A picture's field, such as mask.png, loses its extension. */
static struct bytes name_of_column(struct bytes name, bool is_picture) {
    const uint8_t *dot = name.size ? memrchr(name.data, '.', name.size) : NULL;
    const size_t stem = dot ? (size_t)(dot - name.data) : 0;
    const bool is_cut =
        stem && is_picture && format_of_path(path_of("%.*s", (int)(name.size - stem), dot).text);
    return (struct bytes){name.data, is_cut ? stem : MIN(name.size, NAME_MAX)};
}

struct bytes column_name(const struct field *field) {
    return name_of_column(field->name, holds_picture(field));
}

static bool plan_column(struct writer *writer, struct bytes name, const struct ArrowSchema *like,
                        samepix_error *error) {
    struct planned planned = {.like = like};
    if (find_planned(writer, name) < planned_count(writer))
        return true;
    if (planned_count(writer) == MAX_FIELDS)
        return fail(error, SAMEPIX_TOO_LARGE, "the samples are past the limit of %d columns", MAX_FIELDS);
    memcpy(planned.name, name.data, MIN(name.size, NAME_MAX));
    return buffer_append(&writer->planned, &planned, sizeof planned, error);
}

/* The image and the label come first. */
static bool plan_record(struct writer *writer, samepix_error *error) {
    const struct field *fields = (const struct field *)writer->features.data;
    const size_t count = writer->features.size / sizeof *fields, path = place_of_path(writer);
    for (size_t turn = 1; turn < count; turn++) {
        const size_t index = (path + turn) % count;
        struct field rest = fields[index];
        if (is_rest(writer, &rest))
            continue;
        if (!plan_column(writer, column_name(&rest), NULL, error))
            return false;
        struct planned *planned = planned_at(writer, find_planned(writer, column_name(&rest)));
        planned->kind = MAX(planned->kind, rest.kind);
        planned->is_label |= index == path + 2;
        planned->has_pictures |= holds_picture(&rest);
        size_t pieces = 0;
        for (struct bytes piece; fields[index].kind == FIELD_BYTES && field_next(&rest, &piece); pieces++)
            planned->has_blobs |= planned->has_pictures || !is_utf8((const char *)piece.data, piece.size);
        planned->has_lists |= pieces > 1;
    }
    return true;
}

static struct ArrowSchema schema_of(const struct planned *planned) {
    if (planned->has_pictures)
        return image_type;
    if (planned->like)
        return *planned->like;
    if (planned->is_label)
        return *LEAF("l", "");
    if (planned->kind > FIELD_BYTES)
        return planned->kind == FIELD_FLOATS ? floats_type : integers_type;
    if (planned->has_lists)
        return planned->has_blobs ? blobs_type : texts_type;
    return *LEAF(planned->has_blobs ? "z" : "u", "");
}

/* Metadata are a count, and then each key and each value after its size. */
static struct bytes find_features(const char *metadata) {
    int32_t count, sizes[2];
    if (!metadata)
        return bytes_of_text("{}");
    memcpy(&count, metadata, sizeof count);
    for (metadata += sizeof count; count--;) {
        const char *key = metadata + sizeof *sizes;
        memcpy(&sizes[0], metadata, sizeof *sizes);
        memcpy(&sizes[1], key + sizes[0], sizeof *sizes);
        const char *value = key + sizes[0] + sizeof *sizes;
        if (bytes_equal((struct bytes){(const uint8_t *)key, (size_t)sizes[0]}, bytes_of_text(FEATURES_KEY)))
            return (struct bytes){(const uint8_t *)value, (size_t)sizes[1]};
        metadata = value + sizes[1];
    }
    return bytes_of_text("{}");
}

static json_t *feature_of(const struct writer *writer, const struct planned *planned, json_t *old) {
    const struct joining *joining = writer->joining;
    if (planned->has_pictures)
        return json_pack("{ss}", "_type", "Image");
    if (!planned->is_label || !joining->has_new_labels)
        return old ? json_incref(old) : json_null();
    json_t *names = joining->class_count ? json_array() : json_null();
    for (size_t index = 0; index < joining->class_count; index++)
        json_push(&names, json_text(joining->classes[index]));
    return joining->class_count ? json_pack("{soss}", "names", names, "_type", "ClassLabel") : names;
}

/* They tell the datasets library which columns are images, and what the classes are called. */
static bool make_metadata(struct writer *writer, samepix_error *error) {
    const struct bytes text = find_features(writer->like.metadata);
    json_t *old = json_loadb((const char *)text.data, text.size, 0, NULL), *features = json_object();
    for (size_t index = 0; index < planned_count(writer); index++) {
        const struct planned *planned = planned_at(writer, index);
        json_t *feature = feature_of(
            writer, planned,
            json_object_get(json_object_get(json_object_get(old, "info"), "features"), planned->name));
        if (!json_is_null(feature))
            json_put(&features, planned->name, feature);
    }
    json_decref(old);
    writer->text.size = 0;
    return json_append_line(&writer->text, json_pack("{s{so}}", "info", "features", features), error) &&
           buffer_append(&writer->metadata, (const int32_t[]){1, (int32_t)strlen(FEATURES_KEY)},
                         2 * sizeof(int32_t), error) &&
           buffer_append(&writer->metadata, FEATURES_KEY, strlen(FEATURES_KEY), error) &&
           buffer_append(&writer->metadata, &(int32_t){(int32_t)writer->text.size}, sizeof(int32_t), error) &&
           buffer_append(&writer->metadata, writer->text.data, writer->text.size, error);
}

/* Puts it last, so that all the files have one order. If no sample here has it, its name tells its type. */
static bool plan_shared_field(struct writer *writer, const char *field, samepix_error *error) {
    static const char *const texts[] = {".txt", ".text", ".caption", ".json", ".jsonl", ".xml", ".csv", NULL};
    const struct path dotted = path_of(".%s", field);
    const char *label_key = writer->joining->options->label_key;
    const bool is_picture = is_image_extension(extension_of(dotted.text));
    const struct bytes name = name_of_column(bytes_of_text(field), is_picture);
    const size_t index = find_planned(writer, name), count = planned_count(writer);
    if (!strcasecmp(field, "cls") || (label_key && !strcasecmp(field, label_key)))
        return true;
    if (!plan_column(writer, name, NULL, error))
        return false;
    struct planned planned = *planned_at(writer, index);
    if (index == count) {
        planned.has_pictures = is_picture;
        planned.has_blobs = !has_extension_among(dotted.text, texts);
    }
    memmove(planned_at(writer, index), planned_at(writer, index + 1),
            (planned_count(writer) - index - 1) * sizeof planned);
    *planned_at(writer, planned_count(writer) - 1) = planned;
    return true;
}

/* A file whose samples were all skipped. */
static bool plan_empty(struct writer *writer, samepix_error *error) {
    const struct shard_options *options = writer->joining->options;
    const int64_t own = writer->like.release ? find_image_column(&writer->like, options->image_key) : -1;
    const struct bytes image = options->image_key
                                   ? first_key(options->image_key)
                                   : bytes_of_text(own < 0 ? "image" : writer->like.children[own]->name),
                       label = bytes_of_text(options->label_key ? options->label_key : "label");
    if (!plan_column(writer, image, NULL, error))
        return false;
    planned_at(writer, find_planned(writer, image))->has_pictures = true;
    planned_at(writer, find_planned(writer, image))->kind = FIELD_BYTES;
    if (writer->joining->has_new_labels && !plan_column(writer, label, NULL, error))
        return false;
    if (writer->joining->has_new_labels)
        planned_at(writer, find_planned(writer, label))->is_label = true;
    return true;
}

/* An input's column stays even if it is null throughout, so that the shards agree. */
bool plan_table(struct writer *writer, samepix_error *error) {
    bool done = true;
    for (int64_t index = 0; done && index < writer->like.child_count; index++)
        done = plan_column(writer, bytes_of_text(writer->like.children[index]->name),
                           writer->like.children[index], error);
    while (done && (done = read_record(writer, error)) && writer->features.size)
        done = plan_record(writer, error);
    const struct bytes fields = writer->joining->fields;
    done = done && (writer->packed->size || plan_empty(writer, error));
    for (size_t at = 0; done && at < fields.size; at += strlen((const char *)fields.data + at) + 1)
        done = plan_shared_field(writer, (const char *)fields.data + at, error);
    size_t kept = 0;
    for (size_t index = 0; index < planned_count(writer); index++) {
        const struct planned *planned = planned_at(writer, index);
        if (planned->kind || !planned->like ||
            (writer->joining->keeps_columns &&
             !(writer->joining->options->image_key && is_file_column(planned->like))))
            *planned_at(writer, kept++) = *planned;
    }
    writer->planned.size = kept * sizeof(struct planned);
    for (size_t index = 0; done && index < kept; index++) {
        struct planned *planned = planned_at(writer, index);
        planned->schema = schema_of(planned);
        planned->schema.name = planned->name;
        planned->schema.flags |= ARROW_NULLABLE;
        done = buffer_append(&writer->children, &(struct ArrowSchema *){&planned->schema},
                             sizeof(struct ArrowSchema *), error);
    }
    done = done && make_metadata(writer, error);
    writer->table = (struct ArrowSchema){"+s",
                                         "",
                                         (const char *)writer->metadata.data,
                                         0,
                                         (int64_t)kept,
                                         (struct ArrowSchema **)writer->children.data};
    writer->offset = 0;
    return done;
}
