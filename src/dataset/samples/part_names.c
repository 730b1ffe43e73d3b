/* What a sample's files are called once they are its fields. */
#include <stdio.h>

#include "dataset/samples/parts.h"

static struct path usual_field(const struct pairing *pairing, const struct side_file *side) {
    const char *key = pairing->options->mask_keys;
    if (side->type && (!side->tail || side->is_apart))
        return path_of("%s", side->type->field);
    if (!side->tail || !side->file)
        return path_of("%s", key ? key : "mask");
    const bool is_bare = side->tail == extension_of(side->file->path) && !side->is_named;
    return path_of("%s", is_bare && side->role == ROLE_MASK    ? "mask"
                         : is_bare && side->role == ROLE_IMAGE ? "map"
                                                               : side->tail + 1);
}

/* The name of its own file or folder, with nothing in it that would end a field's name or a key. */
static struct path qualifier_of(const struct side_file *side, const char *image) {
    const char *path = side->file ? side->file->path : "", *name = base_name(path);
    const struct bytes folders = differing_folders(path, image);
    struct path text = side->catalog  ? path_of("%.*s", (int)(extension_of(name) - name), name)
                       : folders.size ? path_of("%.*s", (int)folders.size - 1, folders.data)
                                      : path_of("%s", extension_of(name) + 1);
    for (char *at = text.text; (at = strpbrk(at, "/."));)
        *at = '_';
    return text;
}

enum format mask_format_for(enum format format) {
    return format_is_image(format) && format_for_writing(format) == format && !codec_of(format)->is_lossy
               ? format
               : FORMAT_PNG;
}

/* Where two would have one name, each gets its folder's before that. */
struct part part_of_side(const struct pairing *pairing, size_t index, const struct side_file *side) {
    const enum format format = side->file ? format_of_path(side->file->path) : FORMAT_UNKNOWN;
    struct part part = {side->role, side, .type = side->type,
                        .format = side->role == ROLE_MASK ? mask_format_for(format) : format};
    struct path field = usual_field(pairing, side);
    size_t count;
    bool is_shared = false;
    for (const struct side_file *other = dataset_sides(pairing->dataset, index, &count);
         count-- && !side->is_named; other++)
        is_shared = is_shared ||
                    (other != side && is_same_field_name(bytes_of_text(field.text),
                                                         bytes_of_text(usual_field(pairing, other).text)));
    if (is_shared && (side->is_apart || side->catalog || side->role == ROLE_MASK))
        field = path_of("%s.%s", qualifier_of(side, dataset_input(pairing->dataset, index)->path).text,
                        field.text);
    snprintf(part.field, sizeof part.field, "%.*s", NAME_MAX, field.text);
    return part;
}
