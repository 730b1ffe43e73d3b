#include "dataset/samples/options.h"

#define AT(field) offsetof(struct whole_options, field)

const struct name box_format_names[] = {
    {"xywh", BOXES_BY_SIDES}, {"xyxy", BOXES_BY_CORNERS}, {"cxcywh", BOXES_BY_CENTRE}, {NULL, 0}};
const struct name drawn_on_names[] = {{"stored", DRAWN_ON_STORED}, {"upright", DRAWN_ON_UPRIGHT}, {NULL, 0}};

// clang-format off
const struct option_group whole_input_options = {"Whole samples", (const struct option_spec[]){
    {"masks", 0, "DIR", "each image's label map, by its relative path and stem", OPTION_TEXT, AT(masks)},
    {"mask-key", 0, "A,B", "the fields of a sample that are label maps", OPTION_TEXT, AT(mask_keys)},
    {"annotations", 0, "PATH", "a folder with a file for each image, or one file for all", OPTION_TEXT, AT(annotations),
     .one_of = "annotations"},
    {"annotations-key", 0, "NAME", "the field of a sample that holds its annotations", OPTION_TEXT,
     AT(annotations_key), .one_of = "annotations"},
    {"companions", 0, NULL, "captions, labels and the files that describe a set travel with it", OPTION_SWITCH, AT(companions)},
    {"keypoints", 0, "KxD|none", "YOLO's kpt_shape; default: told from the files", OPTION_CUSTOM,
     AT(reading.keypoints.shape), .parse = parse_keypoint_shape},
    {"keypoint-flip", 0, "LIST", "the keypoints' order in a mirrored image, as in flip_idx", OPTION_CUSTOM,
     AT(reading.keypoints.mirrored), .parse = parse_keypoint_order},
    {"box-format", 0, "FORM", "what four numbers are in rows of metadata", OPTION_CHOICE, AT(reading.box_format),
     box_format_names},
    {"drawn-on", 0, "FRAME", "how images with an EXIF rotation were annotated", OPTION_CHOICE, AT(reading.drawn_on),
     drawn_on_names},
    {0},
}};

const struct option_group whole_output_options = {"Outputs for whole samples", (const struct option_spec[]){
    {"masks-output", 0, "PATH", "a folder for the masks, or beside a stack a .npy file", OPTION_TEXT, AT(masks_output)},
    {"annotations-output", 0, "PATH", "a folder for those, or that one file", OPTION_TEXT, AT(annotations_output)},
    {"preview", 0, "FILE", "draw the first few results on a sheet, and write nothing else", OPTION_TEXT, AT(preview)},
    {0},
}};
// clang-format on

bool next_key(const char **keys, struct bytes *key) {
    if (!*keys || !*(*keys += strspn(*keys, ", ")))
        return false;
    *key = (struct bytes){(const uint8_t *)*keys, strcspn(*keys, ",")};
    *keys += key->size;
    return true;
}

bool key_names_field(struct bytes key, struct bytes field) {
    const struct path name =
        path_of("%.*s", (int)MIN(field.size, NAME_MAX), field.size ? (const char *)field.data : "");
    const char *extension = extension_of(name.text);
    return is_same_field_name(key, field) ||
           (is_image_extension(extension) &&
            is_same_field_name(key, (struct bytes){field.data, (size_t)(extension - name.text)}));
}

bool keys_name_field(const char *keys, const char *field) {
    for (struct bytes key; next_key(&keys, &key);)
        if (key_names_field(key, bytes_of_text(field)))
            return true;
    return false;
}

enum role role_by_keys(const struct whole_options *options, const struct shard_options *shards,
                       const char *field) {
    return !options->masks && keys_name_field(options->mask_keys, field) ? ROLE_MASK
           : keys_name_field(further_image_keys(shards), field)          ? ROLE_IMAGE
           : keys_name_field(options->annotations_key, field)            ? ROLE_SHAPES
                                                                         : ROLE_OTHER;
}

size_t sample_stem_length(const struct shard_options *options, const char *path) {
    const struct bytes key = first_key(options->image_key);
    for (const char *dot = base_name(path); key.size && (dot = strchr(dot, '.')); dot++)
        if (key_names_field(key, bytes_of_text(dot + 1)))
            return (size_t)(dot - path);
    return stem_length(path);
}
