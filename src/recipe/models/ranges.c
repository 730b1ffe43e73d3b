#include "recipe/models/ranges.h"

#include <string.h>

#include "base/limits.h"

/* The limits keep a grid's search short and every product finite. */
enum { MOST_TILES = 1024, MOST_PATCH = 4096 };
#define MOST_PIXELS ((double)HIGHEST_MAX_PIXELS)

// clang-format off
static const struct setting_range ranges[] = {
    {"is_pil is_version_4 has_many_threads disable_grouping do_crop_margin do_grayscale do_split_image is_vqa resize_to_max_canvas "
     "slice_mode use_covering_area_grid apply_ocr codebook_do_center_crop codebook_do_map_pixels codebook_do_normalize "
     "codebook_do_rescale codebook_do_resize crop_to_patches do_align_long_axis do_center_crop do_convert_rgb "
     "do_flip_channel_order do_image_splitting do_normalize do_pad do_pan_and_scan do_rescale do_resize do_thumbnail "
     "include_top keep_aspect_ratio offset pad_and_return_pixel_mask rescale rescale_offset return_codebook_pixels "
     "return_image_mask return_row_col_info split_image use_square_size use_thumbnail", DOMAIN_SWITCH},
    {"small_image_upsize.adaptive small_image_upsize.always", DOMAIN_SWITCH},
    {"crop_mode.border crop_mode.center crop_mode.squash pad_mode.constant padding_mode.constant "
     "downsample_mode.4x limit_type.max limit_type.min limit_type.resize_long vision_input_type.thumb+tile", DOMAIN_SWITCH},
    {"image_mean codebook_image_mean high_res_image_mean", DOMAIN_REAL, -1e9, 1e9},
    {"image_std codebook_image_std high_res_image_std rescale_factor codebook_rescale_factor", DOMAIN_REAL, 1e-12, 1e9},
    {"crop_pct ensure_multiple_of rescale_image_frac downsample_ratio max_pixels_tolerance", DOMAIN_REAL, 1e-3, 1e3},
    {"dense_max_aspect dense_max_scale dense_min_aspect pan_and_scan_min_ratio_to_activate", DOMAIN_REAL, 0, 1e9},
    {"resample codebook_resample high_res_resample", DOMAIN_WHOLE, 0, 5},
    {"background_color constant_values fill_color padding_value", DOMAIN_WHOLE, 0, 255},
    {"min_image_size min_size size_divisor", DOMAIN_WHOLE, 0, MAX_SIDE},
    {"dense_max_patches overlap_margins.0 overlap_margins.1", DOMAIN_WHOLE, 0, MOST_TILES},
    {"dynamic_hd max_crops max_num_tiles max_slice_nums pooling_size.0 pooling_size.1 "
     "max_image_tiles max_tiles min_tiles pan_and_scan_max_num_crops", DOMAIN_WHOLE, 1, MOST_TILES},
    {"downsample_factor encoder_patch_size merge_size patch_expand_factor patch_size patch_size.height patch_size.width "
     "pooling_kernel_size spatial_factor temporal_patch_size", DOMAIN_WHOLE, 1, MOST_PATCH},
    {"max_pixels min_pixels size.longest_edge size.max_pixels size.min_pixels size.shortest_edge", DOMAIN_WHOLE, 1, MOST_PIXELS},
    {"codebook_crop_size.height codebook_crop_size.width codebook_size.height codebook_size.longest_edge "
     "codebook_size.shortest_edge codebook_size.width crop_size.height crop_size.shortest_edge crop_size.width "
     "limit_side_len max_image_width max_side_limit rescale_image_max_upscaled_long_edge scale_resolution "
     "high_res_size.height high_res_size.width image_grid_pinpoints max_image_size "
     "max_image_size.longest_edge max_image_tokens max_model_len max_num_patches max_patches max_side max_soft_tokens "
     "maximum_pad_value min_image_tokens min_num_patches min_patches pad_size.height pad_size.width "
     "pan_and_scan_min_crop_size resize_short size.height size.max_height size.max_width size.width split_resolutions "
     "tile_size", DOMAIN_WHOLE, 1, MAX_SIDE},
};
// clang-format on

bool is_among_words(const char *words, const char *word, size_t length) {
    for (size_t own; (own = strcspn(words, " ")); words += own + (words[own] == ' '))
        if (own == length && !memcmp(words, word, length))
            return true;
    return false;
}

const struct setting_range *setting_range_of(const char *name) {
    for (size_t index = 0; index < COUNT_OF(ranges); index++)
        if (is_among_words(ranges[index].names, name, strlen(name)))
            return &ranges[index];
    return NULL;
}
