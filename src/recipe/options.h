/* A recipe is everything that decides the bytes made from one input. It is plain data, with no pointers. */
#ifndef RECIPE_OPTIONS_H
#define RECIPE_OPTIONS_H

#include "base/option.h"
#include "codecs/codec.h"
#include "recipe/geometry.h"

enum color { COLOR_DEFAULT, COLOR_KEEP, COLOR_RGB, COLOR_BGR, COLOR_RGBA, COLOR_GRAY };
enum exif_policy { EXIF_IGNORE, EXIF_APPLY };
enum range { RANGE_NONE, RANGE_UNIT, RANGE_SIGNED };
enum { MAX_LIST_VALUES = 64 };

/* No values, one for all channels, or one for each. */
struct values {
    int count;
    double at[MAX_LIST_VALUES];
};

struct options {
    samepix_spec method; /* without sizes */
    struct geometry geometry;
    bool draft;
    struct values background, fill;

    struct decode_options decode;
    enum color color;
    samepix_switch color_last;
    enum exif_policy exif;

    struct values clamp;
    enum range range;
    struct values mean, std;
    samepix_switch range_by_reciprocal;
    bool range_first, normalize_first, no_normalize;
    samepix_type dtype;
    enum layout layout;
    struct encode_options encode;
    bool strip;

    bool times_rows;     /* tells decoding from resizing as rows stream, which costs a little */
    bool mode_was_given; /* set by options_finish() */
};

/* These fill a struct options. */
extern const struct option_group resampling_options, geometry_options, decoding_options, value_options,
    encoding_options;
extern const struct option_group *const recipe_groups[]; /* all five, then NULL */

void options_init(struct options *recipe);
/* Applies options written as on a command line, in long form: {"--mode", "bicubic", "--antialias", NULL}. */
bool options_apply(struct options *recipe, const char *const *arguments, samepix_error *error);
/* Call once, after all options: resolves the library and checks that the options go together. */
bool options_finish(struct options *recipe, samepix_error *error);
/* Checks that `format` can hold what the recipe makes. */
bool recipe_check_format(const struct options *recipe, enum format format, samepix_error *error);
/* The format to write when the user names none: the input's, or .npy if that cannot hold the result. */
enum format recipe_default_format(const struct options *recipe, enum format input);

struct preset {
    const char *name, *summary;
    const char *const *arguments;
};

extern const struct preset presets[];    /* ends with a NULL name */
extern const struct name preset_names[]; /* the values index `presets` */

#endif
