/* Telling what a field or a companion is to its image, from its content. */
#include "codecs/tensor/npy.h"
#include "dataset/samples/parts.h"

/* An array is a map of the image if two of its axes have that size. Any other holds features. */
static bool is_map_of(struct bytes content, const struct framing *framing) {
    struct source source = {0};
    struct npy_header header;
    samepix_error unread;
    source_open_memory(&source, content.data, content.size);
    if (!npy_read_any_header(&source, &header, &unread) || header.tensor.rank > 3)
        return false;
    const struct extent sizes[] = {framing->stored, oriented_extent(framing->stored, framing->tag)};
    for (int axis = 0; axis + 1 < header.tensor.rank; axis++)
        for (size_t way = 0; way < COUNT_OF(sizes); way++)
            if (header.tensor.dims[axis] == sizes[way].height &&
                header.tensor.dims[axis + 1] == sizes[way].width)
                return true;
    return false;
}

/* Labels show by their name or their values, and only at the image's own size by the second. */
static bool role_of_picture(struct parts *parts, const struct framing *framing, struct bytes content,
                            struct part *part, samepix_error *error) {
    const struct look image = {{framing->stored.width, framing->stored.height}, .orientation = framing->tag};
    const bool may_be_mask = parts->follower.pairing->layout.wishes.finds_masks;
    struct source source = {0};
    struct look look;
    source_open_memory(&source, content.data, content.size);
    const bool done = look_at_source(&parts->looker, &source, may_be_mask, &look, error);
    const bool is_lossless = !codec_of(format_of_content(content.data, content.size))->is_lossy;
    const bool is_plain = look.shape.channels == 1 && is_lossless && look.values;
    const bool is_mask =
        count_label_words(bytes_of_text(part->field))
            ? is_plain || look.values >= VALUES_FEW
            : looks_have_one_size(&look, &image) &&
                  (look.values == VALUES_LIKE_LABELS || (is_plain && look.values == VALUES_FEW));
    part->role = may_be_mask && is_mask ? ROLE_MASK : ROLE_IMAGE;
    source_free(&source);
    return done;
}

bool part_find_role(struct parts *parts, const struct framing *framing, struct bytes content,
                    struct part *part, samepix_error *error) {
    const enum format format = format_of_content(content.data, content.size);
    const char *name = part->side && !part->side->made ? part->side->file->path : part->field;
    /* A table's caption is text, whatever it starts with. */
    if (part->side && part->side->made && !*extension_of(name))
        return true;
    if (format_is_picture(format))
        return role_of_picture(parts, framing, content, part, error);
    if (!format && unread_image_of_content(content.data, content.size) &&
        !is_plainly_no_image(path_of(".%s", name).text))
        return fail(error, SAMEPIX_BAD_INPUT,
                    "it is %s, which samepix does not read; --no-companions leaves it out",
                    unread_image_of_content(content.data, content.size));
    part->type = format ? NULL : annotation_probe(name, content);
    part->type = part->type && part->type->scope != SCOPE_DATASET ? part->type : NULL;
    part->role = part->type                                            ? ROLE_SHAPES
                 : format == FORMAT_NPY && is_map_of(content, framing) ? ROLE_MASK
                                                                       : ROLE_OTHER;
    return true;
}
