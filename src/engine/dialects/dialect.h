/* A dialect is one library's way to resize: settings in, stages out. The registry lists them all. */
#ifndef ENGINE_DIALECTS_DIALECT_H
#define ENGINE_DIALECTS_DIALECT_H

#include "base/names.h"
#include "base/orientation_reader.h"
#include "engine/chain/chain.h"

/* One combination that a library has. SAMEPIX_UNSET means that it takes either value, to no effect. */
struct variant {
    samepix_mode mode;
    samepix_switch antialias, align_corners, half_pixel_centers;
    samepix_release since; /* 0 if every known release has it */
};

/* One minor release of a library. It stands for its earlier patches too. */
struct release {
    samepix_release number;
    unsigned quirks;                  /* the dialect's own bits */
    samepix_release wrapped;          /* the release of `wraps` that it installs */
    samepix_switch default_antialias; /* if not that of the mode's first variant */
};

/* What differs between two releases that disagree on one of these bits. */
struct quirk_text {
    unsigned quirks;
    const char *text;
};

/* The fields of a spec that only some libraries take. */
enum own_options {
    TAKES_BOX = 1 << 0, /* with reducing_gap and premultiply */
    TAKES_ONNX_ATTRIBUTES = 1 << 1,
    TAKES_IPP = 1 << 2,
    TAKES_TORCH_SETTINGS = 1 << 3,
};

/* What `scaled_length` and `fit_inside` compute, for those who must say it in another language. */
enum length_rule { LENGTH_ROUNDED, LENGTH_TRUNCATED, LENGTH_SINGLE_FLOORED, LENGTH_RAISED };
enum fit_rule { FIT_BY_RATIOS, FIT_BY_FACTOR, FIT_BY_SINGLE_FACTOR, FIT_BY_SINGLE_FACTOR_FLOORING_PADS };

#define TYPE_BIT(type) (1U << (type))

struct extent {
    int32_t width, height;
};

/* The library's own call, for explain --python. */
struct python_call {
    const char *imports;
    const char *lines; /* a template, whose variables diagnose/explain/python_resize.c lists */
    bool takes_images; /* Pillow's, where it can, in place of arrays */
};

struct dialect {
    samepix_library library;
    char names[4][16];              /* for --like: the usual one, then synonyms, then an empty one */
    const char *packages[8];        /* on PyPI and conda-forge: the usual one, then other builds, then NULL */
    const char *title;              /* the function that is reproduced */
    const char *version;            /* the last of `releases`, as text */
    const struct release *releases; /* oldest first; ends with zeros */
    const struct quirk_text *quirk_texts; /* NULL, or ends with zeros */
    /* These two are used only when named. */
    const struct dialect *wraps;      /* the library that does its arithmetic */
    const struct dialect *replaces;   /* the library whose module and calls it takes over when installed */
    const struct python_call *python; /* NULL takes that of `replaces`, if any */
    unsigned own_options;
    bool aligns_nearest; /* its nearest takes the alignment flags of its other modes */
    samepix_mode default_mode;
    samepix_mode usual_lanczos;
    /* Ends with zeros. The first variant of a mode holds that mode's defaults. */
    const struct variant *variants;
    /* The sample types that every mode has arithmetic for. Others become f32 and stay so, except by nearest.
     */
    unsigned types;
    /* NULL, or the type in which the library's call resizes such another one, and from which it is cast back.
     * DEFAULT if the call refuses it. */
    samepix_type (*working_type)(const samepix_spec *spec, samepix_type type);
    unsigned truncated_types; /* those that it casts back without rounding */

    enum length_rule length_rule;
    enum fit_rule fit_rule;
    /* The length of an axis after a scale factor. */
    double (*scaled_length)(int32_t length, double factor);
    /* The size of an image fitted inside `frame`, and its place there if the rest is padded. */
    samepix_window (*fit_inside)(struct extent image, struct extent frame, bool padded);
    /* NULL, or the one factor that the library then uses on both axes, in place of the ratios of the sizes.
     */
    double (*fit_factor)(struct extent image, struct extent frame);
    /* Appends the stages that resize the chain's output to spec->width by spec->height. */
    bool (*build)(const samepix_spec *spec, struct chain *chain, samepix_error *error);
    /* NULL for a library whose users load files with Pillow. */
    enum orientation_reader (*orientation_reader)(const samepix_spec *spec);
    /* NULL, or its own way from 8-bit RGB to grey. */
    void (*add_luma)(struct chain *chain);
    /* The quirks that may change this resize, by a quick test; NULL if no release has any. The spec has its
     * input and its sizes. */
    unsigned (*felt_quirks)(const samepix_spec *spec);
};

/* In the order of samepix_library. */
// clang-format off
#define EACH_DIALECT(X)                                                                                      \
    X(pillow_dialect, SAMEPIX_PILLOW)                                                                        \
    X(torch_dialect, SAMEPIX_TORCH)                                                                          \
    X(torchvision_dialect, SAMEPIX_TORCHVISION)                                                              \
    X(torchvision_v1_dialect, SAMEPIX_TORCHVISION_V1)                                                        \
    X(tf_dialect, SAMEPIX_TF)                                                                                \
    X(tf1_dialect, SAMEPIX_TF1)                                                                              \
    X(opencv_dialect, SAMEPIX_OPENCV)                                                                        \
    X(onnx_dialect, SAMEPIX_ONNX)                                                                            \
    X(pillow_simd_dialect, SAMEPIX_PILLOW_SIMD)                                                              \
    X(matlab_dialect, SAMEPIX_MATLAB)                                                                        \
    X(matlab_legacy_dialect, SAMEPIX_MATLAB_LEGACY)
// clang-format on

#define DECLARE_DIALECT(object, library) extern const struct dialect object;
EACH_DIALECT(DECLARE_DIALECT)

enum { LIBRARY_LIMIT = 16 }; /* above every samepix_library */

extern const struct dialect *const dialects[]; /* ends with NULL */
extern const struct name library_names[];      /* the usual ones, for help and completion */

const struct dialect *dialect_of(samepix_library library);
/* NULL if the first `length` characters are no library's name. */
const struct dialect *dialect_named(const char *text, size_t length);
const char *library_name(samepix_library library);

/* Picks the library if none is named and fills in its defaults. Sizes and the input play no part. */
bool dialect_resolve(samepix_spec *spec, samepix_error *error);
/* Turns a resolved spec into its library's way to resize indices: nearest, in the samples' own type. */
bool dialect_for_indices(samepix_spec *spec, samepix_error *error);
/* Appends the resize of a resolved spec to `chain`, whose output stands in for spec->input. */
bool dialect_build(const samepix_spec *spec, struct chain *chain, samepix_error *error);

/* Appends the library's conversion of 8-bit RGB or RGBA to grey; Pillow's if it has none. */
void dialect_add_luma(samepix_library library, struct chain *chain);

static inline bool mode_is_nearest(samepix_mode mode) {
    return mode == SAMEPIX_NEAREST || mode == SAMEPIX_NEAREST_EXACT;
}

static inline bool spec_has_box(const samepix_spec *spec) {
    return spec->box[0] != 0 || spec->box[1] != 0 || spec->box[2] != 0 || spec->box[3] != 0;
}

static inline int32_t spec_length(const samepix_spec *spec, enum direction direction) {
    return direction == ALONG_X ? spec->width : spec->height;
}

static inline double spec_factor(const samepix_spec *spec, enum direction direction) {
    return direction == ALONG_X ? spec->scale_x : spec->scale_y;
}

static inline int32_t chain_length(const struct chain *chain, enum direction direction) {
    return direction == ALONG_X ? chain->output.width : chain->output.height;
}

static inline bool keeps_size(const samepix_spec *spec, const struct chain *chain) {
    return spec->width == chain->output.width && spec->height == chain->output.height;
}

/* Fills an axis whose lengths are set. */
typedef bool axis_builder(struct axis *axis, const samepix_spec *spec, enum direction direction,
                          samepix_error *error);
/* A stage with both axes, at the spec's size. */
bool add_2d_stage(struct chain *chain, enum stage_kind kind, const samepix_spec *spec, axis_builder *build,
                  samepix_error *error);
/* A pass to the spec's length, with the arithmetic of `settings`. */
bool add_filter_pass(struct chain *chain, enum direction direction, const samepix_spec *spec,
                     const struct pass *settings, samepix_type type, axis_builder *build,
                     samepix_error *error);
/* Means of 8-bit blocks of settings->block_width by block_height pixels within `region`. */
bool add_integer_means(struct chain *chain, struct extent size, samepix_window region,
                       const struct pass *settings, samepix_error *error);

/* Nearest by a running sum: output 0 lies at start + step / 2, and each later one a step further. */
void set_running_picks(struct axis *axis, double start, double step);
/* Gives the last stage a patch, unless it is empty. */
void add_patch(struct chain *chain, samepix_window outputs, int32_t first_channel, int32_t end_channel);

/* Size rules that several libraries share. */
double length_rounded(int32_t length, double factor);
double length_truncated(int32_t length, double factor);
samepix_window fit_like_imageops(struct extent image, struct extent frame, bool padded);

#endif
