#include "dataset/samples/options.h"

#define AT(field) offsetof(struct whole_options, field)

const struct name drawn_on_names[] = {{"stored", DRAWN_ON_STORED}, {"upright", DRAWN_ON_UPRIGHT}, {NULL, 0}};

// clang-format off
const struct option_group whole_input_options = {"Whole samples", (const struct option_spec[]){
    {"masks", 0, "DIR", "each image's label map, by its relative path and stem", OPTION_TEXT, AT(masks)},
    {"mask-key", 0, "A,B", "the fields of a sample that are label maps", OPTION_TEXT, AT(mask_keys)},
    {"annotations", 0, "PATH", "a folder of YOLO text files, or a COCO JSON file", OPTION_TEXT, AT(annotations),
     .one_of = "annotations"},
    {"annotations-key", 0, "NAME", "the field of a sample that holds YOLO text or COCO JSON", OPTION_TEXT,
     AT(annotations_key), .one_of = "annotations"},
    {"companions", 0, NULL, "files that share an image's stem travel with it", OPTION_FLAG, AT(companions)},
    {"keypoints", 0, "KxD|none", "YOLO's kpt_shape; default: told from each file", OPTION_CUSTOM,
     AT(keypoints.shape), .parse = parse_keypoint_shape},
    {"keypoint-flip", 0, "LIST", "the keypoints' order in a mirrored image, as in flip_idx", OPTION_CUSTOM,
     AT(keypoints.mirrored), .parse = parse_keypoint_order},
    {"drawn-on", 0, "FRAME", "how images with an EXIF rotation were annotated", OPTION_CHOICE, AT(drawn_on),
     drawn_on_names},
    {0},
}};

const struct option_group whole_output_options = {"Outputs for whole samples", (const struct option_spec[]){
    {"masks-output", 0, "PATH", "a folder for the masks, or beside a stack a .npy file", OPTION_TEXT, AT(masks_output)},
    {"annotations-output", 0, "PATH", "a folder for YOLO, or a file for COCO", OPTION_TEXT, AT(annotations_output)},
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
