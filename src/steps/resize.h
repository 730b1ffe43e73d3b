/* What other steps and the options share with the resize. */
#ifndef STEPS_RESIZE_H
#define STEPS_RESIZE_H

#include "steps/arguments.h"

/* samepix_spec */
value_parser parse_box, parse_cubic_coefficient;
value_writer show_box, show_cubic_coefficient;
/* The `like` of a struct resize_step. */
value_parser parse_library;
value_writer show_library;

// clang-format off
/* For the samepix_spec at `at`: all but its library and its mode. */
#define IN_METHOD(at, field) ((at) + offsetof(samepix_spec, field))
#define METHOD_OPTIONS(at) \
    {"antialias", 0, NULL, "widen the filter when shrinking", OPTION_SWITCH, IN_METHOD(at, antialias)}, \
    {"align-corners", 0, NULL, "map corner pixels onto each other", OPTION_SWITCH, IN_METHOD(at, align_corners)}, \
    {"half-pixel-centers", 0, NULL, "sample at pixel centres", OPTION_SWITCH, IN_METHOD(at, half_pixel_centers)}, \
    {"compute", 0, "TYPE", "convert to this type before resizing", OPTION_CHOICE, IN_METHOD(at, compute), \
     CHOICES({"f32", SAMEPIX_F32}, {"f64", SAMEPIX_F64}, {"float32", SAMEPIX_F32}, {"float64", SAMEPIX_F64})}, \
    {"premultiply", 0, NULL, "Pillow: treat the last of 2 or 4 channels as alpha", OPTION_SWITCH, \
     IN_METHOD(at, premultiply)}, \
    {"ipp", 0, NULL, "OpenCV: with Intel IPP, as in the x86-64 wheel", OPTION_SWITCH, IN_METHOD(at, ipp)}, \
    {"torch-threads", 0, "N", "torch: how many it ran on", OPTION_CHOICE, IN_METHOD(at, torch_threads), threads_names}, \
    {"torch-layout", 0, "LAYOUT", "torch: its tensor's memory format", OPTION_CHOICE, IN_METHOD(at, torch_layout), \
     memory_format_names}, \
    {"coordinate-mode", 0, "MODE", "ONNX: coordinate_transformation_mode", OPTION_CHOICE, IN_METHOD(at, coordinates), \
     coordinates_names}, \
    {"nearest-mode", 0, "MODE", "ONNX: nearest_mode", OPTION_CHOICE, IN_METHOD(at, nearest), nearest_names}, \
    {"cubic-coeff", 0, "A", "ONNX: cubic_coeff_a", OPTION_CUSTOM, at, WITH(cubic_coefficient)}, \
    {"exclude-outside", 0, NULL, "ONNX: exclude_outside", OPTION_SWITCH, IN_METHOD(at, exclude_outside)}
#define BOX_OPTIONS(at) \
    {"box", 0, "X0,Y0,X1,Y1", "Pillow: the region to resize", OPTION_CUSTOM, at, WITH(box)}, \
    {"reducing-gap", 0, "G", "Pillow: shrink by whole factors first", OPTION_REAL, IN_METHOD(at, reducing_gap)}
/* Of a step that RESAMPLES. */
#define METHOD_ARGUMENTS \
    CUSTOM("like", "LIB", "as --like, which is the default", offsetof(struct resize_step, like), library), \
    {"interpolation", 0, "MODE", "as --mode (bilinear)", OPTION_CHOICE, IN_METHOD(0, mode), mode_names}, \
    METHOD_OPTIONS(0)
// clang-format on

/* Resolves the resize that the resolver's step starts with, by its own mode or by `mode`. */
bool resolve_resize(struct resolver *resolver, samepix_mode mode);

#endif
