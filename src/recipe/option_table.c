/* The options that make a recipe. */
#include "base/limits.h"
#include "recipe/option_values.h"
#include "recipe/options.h"
#include "steps/conversion.h"
#include "steps/frame.h"
#include "steps/resize.h"

#define AT(field) offsetof(struct options, field)
#define GIVEN(option) .given = AT(given.option)
#define A_SIZE .one_of = "size", GIVEN(size)

// clang-format off
const struct option_group resampling_options = {"Resampling", (const struct option_spec[]){
    {"like", 'l', "LIB", "whose resize to reproduce; LIB@RELEASE names a release", OPTION_CUSTOM, AT(method),
     library_names, WITH(like), GIVEN(like)},
    {"releases", 0, "PATH", "latest, or those of a Python environment or requirements file", OPTION_CUSTOM,
     AT(releases), .parse = parse_releases, .is_unrecorded = true},
    {"mode", 'm', "MODE", "the filter", OPTION_CHOICE, AT(method.mode), mode_names, GIVEN(mode)},
    METHOD_OPTIONS(AT(method)),
    {"isa", 0, "LEVEL", "the CPU level; never changes a byte", OPTION_CHOICE, AT(method.isa), isa_names,
     .is_unrecorded = true},
    {0},
}};

const struct option_group geometry_options = {"Geometry", (const struct option_spec[]){
    {"size", 's', "SIZE", "WxH, N, h=H,w=W, or Wx or xH to keep the aspect", OPTION_CUSTOM, AT(geometry),
     WITH(size), A_SIZE},
    {"short", 0, "N", "the shorter side", OPTION_CUSTOM, AT(geometry), WITH(short_side), A_SIZE},
    {"max-size", 0, "N", "with --short, a cap on the longer side", OPTION_INT32, AT(geometry.max_size),
     .low = 1, .high = MAX_SIDE},
    {"long", 0, "N", "the longer side", OPTION_CUSTOM, AT(geometry), WITH(long_side), A_SIZE},
    {"scale", 0, "F", "a factor, or FXxFY", OPTION_CUSTOM, AT(geometry), WITH(scale), A_SIZE},
    {"area", 0, "PIXELS", "keep the aspect, at about this area", OPTION_CUSTOM, AT(geometry), WITH(area), A_SIZE},
    {"modcrop", 0, "N", "first cut the right and lower edges to a multiple", OPTION_INT32, AT(geometry.modcrop), .low = 1,
     .high = MAX_SIDE},
    {"multiple-of", 0, "N", "round the sides to a multiple", OPTION_INT32, AT(geometry.multiple), .low = 1,
     .high = MAX_SIDE},
    {"buckets", 0, "WxH,...", "cover and crop to the size of the nearest aspect; or auto", OPTION_CUSTOM,
     AT(geometry.buckets), WITH(buckets)},
    {"min-size", 0, "N", "leave out images whose shorter side is smaller", OPTION_INT32, AT(geometry.min_size),
     .low = 1, .high = MAX_SIDE},
    {"fit", 0, "HOW", "how the image meets --size", OPTION_CHOICE, AT(geometry.fit),
     CHOICES({"stretch", FIT_STRETCH}, {"contain", FIT_CONTAIN}, {"cover", FIT_COVER}, {"pad", FIT_PAD}),
     GIVEN(fit)},
    {"no-upscale", 0, NULL, "never enlarge", OPTION_FLAG, AT(geometry.no_upscale)},
    {"background", 0, "COLOR", "for padding, and behind transparency that is dropped", OPTION_CUSTOM,
     AT(background), .parse = parse_color, .show = show_values},
    {"fill", 0, "COLOR", "for padding alone", OPTION_CUSTOM, AT(fill), .parse = parse_color, .show = show_values,
     GIVEN(fill)},
    {"crop", 0, "SIZE", "centre crop after the resize, or none", OPTION_CUSTOM, AT(geometry.crop),
     WITH(crop), GIVEN(crop)},
    {"crop-offset", 0, "HOW", "where it starts: as torchvision, or as transformers", OPTION_CHOICE,
     AT(geometry.crop_offset), CHOICES({"round", ANCHOR_ROUND}, {"floor", ANCHOR_FLOOR}), GIVEN(crop_offset)},
    {"crop-fraction", 0, "F", "resize so that --crop keeps this share, as timm does", OPTION_CUSTOM, AT(geometry),
     WITH(crop_fraction), A_SIZE},
    BOX_OPTIONS(AT(method)),
    {"draft", 0, NULL, "let the JPEG decoder shrink first, as Pillow's draft()", OPTION_FLAG, AT(draft)},
    {0},
}};

const struct option_group region_options = {"Regions, flips and further steps", (const struct option_spec[]){
    {"region", 0, "X0,Y0,X1,Y1", "crop before the resize, as resized_crop does", OPTION_CUSTOM,
     AT(geometry.region.window), WITH(region), .one_of = "region"},
    {"random-region", 0, "[BOUNDS]", "draw one as RandomResizedCrop does (0.08:1,3/4:4/3)", OPTION_CUSTOM,
     AT(geometry.region.random), WITH(random_region), .is_like_value = is_like_random_region, .one_of = "region"},
    {"flip", 0, "AXIS", "mirror the result", OPTION_CHOICE, AT(geometry.flip.flip), flip_names, .one_of = "flip"},
    {"random-flip", 0, "P", "mirror it from left to right with this probability", OPTION_CUSTOM,
     AT(geometry.flip.chance), .parse = parse_chance, .show = show_real, .one_of = "flip"},
    {"step", 0, "NAME[:KEY=VALUE,...]", "one more step, in the order given; explain --list-steps has them", OPTION_CUSTOM,
     AT(steps), .parse = parse_step, .show = show_steps},
    {"seed", 0, "N", "of the draws (0)", OPTION_INT64, AT(seed), .low = 0, .high = INT64_MAX},
    {0},
}};

const struct option_group decoding_options = {"Decoding", (const struct option_spec[]){
    {"color", 0, "MODEL", "convert to 8-bit colour before resizing", OPTION_CHOICE, AT(color), color_names, GIVEN(color)},
    {"color-last", 0, NULL, "convert after resizing instead", OPTION_SWITCH, AT(color_last)},
    {"to-srgb", 0, NULL, "convert through the embedded ICC profile", OPTION_FLAG, AT(decode.to_srgb)},
    {"exif", 0, "POLICY", "the orientation tag", OPTION_CHOICE, AT(exif), exif_names, GIVEN(exif)},
    {"mask", 0, NULL, "the inputs are label maps: keep their values and type", OPTION_SWITCH, AT(mask)},
    {"mask-fill", 0, "N", "the label of a mask's padding (0)", OPTION_CUSTOM, AT(mask_fill), .parse = parse_label,
     .show = show_real},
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
     .parse = parse_preset, .one_of = "recipe", .goes_first = true, .is_unrecorded = true},
    {"recipe", 0, "FILE", "the steps and options of a file from explain --recipe-output", OPTION_CUSTOM, 0,
     .parse = parse_recipe, .one_of = "recipe", .goes_first = true, .is_unrecorded = true},
    {"dtype", 0, "TYPE", "cast the result; never rescales", OPTION_CHOICE, AT(dtype), type_names},
    {"layout", 0, "LAYOUT", "the axes of a tensor result", OPTION_CHOICE, AT(layout), layout_names},
    {"clamp", 0, "LOW:HIGH", "limit the resized values", OPTION_CUSTOM, AT(clamp), .parse = parse_bounds, .show = show_values},
    {"range", 0, "RANGE", "scale from 0..255, in float32", OPTION_CHOICE, AT(range), range_names, GIVEN(range)},
    {"mean", 0, "LIST", "then subtract this from each channel", OPTION_CUSTOM, AT(mean), .parse = parse_values, .show = show_values},
    {"std", 0, "LIST", "then divide each channel by this", OPTION_CUSTOM, AT(std), .parse = parse_values, .show = show_values},
    {"reciprocal", 0, NULL, "scale by 1/255, as torchvision v2's ToDtype", OPTION_SWITCH, AT(range_by_reciprocal)},
    {"range-first", 0, NULL, "apply --range before resizing", OPTION_FLAG, AT(range_first)},
    {"normalize-first", 0, NULL, "apply --range, --mean and --std before resizing", OPTION_FLAG,
     AT(normalize_first)},
    {"no-normalize", 0, NULL, "drop a preset's --range, --mean and --std", OPTION_FLAG, AT(no_normalize)},
    {0},
}};

const struct option_group encoding_options = {"Encoding", (const struct option_spec[]){
    {"quality", 0, "Q", "JPEG, WebP and AVIF quality, 1 to 100 (95)", OPTION_INT32, AT(encode.quality), .low = 1, .high = 100,
     GIVEN(encoding)},
    {"lossless", 0, NULL, "for WebP and AVIF; default: only if the input is lossless", OPTION_SWITCH, AT(encode.lossless),
     GIVEN(encoding)},
    {"subsampling", 0, "S", "JPEG and AVIF chroma", OPTION_CHOICE, AT(encode.subsampling),
     CHOICES({"4:2:0", SUBSAMPLING_420}, {"4:2:2", SUBSAMPLING_422}, {"4:4:4", SUBSAMPLING_444},
             {"420", SUBSAMPLING_420}, {"422", SUBSAMPLING_422}, {"444", SUBSAMPLING_444}), GIVEN(encoding)},
    {"png-level", 0, "N", "PNG compression, 0 to 12", OPTION_INT32, AT(encode.png_level), .low = 0, .high = 12,
     GIVEN(encoding)},
    {"strip", 0, NULL, "drop the ICC profile and orientation tag too", OPTION_FLAG, AT(strip)},
    {0},
}};
// clang-format on

const struct group_use recipe_groups[] = {RECIPE_GROUPS(0), {0}};
