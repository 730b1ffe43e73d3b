/* samepix: resize images to the same pixels as Pillow, PyTorch, TensorFlow, OpenCV or onnxruntime.
 *
 * Describe a resize in a samepix_spec, build a plan from it once, and run the plan on any number of images.
 *
 * Ownership: the caller owns every buffer. The library keeps no pointer to a spec or to pixels after a call
 * returns. A plan belongs to the caller until samepix_plan_free().
 *
 * Threads: there is no global state. A plan is read-only, so threads may share it; each needs its own
 * scratch.
 *
 * Errors: a call that can fail returns a status, and describes the failure in `error` unless that is NULL.
 * The library prints nothing and never exits. A message is for people, and its wording may change.
 *
 * Growth: samepix_spec gains fields only at its end, and zero in a new field means the old behaviour. Set it
 * up with SAMEPIX_SPEC_INIT, which records the size that your program was compiled with. A library refuses a
 * spec that sets a field it does not know. The other structs never change. Enums gain values and never
 * renumber them, so treat an unknown status as a failure.
 *
 * Stability: results are the same bytes at every CPU level. They change only to correct a difference from the
 * release that the spec names. Every computed NaN is the positive quiet NaN.
 */
#ifndef SAMEPIX_H
#define SAMEPIX_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SAMEPIX_VERSION "2.0.0"
#define SAMEPIX_API __attribute__((visibility("default")))

typedef enum samepix_status {
    SAMEPIX_OK,
    SAMEPIX_BAD_REQUEST, /* the settings are wrong, whatever the input */
    SAMEPIX_BAD_INPUT,   /* the input is broken, or the settings do not suit it */
    SAMEPIX_TOO_LARGE,
    SAMEPIX_NO_MEMORY,
    SAMEPIX_IO_ERROR,
    SAMEPIX_UNAVAILABLE, /* this machine or build lacks the CPU level, device or file format */
    SAMEPIX_STOPPED      /* at the caller's wish */
} samepix_status;

typedef struct samepix_error {
    samepix_status status;
    char message[508];
} samepix_error;

typedef enum samepix_type {
    SAMEPIX_TYPE_DEFAULT,
    SAMEPIX_U8,
    SAMEPIX_U16,
    SAMEPIX_I32,
    SAMEPIX_F16,
    SAMEPIX_BF16,
    SAMEPIX_F32,
    SAMEPIX_F64,
    SAMEPIX_I64,
    SAMEPIX_BOOL, /* one byte, 0 or 1 */
    SAMEPIX_I8,
    SAMEPIX_I16,
    SAMEPIX_U32
} samepix_type;

typedef enum samepix_library {
    SAMEPIX_ANY_LIBRARY, /* the first one that has the requested combination */
    SAMEPIX_PILLOW,
    SAMEPIX_TORCH,
    SAMEPIX_TORCHVISION,
    SAMEPIX_TORCHVISION_V1,
    SAMEPIX_TF,
    SAMEPIX_TF1,
    SAMEPIX_OPENCV,
    SAMEPIX_ONNX,
    SAMEPIX_PILLOW_SIMD,
    SAMEPIX_MATLAB,
    SAMEPIX_MATLAB_LEGACY
} samepix_library;

typedef enum samepix_mode {
    SAMEPIX_MODE_DEFAULT, /* the library's default, or bicubic if no library is named */
    SAMEPIX_NEAREST,
    SAMEPIX_NEAREST_EXACT,
    SAMEPIX_BOX,
    SAMEPIX_AREA,
    SAMEPIX_BILINEAR,
    SAMEPIX_BILINEAR_EXACT,
    SAMEPIX_HAMMING,
    SAMEPIX_BICUBIC,
    SAMEPIX_LANCZOS, /* the library's usual one */
    SAMEPIX_LANCZOS3,
    SAMEPIX_LANCZOS4,
    SAMEPIX_LANCZOS5,
    SAMEPIX_GAUSSIAN,
    SAMEPIX_MITCHELLCUBIC,
    SAMEPIX_MKS2013,
    SAMEPIX_MKS2021,
    SAMEPIX_INTER_AREA
} samepix_mode;

typedef enum samepix_switch { SAMEPIX_UNSET, SAMEPIX_OFF, SAMEPIX_ON } samepix_switch;

typedef enum samepix_isa {
    SAMEPIX_BEST_ISA,
    SAMEPIX_SCALAR,
    SAMEPIX_AVX2,
    SAMEPIX_AVX512,
    SAMEPIX_NEON
} samepix_isa;

/* ONNX's coordinate_transformation_mode. */
typedef enum samepix_coordinates {
    SAMEPIX_COORDINATES_DEFAULT,
    SAMEPIX_HALF_PIXEL,
    SAMEPIX_PYTORCH_HALF_PIXEL,
    SAMEPIX_HALF_PIXEL_SYMMETRIC,
    SAMEPIX_ASYMMETRIC,
    SAMEPIX_ALIGN_CORNERS
} samepix_coordinates;

/* ONNX's nearest_mode. */
typedef enum samepix_nearest {
    SAMEPIX_NEAREST_DEFAULT,
    SAMEPIX_ROUND_PREFER_FLOOR,
    SAMEPIX_ROUND_PREFER_CEIL,
    SAMEPIX_FLOOR,
    SAMEPIX_CEIL
} samepix_nearest;

/* A release of a library, such as SAMEPIX_RELEASE(13, 0, 0). Zero is the newest known, so name one to keep
 * your pixels when samepix is updated. A release newer than any known gets the newest rules; an older one is
 * refused. */
typedef int32_t samepix_release;
#define SAMEPIX_RELEASE(major, minor, patch) ((major)*1000000 + (minor)*1000 + (patch))
#define SAMEPIX_LATEST_RELEASE (-1) /* the newest known, as zero is */

/* torch picks its float kernels by torch.get_num_threads() and by the tensor's memory format. */
typedef enum samepix_threads {
    SAMEPIX_THREADS_DEFAULT,
    SAMEPIX_ONE_THREAD,
    SAMEPIX_MANY_THREADS
} samepix_threads;
typedef enum samepix_memory_format {
    SAMEPIX_MEMORY_FORMAT_DEFAULT,
    SAMEPIX_PLANAR,
    SAMEPIX_CHANNELS_LAST
} samepix_memory_format;

/* Rows of pixels with interleaved channels, in the machine's byte order. */
typedef struct samepix_shape {
    int32_t width, height, channels;
    samepix_type type;
} samepix_shape;

typedef struct samepix_window {
    int32_t x, y, width, height;
} samepix_window;

/* Zero means "the library's default" in every field after `height`. */
typedef struct samepix_spec {
    size_t struct_size;
    samepix_shape input;
    int32_t width, height;   /* of the resized image */
    double scale_x, scale_y; /* factors, in place of width and height */
    samepix_window crop;     /* the part of the resized image to compute */

    samepix_library library;
    samepix_mode mode;
    samepix_switch antialias, align_corners, half_pixel_centers;
    samepix_type compute; /* SAMEPIX_F32 or SAMEPIX_F64: convert the input first */
    samepix_isa isa;

    /* Pillow */
    samepix_switch premultiply; /* default: on for 2 or 4 channels of 8 bits, as for LA and RGBA */
    double box[4];              /* left, top, right, bottom */
    double reducing_gap;

    /* ONNX */
    samepix_coordinates coordinates;
    samepix_nearest nearest;
    samepix_switch exclude_outside;
    samepix_switch has_cubic_coefficient;
    double cubic_coefficient;

    /* OpenCV */
    samepix_switch ipp; /* off reproduces cv2.ipp.setUseIPP(False) */

    int32_t reserved; /* ignored: samepix 1.0 does not check it, so it can never take a meaning */

    samepix_release release; /* of `library` */

    /* torch and torchvision. These say how torch was run, and nothing about samepix's threads or buffers. */
    samepix_release torch_release;      /* under torchvision; default: the newest that `release` installs */
    samepix_threads torch_threads;      /* default: one */
    samepix_memory_format torch_layout; /* default: planar */
} samepix_spec;

#define SAMEPIX_SPEC_INIT(spec) samepix_spec_init((spec), sizeof *(spec))
SAMEPIX_API void samepix_spec_init(samepix_spec *spec, size_t struct_size);

typedef struct samepix_plan samepix_plan;

SAMEPIX_API samepix_status samepix_plan_create(const samepix_spec *spec, samepix_plan **plan,
                                               samepix_error *error);
SAMEPIX_API void samepix_plan_free(samepix_plan *plan); /* accepts NULL */

/* The type can differ from the input's: TensorFlow, for one, returns float32. */
SAMEPIX_API samepix_shape samepix_plan_output(const samepix_plan *plan);
SAMEPIX_API size_t samepix_plan_scratch_size(const samepix_plan *plan);

/* Strides are in bytes, at least a row long. Each image is one block of memory; the two must not overlap.
 * No alignment is needed. */
SAMEPIX_API samepix_status samepix_resize(const samepix_plan *plan, const void *input, size_t input_stride,
                                          void *output, size_t output_stride, samepix_error *error);

/* Computes only `row_count` rows from `first_row` on, and allocates nothing. `input` and `output` still point
 * at row 0. `scratch` holds samepix_plan_scratch_size() bytes. */
SAMEPIX_API samepix_status samepix_resize_rows(const samepix_plan *plan, const void *input,
                                               size_t input_stride, void *output, size_t output_stride,
                                               int32_t first_row, int32_t row_count, void *scratch,
                                               samepix_error *error);

SAMEPIX_API const char *samepix_version(void);
/* The newest release that is known, such as "13.0.0"; NULL for an unknown library. */
SAMEPIX_API const char *samepix_library_version(samepix_library library);
/* The known releases, oldest first: the last patch of each minor release. 0 once `index` is past them. */
SAMEPIX_API samepix_release samepix_library_release(samepix_library library, int32_t index);

#ifdef __cplusplus
}
#endif
#endif
