/* The options that describe a recipe, as the command line and the C API take them. They have no order: that
 * is given to them once, by recipe_from_options(). */
#ifndef RECIPE_OPTIONS_H
#define RECIPE_OPTIONS_H

#include "base/option.h"
#include "geometry/extent.h"
#include "recipe/given_steps.h"
#include "recipe/models/model.h"
#include "recipe/recipe.h"
#include "recipe/releases.h"

enum size_option {
    SIZING_NONE,
    SIZING_FRAME,
    SIZING_SHORT,
    SIZING_LONG,
    SIZING_SCALE,
    SIZING_CROP_FRACTION,
    SIZING_AREA,
};
enum fit { FIT_STRETCH, FIT_CONTAIN, FIT_COVER, FIT_PAD };
enum { MAX_BUCKETS = MAX_RULE_ARGUMENTS / 2 };

struct buckets {
    bool is_auto;
    int count;
    struct extent at[MAX_BUCKETS];
};

struct geometry {
    enum size_option sizing;
    struct extent frame; /* a side of 0 keeps the aspect */
    int32_t side, max_size, multiple, min_size, modcrop;
    int64_t area;
    double scale_x, scale_y, crop_fraction;
    enum fit fit;
    bool no_upscale;
    struct extent crop; /* zeros for none */
    enum anchor crop_offset;
    struct buckets buckets;
    struct region_step region;
    struct flip_step flip;
};

/* The options whose default differs from the same value given. Of a preset's, only the first two count. */
struct given_options {
    bool like, mode, size, fit, crop, crop_offset, fill, exif, encoding, color, range;
};

struct options {
    samepix_spec method; /* without sizes */
    struct releases releases;
    struct model model;
    struct geometry geometry;
    int64_t seed;
    bool draft;
    struct values background, fill;

    struct decode_options decode;
    enum color color;
    samepix_switch color_last;
    enum exif_policy exif;
    samepix_switch mask; /* off: they are pictures, though they look like label maps */
    double mask_fill;

    struct values clamp;
    enum range range;
    struct values mean, std;
    samepix_switch range_by_reciprocal;
    bool range_first, normalize_first, no_normalize;
    samepix_type dtype;
    enum layout layout;
    struct encode_options encode;
    bool strip;

    struct given_options given;
    bool color_is_default;
    struct release_notice release_warning;
    struct given_steps steps;
};

/* These fill a struct options. */
extern const struct option_group resampling_options, geometry_options, region_options, decoding_options,
    value_options, encoding_options;
extern const struct group_use recipe_groups[]; /* all of them */
/* The same, for the `groups` of a command whose struct options lies at `offset`. */
// clang-format off
#define RECIPE_GROUPS(offset) \
    {&resampling_options, offset}, {&geometry_options, offset}, {&region_options, offset}, \
    {&decoding_options, offset}, {&value_options, offset}, {&model_options, offset}, {&encoding_options, offset}
// clang-format on
/* In any of those groups. An underscore may stand for a dash. */
const struct option_spec *find_recipe_option(const char *name, bool *negated);

void options_init(struct options *options);
bool options_apply(struct options *options, const samepix_option *list, size_t count, samepix_error *error);
/* Call once, after all options: resolves the library and checks that the options go together. */
bool options_finish(struct options *options, samepix_error *error);
/* Rows of a stack must be alike, so its 8-bit pictures become RGB unless a colour was asked for. Deeper
 * ones, and those of more than four bands, keep their type and channels. */
void options_for_stacked_pictures(struct options *options);

/* Lowers finished options to steps. */
bool recipe_from_options(struct recipe *recipe, const struct options *options, samepix_error *error);

struct preset {
    const char *name, *summary;
    const samepix_option *options;
    size_t count;
};

extern const struct preset presets[];    /* ends with a NULL name */
extern const struct name preset_names[]; /* the values index `presets` */

#endif
