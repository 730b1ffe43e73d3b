#include "dataset/loading/captions.h"

static const char *const usual_keys[] = {"txt", "caption", "text", "captions", NULL};

/* `type` may be NULL. */
static bool look_inside(const struct caption_search *search, const char *const *keys,
                        const struct annotation_type *type, struct bytes content) {
    bool done = true;
    for (; done && *keys && !search->caption->size; keys++)
        done = annotation_find_text(type, content, *keys, search->caption, search->error);
    return done;
}

static bool look_at_side(const struct caption_search *search, const char *const *keys,
                         const struct side_file *side, const char *key) {
    const struct dataset *dataset = search->pairing->dataset;
    const struct part part = part_of_side(search->pairing, search->index, side);
    struct buffer content = {0};
    bool done = true;
    if (key)
        return !side->file || side->role ||
               !is_same_field_name(bytes_of_text(part.field), bytes_of_text(key)) ||
               dataset_read_side(dataset, side, search->caption, search->error);
    for (; side->catalog && done && *keys && !search->caption->size; keys++)
        done =
            annotation_set_find_text(side->catalog->set, side->entry, *keys, search->caption, search->error);
    if (!side->catalog && side->tail &&
        has_extension_among(path_of("a%s", side->tail).text, (const char *const[]){".json", NULL}))
        done = dataset_read_side(dataset, side, &content, search->error) &&
               look_inside(search, keys, NULL, bytes_of_buffer(&content));
    buffer_free(&content);
    return done;
}

static bool look_at_sides(const struct caption_search *search, const char *const *keys, const char *key) {
    size_t count;
    bool done = true;
    for (const struct side_file *side = dataset_sides(search->pairing->dataset, search->index, &count);
         done && count-- && !search->caption->size; side++)
        done = look_at_side(search, keys, side, key);
    return done;
}

bool find_caption(const struct caption_search *search) {
    const char *const named[] = {search->key, NULL}, *const *keys = search->key ? named : usual_keys;
    size_t count;
    bool done = true;
    for (const char *const *key = keys; done && *key && !search->caption->size; key++) {
        const struct field *field = fields_find(search->fields, bytes_of_text(*key));
        done = field ? field_text(*field, search->caption, search->error) : look_at_sides(search, keys, *key);
    }
    for (const struct field *field = fields_others(search->fields, &count);
         done && count-- && !search->caption->size; field++) {
        const struct path name = path_of("%.*s", (int)MIN(field->name.size, NAME_MAX),
                                         field->name.size ? (const char *)field->name.data : "");
        struct bytes content;
        if (field_only_piece(*field, FIELD_BYTES, &content))
            done = look_inside(search, keys, annotation_probe(name.text, content), content);
    }
    return done && look_at_sides(search, keys, NULL);
}
