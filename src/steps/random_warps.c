/* RandomRotation, RandomAffine and RandomPerspective. */
#include "steps/type.h"
#include "steps/warp.h"

struct affine {
    struct sampling sampling;
    struct numbers degrees, centre, translate, scale, shear;
    bool expands;
};

#define OF(member) offsetof(struct affine, member)
#define TURNING_ARGUMENTS                                                                                    \
    NUMBERS("degrees", "X or LOW:HIGH", "anticlockwise for a rotation, else clockwise; X is from -X to X",   \
            OF(degrees), 1, 2),                                                                              \
        NUMBERS("center", "X,Y", "of the turn (the middle)", OF(centre), 2, 2),                              \
        SAMPLING_ARGUMENTS("nearest", WARP_MODES)

static bool finish_affine(struct step *step, samepix_error *error) {
    struct affine *affine = ARGUMENTS_OF(struct affine, step);
    struct numbers *shear = &affine->shear,
                   second = {shear->count == 4 ? 2 : 0, {shear->at[2], shear->at[3]}};
    const double *shares = affine->translate.at;
    if (shear->count == 3 || MIN(shares[0], shares[1]) < 0 || MAX(shares[0], shares[1]) > 1)
        return fail(error, SAMEPIX_BAD_REQUEST,
                    shear->count == 3 ? "shear is 1, 2 or 4 numbers" : "translate is from 0 to 1");
    return need_argument(affine->degrees.count, "degrees", error) && finish_sampling(step, error) &&
           settle_range(&affine->degrees, "degrees", 0, -1e6, 1e6, error) &&
           settle_range(&affine->scale, "scale", 0, 1e-3, 1e3, error) &&
           settle_range(shear, "shear", 0, -180, 180, error) &&
           settle_range(&second, "shear", 0, -180, 180, error);
}

static bool resolve_random_rotation(const struct step *step, struct resolver *resolver) {
    const struct affine *affine = ARGUMENTS_OF(const struct affine, step);
    return resolve_rotation(resolver, &affine->sampling,
                            torch_uniform(resolver->generators, affine->degrees.at), affine->expands,
                            &affine->centre);
}

const struct step_type random_rotation_type = {
    "random-rotation",
    NULL,
    "turn by a drawn angle",
    .does = MOVES_PIXELS | DRAWS,
    ARGUMENTS(TURNING_ARGUMENTS, FLAG("expand", "grow to hold the whole image", OF(expands))),
    DEFAULTS(struct sampling, SAMEPIX_NEAREST),
    .finish = finish_affine,
    .resolve = resolve_random_rotation};

/* v1 and v2 round the same matrix in different ways. */
static bool resolve_random_affine(const struct step *step, struct resolver *resolver) {
    const struct affine *affine = ARGUMENTS_OF(const struct affine, step);
    struct generators *generators = resolver->generators;
    const struct extent size = size_so_far(resolver);
    const double sides[] = {size.width, size.height},
                 angle = radians_of(torch_uniform(generators, affine->degrees.at));
    double centre[2], target[2], shear[2] = {0, 0};
    for (int axis = 0; axis < 2; axis++) {
        const double most = affine->translate.at[axis] * sides[axis];
        centre[axis] = affine->centre.count ? affine->centre.at[axis] : sides[axis] * 0.5;
        target[axis] =
            centre[axis] +
            (affine->translate.count ? rintf(torch_uniform(generators, (const double[]){-most, most})) : 0);
    }
    const double scale = affine->scale.count ? torch_uniform(generators, affine->scale.at) : 1;
    for (int axis = 0; 2 * axis < affine->shear.count; axis++)
        shear[axis] = radians_of(torch_uniform(generators, affine->shear.at + (ptrdiff_t)2 * axis));
    const double cosine = cos(angle - shear[1]), sine = sin(angle - shear[1]), lean = tan(shear[0]),
                 width = cos(shear[1]);
    const bool is_v1 = step->style == STYLE_V1;
    struct numbers matrix = {6,
                             {(cos(angle) - (is_v1 ? sine * lean / width : sine / width * lean)) / scale,
                              ((is_v1 ? cosine * lean / width : cosine / width * lean) + sin(angle)) / scale,
                              0, -(sine / width) / scale, cosine / width / scale}};
    for (ptrdiff_t axis = 0; axis < 2; axis++) {
        double *row = matrix.at + 3 * axis;
        row[2] = is_v1 ? row[0] * -target[0] + row[1] * -target[1] + centre[axis]
                       : centre[axis] - row[0] * target[0] - row[1] * target[1];
    }
    return resolve_warp(resolver, &affine->sampling, matrix, size);
}

const struct step_type random_affine_type = {
    "random-affine",
    NULL,
    "turn, shift, scale and shear by drawn amounts",
    .does = MOVES_PIXELS | DRAWS,
    ARGUMENTS(
        TURNING_ARGUMENTS,
        NUMBERS("translate", "X,Y", "at most these shares of the sides", OF(translate), 2, 2),
        NUMBERS("scale", "LOW:HIGH", "the factor (1)", OF(scale), 2, 2),
        NUMBERS("shear", "X or LOW:HIGH[,LOW:HIGH]", "in degrees, along x and then y", OF(shear), 1, 4)),
    DEFAULTS(struct sampling, SAMEPIX_NEAREST),
    .finish = finish_affine,
    .resolve = resolve_random_affine};

struct perspective {
    struct sampling sampling;
    double distortion;
};

enum { UNKNOWNS = 8 };

/* By elimination. `corners` has the four old places and then the four new. torchvision keeps binary32. */
static void solve_perspective(const double *corners, double *coefficients) {
    double rows[UNKNOWNS][UNKNOWNS + 1] = {0};
    for (ptrdiff_t row = 0; row < UNKNOWNS; row++) {
        const double *place = corners + UNKNOWNS + row / 2 * 2, own[] = {place[0], place[1], 1};
        memcpy(rows[row] + row % 2 * 3, own, sizeof own);
        rows[row][6] = -corners[row] * place[0];
        rows[row][7] = -corners[row] * place[1];
        rows[row][UNKNOWNS] = corners[row];
    }
    int pivots[UNKNOWNS];
    unsigned used = 0;
    for (int column = 0; column < UNKNOWNS; column++) {
        int best = __builtin_ctz(~used);
        for (int row = best; row < UNKNOWNS; row++)
            best = !(used >> row & 1) && fabs(rows[row][column]) > fabs(rows[best][column]) ? row : best;
        used |= 1U << (pivots[column] = best);
        for (int row = 0; row < UNKNOWNS; row++) {
            const double factor = row == best ? 0 : rows[row][column] / rows[best][column];
            for (int at = 0; at <= UNKNOWNS; at++)
                rows[row][at] -= factor * rows[best][at];
        }
    }
    for (int column = 0; column < UNKNOWNS; column++)
        coefficients[column] = (float)(rows[pivots[column]][UNKNOWNS] / rows[pivots[column]][column]);
}

static bool resolve_perspective(const struct step *step, struct resolver *resolver) {
    const struct perspective *perspective = ARGUMENTS_OF(const struct perspective, step);
    const struct extent size = size_so_far(resolver);
    struct numbers matrix = {UNKNOWNS};
    double corners[2 * UNKNOWNS];
    for (int index = 0; index < UNKNOWNS; index++) {
        const int corner = index / 2;
        const bool is_far = index % 2 ? corner >= 2 : corner == 1 || corner == 2;
        const int32_t side = index % 2 ? size.height : size.width, half = side / 2,
                      reach = (int32_t)(perspective->distortion * half) + 1;
        corners[index] = is_far ? side - 1 : 0;
        corners[UNKNOWNS + index] = torch_randint(resolver->generators, reach) + (is_far ? side - reach : 0);
    }
    if (!generators_ask(resolver->generators, ASK_PERSPECTIVE, corners, matrix.at))
        solve_perspective(corners, matrix.at);
    return resolve_warp(resolver, &perspective->sampling, matrix, size);
}

const struct step_type random_perspective_type = {
    "random-perspective",
    NULL,
    "move each corner inwards by a drawn amount",
    0.5,
    MOVES_PIXELS | DRAWS,
    ARGUMENTS({"distortion-scale", 0, "X", "at most this share of the way to the middle (0.5)", OPTION_CUSTOM,
               offsetof(struct perspective, distortion), .parse = parse_chance, .show = show_number},
              SAMPLING_ARGUMENTS("bilinear", WARP_MODES)),
    DEFAULTS(struct perspective, {SAMEPIX_BILINEAR}, 0.5),
    .finish = finish_sampling,
    .resolve = resolve_perspective};
