/* The options that make a recipe. */
#include "base/limits.h"
#include "recipe/option_values.h"
#include "recipe/options.h"

#define AT(field) offsetof(struct options, field)
#define CHOICES(...) ((const struct name[]){__VA_ARGS__, {NULL, 0}})

// clang-format off
const struct option_group resampling_options = {"Resampling", (const struct option_spec[]){
    {"like", 'l', "LIB", "whose resize to reproduce", OPTION_CHOICE, AT(method.library), library_names},
    {"mode", 'm', "MODE", "the filter", OPTION_CHOICE, AT(method.mode), mode_names},
    {"antialias", 0, NULL, "widen the filter when shrinking", OPTION_SWITCH, AT(method.antialias)},
    {"align-corners", 0, NULL, "map corner pixels onto each other", OPTION_SWITCH, AT(method.align_corners)},
    {"half-pixel-centers", 0, NULL, "sample at pixel centres", OPTION_SWITCH, AT(method.half_pixel_centers)},
    {"compute", 0, "TYPE", "convert to this type before resizing", OPTION_CHOICE, AT(method.compute),
     CHOICES({"f32", SAMEPIX_F32}, {"f64", SAMEPIX_F64}, {"float32", SAMEPIX_F32}, {"float64", SAMEPIX_F64})},
    {"premultiply", 0, NULL, "Pillow: treat the last of 2 or 4 channels as alpha", OPTION_SWITCH,
     AT(method.premultiply)},
    {"ipp", 0, NULL, "OpenCV: with Intel IPP, as in the x86-64 wheel", OPTION_SWITCH, AT(method.ipp)},
    {"coordinate-mode", 0, "MODE", "ONNX: coordinate_transformation_mode", OPTION_CHOICE, AT(method.coordinates),
     coordinates_names},
    {"nearest-mode", 0, "MODE", "ONNX: nearest_mode", OPTION_CHOICE, AT(method.nearest), nearest_names},
    {"cubic-coeff", 0, "A", "ONNX: cubic_coeff_a", OPTION_CUSTOM, AT(method), .parse = parse_cubic_coefficient},
    {"exclude-outside", 0, NULL, "ONNX: exclude_outside", OPTION_SWITCH, AT(method.exclude_outside)},
    {"isa", 0, "LEVEL", "the CPU level; never changes a byte", OPTION_CHOICE, AT(method.isa), isa_names},
    {0},
}};

const struct option_group geometry_options = {"Geometry", (const struct option_spec[]){
    {"size", 's', "SIZE", "WxH, N, h=H,w=W, or Wx or xH to keep the aspect", OPTION_CUSTOM, AT(geometry),
     .parse = parse_size, .one_of = "size"},
    {"short", 0, "N", "the shorter side", OPTION_CUSTOM, AT(geometry), .parse = parse_short_side, .one_of = "size"},
    {"max-size", 0, "N", "with --short, a cap on the longer side", OPTION_INT32, AT(geometry.max_size),
     .low = 1, .high = MAX_SIDE},
    {"long", 0, "N", "the longer side", OPTION_CUSTOM, AT(geometry), .parse = parse_long_side, .one_of = "size"},
    {"scale", 0, "F", "a factor, or FXxFY", OPTION_CUSTOM, AT(geometry), .parse = parse_scale, .one_of = "size"},
    {"fit", 0, "HOW", "how the image meets --size", OPTION_CHOICE, AT(geometry.fit),
     CHOICES({"stretch", FIT_STRETCH}, {"contain", FIT_CONTAIN}, {"cover", FIT_COVER}, {"pad", FIT_PAD})},
    {"no-upscale", 0, NULL, "never enlarge", OPTION_FLAG, AT(geometry.no_upscale)},
    {"background", 0, "COLOR", "for padding, and behind transparency that is dropped", OPTION_CUSTOM,
     AT(background), .parse = parse_color},
    {"fill", 0, "COLOR", "for padding alone", OPTION_CUSTOM, AT(fill), .parse = parse_color},
    {"crop", 0, "SIZE", "centre crop after the resize, or none", OPTION_CUSTOM, AT(geometry.crop),
     .parse = parse_crop},
    {"crop-fraction", 0, "F", "resize so that --crop keeps this share, as timm does", OPTION_CUSTOM, AT(geometry),
     .parse = parse_crop_fraction, .one_of = "size"},
    {"box", 0, "X0,Y0,X1,Y1", "Pillow: the region to resize", OPTION_CUSTOM, AT(method), .parse = parse_box},
    {"reducing-gap", 0, "G", "Pillow: shrink by whole factors first", OPTION_REAL, AT(method.reducing_gap)},
    {"draft", 0, NULL, "let the JPEG decoder shrink first, as Pillow's draft()", OPTION_FLAG, AT(draft)},
    {0},
}};

const struct option_group decoding_options = {"Decoding", (const struct option_spec[]){
    {"color", 0, "MODEL", "convert to 8-bit colour before resizing", OPTION_CHOICE, AT(color),
     CHOICES({"keep", COLOR_KEEP}, {"rgb", COLOR_RGB}, {"bgr", COLOR_BGR}, {"rgba", COLOR_RGBA},
             {"gray", COLOR_GRAY}, {"grey", COLOR_GRAY})},
    {"color-last", 0, NULL, "convert after resizing instead", OPTION_SWITCH, AT(color_last)},
    {"exif", 0, "POLICY", "the orientation tag", OPTION_CHOICE, AT(exif),
     CHOICES({"ignore", EXIF_IGNORE}, {"apply", EXIF_APPLY})},
    {"jpeg-dct", 0, "DCT", "Pillow's or TensorFlow's decoding", OPTION_CHOICE, AT(decode.dct),
     CHOICES({"accurate", DCT_ACCURATE}, {"fast", DCT_FAST})},
    {"input-layout", 0, "LAYOUT", "the axes of a .npy input", OPTION_CHOICE, AT(decode.layout), layout_names},
    {"allow-truncated", 0, NULL, "fill in missing pixels", OPTION_FLAG, AT(decode.allow_truncated)},
    {"max-pixels", 0, "N", "the largest input or output image", OPTION_INT64, AT(decode.max_pixels),
     .low = 1, .high = HIGHEST_MAX_PIXELS},
    {0},
}};

const struct option_group value_options = {"Values", (const struct option_spec[]){
    {"preset", 'p', "NAME", "a whole recipe; other options override it", OPTION_CUSTOM, 0, preset_names,
     .parse = parse_preset, .goes_first = true},
    {"dtype", 0, "TYPE", "cast the result; never rescales", OPTION_CHOICE, AT(dtype), type_names},
    {"layout", 0, "LAYOUT", "the axes of a tensor result", OPTION_CHOICE, AT(layout), layout_names},
    {"clamp", 0, "LOW:HIGH", "limit the resized values", OPTION_CUSTOM, AT(clamp), .parse = parse_bounds},
    {"range", 0, "RANGE", "scale from 0..255, in float32", OPTION_CHOICE, AT(range),
     CHOICES({"0:1", RANGE_UNIT}, {"-1:1", RANGE_SIGNED})},
    {"mean", 0, "LIST", "then subtract this from each channel", OPTION_CUSTOM, AT(mean), .parse = parse_values},
    {"std", 0, "LIST", "then divide each channel by this", OPTION_CUSTOM, AT(std), .parse = parse_values},
    {"reciprocal", 0, NULL, "scale by 1/255, as torchvision v2's ToDtype", OPTION_SWITCH, AT(range_by_reciprocal)},
    {"range-first", 0, NULL, "apply --range before resizing", OPTION_FLAG, AT(range_first)},
    {"normalize-first", 0, NULL, "apply --range, --mean and --std before resizing", OPTION_FLAG,
     AT(normalize_first)},
    {"no-normalize", 0, NULL, "drop a preset's --range, --mean and --std", OPTION_FLAG, AT(no_normalize)},
    {0},
}};

const struct option_group encoding_options = {"Encoding", (const struct option_spec[]){
    {"quality", 0, "Q", "JPEG quality, 1 to 100 (95)", OPTION_INT32, AT(encode.quality), .low = 1, .high = 100},
    {"subsampling", 0, "S", "JPEG chroma", OPTION_CHOICE, AT(encode.subsampling),
     CHOICES({"4:2:0", SUBSAMPLING_420}, {"4:2:2", SUBSAMPLING_422}, {"4:4:4", SUBSAMPLING_444},
             {"420", SUBSAMPLING_420}, {"422", SUBSAMPLING_422}, {"444", SUBSAMPLING_444})},
    {"png-level", 0, "N", "PNG compression, 0 to 12", OPTION_INT32, AT(encode.png_level), .low = 0, .high = 12},
    {"strip", 0, NULL, "drop the ICC profile and orientation tag too", OPTION_FLAG, AT(strip)},
    {0},
}};
// clang-format on

const struct option_group *const recipe_groups[] = {
    &resampling_options, &geometry_options, &decoding_options, &value_options, &encoding_options, NULL,
};
