#include "dataset/containers/parquet/parquet.h"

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
    const size_t before = fields->others.size;
    const bool done =
        fields_add(fields,
                   (struct field){bytes_of_text(name.text), FIELD_BYTES, bytes_of_text(path.text), true},
                   error) &&
        records_container.pack(options, fields, key, extension, output, error);
    fields->others.size = before;
    return done;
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
