/* The causes that lie in two recipes and their plans. A setting is named only if it changes the tables. */
#include "diagnose/compare/causes.h"

#include <stdlib.h>

#include "diagnose/compare/response.h"

/* Above what the coarsest weights, OpenCV's 8-bit ones, lose to rounding. */
#define SAME_WEIGHTS 0.01

struct inquiry {
    const struct side *first, *other;
    struct causes *causes;
    struct table_gap gap; /* the larger of the two axes' */
};

static bool name_odd_one(const struct inquiry *inquiry, bool (*has_trait)(const struct side *),
                         const char *kind, const char *trait) {
    return causes_name_odd_one(inquiry->causes, inquiry->first, inquiry->other, has_trait, kind, trait);
}

static bool turns_upright(const struct side *side) {
    return side->result->mapping.orientation > 1;
}

static bool uses_fast_dct(const struct side *side) {
    return codec_of(side->result->input_format)->has_dct &&
           side->result->resolved->recipe->decode.dct == DCT_FAST;
}

static bool drafts(const struct side *side) {
    return side->result->resolved->shrink > 1;
}

static bool is_mirrored(const struct side *side) {
    return side->result->mapping.scale_x < 0;
}

static bool is_upside_down(const struct side *side) {
    return side->result->mapping.scale_y < 0;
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

/* The filter, less the differences that other causes describe. */
static samepix_mode family_of(const struct side *side) {
    const samepix_mode mode = method_of(side)->mode;
    return mode == SAMEPIX_NEAREST_EXACT    ? SAMEPIX_NEAREST
           : mode == SAMEPIX_BILINEAR_EXACT ? SAMEPIX_BILINEAR
                                            : mode;
}

static bool counts_whole_pixels(const struct side *side) {
    return side_stage(side, STAGE_BLOCK, 0);
}

/* Returns whether there was one: then the tables cannot be laid side by side. */
static bool add_placement_cause(const struct inquiry *inquiry) {
    const struct placement *a = &inquiry->first->result->placement, *b = &inquiry->other->result->placement;
    const int count = inquiry->causes->count;
    if (a->resized.width != b->resized.width || a->resized.height != b->resized.height)
        causes_add(inquiry->causes, "placement", "resized to %dx%d against %dx%d before cropping or padding",
                   b->resized.width, b->resized.height, a->resized.width, a->resized.height);
    else if (a->left != b->left || a->top != b->top) {
        causes_add(inquiry->causes, "placement", "placed at %d,%d against %d,%d", b->left, b->top, a->left,
                   a->top);
        if (a->left <= 0 && a->top <= 0 && abs(a->left - b->left) <= 1 && abs(a->top - b->top) <= 1)
            causes_hint(inquiry->causes, CROP_OFFSET_HINT);
    }
    const double *box_a = method_of(inquiry->first)->box, *box_b = method_of(inquiry->other)->box;
    const samepix_window *regions[] = {&inquiry->first->result->mapping.region,
                                       &inquiry->other->result->mapping.region};
    if (memcmp(regions[0], regions[1], sizeof **regions) != 0 || box_a[0] != box_b[0] ||
        box_a[1] != box_b[1] || box_a[2] != box_b[2] || box_a[3] != box_b[3])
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
    return fmin(fabs(mapping->scale_x), fabs(mapping->scale_y)) < 1 &&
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
        causes_add(
            inquiry->causes, "mode", "%s%s against %s", name_of(mode_names, (int)method_of(other)->mode),
            other->mode_was_given ? "" : " by default", name_of(mode_names, (int)method_of(first)->mode));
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

/* Whether the first side's own resize would change in the other's release. */
static void add_release_cause(const struct inquiry *inquiry) {
    const samepix_spec *first = method_of(inquiry->first), *other = method_of(inquiry->other);
    const struct stage *stage = chain_of(inquiry->first)->stages;
    const struct stage *end = stage + chain_of(inquiry->first)->length;
    while (stage < end && !resampling_pass(stage, ALONG_X) && !resampling_pass(stage, ALONG_Y))
        stage++;
    if (!first->library || first->library != other->library || first->mode != other->mode || stage == end)
        return;
    const struct mapping *mapping = &inquiry->first->result->mapping;
    const samepix_shape input = {mapping->region.width ? mapping->region.width : mapping->input.width,
                                 mapping->region.width ? mapping->region.height : mapping->input.height,
                                 stage->in.channels,
                                 stage->out.type == SAMEPIX_F32 ? SAMEPIX_F32 : stage->in.type};
    samepix_spec moved = *first;
    moved.release = other->release;
    moved.torch_release = other->torch_release;
    const char *difference = release_difference(first, &moved, input);
    const bool is_inner = spec_release(first) == spec_release(other);
    const samepix_spec a = is_inner ? wrapped_spec(first) : *first,
                       b = is_inner ? wrapped_spec(other) : *other;
    if (difference)
        causes_add(inquiry->causes, "release", "%s %s and %s differ in %s", library_name(a.library),
                   release_text(spec_release(&b)).text, release_text(spec_release(&a)).text, difference);
}

bool causes_from_plans(const struct side *first, const struct side *other,
                       const struct difference *difference, struct causes *causes, samepix_error *error) {
    struct inquiry inquiry = {first, other, causes};
    const bool turned = name_odd_one(&inquiry, turns_upright, "orientation", "applies the EXIF orientation");
    if (!images_are_comparable(&first->result->image, &other->result->image)) {
        causes_add_shapes(&first->result->image, &other->result->image, causes);
        return true;
    }
    causes_from_values(first, other, causes);
    name_odd_one(&inquiry, is_mirrored, "flip", "is mirrored");
    name_odd_one(&inquiry, is_upside_down, "flip", "is upside down");
    const bool drafted = name_odd_one(&inquiry, drafts, "draft", "lets the JPEG decoder shrink first");
    const bool moved = !turned && add_placement_cause(&inquiry);
    add_release_cause(&inquiry);
    /* A model may resize twice, and then a plan shows only the second. */
    const bool is_whole = first->result->resolved->recipe->branch_count == 1 &&
                          other->result->resolved->recipe->branch_count == 1;
    if (!add_table_causes(&inquiry, is_whole && !turned && !drafted && !moved, error))
        return false;
    name_odd_one(&inquiry, uses_fast_dct, "jpeg-dct", "decodes JPEG with the fast DCT");
    if (!causes->count || !strcmp(causes->at[causes->count - 1].kind, "release"))
        causes_from_pass_order(first, other, causes);
    if (!causes->count)
        causes_from_arithmetic(first, other, difference, inquiry.gap.has_negative_weights, causes);
    return true;
}
