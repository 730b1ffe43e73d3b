/* The causes that lie in two recipes and their plans. A setting is named only if it changes the tables. */
#include "tools/compare/causes.h"

#include "tools/compare/response.h"

/* Above what the coarsest weights, OpenCV's 8-bit ones, lose to rounding. */
#define SAME_WEIGHTS 0.01

struct inquiry {
    const struct side *first, *other;
    struct causes *causes;
    struct table_gap gap; /* the larger of the two axes' */
};

static const struct chain *chain_of(const struct side *side) {
    return &side->result->plan->chain;
}

static const samepix_spec *method_of(const struct side *side) {
    return &side->recipe->method;
}

static bool same_values(const struct values *a, const struct values *b) {
    return a->count == b->count && !memcmp(a->at, b->at, (size_t)a->count * sizeof *a->at);
}

static const struct stage *find_stage(const struct side *side, enum stage_kind kind, enum pixel_op op) {
    const struct chain *chain = chain_of(side);
    for (const struct stage *stage = chain->stages; stage < chain->stages + chain->length; stage++)
        if (stage->kind == kind && (kind != STAGE_PIXEL || stage->pixel_op == op))
            return stage;
    return NULL;
}

/* If just one of the sides has a trait, says so of it. */
static bool name_odd_one(const struct inquiry *inquiry, bool (*has_trait)(const struct side *),
                         const char *kind, const char *trait) {
    const bool in_first = has_trait(inquiry->first);
    if (in_first == has_trait(inquiry->other))
        return false;
    causes_add(inquiry->causes, kind, "%s %s", (in_first ? inquiry->first : inquiry->other)->name, trait);
    return true;
}

static bool turns_upright(const struct side *side) {
    return side->recipe->exif == EXIF_APPLY && side->result->input_orientation > 1;
}

static bool uses_fast_dct(const struct side *side) {
    return side->result->input_format == FORMAT_JPEG && side->recipe->decode.dct == DCT_FAST;
}

static bool drafts(const struct side *side) {
    const samepix_shape decoded = chain_of(side)->source;
    const struct extent input = side->result->mapping.input;
    return decoded.width < input.width || decoded.height < input.height;
}

static bool is_bgr(const struct side *side) {
    return side->result->image.picture.model == MODEL_BGR;
}

static bool premultiplies(const struct side *side) {
    return find_stage(side, STAGE_PIXEL, PIXEL_PREMULTIPLY);
}

static bool flattens(const struct side *side) {
    return find_stage(side, STAGE_PIXEL, PIXEL_FLATTEN);
}

static bool reduces_first(const struct side *side) {
    const struct chain *chain = chain_of(side);
    for (const struct stage *stage = chain->stages; stage < chain->stages + chain->length; stage++)
        if (method_of(side)->reducing_gap != 0 && stage->y.block_width)
            return true;
    return false;
}

static bool aligns_corners(const struct side *side) {
    return method_of(side)->align_corners == SAMEPIX_ON;
}

static bool samples_at_corners(const struct side *side) {
    return method_of(side)->half_pixel_centers == SAMEPIX_OFF && !aligns_corners(side);
}

static bool resizes_indices(const struct side *side) {
    const enum color_model model = side->result->input_model;
    return (model == MODEL_PALETTE || model == MODEL_BILEVEL) &&
           (side->recipe->color <= COLOR_KEEP || side->recipe->color_last == SAMEPIX_ON);
}

static samepix_mode mode_of(const struct side *side) {
    return resizes_indices(side) ? SAMEPIX_NEAREST : method_of(side)->mode;
}

/* The filter, less the differences that other causes describe. */
static samepix_mode family_of(const struct side *side) {
    const samepix_mode mode = mode_of(side);
    return mode == SAMEPIX_NEAREST_EXACT    ? SAMEPIX_NEAREST
           : mode == SAMEPIX_BILINEAR_EXACT ? SAMEPIX_BILINEAR
                                            : mode;
}

static bool counts_whole_pixels(const struct side *side) {
    return find_stage(side, STAGE_BLOCK, 0);
}

static bool truncates(const struct side *side) {
    const struct chain *chain = chain_of(side);
    for (const struct stage *stage = chain->stages; stage < chain->stages + chain->length; stage++)
        if (stage->rounding == ROUND_TOWARD_ZERO && type_is_integer(stage->out.type))
            return true;
    return false;
}

/* The type that the first or the last of the resampling stages writes. */
static samepix_type resampled_type(const struct side *side, bool last) {
    const struct chain *chain = chain_of(side);
    samepix_type type = SAMEPIX_TYPE_DEFAULT;
    for (const struct stage *stage = chain->stages; stage < chain->stages + chain->length; stage++)
        if ((resampling_pass(stage, ALONG_X) || resampling_pass(stage, ALONG_Y)) && (last || !type))
            type = stage->out.type;
    return type ? type : chain->output.type;
}

static bool clips_between_passes(const struct side *side) {
    return type_peak(resampled_type(side, false)) != 0;
}

static bool keeps_overshoot(const struct side *side) {
    return type_peak(resampled_type(side, true)) == 0 && !side->recipe->clamp.count &&
           type_peak(chain_of(side)->output.type) == 0;
}

static void add_value_causes(const struct inquiry *inquiry) {
    static const char *const ranges[] = {"left as they are", "from 0 to 1", "from -1 to 1"};
    const struct options *a = inquiry->first->recipe, *b = inquiry->other->recipe;
    name_odd_one(inquiry, is_bgr, "color", "has blue first (BGR)");
    if (!same_values(&a->mean, &b->mean) || !same_values(&a->std, &b->std))
        causes_add(inquiry->causes, "values", "normalised with another mean or std");
    else if (a->range != b->range)
        causes_add(inquiry->causes, "values", "values %s against %s", ranges[b->range], ranges[a->range]);
    if (!same_values(&a->clamp, &b->clamp))
        causes_add(inquiry->causes, "values", "clamped to other limits");
    if (!name_odd_one(inquiry, flattens, "alpha", "blends transparent pixels onto a background") &&
        flattens(inquiry->first) && !same_values(&a->background, &b->background))
        causes_add(inquiry->causes, "alpha", "another background behind transparent pixels");
    name_odd_one(inquiry, premultiplies, "alpha", "premultiplies alpha");
    if (find_stage(inquiry->first, STAGE_PAD, 0) && find_stage(inquiry->other, STAGE_PAD, 0) &&
        !same_values(a->fill.count ? &a->fill : &a->background, b->fill.count ? &b->fill : &b->background))
        causes_add(inquiry->causes, "padding", "padded with another colour");
}

/* Returns whether there was one: then the tables cannot be laid side by side. */
static bool add_placement_cause(const struct inquiry *inquiry) {
    const struct placement *a = &inquiry->first->result->placement, *b = &inquiry->other->result->placement;
    const int count = inquiry->causes->count;
    if (a->resized.width != b->resized.width || a->resized.height != b->resized.height)
        causes_add(inquiry->causes, "placement", "resized to %dx%d against %dx%d before cropping or padding",
                   b->resized.width, b->resized.height, a->resized.width, a->resized.height);
    else if (a->left != b->left || a->top != b->top)
        causes_add(inquiry->causes, "placement", "placed at %d,%d against %d,%d", b->left, b->top, a->left,
                   a->top);
    const double *box_a = method_of(inquiry->first)->box, *box_b = method_of(inquiry->other)->box;
    if (box_a[0] != box_b[0] || box_a[1] != box_b[1] || box_a[2] != box_b[2] || box_a[3] != box_b[3])
        causes_add(inquiry->causes, "placement", "another region of the input is resized");
    return inquiry->causes->count > count;
}

static bool can_antialias(const samepix_spec *spec) {
    for (const struct variant *variant = dialect_of(spec->library)->variants; variant->mode; variant++)
        if (variant->mode == spec->mode && variant->antialias == SAMEPIX_ON)
            return true;
    return false;
}

static bool aliases(const struct side *side) {
    const struct mapping *mapping = &side->result->mapping;
    return fmin(mapping->scale_x, mapping->scale_y) < 1 &&
           (method_of(side)->antialias == SAMEPIX_OFF || family_of(side) == SAMEPIX_NEAREST);
}

static void add_antialias_cause(const struct inquiry *inquiry) {
    const struct side *side = aliases(inquiry->first) ? inquiry->first : inquiry->other;
    if (family_of(side) != SAMEPIX_NEAREST)
        name_odd_one(inquiry, aliases, "antialias",
                     !can_antialias(method_of(side)) ? "does not antialias"
                     : side->antialias_was_given     ? "has antialiasing turned off"
                                                     : "does not antialias by default");
}

static void add_shift_cause(const struct inquiry *inquiry) {
    const struct side *first = inquiry->first, *other = inquiry->other;
    if (aligns_corners(first) != aligns_corners(other))
        causes_add(inquiry->causes, "align-corners", "%s aligns corners (off by up to %.2g input pixels)",
                   (aligns_corners(first) ? first : other)->name, inquiry->gap.largest_shift);
    else if (samples_at_corners(first) != samples_at_corners(other))
        causes_add(inquiry->causes, "shift",
                   "shifted by half a pixel: %s samples at corners, not centres (net: %.2g input pixels)",
                   (samples_at_corners(first) ? first : other)->name, fabs(inquiry->gap.mean_shift));
}

static bool add_filter_cause(const struct inquiry *inquiry, samepix_error *error) {
    const struct side *first = inquiry->first, *other = inquiry->other;
    if (family_of(first) != family_of(other)) {
        causes_add(inquiry->causes, "mode", "%s%s against %s", name_of(mode_names, (int)mode_of(other)),
                   other->recipe->given.mode ? "" : " by default", name_of(mode_names, (int)mode_of(first)));
        return true;
    }
    double a = 0, b = 0;
    if (family_of(first) == SAMEPIX_BICUBIC && !(cubic_coefficient_measure(method_of(first), &a, error) &&
                                                 cubic_coefficient_measure(method_of(other), &b, error)))
        return false;
    if (a != b)
        causes_add(inquiry->causes, "cubic-coefficient", "bicubic %g against %g", b, a);
    return true;
}

static bool uses_factor_as_step(const struct side *side) {
    return side->result->placement.factor_x != 0;
}

/* The tables differ though the settings agree. */
static void add_remaining_table_cause(const struct inquiry *inquiry) {
    const samepix_mode family = family_of(inquiry->first);
    if (family == SAMEPIX_NEAREST)
        causes_add(inquiry->causes, "nearest-rule", "nearest rounds some positions to another pixel");
    else if (family == SAMEPIX_AREA &&
             name_odd_one(inquiry, counts_whole_pixels, "weights", "counts partly covered pixels in full"))
        return;
    else if (inquiry->gap.inside <= SAME_WEIGHTS)
        causes_add(
            inquiry->causes, "border",
            "borders only: taps outside the image are dropped in one and repeat the edge in the other");
    else if (uses_factor_as_step(inquiry->first) || uses_factor_as_step(inquiry->other))
        causes_add(inquiry->causes, "scale-factor",
                   "one steps by the factor, the other by the ratio of sizes");
    else
        causes_add(inquiry->causes, "weights", "another definition of %s", name_of(mode_names, (int)family));
}

static bool measure_tables(struct inquiry *inquiry, samepix_error *error) {
    struct table_gap x, y;
    if (!table_gap_measure(chain_of(inquiry->first), chain_of(inquiry->other), ALONG_X, &x, error) ||
        !table_gap_measure(chain_of(inquiry->first), chain_of(inquiry->other), ALONG_Y, &y, error))
        return false;
    inquiry->gap = (struct table_gap){
        fmax(x.inside, y.inside), fmax(x.border, y.border), fmax(fabs(x.mean_shift), fabs(y.mean_shift)),
        fmax(x.largest_shift, y.largest_shift), x.has_negative_weights || y.has_negative_weights};
    return true;
}

static bool add_table_causes(struct inquiry *inquiry, bool tables_line_up, samepix_error *error) {
    if (tables_line_up && !measure_tables(inquiry, error))
        return false;
    if (tables_line_up && fmax(inquiry->gap.inside, inquiry->gap.border) <= SAME_WEIGHTS)
        return true;
    const int count = inquiry->causes->count;
    add_antialias_cause(inquiry);
    if (!add_filter_cause(inquiry, error))
        return false;
    name_odd_one(inquiry, reduces_first, "reducing-gap", "shrinks by whole factors first");
    if (tables_line_up)
        add_shift_cause(inquiry);
    if (tables_line_up && inquiry->causes->count == count)
        add_remaining_table_cause(inquiry);
    return true;
}

/* For results whose weights agree. */
static void add_arithmetic_causes(const struct inquiry *inquiry, const struct difference *difference) {
    const struct side *first = inquiry->first, *other = inquiry->other;
    /* Two roundings of half a level each, widened by the filter's lobes, stay below this. */
    if (inquiry->gap.has_negative_weights && difference->largest > 1.5 * difference->peak / 255 &&
        (name_odd_one(inquiry, keeps_overshoot, "overshoot", "keeps overshoot that the other clips") ||
         name_odd_one(inquiry, clips_between_passes, "overshoot", "clips overshoot between its two passes")))
        return;
    const samepix_type a = resampled_type(first, true), b = resampled_type(other, true);
    if (truncates(first) != truncates(other))
        causes_add(inquiry->causes, "rounding", "rounding only: %s truncates",
                   (truncates(first) ? first : other)->name);
    else if (a != b)
        causes_add(inquiry->causes, "rounding", "rounding only: %s against %s", name_of(type_names, (int)b),
                   name_of(type_names, (int)a));
    else
        causes_add(inquiry->causes, "rounding", "rounding only");
}

bool causes_from_plans(const struct side *first, const struct side *other,
                       const struct difference *difference, struct causes *causes, samepix_error *error) {
    struct inquiry inquiry = {first, other, causes};
    const bool turned = name_odd_one(&inquiry, turns_upright, "orientation", "applies the EXIF orientation");
    if (!images_are_comparable(&first->result->image, &other->result->image)) {
        causes_add_shapes(&first->result->image, &other->result->image, causes);
        return true;
    }
    add_value_causes(&inquiry);
    const bool drafted = name_odd_one(&inquiry, drafts, "draft", "lets the JPEG decoder shrink first");
    const bool moved = !turned && add_placement_cause(&inquiry);
    if (!add_table_causes(&inquiry, !turned && !drafted && !moved, error))
        return false;
    name_odd_one(&inquiry, uses_fast_dct, "jpeg-dct", "decodes JPEG with the fast DCT");
    if (!causes->count)
        add_arithmetic_causes(&inquiry, difference);
    return true;
}
