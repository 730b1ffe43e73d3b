/* The list of libraries, and the choice of one for a set of options. */
#include <stdio.h>

#include "base/limits.h"
#include "base/names.h"
#include "engine/dialects/dialect.h"

const struct dialect *const dialects[] = {
    &pillow_dialect,         &torch_dialect, &torchvision_dialect,
    &torchvision_v1_dialect, &tf_dialect,    &tf1_dialect,
    &opencv_dialect,         &onnx_dialect,  NULL,
};

const struct dialect *dialect_of(samepix_library library) {
    const struct dialect *const *dialect = dialects;
    while (*dialect && (*dialect)->library != library)
        dialect++;
    return *dialect;
}

/* The first option given that belongs to one library, and is not this one's. */
static const char *foreign_option(const samepix_spec *spec, const struct dialect *dialect) {
    const struct {
        bool given;
        samepix_library owner;
        const char *option;
    } options[] = {
        {spec_has_box(spec), SAMEPIX_PILLOW, "--box"},
        {spec->reducing_gap != 0, SAMEPIX_PILLOW, "--reducing-gap"},
        {spec->premultiply == SAMEPIX_ON, SAMEPIX_PILLOW, "--premultiply"},
        {spec->coordinates, SAMEPIX_ONNX, "--coordinate-mode"},
        {spec->nearest, SAMEPIX_ONNX, "--nearest-mode"},
        {spec->exclude_outside == SAMEPIX_ON, SAMEPIX_ONNX, "--exclude-outside"},
        {spec->has_cubic_coefficient == SAMEPIX_ON, SAMEPIX_ONNX, "--cubic-coeff"},
        {spec->ipp == SAMEPIX_ON, SAMEPIX_OPENCV, "--ipp"},
        {spec->ipp == SAMEPIX_OFF, SAMEPIX_OPENCV, "--no-ipp"},
    };
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (options[i].given && options[i].owner != dialect->library)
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

/* torchvision only wraps torch, so it is used when named and never picked. */
static const struct dialect *first_with(const samepix_spec *spec) {
    for (const struct dialect *const *dialect = dialects; *dialect; dialect++)
        if (*dialect != &torchvision_dialect && *dialect != &torchvision_v1_dialect &&
            find_variant(spec, *dialect))
            return *dialect;
    return NULL;
}

static const char *switch_text(samepix_switch value, const char *on, const char *off) {
    return value == SAMEPIX_ON ? on : value == SAMEPIX_OFF ? off : "";
}

static bool fail_lacking(const samepix_spec *spec, const struct dialect *named, samepix_error *error) {
    const char *foreign = foreign_option(spec, named ? named : &torch_dialect);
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
    return fail(error, SAMEPIX_BAD_REQUEST, "%s has no %s; try --like %s",
                name_of(library_names, (int)named->library), request,
                name_of(library_names, (int)other->library));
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
                 (unsigned)spec->nearest <= SAMEPIX_CEIL;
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

bool dialect_resolve(samepix_spec *spec, samepix_error *error) {
    if (!check_values(spec, error) || !unify_coordinates(spec, error))
        return false;
    const struct dialect *named = dialect_of(spec->library);
    if (!spec->mode)
        spec->mode = named ? named->default_mode : SAMEPIX_BICUBIC;
    const struct dialect *dialect = named ? named : first_with(spec);
    const struct variant *variant = dialect ? find_variant(spec, dialect) : NULL;
    if (!variant)
        return fail_lacking(spec, named, error);
    spec->library = dialect->library;
    spec->mode = variant->mode;
    spec->antialias = variant->antialias;
    spec->align_corners = variant->align_corners;
    spec->half_pixel_centers = variant->half_pixel_centers;
    return true;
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
    if (spec.compute)
        chain_add_cast(chain, spec.compute);
    else if (!(dialect->types & TYPE_BIT(chain->output.type)) && !mode_is_nearest(spec.mode))
        chain_add_cast(chain, SAMEPIX_F32);
    spec.input = chain->output;
    return dialect->build(&spec, chain, error);
}
