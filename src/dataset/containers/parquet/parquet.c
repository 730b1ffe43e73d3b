#include "dataset/containers/parquet/parquet.h"

#include <stdlib.h>

#include "base/io/json.h"
#include "base/io/path.h"
#include "dataset/containers/kinds.h"

int64_t find_column(const struct ArrowSchema *parent, const char *name) {
    for (int64_t index = 0; index < parent->child_count; index++)
        if (!strcmp(parent->children[index]->name, name))
            return index;
    return -1;
}

const char *name_of_rest(const struct ArrowSchema *table) {
    return find_column(table, "json") < 0 ? "json" : "columns.json";
}

bool is_file_column(const struct ArrowSchema *column) {
    const int64_t bytes =
        arrow_type_of(column->format).kind == ARROW_STRUCT ? find_column(column, "bytes") : -1;
    return bytes >= 0 && column->child_count <= 2 &&
           arrow_type_of(column->children[bytes]->format).kind == ARROW_BLOB;
}

static bool probe(struct bytes start) {
    return has_magic(start.data, start.size, 0, "PAR1\25");
}

/* A path that came with the row keeps its folders and stem. */
static struct path new_path(const struct fields *fields, const char *key, const char *extension) {
    if (!fields->path.size)
        return path_of("%s.%s", key, extension);
    const struct path old = path_of("%.*s", (int)MIN(fields->path.size, PATH_MAX), fields->path.data);
    return format_of_path(old.text) == format_of_path(path_of(".%s", extension).text)
               ? old
               : path_of("%.*s.%s", (int)stem_length(old.text), old.text, extension);
}

static const struct picture_place no_place = {"\0picture"};

bool read_picture_place(const struct field *field, struct picture_place *place) {
    struct bytes content;
    return field_only_piece(*field, FIELD_BYTES, &content) && content.size == sizeof *place &&
           !memcmp(memcpy(place, content.data, sizeof *place), no_place.magic, sizeof no_place.magic);
}

struct picture_apart {
    struct picture_place place;
    struct bytes content;
};

/* Returns what stands for it. `pictures` has the room. */
static struct bytes set_apart(struct picture_apart *pictures, size_t *count, struct bytes content) {
    struct picture_apart *picture = &pictures[(*count)++];
    *picture = (struct picture_apart){no_place, content};
    picture->place.start = picture > pictures ? picture[-1].place.start + picture[-1].place.size : 0;
    picture->place.size = content.size;
    return (struct bytes){(const uint8_t *)&picture->place, sizeof picture->place};
}

/* The last field is the image's path. They are left fit only to be cleared. */
static bool pack_with_pictures(const struct shard_options *options, struct fields *fields,
                               struct buffer *output, samepix_error *error) {
    size_t count, apart = 0;
    struct field *field = fields_others(fields, &count);
    struct picture_apart *pictures = malloc((count + 1) * sizeof *pictures);
    if (!pictures)
        return fail_memory(error);
    for (struct bytes content; --count; field++)
        if (field_only_piece(*field, FIELD_BYTES, &content) &&
            (format_is_picture(format_of_content(content.data, content.size)) ||
             read_picture_place(field, &(struct picture_place){0})))
            *field = (struct field){field->name, FIELD_BYTES, set_apart(pictures, &apart, content), true};
    fields->image = set_apart(pictures, &apart, fields->image);
    bool done = records_container.pack(options, fields, "", "", output, error);
    for (size_t index = 0; done && index < apart; index++)
        done = buffer_append(output, pictures[index].content.data, pictures[index].content.size, error);
    free(pictures);
    return done;
}

static bool pack(const struct shard_options *options, struct fields *fields, const char *key,
                 const char *extension, struct buffer *output, samepix_error *error) {
    const struct bytes given = first_key(options->image_key), column = given.size ? given
                                                                       : fields->content_name.size
                                                                           ? fields->content_name
                                                                           : bytes_of_text("image");
    const struct path name = path_of("%.*s" PATH_SUFFIX, (int)MIN(column.size, NAME_MAX), column.data),
                      path = new_path(fields, key, extension);
    struct field *class = fields->label == NO_LABEL ? fields_find(fields, bytes_of_text("cls")) : NULL;
    if (fields->embedding)
        return fail(error, SAMEPIX_BAD_INPUT,
                    "it is an embedding, and samepix writes only images to Parquet");
    if (!is_utf8(path.text, strlen(path.text)))
        return fail(error, SAMEPIX_BAD_INPUT, "its name is not UTF-8, so Parquet cannot hold it; rename it");
    if (class && class->is_bare && label_from_text(class->values, &fields->label))
        fields_remove(fields, class);
    const struct field path_field = {bytes_of_text(name.text), FIELD_BYTES, bytes_of_text(path.text), true};
    return fields_add(fields, path_field, error) && pack_with_pictures(options, fields, output, error);
}

const struct container parquet_container = {
    .name = "parquet",
    .probe = probe,
    .pieces = &row_groups,
    .verifies_samples = true,
    .list_samples = parquet_list,
    .load = parquet_load,
    .unpack = parquet_unpack,
    .pack = pack,
    .has_keys = true,
    .names_by_image_key = true,
    .join = parquet_join,
};
