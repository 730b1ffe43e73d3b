/* The list of libraries, and the choice of one for a set of options. */
#include <stdio.h>

#include "base/limits.h"
#include "base/names.h"
#include "engine/dialects/release.h"

#define DIALECT_ADDRESS(object, library) &(object),
#define DIALECT_NAME(object, library) {(object).names[0], library},
const struct dialect *const dialects[] = {EACH_DIALECT(DIALECT_ADDRESS) NULL};
const struct name library_names[] = {EACH_DIALECT(DIALECT_NAME){NULL, 0}};

const struct dialect *dialect_of(samepix_library library) {
    const struct dialect *const *dialect = dialects;
    while (*dialect && (*dialect)->library != library)
        dialect++;
    return *dialect;
}

const struct dialect *dialect_named(const char *text, size_t length) {
    for (const struct dialect *const *dialect = dialects; *dialect; dialect++)
        for (size_t index = 0; *(*dialect)->names[index]; index++)
            if (name_is((*dialect)->names[index], text, length))
                return *dialect;
    return NULL;
}

const char *library_name(samepix_library library) {
    return dialect_of(library)->names[0];
}

/* The first option given that belongs to one library, and is not this one's. */
static const char *foreign_option(const samepix_spec *spec, const struct dialect *dialect) {
    const struct {
        bool given;
        enum own_options owner;
        const char *option;
    } options[] = {
        {spec_has_box(spec), TAKES_BOX, "--box"},
        {spec->reducing_gap != 0, TAKES_BOX, "--reducing-gap"},
        {spec->premultiply == SAMEPIX_ON, TAKES_BOX, "--premultiply"},
        {spec->coordinates, TAKES_ONNX_ATTRIBUTES, "--coordinate-mode"},
        {spec->nearest, TAKES_ONNX_ATTRIBUTES, "--nearest-mode"},
        {spec->exclude_outside == SAMEPIX_ON, TAKES_ONNX_ATTRIBUTES, "--exclude-outside"},
        {spec->has_cubic_coefficient == SAMEPIX_ON, TAKES_ONNX_ATTRIBUTES, "--cubic-coeff"},
        {spec->ipp == SAMEPIX_ON, TAKES_IPP, "--ipp"},
        {spec->ipp == SAMEPIX_OFF, TAKES_IPP, "--no-ipp"},
        {spec->torch_threads == SAMEPIX_MANY_THREADS, TAKES_TORCH_SETTINGS, "--torch-threads many"},
        {spec->torch_layout == SAMEPIX_CHANNELS_LAST, TAKES_TORCH_SETTINGS, "--torch-layout channels-last"},
    };
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (options[i].given && !(options[i].owner & dialect->own_options))
            return options[i].option;
    return spec->compute == SAMEPIX_F64 && !(dialect->types & TYPE_BIT(SAMEPIX_F64)) ? "--compute f64" : NULL;
}

static bool agree(samepix_switch asked, samepix_switch offered) {
    return !asked || !offered || asked == offered;
}

static const struct variant *find_variant(const samepix_spec *spec, const struct dialect *dialect) {
    samepix_mode mode = spec->mode == SAMEPIX_LANCZOS ? dialect->usual_lanczos : spec->mode;
    /* No library aligns corners unless it is asked to. */
    samepix_switch align_corners = spec->align_corners ? spec->align_corners : SAMEPIX_OFF;
    for (const struct variant *variant = dialect->variants; variant->mode; variant++)
        if (variant->mode == mode && agree(spec->antialias, variant->antialias) &&
            agree(align_corners, variant->align_corners) &&
            agree(spec->half_pixel_centers, variant->half_pixel_centers))
            return foreign_option(spec, dialect) ? NULL : variant;
    return NULL;
}

static const struct dialect *first_with(const samepix_spec *spec) {
    for (const struct dialect *const *dialect = dialects; *dialect; dialect++)
        if (!(*dialect)->wraps && !(*dialect)->replaces && find_variant(spec, *dialect))
            return *dialect;
    return NULL;
}

static const char *switch_text(samepix_switch value, const char *on, const char *off) {
    return value == SAMEPIX_ON ? on : value == SAMEPIX_OFF ? off : "";
}

static bool fail_lacking(const samepix_spec *spec, const struct dialect *named, samepix_error *error) {
    static const struct dialect plain = {0};
    const char *foreign = foreign_option(spec, named ? named : &plain);
    if (!foreign && spec->compute == SAMEPIX_F64)
        foreign = "--compute f64";
    char request[160];
    snprintf(request, sizeof request, "--mode %s%s%s%s%s%s", name_of(mode_names, (int)spec->mode),
             switch_text(spec->antialias, " --antialias", " --no-antialias"),
             switch_text(spec->align_corners, " --align-corners", " --no-align-corners"),
             switch_text(spec->half_pixel_centers, " --half-pixel-centers", " --no-half-pixel-centers"),
             foreign ? " " : "", foreign ? foreign : "");
    const struct dialect *other = first_with(spec);
    if (!named || !other)
        return fail(error, SAMEPIX_BAD_REQUEST, "no library has %s; 'samepix libraries' lists what each has",
                    request);
    return fail(error, SAMEPIX_BAD_REQUEST, "%s has no %s; try --like %s", named->names[0], request,
                other->names[0]);
}

/* ONNX's coordinate mode says the same as the two alignment flags. */
static bool unify_coordinates(samepix_spec *spec, samepix_error *error) {
    if (spec->align_corners == SAMEPIX_ON && spec->half_pixel_centers == SAMEPIX_ON)
        return fail(error, SAMEPIX_BAD_REQUEST,
                    "--align-corners and --half-pixel-centers exclude each other; give one");
    if (!spec->coordinates)
        return true;
    bool aligned = spec->coordinates == SAMEPIX_ALIGN_CORNERS;
    samepix_switch align_corners = aligned ? SAMEPIX_ON : SAMEPIX_OFF;
    samepix_switch half_pixel = aligned || spec->coordinates == SAMEPIX_ASYMMETRIC ? SAMEPIX_OFF : SAMEPIX_ON;
    if (!agree(spec->align_corners, align_corners) || !agree(spec->half_pixel_centers, half_pixel))
        return fail(error, SAMEPIX_BAD_REQUEST,
                    "--coordinate-mode contradicts the alignment flags; give it alone");
    spec->align_corners = align_corners;
    spec->half_pixel_centers = half_pixel;
    return true;
}

static bool check_values(const samepix_spec *spec, samepix_error *error) {
    const samepix_switch switches[] = {spec->antialias,
                                       spec->align_corners,
                                       spec->half_pixel_centers,
                                       spec->exclude_outside,
                                       spec->has_cubic_coefficient,
                                       spec->premultiply,
                                       spec->ipp};
    bool known = (!spec->library || dialect_of(spec->library)) &&
                 (!spec->mode || name_of(mode_names, (int)spec->mode)) &&
                 (unsigned)spec->coordinates <= SAMEPIX_ALIGN_CORNERS &&
                 (unsigned)spec->nearest <= SAMEPIX_CEIL &&
                 (unsigned)spec->torch_threads <= SAMEPIX_MANY_THREADS &&
                 (unsigned)spec->torch_layout <= SAMEPIX_CHANNELS_LAST;
    for (size_t i = 0; i < COUNT_OF(switches); i++)
        known = known && (unsigned)switches[i] <= SAMEPIX_ON;
    if (!known)
        return fail(error, SAMEPIX_BAD_REQUEST, "the spec holds a value that this release does not know");
    if (spec->compute && spec->compute != SAMEPIX_F32 && spec->compute != SAMEPIX_F64)
        return fail(error, SAMEPIX_BAD_REQUEST, "--compute must be f32 or f64");
    if (spec->reducing_gap != 0 && !(spec->reducing_gap >= 1))
        return fail(error, SAMEPIX_BAD_REQUEST, "--reducing-gap must be at least 1");
    if (!(spec->cubic_coefficient >= -2 && spec->cubic_coefficient <= 0))
        return fail(error, SAMEPIX_BAD_REQUEST,
                    "--cubic-coeff must be from -2 to 0; the usual ones are -0.5 and -0.75");
    const double *box = spec->box;
    if (spec_has_box(spec) && !(box[0] >= 0 && box[1] >= 0 && box[2] > box[0] && box[3] > box[1]))
        return fail(error, SAMEPIX_BAD_REQUEST,
                    "--box must be X0,Y0,X1,Y1 with 0 <= X0 < X1 and 0 <= Y0 < Y1");
    return true;
}

static bool check_release_has(const samepix_spec *spec, const struct variant *variant, samepix_error *error) {
    const struct dialect *dialect = dialect_of(spec->library);
    if (release_has(release_of(spec), variant))
        return true;
    return fail(error, SAMEPIX_BAD_REQUEST, "%s %s has no --mode %s; try --like %s@%s", dialect->names[0],
                release_text(spec_release(spec)).text, name_of(mode_names, (int)variant->mode),
                dialect->names[0], minor_release_text(variant->since).text);
}

bool dialect_resolve(samepix_spec *spec, samepix_error *error) {
    if (!check_values(spec, error) || !unify_coordinates(spec, error) || !release_resolve(spec, error))
        return false;
    const struct dialect *named = dialect_of(spec->library);
    if (!spec->mode)
        spec->mode = named ? named->default_mode : SAMEPIX_BICUBIC;
    if (named && !spec->antialias)
        spec->antialias = release_of(spec)->default_antialias;
    const struct dialect *dialect = named ? named : first_with(spec);
    const struct variant *variant = dialect ? find_variant(spec, dialect) : NULL;
    if (!variant)
        return fail_lacking(spec, named, error);
    spec->library = dialect->library;
    if (!release_resolve(spec, error) || !check_release_has(spec, variant, error))
        return false;
    spec->mode = variant->mode;
    spec->antialias = variant->antialias;
    spec->align_corners = variant->align_corners;
    spec->half_pixel_centers = variant->half_pixel_centers;
    return true;
}

bool dialect_for_indices(samepix_spec *spec, samepix_error *error) {
    spec->compute = SAMEPIX_TYPE_DEFAULT;
    if (mode_is_nearest(spec->mode))
        return true;
    spec->mode = SAMEPIX_NEAREST;
    spec->antialias = SAMEPIX_UNSET;
    if (!dialect_of(spec->library)->aligns_nearest)
        spec->align_corners = spec->half_pixel_centers = SAMEPIX_UNSET;
    return dialect_resolve(spec, error);
}

bool dialect_build(const samepix_spec *given, struct chain *chain, samepix_error *error) {
    const struct dialect *dialect = dialect_of(given->library);
    samepix_spec spec = *given;
    if (!spec.width && !spec.height) {
        spec.width = side_from_real(dialect->scaled_length(chain->output.width, spec.scale_x));
        spec.height = side_from_real(dialect->scaled_length(chain->output.height, spec.scale_y));
    }
    if (!check_shape((samepix_shape){spec.width, spec.height, chain->output.channels, SAMEPIX_U8},
                     "the result", error))
        return false;
    const samepix_type own = chain->output.type;
    const bool is_foreign = !spec.compute && !(dialect->types & TYPE_BIT(own)) && !mode_is_nearest(spec.mode);
    const samepix_type working =
        is_foreign && dialect->working_type ? dialect->working_type(&spec, own) : SAMEPIX_TYPE_DEFAULT;
    if (working && keeps_size(&spec, chain) && !spec_has_box(&spec))
        return true;
    if (spec.compute || is_foreign)
        chain_add_cast(chain, spec.compute ? spec.compute : working ? working : SAMEPIX_F32);
    spec.input = chain->output;
    if (!dialect->build(&spec, chain, error))
        return false;
    if (working)
        chain_add_cast(chain, own);
    if (working && dialect->truncated_types & TYPE_BIT(own))
        chain_last(chain)->rounding = ROUND_TOWARD_ZERO;
    return true;
}

void dialect_add_luma(samepix_library library, struct chain *chain) {
    const struct dialect *dialect = dialect_of(library);
    if (dialect && dialect->add_luma)
        dialect->add_luma(chain);
    else
        chain_add_pixel_op(chain, PIXEL_LUMA, 1);
}
