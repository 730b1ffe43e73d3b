/* The steps. Each row names a struct step_type, which a file of this folder defines. */
#ifndef STEPS_TABLE_H
#define STEPS_TABLE_H

// clang-format off
#define EACH_STEP(ROW) \
    ROW(STEP_COLOR, color_type) \
    ROW(STEP_EIGHT_BITS, eight_bits_type) \
    ROW(STEP_REGION, region_type) \
    ROW(STEP_RESIZE, resize_type) \
    ROW(STEP_FRAME, frame_type) \
    ROW(STEP_FLIP, flip_type) \
    ROW(STEP_TURN, turn_type) \
    ROW(STEP_CLAMP, clamp_type) \
    ROW(STEP_RANGE, range_type) \
    ROW(STEP_SCALE, scale_type) \
    ROW(STEP_NORMALIZE, normalize_type) \
    ROW(STEP_COMPOSE, compose_type) \
    ROW(STEP_RANDOM_CHOICE, random_choice_type) \
    ROW(STEP_RANDOM_ORDER, random_order_type) \
    ROW(STEP_HFLIP, hflip_type) \
    ROW(STEP_VFLIP, vflip_type) \
    ROW(STEP_CROP, crop_type) \
    ROW(STEP_PAD, pad_type) \
    ROW(STEP_RANDOM_CROP, random_crop_type) \
    ROW(STEP_RANDOM_RESIZED_CROP, random_resized_crop_type) \
    ROW(STEP_BRIGHTNESS, brightness_type) \
    ROW(STEP_CONTRAST, contrast_type) \
    ROW(STEP_SATURATION, saturation_type) \
    ROW(STEP_SHARPNESS, sharpness_type) \
    ROW(STEP_GRAYSCALE, grayscale_type) \
    ROW(STEP_HUE, hue_type) \
    ROW(STEP_COLOR_JITTER, color_jitter_type) \
    ROW(STEP_INVERT, invert_type) \
    ROW(STEP_POSTERIZE, posterize_type) \
    ROW(STEP_SOLARIZE, solarize_type) \
    ROW(STEP_SOLARIZE_ADD, solarize_add_type) \
    ROW(STEP_AUTOCONTRAST, autocontrast_type) \
    ROW(STEP_EQUALIZE, equalize_type) \
    ROW(STEP_GAUSSIAN_BLUR, gaussian_blur_type) \
    ROW(STEP_PILLOW_BLUR, pillow_blur_type) \
    ROW(STEP_WARP, warp_type) \
    ROW(STEP_RANDOM_ROTATION, random_rotation_type) \
    ROW(STEP_RANDOM_AFFINE, random_affine_type) \
    ROW(STEP_RANDOM_PERSPECTIVE, random_perspective_type) \
    ROW(STEP_ERASE, erase_type) \
    ROW(STEP_RANDOM_ERASING, random_erasing_type) \
    ROW(STEP_RAND_AUGMENT, rand_augment_type) \
    ROW(STEP_TRIVIAL_AUGMENT, trivial_augment_type) \
    ROW(STEP_AUTO_AUGMENT, auto_augment_type)
// clang-format on

#endif
